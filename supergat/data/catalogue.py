"""Datasets by name: those that ship with the project, Cora, and imported ones."""

import re
from pathlib import Path

from supergat.core.cache import remembered
from supergat.core.errors import DataError, SuperGATError
from supergat.core.files import dataset_file, home, remove_unused_graphs, write_bytes, writing
from supergat.core.graph import Graph
from supergat.data.graph_file import DAMAGE, graph_bytes, read_graph, read_title
from supergat.data.planetoid import CORA, is_here, load_cora

BUNDLED_FOLDER = Path(__file__).with_name("bundled")
BUILT_IN = {
    "cora-linqs": "Cora (original release)",
    "cora": "Cora",
    "citeseer": "CiteSeer",
    "pubmed": "PubMed",
    "karate": "Karate Club",
    "foldoc": "FOLDOC",
    "experts": "Experts (synthetic)",
    "spam": "Spam (synthetic)",
    "drugs": "Approved drugs",
    "solubility": "Solubility",
    "log-solubility": "Solubility (log S)",
}
# Users could import under these names before they were built in, so their own graph comes first.
_YIELDING = ("foldoc", "experts", "spam", "drugs", "solubility", "log-solubility")
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_HOW_TO_REPLACE = "ask to replace it (--replace, or replace=True)"


def _imported_path(name: str) -> Path:
    """Return where an imported dataset is stored, if the name is safe as a file's."""
    if not _NAME.fullmatch(name):
        raise DataError(
            f"{name!r} cannot name a dataset. Use up to 64 letters, digits, hyphens and "
            "underscores, starting with a letter or digit."
        )
    return dataset_file(name)


def imported_names() -> list[str]:
    stems = (path.stem for path in (home() / "datasets").glob("*.npz"))
    return sorted(stem for stem in stems if _NAME.fullmatch(stem))


def is_built_in(name: str) -> bool:
    return name in BUILT_IN and not (name in _YIELDING and dataset_file(name).exists())


@remembered
def _imported_title(path: Path, modified: int) -> str:
    return read_title(path)


def dataset_title(name: str) -> str:
    """Return a dataset's title, without loading its arrays."""
    if is_built_in(name):
        return BUILT_IN[name]
    try:
        path = _imported_path(name)
        return _imported_title(path, path.stat().st_mtime_ns)
    except DAMAGE:  # it is gone or broken, which loading it reports
        return name


def dataset_titles() -> dict[str, str]:
    """Return the title of each dataset by its name, the built-in ones first."""
    return {name: dataset_title(name) for name in [*BUILT_IN, *imported_names()]}


@remembered
def load_built_in(name: str) -> Graph:
    """Load an included graph, even where an imported one has its name."""
    if name == "cora":
        return load_cora()
    return read_graph(BUNDLED_FOLDER / f"{name}.npz", f"The dataset {name}")


@remembered
def _imported(path: Path, modified: int) -> Graph:
    """Read a stored dataset. `modified` is part of the cache's key, so a new file is read anew."""
    return read_graph(path, f"The dataset {path.stem}")


def load_dataset(name: str) -> Graph:
    """Load a built-in or imported dataset.

    Args:
        name: Its name, in any letter case.

    Returns:
        The graph, or the collection as one disjoint graph.

    Raises:
        DataError: There is no such dataset, or Cora cannot be downloaded.
        StoreError: Its file is damaged, or was saved by a later version.
    """
    name = name.strip().lower()
    if is_built_in(name):
        return load_built_in(name)
    if name not in imported_names():
        raise DataError(f"Unknown dataset {name!r}. Choose from {', '.join(dataset_titles())}.")
    path = _imported_path(name)
    modified = path.stat().st_mtime_ns if path.exists() else 0  # it may be a broken link
    return _imported(path, modified)


def stored_dataset(name: str) -> Graph | None:
    """Return the dataset if it opens without a download, or else None."""
    if name == "cora" and not is_here(CORA):
        return None
    try:
        return load_dataset(name)
    except SuperGATError:
        return None


def free_name(name: str, replace: bool, how_to_replace: str = _HOW_TO_REPLACE) -> str:
    """Return the name as it will be stored, if a graph may be stored under it."""
    name = name.strip().lower()
    if name in BUILT_IN and name not in _YIELDING:
        raise DataError(f"{name} is a built-in dataset. Choose another name.")
    if _imported_path(name).exists() and not replace:
        raise DataError(f"A dataset named {name} exists. Choose another name, or {how_to_replace}.")
    return name


def save_dataset(graph: Graph, replace: bool = False) -> None:
    write_bytes(_imported_path(free_name(graph.name, replace)), graph_bytes(graph))


def delete_dataset(name: str) -> None:
    """Delete an imported dataset. Saved runs keep their own copy of the graph."""
    path = _imported_path(name)
    with writing(path):
        path.unlink(missing_ok=True)
    remove_unused_graphs()
