"""The map as plain JSON, which assets/js/map.js and export/graph_map.py both draw."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from supergat.analysis.map.graph_map import GraphMap, Side, regions
from supergat.analysis.map.layout import ASPECT, radii
from supergat.analysis.views import ARRANGEMENTS
from supergat.core.task import SPLIT_NAMES
from supergat.present import notation, palette, titles
from supergat.present.notation import shortened
from supergat.present.scales import RATIO, Scale
from supergat.runs.model import left_out

HEIGHT = 10_000  # of the map, in the whole numbers that are sent
MOST_LINKS = 15_000  # in the faint background
FEWEST_FOR_REGIONS = 100  # with fewer nodes, a region's name would hide most of it
RIGHT, WRONG, BOTH_WRONG = "#2f8fdd", "#e5532d", "#c9a227"
QUIET = f"{palette.NEUTRAL}55"  # for nodes that are beside the point
RECEIVED = RATIO._replace(title="Attention received, over uniform")
Json = dict[str, Any]
Keys = list[tuple[str, str]]  # names and their colours


def _whole_numbers(values: Any) -> Any:
    return np.rint(HEIGHT * np.asarray(values)).astype(int).tolist()


def _by_class(whole: GraphMap, classes: np.ndarray) -> tuple[list[str], Keys]:
    """A class has one colour, whether it is true or predicted and in either model."""
    known = whole.labels[whole.labels >= 0]
    colours = palette.class_colours(known)
    keys: Keys = [(shortened(whole.graph.class_name(k)), x) for k, x in colours.items()]
    if not np.isin(classes[classes >= 0], list(colours)).all():
        keys.append(("Other classes", palette.NEUTRAL))
    if (classes < 0).any():
        keys.append(("Unlabelled", QUIET))
    colours[-1] = QUIET
    return [colours.get(k, palette.NEUTRAL) for k in classes.tolist()], keys


def _by_case(cases: dict[tuple[str, str], np.ndarray]) -> tuple[list[str], Keys]:
    """Each node takes the first case that holds for it."""
    first, keys = np.argmax([*cases.values()], axis=0), [*cases]
    return [keys[k][1] for k in first], [keys[k] for k in np.unique(first)]


def _paint(whole: GraphMap, side: Side, scale: Scale) -> tuple[list[str], Keys]:
    left, right = whole.sides[0].predictions, whole.sides[-1].predictions
    correct, unlabelled = side.predictions == whole.labels, whole.labels < 0
    match whole.view.paint:
        case "class":
            return _by_class(whole, whole.labels)
        case "predicted":
            return _by_class(whole, side.predictions)
        case "correct":
            return _by_case(
                {
                    ("Unlabelled", QUIET): unlabelled,
                    ("Right", f"{RIGHT}77"): correct,
                    ("Wrong", WRONG): ~correct,
                }
            )
        case "disagree":
            return _by_case(
                {
                    ("They agree", QUIET): left == right,
                    ("They differ; unlabelled", palette.NEUTRAL): unlabelled,
                    ("Only this model is right", RIGHT): correct,
                    ("Only the other is", WRONG): (left == whole.labels) | (right == whole.labels),
                    ("They differ; both are wrong", BOTH_WRONG): ~correct,
                }
            )
    missing = np.isnan(side.received)
    colours = np.where(missing, QUIET, _scale_colours(scale, side.received)).tolist()
    return colours, [("No attention", QUIET)] if missing.any() else []


def _scale_colours(scale: Scale, values: np.ndarray) -> np.ndarray:
    """In 65 steps, which the eye cannot tell apart and which are quick to draw."""
    steps = scale.values(65)
    borders = np.sqrt(np.multiply(steps[1:], steps[:-1]))
    return np.array([scale.colour(x) for x in steps])[np.searchsorted(borders, values)]


def _subtitle(whole: GraphMap, side: Side) -> str:
    if whole.view.paint == "received" and side.model not in whole.view.models:
        return "has no such layer or head" if side.model.has("attention") else "has no attention"
    if not whole.tested.any() or not side.model.has("predictions"):
        return ""
    return f"{(side.predictions == whole.labels)[whole.tested].mean():.1%} right on test nodes here"


def _panel(whole: GraphMap, side: Side, colours: list[str], strength: Scale) -> Json:
    inks, ink = np.unique(colours, return_inverse=True)
    links, paint = side.strongest, whole.view.paint
    classes = side.predictions if paint == "predicted" else whole.labels
    named = palette.class_colours(whole.labels[whole.labels >= 0])
    named = named if paint in ("class", "predicted") else {}
    darkness = np.minimum(np.log2(links.ratio) / strength.reach, 1).astype(float).round(3)
    return {
        "title": notation.unicode(side.model.title),
        "colour": side.model.colour,
        "subtitle": _subtitle(whole, side),
        "x": _whole_numbers(side.points[:, 0]),
        "y": _whole_numbers(side.points[:, 1]),
        "inks": inks.tolist(),
        "ink": ink.tolist(),
        "predictions": side.predictions.tolist(),
        "received": [None if np.isnan(x) else round(x, 3) for x in side.received.tolist()],
        "strongest": [
            *zip(links.source.tolist(), links.target.tolist(), darkness.tolist(), strict=True)
        ],
        "regions": [
            [shortened(whole.graph.class_name(k)), named.get(k), *_whole_numbers(at)]
            for k, at in regions(side.points, classes).items()
            if len(classes) >= FEWEST_FOR_REGIONS
        ],
    }


def sample_note(whole: GraphMap) -> str:
    count, total = len(whole.nodes), whole.graph.num_nodes
    if count == total:
        return ""
    links = sparse.csr_array((np.ones(len(whole.edges)), whole.edges.T), shape=(count, count))
    connected = connected_components(links, directed=False)[0] == 1
    kind = "a connected sample" if connected else "a sample, from the largest components,"
    return f"This is {kind} of {count:,} of the {total:,} nodes, favouring those with many links."


def _caption(whole: GraphMap) -> str:
    view = whole.view
    notes = ["Linked nodes lie close; neither labels nor models place them."]
    if view.arrangement != "links":
        notes = [f"Placed by {ARRANGEMENTS[view.arrangement]} of each model's last hidden layer."]
    elif len(whole.edges) > MOST_LINKS:
        notes.append(f"{MOST_LINKS:,} of {len(whole.edges):,} links are drawn.")
    notes += filter(None, [left_out("predictions", view.pair), left_out("embeddings", view.pair)])
    if view.epoch is not None or view.edits:
        notes.append("The map shows the kept epoch on the unchanged graph.")
    return " ".join(notes)


def _link_key(whole: GraphMap, strength: Scale) -> list[str]:
    if not any(len(side.strongest.ratio) for side in whole.sides):
        return []
    magnified = f", {strength.magnification}" if strength.magnification else ""
    count, darkest = whole.view.strongest, list(strength.ticks().values())[-1]
    return [f"lines: top {count:,} by α over uniform, darker from 1× to {darkest}{magnified}"]


def map_figure(whole: GraphMap) -> Json:
    view, graph, nodes = whole.view, whole.graph, whole.nodes
    ratios = RECEIVED._replace(magnify=view.magnify)
    scale = ratios.covering(side.received for side in whole.sides)
    strength = ratios.covering(side.strongest.ratio for side in whole.sides)
    painted = [_paint(whole, side, scale) for side in whole.sides]
    by_links = view.arrangement == "links"
    faint = np.random.default_rng(0).permutation(len(whole.edges))[: MOST_LINKS if by_links else 0]
    sizes = radii(graph.degrees[nodes])
    place = (f"layer {view.layer}", titles.head(view.head)) if view.models else ()
    seed = view.passes([view.seed])
    legend = {
        "title": scale.title,
        "magnified": scale.magnification,
        "ticks": list(scale.ticks().values()),
        "colours": palette.DIVERGING,
    }
    return {
        "title": titles.of_models(view.run, view.pair, "map of the nodes", *place, seed),
        "caption": _caption(whole),
        "sample": sample_note(whole),
        "view": f"{graph.fingerprint} {view.arrangement}",
        "extent": _whole_numbers(np.array([ASPECT, 1]) + 2 * sizes.max()),
        "nodes": nodes.tolist(),
        "names": [shortened(graph.node_names[node], 60) for node in nodes],
        "degrees": graph.degrees[nodes].tolist(),
        "radii": _whole_numbers(sizes),
        "labels": whole.labels.tolist(),
        "classNames": [shortened(name, 40) for name in graph.class_names],
        "splits": graph.split[nodes].tolist(),
        "splitNames": SPLIT_NAMES,
        "links": whole.edges[faint].ravel().tolist(),
        "centre": int(np.searchsorted(nodes, view.centre)) if view.centre in nodes else None,
        "panels": [
            _panel(whole, side, colours, strength)
            for side, (colours, _) in zip(whole.sides, painted, strict=True)
        ],
        "scale": legend if view.paint == "received" and view.models else None,
        "classes": list(dict.fromkeys(key for _, keys in painted for key in keys)),
        "keys": ["size: degree", *_link_key(whole, strength)],
    }
