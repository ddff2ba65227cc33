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
        return self.note or self.view.get("graph") or f"Node {self.view.get('node', '')}"


def _path(run_id: str) -> Path:
    """An example's own folder belongs to the installation, so its bookmarks go in the store."""
    return (home() / run_id if run_id in runs.EXAMPLES else runs.run_folder(run_id)) / FILE


def as_document(marks: list[Bookmark]) -> dict[str, Any]:
    return {"bookmarks": [mark._asdict() for mark in marks]}


def from_bytes(content: bytes, run: Run) -> list[Bookmark]:
    what, marks = f"The bookmark file of run {run.id}", []
    with reading(what):
        document = parse_document(content, what)
        for entry in document["bookmarks"]:
            view = {"node": entry["node"]} if document["format"] == 1 else entry["view"]
            marks.append(Bookmark({name: str(x) for name, x in view.items()}, str(entry["note"])))
    return marks


def bookmarks(run: Run) -> list[Bookmark]:
    """In the order they were made."""
    path = _path(run.id)
    return from_bytes(path.read_bytes(), run) if path.is_file() else []


def set_bookmark(run: Run, view: dict[str, str], note: str | None) -> None:
    """A note of None removes the view's bookmark."""
    if not runs.run_folder(run.id).is_dir():
        raise StoreError("This run is not in the store, so a bookmark cannot be saved with it.")
    with editing(runs.run_folder(run.id), "run"):
        marks = bookmarks(run)
        place = next((n for n, mark in enumerate(marks) if mark.view == view), len(marks))
        marks[place : place + 1] = [] if note is None else [Bookmark(view, note)]
        write_document(_path(run.id), as_document(marks))
