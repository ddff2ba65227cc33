"""The explorer as one HTML file that needs neither a server nor a network."""

import zlib
from base64 import b64encode
from functools import cache
from html import escape
from string import Template
from typing import NamedTuple

import numpy as np
from scipy import sparse

from supergat.analysis.node.neighbourhood import nodes_around
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.task import TEST
from supergat.present import notation
from supergat.present.explorer import records
from supergat.present.explorer.figures import call
from supergat.present.explorer.packing import packed
from supergat.present.scripts import asset, library_paths, linked, script_json
from supergat.runs.model import left_out

MOST_NODES, MOST_IN_GRAPHS = 20_000, 40_000


class SharedPage(NamedTuple):
    html: str
    note: str  # what it shows, and what it leaves out


@cache
def _libraries() -> dict[str, bytes]:
    return {name: zlib.compress(path.read_bytes()) for name, path in library_paths().items()}


def _held(views: list[View], most: int) -> np.ndarray | None:
    """The nodes nearest to the first view's, and those that any of the views needs. Of a
    collection, whole graphs of about that many nodes in all."""
    graph = views[0].run.graph
    if graph.num_nodes <= most:
        return None
    if graphs := graph.collection:
        order = np.argsort(graph.task.split != TEST, kind="stable")
        fitting = order[graphs.sizes[order].cumsum() <= most]
        return np.union1d(fitting, [view.subject for view in views])
    near = sparse.csgraph.breadth_first_order(graph.adjacency, views[0].centre)[0]
    order = np.append(near, np.setdiff1d(np.arange(graph.num_nodes), near))
    return np.unique(np.concatenate([order[:most], *map(nodes_around, views)]))


def _note(view: View, held: np.ndarray | None, every_model: bool) -> str:
    graph = view.run.graph
    notes = [f"{graph.title}, {view.passes([view.seed])}.", left_out("scores", view.models)]
    if not every_model:
        notes.append("Of the run's models it holds only the two shown.")
    if held is not None and (graphs := graph.collection):
        notes.append(
            f"It draws {len(held):,} of the {len(graphs):,} {graphs.unit}s, test ones first."
        )
    elif held is not None:
        notes.append(
            f"It holds the neighbourhoods of {len(held):,} of the {graph.num_nodes:,} nodes, "
            "the nearest first."
        )
    return " ".join(filter(None, notes))


def _most(view: View) -> int:
    graph = view.run.graph
    return min(MOST_IN_GRAPHS if graph.collection else MOST_NODES, graph.num_nodes)


def shared_page(
    view: View,
    most: int = 0,
    every_model: bool = True,
    *,
    body: str = '<main id="explorer"></main>',
    sections: object = (),
) -> SharedPage:
    """It opens on `view`. A report brings its own `body`, and `sections` to be drawn in it."""
    view, run = view.pinned(), view.run
    models = [
        x for x in (run.models if every_model else view.pair) if view.seed in run.shared_seeds(x)
    ]
    models = list(dict.fromkeys([*models, *view.pair]))
    marked = [(x, note) for x, note in records.marked_views(run) if set(x.pair) <= set(models)]
    shown = [view, *(x for x, _ in marked)]
    held = _held(shown, most or _most(view))
    note = _note(view, held, every_model or len(models) == len(run.models))
    known: records.Record = {
        **records.run_record(view),
        "pair": [view.left.name, view.right.name],
        "seeds": list(dict.fromkeys(x.seed for x in shown)),
        "bookmarks": records.bookmark_records(marked),
        "note": notation.unicode(note),
        "credit": run.graph.credit,
    }
    names = [model.name for model in models]
    known["models"] = [x for x in known["models"] if x["name"] in names]
    known["series"] = {k: [x for x in own if x in names] for k, own in known["series"].items()}
    queries = [x.full_query() for x in shown]
    in_view = [x.subject if run.graph.collection else x.centre for x in shown]
    brief = records.run_record(view, np.unique(in_view))
    keys = call("fileKeys", brief | {x: known[x] for x in ("models", "pair", "seeds")}, queries)
    contents = {key: packed(records.answer(run, key, held)) for key in keys}
    contents |= {"run": packed(known)} | _libraries()
    data = {name: b64encode(content).decode() for name, content in contents.items()}
    html = Template(asset("explorer/page.html")).substitute(
        title=escape(notation.unicode(run.name)),
        style=asset("explorer/explorer.css", "explorer/page.css"),
        body=body,
        data=script_json({"query": queries[0], "contents": data, "sections": sections}),
        script=f"{linked('page.js')}.start()",
    )
    return SharedPage(html, note)


def page_within(view: View, megabytes: float) -> SharedPage:
    """To fit, it gives up the run's other models first, and then the furthest nodes."""
    room, most = 0.98e6 * megabytes, _most(view)  # quoting adds some
    made = shared_page(view)
    if len(made.html) > room and len(view.run.models) > len(view.pair):
        made = shared_page(view, most, every_model=False)
    least = len(shared_page(view, 1, every_model=False).html) if len(made.html) > room else 0
    if least > room:
        raise SpecError(f"This view needs at least {least / 0.98e6 + 0.05:.1f} megabytes.")
    while len(made.html) > room:
        most = max(1, int(0.95 * most * (room - least) / (len(made.html) - least)))
        made = shared_page(view, most, every_model=False)
    return made
