"""A run with its graph and bookmarks as one zip file, to carry to another machine."""

import io
import zipfile
from dataclasses import replace

from supergat.core import limits
from supergat.core.errors import DataError, StoreError
from supergat.core.files import require_modest_archive
from supergat.core.graph import Graph
from supergat.data.catalogue import is_built_in, stored_dataset
from supergat.data.graph_file import graph_bytes, read_graph
from supergat.runs.names import LONGEST_NAME
from supergat.runs.run import Run, new_id
from supergat.store import bookmarks, documents, run_files, runs

GRAPH = "graph.npz"
MOST_BYTES = 4 * 2**30  # what the Runs page takes: maxUploadSize in .streamlit/config.toml


def _without_import_log(graph: Graph) -> Graph:
    """Return the graph without what its import wrote down about the user's files.

    That names the files, their sheets and unused columns, and quotes rows that were left out.
    Only the notes that bear on the meaning of a run stay.
    """
    shipped = stored_dataset(graph.name) if is_built_in(graph.name) else None
    if shipped and shipped.fingerprint == graph.fingerprint:
        return replace(graph, source=shipped.source, notes=shipped.notes)
    return replace(graph, source="", notes=graph.changes)


def bundle_bytes(run: Run) -> bytes:
    """Return the content of a run file, or refuse one that would be too large to add."""
    marks = bookmarks.as_document(bookmarks.bookmarks(run))
    graph = graph_bytes(_without_import_log(run.graph))
    require_modest_archive(zipfile.ZipFile(io.BytesIO(graph)), "This run's graph")
    files = run_files.encode(run)
    files[GRAPH] = graph
    files[bookmarks.FILE] = documents.document_bytes(marks)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:  # uncompressed, so that it never expands
        for name, content in files.items():
            archive.writestr(name, content)
    remedy = "Copy the run's folder and its file in graphs/ to the other store instead."
    limits.require_at_most(buffer.tell(), MOST_BYTES, "bytes in a run file", remedy)
    return buffer.getvalue()


def _require_modest(archive: zipfile.ZipFile, name: str) -> None:
    try:
        require_modest_archive(archive, name)
    except DataError as error:  # which would be reported as damage
        raise StoreError(str(error)) from error


def read_bundle(content: bytes, name: str) -> tuple[Run, list[bookmarks.Bookmark]]:
    """Read a run file. The run gets a new id, so that it can never replace another."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        raise StoreError(f"{name} is not a run file, or is cut short. Export the run again.")
    with documents.reading(name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        _require_modest(archive, name)
        header = documents.parse_document(archive.read(run_files.HEADER), name)
        packed = io.BytesIO(archive.read(GRAPH))
        _require_modest(zipfile.ZipFile(packed), name)
        packed.seek(0)
        graph = read_graph(packed, f"The graph in {name}")
        run = run_files.decode(new_id(), header, archive.read(run_files.ARRAYS), graph, name)
        run = replace(run, name=str(run.name)[:LONGEST_NAME])
        return run, bookmarks.from_bytes(archive.read(bookmarks.FILE), run)


def add_bundle(content: bytes, name: str) -> Run:
    """Save the run and the bookmarks of a run file in this store."""
    run, marks = read_bundle(content, name)
    runs.save_run(run)
    for mark in marks:
        bookmarks.set_bookmark(run, mark.view, mark.note)
    return run
