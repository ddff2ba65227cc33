"""Saving, listing, opening, renaming and deleting runs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from threading import RLock
from typing import Any

from filelock import FileLock

from supergat.core.cache import remembered
from supergat.core.errors import SpecError, StoreError
from supergat.core.files import (
    app_folder,
    atomic,
    home,
    remove_unused_graphs,
    store_locked,
    write_bytes,
    writing,
)
from supergat.core.graph import Graph
from supergat.data.catalogue import load_built_in, stored_dataset
from supergat.data.graph_file import graph_bytes, read_graph
from supergat.runs.names import LONGEST_NAME, settings_line
from supergat.runs.presets import Described
from supergat.runs.run import Run, divergence_words, now
from supergat.runs.spec import RunSpec
from supergat.store import documents, run_files
from supergat.store.documents import editing, read_document, reading, write_document
from supergat.store.run_files import ARRAYS, HEADER, UNANALYSED

EXAMPLE = "example"  # Cora's
EXAMPLES = (
    *("example-foldoc", "example-experts", "example-spam", "example-drugs", "example-karate"),
    EXAMPLE,
)
LESSON = "lesson.txt"  # in an example's folder: what it teaches, computed when it was built
_in_use: dict[Path, RLock] = defaultdict(RLock)  # viewers of one run wait for one analysis


@dataclass(frozen=True)
class RunListing:
    """A line in the list of runs. `problem` says why one is not "saved"."""

    id: str
    status: str  # saved, unsaved, training, interrupted or unreadable
    name: str = ""
    created: str = ""
    dataset: str = ""
    seeds: int = 0
    test_accuracy: dict[str, float] = field(default_factory=dict)
    stopped: bool = False
    problem: str = ""
    diverged: str = ""  # which replicas did, in words
    recorded: tuple[str, ...] = ()  # the names of users' models
    settings: str = ""  # in words

    @property
    def opens(self) -> bool:
        return self.status in ("saved", "unsaved")

    @property
    def when(self) -> str:
        return self.created[:16].replace("T", " ")


def lesson(run_id: str) -> str:
    with suppress(OSError, ValueError):
        return (run_folder(run_id) / LESSON).read_text("utf-8")
    return ""


def run_folder(run_id: str) -> Path:
    if not documents.is_id(run_id):
        raise StoreError(f"There is no run {run_id[:80]!r}.")
    return (app_folder() / "assets" if run_id in EXAMPLES else home() / "runs") / run_id


def _marker(run_id: str, ending: str) -> Path:
    return home() / "training" / f"{run_id}.{ending}"


def write_run(run: Run, folder: Path) -> None:
    """The graph goes beside all runs under its fingerprint, so changing a dataset harms none."""
    graph_path = home() / "graphs" / f"{run.graph.fingerprint}.npz"
    with store_locked():
        try:
            _graph(graph_path)
        except StoreError:
            write_bytes(graph_path, graph_bytes(run.graph))
        with atomic(folder) as draft:
            draft.mkdir()
            for name, content in run_files.encode(run).items():
                (draft / name).write_bytes(content)


def save_run(run: Run) -> None:
    write_run(run, run_folder(run.id))


def keep_analysis(run: Run, folder: Path) -> bool:
    """Put a run in the place of its unanalysed self. If that fails, opening analyses it again."""
    with _in_use[folder], suppress(StoreError, OSError, KeyError), editing(folder, "run"):
        files = run_files.encode(replace(run, name=read_document(folder / HEADER, run.id)["name"]))
        for name in (ARRAYS, HEADER):
            write_bytes(folder / name, files[name])
        with suppress(PermissionError):  # on Windows, another process may still be reading it
            (folder / UNANALYSED).unlink()
        return True
    return False


def _graph(path: Path) -> Graph:
    with reading("The run's graph file"):
        return _read_graph(path, path.stat().st_mtime_ns)


@remembered
def _read_graph(path: Path, modified: int) -> Graph:
    return read_graph(path, "The run's graph file")


def _graph_of(name: str, fingerprint: str) -> Graph:
    """Runs share a graph file, so its loss would take them all. Their dataset may stand in."""
    try:
        return _graph(home() / "graphs" / f"{Path(fingerprint).name}.npz")
    except StoreError:
        if (graph := stored_dataset(name)) and graph.fingerprint == fingerprint:
            return graph
        raise


@remembered
def _read_run(folder: Path, modified: tuple[int, ...]) -> Run:
    what = f"Run {folder.name}"
    header = read_document(folder / HEADER, what)
    if folder in map(run_folder, EXAMPLES):
        graph = load_built_in(header["graph"]["name"])
    else:
        graph = _graph_of(header["graph"]["name"], header["graph"]["fingerprint"])
    content = (folder / run_files.arrays_name(header)).read_bytes()
    run = run_files.decode(folder.name, header, content, graph, what)
    if not run.analysed:
        from supergat.analysis.measuring import (
            analysed,  # slow to import, and seldom needed
        )

        keep_analysis(run := analysed(run), folder)
    return run


def read_run(folder: Path) -> Run:
    with _in_use[folder], reading(f"Run {folder.name}"):
        header = read_document(folder / HEADER, f"Run {folder.name}")
        files = (HEADER, run_files.arrays_name(header))
        return _read_run(folder, tuple((folder / name).stat().st_mtime_ns for name in files))


def open_run(run_id: str) -> Run:
    folder = run_folder(run_id)
    if folder.is_dir():
        return read_run(folder)
    if run_id in EXAMPLES:
        raise StoreError(f"The run {run_id} is missing from this installation. Install it again.")
    if _marker(run_id, "json").exists():
        raise StoreError(_unfinished(run_id).problem)
    raise StoreError(f"There is no run {run_id!r}. It may have been deleted.")


def checked_header(folder: Path) -> dict[str, Any]:
    """A quick test of a run's files, which reads no arrays."""
    with reading(f"Run {folder.name}"):
        header = read_document(folder / HEADER, f"Run {folder.name}")
        arrays = folder / run_files.arrays_name(header)
        if arrays.stat().st_size != header["arrays"]["bytes"]:
            raise ValueError(f"{arrays.name} has the wrong size")
        return header


def _settings(header: dict[str, Any]) -> str:
    with suppress(SpecError):  # opening it names the model that this version lacks
        if spec := header["spec"] and RunSpec(**header["spec"]):
            dataset = Described(header["graph"]["name"], header["graph"].get("kind", "nodes"))
            return settings_line(dataset, spec, spec.arms)
    return ""


def unsaved_listing(run: Run, reason: str) -> RunListing:
    accuracies = {
        model.name: fmean(x.kept("test_accuracy") for x in run.replicas_of(model))
        for model in run.models
    }
    facts = (run.name, run.created, run.graph.title, len(run.seeds), accuracies, run.stopped)
    settings = run.settings_line(run.models)
    return RunListing(run.id, "unsaved", *facts, problem=reason, settings=settings)


def _listing(folder: Path) -> RunListing:
    what = f"Run {folder.name}"
    try:
        with reading(what):
            header, accuracies = checked_header(folder), defaultdict(list)
            for replica in header["replicas"]:
                if not math.isfinite(replica["test_accuracy"]):
                    raise ValueError("an accuracy is not a number")
                accuracies[str(replica["arm"])].append(replica["test_accuracy"])
            recorded = Counter(str(x["arm"]["model"]) for x in header.get("recordings", ()))
            for entry in header.get("recordings", ()):
                if "test_accuracy" in (own := entry["accuracies"]):
                    accuracies[str(entry["arm"]["model"])].append(own["test_accuracy"])
            trained = Counter(str(x["arm"]) for x in header["replicas"])
            if not trained and not recorded:
                raise ValueError("it lists no trained model")
            seeds = max([*trained.values(), *(n for n in recorded.values() if n > 1)], default=0)
            return RunListing(
                id=folder.name,
                status="saved",
                name=str(header["name"]),
                created=str(header["created"]),
                dataset=str(header["graph"]["title"]),
                seeds=seeds,
                test_accuracy={arm: fmean(values) for arm, values in accuracies.items()},
                stopped=bool(header["stopped"]),
                diverged=divergence_words(run_files.divergences(header)),
                recorded=tuple(recorded),
                settings=_settings(header),
            )
    except StoreError as error:
        return RunListing(folder.name, "unreadable", folder.name, problem=str(error))


def _unfinished(run_id: str) -> RunListing:
    details: dict[str, Any] = {"name": run_id}
    with suppress(StoreError, KeyError):
        marker = read_document(_marker(run_id, "json"), run_id)
        details = {name: str(marker[name]) for name in ("name", "created", "dataset")}
    if documents.is_locked(_marker(run_id, "lock")):
        return RunListing(run_id, "training", problem=f"Run {run_id} is still training.", **details)
    problem = f"Run {run_id} was interrupted before it was saved. Train it again."
    return RunListing(run_id, "interrupted", problem=problem, **details)


def list_runs() -> list[RunListing]:
    """Newest first, then the examples."""
    markers = [path.stem for path in (home() / "training").glob("*.json")]
    listed = {
        folder.name: _listing(folder)
        for folder in documents.folders_in(home() / "runs")
        if not documents.is_locked(_marker(folder.name, "lock"))  # saved, but being analysed
    }
    listed |= {
        name: _unfinished(name) for name in filter(documents.is_id, set(markers) - {*listed})
    }
    examples = (_listing(run_folder(name)) for name in EXAMPLES)
    return [*(listed[name] for name in sorted(listed, reverse=True)), *examples]


@contextmanager
def training_marker(run_id: str, name: str, dataset: str) -> Iterator[None]:
    """Leave a trace that outlives a killed process. An unwritable store does not stop training."""
    with ExitStack() as stack:
        stack.callback(_remove_marker, run_id)
        with suppress(OSError, StoreError):
            stack.enter_context(FileLock(_marker(run_id, "lock")))
            details = {"name": name, "created": now(), "dataset": dataset}
            write_document(_marker(run_id, "json"), details)
        yield


def _remove_marker(run_id: str) -> None:
    for ending in ("json", "lock"):
        with suppress(OSError):
            _marker(run_id, ending).unlink()


def _own_folder(run_id: str) -> Path:
    if run_id in EXAMPLES:
        raise StoreError("An example ships with the app and cannot be renamed or deleted.")
    return run_folder(run_id)


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise SpecError(f"A run's name needs 1 to {LONGEST_NAME} characters.")
    return name


def rename_run(run_id: str, name: str) -> None:
    name = checked_name(name)
    path = _own_folder(run_id) / HEADER
    with _in_use[path.parent], editing(path.parent, "run"):
        with reading(f"Run {run_id}"):
            header = run_files.migrated(read_document(path, f"Run {run_id}"))
        write_document(path, header | {"name": name})


def delete_run(run_id: str) -> None:
    folder = _own_folder(run_id)
    if documents.is_locked(_marker(run_id, "lock")):  # it would be saved after its deletion
        raise StoreError(f"Run {run_id} is still training. Stop it first.")
    if folder.is_dir():
        with editing(folder, "run"):
            documents.remove_folder(folder)
    elif not _marker(run_id, "json").exists():
        raise StoreError(f"There is no run {run_id!r}.")
    with writing(_marker(run_id, "json")):
        _remove_marker(run_id)
    remove_unused_graphs()
