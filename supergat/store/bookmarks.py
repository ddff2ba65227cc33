"""Views that a user has marked in a run, with notes."""

from pathlib import Path
from typing import Any, NamedTuple

from supergat.core.errors import StoreError
from supergat.core.files import home
from supergat.runs.run import Run
from supergat.store import runs
from supergat.store.documents import editing, parse_document, reading, write_document

FILE = "bookmarks.json"


class Bookmark(NamedTuple):
    view: dict[str, str]  # as in a link
    note: str

    @property
    def title(self) -> str:
        graph = self.view.get("smiles") or self.view.get("graph")
        return self.note or graph or f"Node {self.view.get('node', '')}"


def _path(run_id: str) -> Path:
    if run_id in runs.EXAMPLES:  # whose own folder belongs to the installation
        return home() / run_id / FILE
    return runs.run_folder(run_id) / FILE


def as_document(marks: list[Bookmark]) -> dict[str, Any]:
    return {"bookmarks": [mark._asdict() for mark in marks]}


def from_bytes(content: bytes, run: Run) -> list[Bookmark]:
    """Read the content of a bookmark file, in any format."""
    what = f"The bookmark file of run {run.id}"
    marks = []
    with reading(what):
        document = parse_document(content, what)
        for entry in document["bookmarks"]:
            stored = {"node": entry["node"]} if document["format"] == 1 else entry["view"]
            view = {name: str(value) for name, value in stored.items()}
            marks.append(Bookmark(view, str(entry["note"])))
    return marks


def bookmarks(run: Run) -> list[Bookmark]:
    """Return a run's bookmarks in the order they were made."""
    path = _path(run.id)
    return from_bytes(path.read_bytes(), run) if path.is_file() else []


def set_bookmark(run: Run, view: dict[str, str], note: str | None) -> None:
    """Add a bookmark for a view, or change its note. A note of None removes the bookmark."""
    folder = runs.run_folder(run.id)
    if not folder.is_dir():
        raise StoreError("This run is not in the store, so a bookmark cannot be saved with it.")
    with editing(folder, "run"):
        marks = bookmarks(run)
        views = [mark.view for mark in marks]
        place = len(marks)
        if view in views:
            place = views.index(view)
            del marks[place]
        if note is not None:
            marks.insert(place, Bookmark(view, note))
        write_document(_path(run.id), as_document(marks))
