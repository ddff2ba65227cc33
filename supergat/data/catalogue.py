"""Datasets by name: those that ship with the project, Cora, and imported ones."""

import re
from pathlib import Path

from supergat.data.graph_file import graph_bytes, read_graph
from supergat.data.planetoid import load_cora
from supergat.errors import DataError
from supergat.files import home, write_bytes, writing
from supergat.graph import Graph
from supergat.memory import remembered

BUNDLED_FOLDER = Path(__file__).with_name("bundled")
BUILT_IN = {
    "cora-linqs": "Cora (original release)",
    "cora": "Cora",
    "citeseer": "CiteSeer",
    "pubmed": "PubMed",
    "karate": "Karate Club",
}
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


def _imported_path(name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise DataError(
            f"{name!r} cannot name a dataset. Use up to 64 letters, digits, hyphens and "
            "underscores, starting with a letter or digit."
        )
    return home() / "datasets" / f"{name}.npz"


def imported_names() -> list[str]:
    stems = (path.stem for path in (home() / "datasets").glob("*.npz"))
    return sorted(stem for stem in stems if _NAME.fullmatch(stem))


def dataset_titles() -> dict[str, str]:
    return BUILT_IN | {name: name for name in imported_names()}


@remembered
def _built_in(name: str) -> Graph:
    if name == "cora":
        return load_cora()
    return read_graph(BUNDLED_FOLDER / f"{name}.npz", f"The dataset {name}")


@remembered
def _imported(path: Path, modified: int) -> Graph:
    return read_graph(path, f"The dataset {path.stem}")


def load_dataset(name: str) -> Graph:
    """A built-in or imported graph. Letter case in the name does not matter."""
    name = name.strip().lower()
    if name in BUILT_IN:
        return _built_in(name)
    if name not in imported_names():
        raise DataError(f"Unknown dataset {name!r}. Choose from {', '.join(dataset_titles())}.")
    path = _imported_path(name)
    return _imported(path, path.stat().st_mtime_ns)


def free_name(name: str, replace: bool) -> str:
    """The name as it will be stored, if a graph may be stored under it."""
    name = name.strip().lower()
    if name in BUILT_IN:
        raise DataError(f"{name} is a built-in dataset. Choose another name.")
    if _imported_path(name).exists() and not replace:
        raise DataError(
            f"A dataset named {name} exists. Choose another name, or ask to replace it."
        )
    return name


def save_dataset(graph: Graph, replace: bool = False) -> None:
    write_bytes(_imported_path(free_name(graph.name, replace)), graph_bytes(graph))


def delete_dataset(name: str) -> None:
    """Saved runs are untouched: they keep their own copy of the graph."""
    path = _imported_path(name)
    with writing(path):
        path.unlink(missing_ok=True)
