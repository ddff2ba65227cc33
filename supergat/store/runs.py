"""Saving, listing, opening, renaming and deleting runs."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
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
from supergat.runs.names import LONGEST_NAME
from supergat.runs.run import Run, now
from supergat.store import documents, run_files
from supergat.store.documents import editing, read_document, reading, write_document
from supergat.store.listings import RunListing, saved_listing
from supergat.store.run_files import ARRAYS, HEADER, UNANALYSED

EXAMPLE = "example"  # Cora's
EXAMPLES = (
    "example-foldoc",
    "example-experts",
    "example-spam",
    "example-drugs",
    "example-solubility",
    "example-karate",
    EXAMPLE,
)
LESSON = "lesson.txt"  # in an example's folder: what it teaches, computed when it was built
_in_use: dict[Path, RLock] = defaultdict(RLock)  # viewers of one run wait for one analysis


def lesson(run_id: str) -> str:
    """Return what an example teaches, or nothing for any other run."""
    with suppress(OSError, ValueError):
        return (run_folder(run_id) / LESSON).read_text("utf-8")
    return ""


def run_folder(run_id: str) -> Path:
    if not documents.is_id(run_id):
        raise StoreError(f"There is no run {run_id[:80]!r}.")
    if run_id in EXAMPLES:
        return app_folder() / "assets" / run_id
    return home() / "runs" / run_id


def _marker(run_id: str, ending: str) -> Path:
    """Return the path of one of the two files that mark a run in progress."""
    return home() / "training" / f"{run_id}.{ending}"


def _is_training(run_id: str) -> bool:
    return documents.is_locked(_marker(run_id, "lock"))


def write_run(run: Run, folder: Path) -> None:
    """Write a run into a new folder, and its graph into the store unless a sound copy is there."""
    # Runs keep a copy of their graph, so that replacing or deleting a dataset harms none.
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
    """Put an analysed run in the place of its unanalysed self, and return whether that worked.

    If it did not, opening the run analyses it again.
    """
    with _in_use[folder], suppress(StoreError, OSError, KeyError), editing(folder, "run"):
        latest_name = read_document(folder / HEADER, run.id)["name"]  # it may have been renamed
        files = run_files.encode(replace(run, name=latest_name))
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
    """Read a graph file. `modified` only tells the cache when to read it again."""
    return read_graph(path, "The run's graph file")


def _graph_of(name: str, fingerprint: str) -> Graph:
    """Return a run's graph from its file, or else from an unchanged dataset of its name."""
    try:
        return _graph(home() / "graphs" / f"{Path(fingerprint).name}.npz")
    except StoreError:
        # Runs share a graph file, so its loss would otherwise take them all.
        graph = stored_dataset(name)
        if graph and graph.fingerprint == fingerprint:
            return graph
        raise


@remembered
def _read_run(folder: Path, modified: tuple[int, ...]) -> Run:
    """Read a run's files. `modified` only tells the cache when to read them again."""
    what = f"Run {folder.name}"
    header = read_document(folder / HEADER, what)
    if folder in map(run_folder, EXAMPLES):
        graph = load_built_in(header["graph"]["name"])
    else:
        graph = _graph_of(header["graph"]["name"], header["graph"]["fingerprint"])
    content = (folder / run_files.arrays_name(header)).read_bytes()
    run = run_files.decode(folder.name, header, content, graph, what)
    if not run.analysed:
        from supergat.analysis.measuring import analysed  # slow to import, and seldom needed

        run = analysed(run)
        keep_analysis(run, folder)
    return run


def read_run(folder: Path) -> Run:
    """Read the run in a folder, and analyse it if that has not been done."""
    with _in_use[folder], reading(f"Run {folder.name}"):
        header = read_document(folder / HEADER, f"Run {folder.name}")
        files = (HEADER, run_files.arrays_name(header))
        modified = tuple((folder / name).stat().st_mtime_ns for name in files)
        return _read_run(folder, modified)


def open_run(run_id: str) -> Run:
    """Return a saved run or an example, or raise a StoreError that says what became of it."""
    folder = run_folder(run_id)
    if folder.is_dir():
        return read_run(folder)
    if run_id in EXAMPLES:
        raise StoreError(f"The run {run_id} is missing from this installation. Install it again.")
    if _marker(run_id, "json").exists():
        raise StoreError(_unfinished(run_id).problem)
    raise StoreError(f"There is no run {run_id!r}. It may have been deleted.")


def checked_header(folder: Path) -> dict[str, Any]:
    """Return a run's header, after a quick test of its files that reads no arrays."""
    with reading(f"Run {folder.name}"):
        header = read_document(folder / HEADER, f"Run {folder.name}")
        arrays = folder / run_files.arrays_name(header)
        if arrays.stat().st_size != header["arrays"]["bytes"]:
            raise ValueError(f"{arrays.name} has the wrong size")
        return header


def _listing(folder: Path) -> RunListing:
    try:
        with reading(f"Run {folder.name}"):
            return saved_listing(folder.name, checked_header(folder))
    except StoreError as error:
        return RunListing(folder.name, "unreadable", folder.name, problem=str(error))


def _unfinished(run_id: str) -> RunListing:
    """Make the line of a run that is still training, or whose process died."""
    details: dict[str, Any] = {"name": run_id}
    with suppress(StoreError, KeyError):
        marker = read_document(_marker(run_id, "json"), run_id)
        details = {name: str(marker[name]) for name in ("name", "created", "dataset")}
    if _is_training(run_id):
        return RunListing(run_id, "training", problem=f"Run {run_id} is still training.", **details)
    problem = f"Run {run_id} was interrupted before it was saved. Train it again."
    return RunListing(run_id, "interrupted", problem=problem, **details)


def list_runs() -> list[RunListing]:
    """List the user's runs, newest first, and then the examples."""
    marked_ids = [path.stem for path in (home() / "training").glob("*.json")]
    listed = {}
    for folder in documents.folders_in(home() / "runs"):
        if not _is_training(folder.name):  # a run is saved before its analysis is over
            listed[folder.name] = _listing(folder)
    for run_id in marked_ids:
        if documents.is_id(run_id) and run_id not in listed:
            listed[run_id] = _unfinished(run_id)
    newest_first = [listed[run_id] for run_id in sorted(listed, reverse=True)]
    examples = [_listing(run_folder(run_id)) for run_id in EXAMPLES]
    return newest_first + examples


@contextmanager
def training_marker(run_id: str, name: str, dataset: str) -> Iterator[None]:
    """Mark a run as in progress, with a trace that outlives a killed process."""
    with ExitStack() as stack:
        stack.callback(_remove_marker, run_id)
        with suppress(OSError, StoreError):  # an unwritable store does not stop training
            stack.enter_context(FileLock(_marker(run_id, "lock")))
            details = {"name": name, "created": now(), "dataset": dataset}
            write_document(_marker(run_id, "json"), details)
        yield


def _remove_marker(run_id: str) -> None:
    for ending in ("json", "lock"):
        with suppress(OSError):
            _marker(run_id, ending).unlink()


def _changeable_folder(run_id: str) -> Path:
    if run_id in EXAMPLES:
        raise StoreError("An example ships with the app and cannot be renamed or deleted.")
    return run_folder(run_id)


def checked_name(name: str) -> str:
    """Return a run's name with single spaces, or refuse one that is empty or too long."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise SpecError(f"A run's name needs 1 to {LONGEST_NAME} characters.")
    return name


def rename_run(run_id: str, name: str) -> None:
    name = checked_name(name)
    path = _changeable_folder(run_id) / HEADER
    with _in_use[path.parent], editing(path.parent, "run"):
        with reading(f"Run {run_id}"):
            header = run_files.migrated(read_document(path, f"Run {run_id}"))
        write_document(path, header | {"name": name})


def delete_run(run_id: str) -> None:
    """Delete a saved or interrupted run, and its graph if no other run has it."""
    folder = _changeable_folder(run_id)
    if _is_training(run_id):  # it would be saved after its deletion
        raise StoreError(f"Run {run_id} is still training. Stop it first.")
    if folder.is_dir():
        with editing(folder, "run"):
            documents.remove_folder(folder)
    elif not _marker(run_id, "json").exists():
        raise StoreError(f"There is no run {run_id!r}.")
    with writing(_marker(run_id, "json")):
        _remove_marker(run_id)
    remove_unused_graphs()
