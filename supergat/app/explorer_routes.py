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

MOST_NODES, MOST_EDGES = 20_000, 150_000  # of a graph that goes to the browser whole
LONGEST_NOTE = 120


def _run_record(run: Run) -> records.Record:
    return records.run_record(View.of(run)) | {
        "bookmarks": records.bookmark_records(records.marked_views(run)),
        "byPart": run.graph.num_nodes > MOST_NODES or run.graph.num_edges > MOST_EDGES,
        "writable": not read_only(),
    }


def _bookmark(run: Run, query: dict[str, str]) -> list[records.Record]:
    """Without a note, the view's bookmark is removed."""
    require_writable()
    note = query.pop("note", None)
    view = View.of(run, **query)
    stored = zip(bookmarks(run), records.marked_views(run), strict=True)
    same = (mark.view for mark, (marked, _) in stored if marked == view)
    set_bookmark(run, next(same, view.query()), note and note.strip()[:LONGEST_NOTE])
    return records.bookmark_records(records.marked_views(run))


def _file(run: Run, query: dict[str, str]) -> bytes:
    from supergat.present.export import neighbourhood  # matplotlib is slow to import

    kind, title = query.pop("kind", ""), query.pop("title", "true") == "true"
    view = View.of(run, **query)
    build = neighbourhood.map_bytes if view.shows_map else neighbourhood.neighbourhood_bytes
    return build(view, kind, title)


def respond(method: str, what: str, parameters: Mapping[str, str]) -> Response:
    query = dict(parameters)
    run_id, record = query.pop("run", ""), object()
    run, _ = JOBS.unsaved.get(run_id) or (runs.open_run(run_id), "")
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
