"""Nodes that a user has marked in a run, with notes."""

from pathlib import Path
from threading import Lock

from supergat.errors import StoreError
from supergat.files import home
from supergat.run import Run
from supergat.store import runs
from supergat.store.documents import parse_document, reading, write_document

FILE = "bookmarks.json"
_editing = Lock()


def _path(run_id: str) -> Path:
    """The example's own folder belongs to the installation, so its bookmarks go in the store."""
    return (home() / runs.EXAMPLE if run_id == runs.EXAMPLE else runs.run_folder(run_id)) / FILE


def as_document(marks: dict[int, str], run: Run) -> dict[str, list[dict[str, str]]]:
    ids = run.graph.node_ids
    return {"bookmarks": [{"node": ids[node], "note": note} for node, note in marks.items()]}


def from_bytes(content: bytes, run: Run) -> dict[int, str]:
    what = f"The bookmark file of run {run.id}"
    with reading(what):
        entries = parse_document(content, what)["bookmarks"]
        return {run.graph.node_ids.index(entry["node"]): str(entry["note"]) for entry in entries}


def bookmarks(run: Run) -> dict[int, str]:
    """Notes by node, in the order they were made."""
    path = _path(run.id)
    return from_bytes(path.read_bytes(), run) if path.is_file() else {}


def set_bookmark(run: Run, node: int, note: str | None) -> None:
    """A note of None removes the bookmark."""
    if not runs.run_folder(run.id).is_dir():
        raise StoreError("This run is not in the store, so a bookmark cannot be saved with it.")
    with _editing:
        marks = {j: text for j, text in (bookmarks(run) | {node: note}).items() if text is not None}
        write_document(_path(run.id), as_document(marks, run))
