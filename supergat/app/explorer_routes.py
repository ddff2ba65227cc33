"""What the explorer asks the server for: records, files to download, and saving a bookmark."""

from collections.abc import Mapping

from starlette.responses import Response

from supergat.analysis.views import View
from supergat.app.jobs import JOBS, read_only, require_writable
from supergat.core.errors import SpecError
from supergat.present.explorer import records
from supergat.present.explorer.packing import packed
from supergat.runs.run import Run
from supergat.store import runs
from supergat.store.bookmarks import bookmarks, set_bookmark

# Of a graph that goes to the browser whole.
MOST_NODES = 20_000
MOST_EDGES = 150_000
LONGEST_NOTE = 120


def _run_record(run: Run) -> records.Record:
    return records.run_record(View.of(run)) | {
        "bookmarks": records.bookmark_records(records.marked_views(run)),
        "byPart": run.graph.num_nodes > MOST_NODES or run.graph.num_edges > MOST_EDGES,
        "writable": not read_only(),
    }


def _as_bookmarked(view: View) -> dict[str, str]:
    """Return a view's query as its bookmark has it, since several queries can mean one view."""
    marks = zip(bookmarks(view.run), records.marked_views(view.run), strict=True)
    for mark, (marked_view, _) in marks:
        if marked_view == view:
            return mark.view
    return view.query()


def _bookmark(run: Run, query: dict[str, str]) -> list[records.Record]:
    """Set the bookmark of a view, or remove it if there is no note. Return all of the run's."""
    require_writable()
    note = query.pop("note", None)
    if note is not None:
        note = note.strip()[:LONGEST_NOTE]
    set_bookmark(run, _as_bookmarked(View.of(run, **query)), note)
    return records.bookmark_records(records.marked_views(run))


def _file(run: Run, query: dict[str, str]) -> bytes:
    """Build a download of the view's neighbourhood or map."""
    from supergat.present.export import neighbourhood  # matplotlib is slow to import

    kind = query.pop("kind", "")
    with_title = query.pop("title", "true") == "true"
    view = View.of(run, **query)
    build = neighbourhood.map_bytes if view.shows_map else neighbourhood.neighbourhood_bytes
    return build(view, kind, with_title)


def respond(method: str, what: str, parameters: Mapping[str, str]) -> Response:
    """Answer a request for explorer/`what`."""
    query = dict(parameters)
    run_id = query.pop("run", "")
    run, _ = JOBS.unsaved.get(run_id) or (runs.open_run(run_id), "")
    record: object
    match method, what:
        case "GET", "file":
            return Response(_file(run, query), media_type="application/octet-stream")
        case "GET", "record":
            key = query.get("key", "")
            record = _run_record(run) if key == "run" else records.answer(run, key)
        case "PUT", "bookmark":  # unlike POST, no other site's page can send it
            record = _bookmark(run, query)
        case _:
            raise SpecError(f"The explorer has no {what!r}.")
    headers = {"Content-Encoding": "identity", "Cache-Control": "no-store"}
    return Response(packed(record, 1), media_type="application/octet-stream", headers=headers)
