"""The numbers of many neighbourhoods at once, which assets/js/walk.js draws without a server."""

from collections import deque
from itertools import chain
from typing import Any

import numpy as np

from supergat.analysis.attention.profiles import FLAT
from supergat.analysis.node.neighbourhood import by_class, most_uneven, sources_into
from supergat.analysis.snapshot import Layer, Snapshot
from supergat.analysis.views import COLOURINGS, View, passes
from supergat.core.errors import SpecError
from supergat.core.task import SPLIT_NAMES
from supergat.present import notation, palette, scales
from supergat.present.explorer import panels
from supergat.present.explorer.rings import PAGE, ring_positions
from supergat.present.notation import shortened
from supergat.present.scripts import script_json
from supergat.runs.model import having, left_out

UNIT = 100_000  # ratios and φ are sent as whole numbers of this many to 1
MOST_CENTRES = 3_000  # more would take seconds to prepare, and nobody clicks that far
Json = dict[str, Any]


def _whole_numbers(values: np.ndarray) -> Any:
    return np.rint(UNIT * values).astype(int).tolist()


def _links(layer: Layer, node: int, sources: np.ndarray) -> list[Any]:
    """[α that uniform attention gives an edge, by head; then by source: repeats, ratios, φ]"""
    incoming, size = layer.into(node), max(int(layer.edges.sizes[node]), 1)
    places = dict(zip(incoming.source.tolist(), range(len(incoming.source)), strict=True))
    rows = [places.get(source, -1) for source in sources.tolist()]
    repeats, ratios = [*incoming.repeats.tolist(), 0], [*_whole_numbers(incoming.ratio), 0]
    even = 1 / size if layer.normalised else (incoming.alpha.sum(axis=0) / size).tolist()
    phi = layer.phi(sources, np.full(len(sources), node)) if layer.known_score else np.empty(0)
    return [even, [repeats[n] for n in rows], [ratios[n] for n in rows], _whole_numbers(phi)]


def _in_layer(snapshots: list[Snapshot], number: int, node: int, most: int) -> list[Any]:
    """[ring, number of neighbours, each model's links]. The node itself is each model's first."""
    deep = [x for x in snapshots if number <= len(x.layers)]
    ring = heard = sources_into([x.layer(number).edges for x in deep], node)
    if len(heard) > most:
        ring = most_uneven([x.layer(number) for x in deep], None, node, most)
    sources = np.array([node, *by_class(deep[0].graph, ring)])
    links = [_links(x.layer(number), node, sources) if x in deep else None for x in snapshots]
    return [sources[1:].tolist(), len(heard), links]


def _node(snapshots: list[Snapshot], node: int) -> list[Any]:
    """[name, id if it differs, class, split, degree, each model's (guess, percent sure)]"""
    graph = snapshots[0].graph
    name, node_id = (shortened(x[node], 60) for x in (graph.node_names, graph.node_ids))
    guesses = [
        [int(x.predictions[node]), round(100 * float(x.probabilities[node].max()))]
        if x.logits.size
        else None
        for x in snapshots
    ]
    facts = (int(x[node]) for x in (graph.labels, graph.split, graph.degrees))
    return [name, "" if node_id == name else node_id, *facts, guesses]


def _nearest_first(view: View, snapshots: list[Snapshot], budget: int) -> tuple[Json, Json]:
    """Neighbourhoods, and the nodes in them, in the order of clicks from the centre."""
    around: Json = {}
    nodes: Json = {}
    queue, rest = deque([view.centre]), iter(range(view.run.graph.num_nodes))
    while len(around) < MOST_CENTRES:
        if (node := queue.popleft() if queue else next(rest, None)) is None:
            break
        if str(node) in around:
            continue
        own = [_in_layer(snapshots, n, node, view.neighbours) for n in view.options("layer")]
        drawn = dict.fromkeys(chain([node], *(ring for ring, _, _ in own)))
        new = {str(j): _node(snapshots, j) for j in drawn if str(j) not in nodes}
        if (budget := budget - len(script_json([node, own, new]))) < 0:
            break
        around[str(node)] = own
        nodes |= new
        queue.extend(map(int, new))
    if not around:
        raise SpecError("This one neighbourhood is too large for a notebook. Lower `neighbours`.")
    return around, nodes


def _constants(most: int) -> Json:
    """What the page's own panels are drawn with."""
    rings = (ring_positions({j: [] for j in range(count)}, PAGE) for count in range(most + 1))
    return {
        "rings": [np.round([*ring.values()], 1).tolist() for ring in rings],
        "extent": PAGE.extent.tolist(),
        "textSize": PAGE.text_size,
        "scales": {name: scale._asdict() for name, scale in panels.SCALES.items()},
        "mostDoublings": scales.MOST_DOUBLINGS,
        "mostLabelled": {
            "links": panels.MOST_LABELLED_LINKS,
            "nodes": panels.MOST_LABELLED_NODES,
        },
        "colourings": COLOURINGS,
        "diverging": palette.DIVERGING,
        "classColours": palette.CLASS_COLOURS,
        "neutral": palette.NEUTRAL,
        "splitNames": SPLIT_NAMES,
        "flat": FLAT,
        "unit": UNIT,
    }


def walk(view: View, budget: int) -> Json:
    """`budget` is how many bytes the neighbourhoods may take."""
    if not (models := having("attention", view.pair)):
        raise SpecError("None of these models has attention.")
    graph, snapshots = view.run.graph, list(map(view.snapshot, models))
    around, nodes = _nearest_first(view, snapshots, budget)
    notes = [f"{graph.title}, {passes(models, [view.seed])}.", left_out("scores", models)]
    if len(around) < graph.num_nodes:
        notes.append(
            f"To stay small, this holds the neighbourhoods of {len(around):,} of the "
            f"{graph.num_nodes:,} nodes, the nearest first; node= starts elsewhere."
        )
    largest = max(len(ring) for own in around.values() for ring, _, _ in own)
    return _constants(largest) | {
        "start": {
            "node": view.centre,
            "layer": view.layer,
            "head": view.head,
            "colour": view.colour,
        },
        "models": [
            {
                "title": notation.unicode(x.model.title),
                "colour": x.model.colour,
                "heads": [layer.heads for layer in x.layers],
                "scored": x.model.has("scores"),
                "probes": [n in x.model.probed for n in range(1, x.model.layers + 1)],
            }
            for x in snapshots
        ],
        "classNames": [shortened(name, 40) for name in graph.class_names],
        "around": around,
        "nodes": nodes,
        "note": " ".join(filter(None, notes)),
    }
