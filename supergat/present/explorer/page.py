"""The explorer as one HTML file that needs neither a server nor a network.

A file that has room for only a part of the data says so, and holds nothing of the rest.
"""

import zlib
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from html import escape
from string import Template
from typing import NamedTuple

import numpy as np

from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.present import notation
from supergat.present.explorer import records
from supergat.present.explorer.figures import call
from supergat.present.explorer.packing import Record, packed
from supergat.present.explorer.sources import source_of
from supergat.present.scripts import asset, library_paths, linked, script_json
from supergat.runs.model import Model, left_out

USABLE_MEGABYTE = 0.98e6  # a notebook's quoting adds some bytes


class SharedPage(NamedTuple):
    html: str
    note: str  # what it shows, and what it leaves out


class Contents(NamedTuple):
    """What a file holds of a run."""

    view: View  # on which it opens
    models: list[Model]
    bookmarked: list[tuple[View, str]]
    held: np.ndarray | None  # its nodes or graphs, unless it has them all

    @property
    def views(self) -> list[View]:
        return [self.view, *(view for view, _ in self.bookmarked)]


def _most_nodes(view: View) -> int:
    graph = view.run.graph
    return min(source_of(graph).most_nodes, graph.num_nodes)


def _shareable_models(view: View) -> list[Model]:
    """Return the run's models, with a series of another score only at the view's stop.

    A dot product needs every channel of each node, which makes its model four times as large.
    Any model that a bookmark shows stays.
    """
    run = view.run
    if not run.series_of(view.right):
        return list(run.models)
    bookmarked = {model for saved, _ in records.marked_views(run) for model in saved.pair}
    return [
        model
        for model in run.models
        if not run.series_of(model)
        or model.short_title == view.right.short_title
        or run.stop_of(model) == run.stop_of(view.right)
        or model in bookmarked
    ]


def choose_contents(
    view: View, most_nodes: int = 0, every_model: bool = True, pictured: Sequence[View] = ()
) -> Contents:
    """Choose what a file holds.

    Args:
        view: On which the file opens.
        most_nodes: How many nodes it has room for, or 0 for the usual number.
        every_model: Whether it holds the run's other models besides the view's two.
        pictured: Views that a report shows in its sections, and that must be held too.
    """
    view = view.pinned()
    run = view.run
    candidates = _shareable_models(view) if every_model else view.pair
    with_this_seed = [model for model in candidates if view.seed in run.shared_seeds(model)]
    models = list(dict.fromkeys([*with_this_seed, *view.pair]))
    bookmarked = [
        (saved, note) for saved, note in records.marked_views(run) if set(saved.pair) <= set(models)
    ]
    contents = Contents(view, models, bookmarked, held=None)
    most_nodes = most_nodes or _most_nodes(view)
    if run.graph.num_nodes <= most_nodes:
        return contents
    source = source_of(run.graph)
    needed = [source.needed_by(shown) for shown in (*contents.views, *pictured)]
    held = np.unique(np.concatenate([source.first(view, most_nodes), *needed]))
    return contents._replace(held=held)


def _run_record(contents: Contents, examples: np.ndarray | None) -> Record:
    """Return the run's record, with these examples and the file's models, seeds and epochs."""
    view = contents.view
    record = records.run_record(view, examples)
    names = [model.name for model in contents.models]
    record["models"] = [model for model in record["models"] if model["name"] in names]
    epochs = {shown.epoch for shown in contents.views}
    for model in record["models"]:
        model["epochs"] = {
            seed: [epoch for epoch in checkpoints if epoch in epochs]
            for seed, checkpoints in model["epochs"].items()
        }
    record["series"] = {
        label: [name for name in series if name in names]
        for label, series in record["series"].items()
    }
    record["pair"] = [view.left.name, view.right.name]
    record["seeds"] = list(dict.fromkeys(shown.seed for shown in contents.views))
    record["bookmarks"] = records.bookmark_records(contents.bookmarked)
    record["credit"] = view.run.graph.credit
    return record


def _records(contents: Contents) -> dict[str, Record]:
    """Return the records that the file's views need, by their keys."""
    run = contents.view.run
    source = source_of(run.graph)
    needed = np.unique(np.concatenate([source.needed_by(view) for view in contents.views]))
    queries = [view.full_query() for view in contents.views]
    keys = call("fileKeys", _run_record(contents, needed), queries)
    return {key: records.answer(run, key, contents.held) for key in keys}


def _note(contents: Contents, named: np.ndarray | None) -> str:
    """Say what a file shows, and what it leaves out."""
    view = contents.view
    run = view.run
    notes = [f"{run.graph.title}, {view.passes([view.seed])}.", left_out("scores", view.models)]
    if len(contents.models) == len(view.pair) < len(run.models):
        notes.append("Of the run's models it holds only the two shown.")
    elif len(contents.models) < len(run.models):
        notes.append(f"It holds {len(contents.models)} of the run's {len(run.models)} models.")
    if contents.held is not None and named is not None:
        notes.append(source_of(run.graph).part_note(contents.held, named))
    return " ".join(filter(None, notes))


@cache
def _compressed_libraries() -> dict[str, bytes]:
    return {name: zlib.compress(path.read_bytes()) for name, path in library_paths().items()}


def page_of(
    contents: Contents, body: str = '<main id="explorer"></main>', sections: Sequence[Record] = ()
) -> SharedPage:
    """Write the file. A report brings its own `body`, and `sections` to be drawn in it."""
    run = contents.view.run
    by_key = _records(contents)
    named = None
    if contents.held is not None:
        named = source_of(run.graph).named_in(contents.held, by_key.values())
    note = _note(contents, named)
    by_key["run"] = _run_record(contents, named) | {"note": notation.unicode(note)}
    pieces = {key: packed(record) for key, record in by_key.items()} | _compressed_libraries()
    data = {
        "query": contents.view.full_query(),
        "contents": {key: b64encode(piece).decode() for key, piece in pieces.items()},
        "sections": sections,
    }
    html = Template(asset("explorer/hosts/page.html")).substitute(
        title=escape(notation.unicode(run.name)),
        style=asset("explorer/explorer.css", "explorer/hosts/page.css"),
        body=body,
        data=script_json(data),
        script=f"{linked('page.js')}.start()",
    )
    return SharedPage(html, note)


def shared_page(view: View, most_nodes: int = 0, every_model: bool = True) -> SharedPage:
    """Return the explorer as a file that opens on a view. `choose_contents` has the arguments."""
    return page_of(choose_contents(view, most_nodes, every_model))


def page_within(view: View, megabytes: float) -> SharedPage:
    """Return a file of at most this size. It gives up other models first, and then examples.

    Raises:
        SpecError: If even the view alone does not fit.
    """
    room = USABLE_MEGABYTE * megabytes
    page = shared_page(view)
    if len(page.html) > room and len(view.run.models) > len(view.pair):
        page = shared_page(view, every_model=False)
    if len(page.html) <= room:
        return page
    smallest = len(shared_page(view, 1, every_model=False).html)
    if smallest > room:
        least = smallest / USABLE_MEGABYTE + 0.05  # so that it is rounded up
        raise SpecError(f"This view needs at least {least:.1f} megabytes.")
    most_nodes = _most_nodes(view)
    while len(page.html) > room:
        fitting_share = (room - smallest) / (len(page.html) - smallest)
        most_nodes = max(1, int(0.95 * fitting_share * most_nodes))
        page = shared_page(view, most_nodes, every_model=False)
    return page
