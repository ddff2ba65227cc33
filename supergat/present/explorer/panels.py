"""A neighbourhood as pyvis networks: a panel per model, on one layout and the same scales."""

from typing import Any

import numpy as np
import pandas as pd

from supergat.analysis.node.details import link_kind, prediction
from supergat.analysis.node.neighbourhood import Neighbourhood, favourite_of
from supergat.analysis.snapshot import Snapshot
from supergat.core.task import SPLIT_NAMES, TRAIN
from supergat.present import notation, palette, scales
from supergat.present.explorer.rings import PAGE, Canvas, Labels, arrow, layout, node_radii
from supergat.present.notation import shortened

SCALES = {
    "alpha": scales.RATIO,
    "phi": scales.PROBABILITY,
    "both": scales.PROBABILITY,  # with α as the number on each link
    "difference": scales.RATIO_DIFFERENCE,
}
MOST_LABELLED_LINKS = 16
MOST_LABELLED_NODES = 26
Json = dict[str, Any]


def _coloured_values(links: list[pd.DataFrame], colouring: str) -> list[pd.Series]:
    if colouring == "difference":
        return [links[0]["ratio"] - links[-1]["ratio"], links[-1]["ratio"] - links[0]["ratio"]]
    return [table["ratio" if colouring == "alpha" else "phi"] for table in links]


def _width_of_all_attention(around: Neighbourhood, fixed: bool) -> float:
    """The width that α = 1 would have. Every link of both panels is α times this."""
    strongest = pd.concat(around.links + around.finished_links)["alpha"].max()
    sources = len(around.neighbours) + 1
    if fixed or not strongest > 0:
        strongest = min(2.5 / sources, 1)
    uniform = np.clip(110 / (len(around.ring) + 1), 1, 8)
    widest = 16 if around.parents else 20
    return float(min(uniform * sources, widest / strongest))


def _nodes(
    around: Neighbourhood, snapshot: Snapshot, canvas: Canvas, predicts: bool
) -> dict[int, Json]:
    graph, positions, nodes = around.graph, layout(around, canvas), {}
    colours = palette.class_colours(graph.labels[around.nodes])
    wrong = graph.task.wrong(snapshot.predictions)
    for node, radius in node_radii(around).items():
        label, degree = int(graph.labels[node]), graph.degrees[node]
        guess = f"\nPredicted: {prediction(snapshot, node)}" if predicts else ""
        nodes[node] = {
            "shape": "square" if graph.split[node] == TRAIN else "dot",
            "color": colours.get(label, palette.NEUTRAL),
            "x": float(positions[node][0]),
            "y": float(positions[node][1]),
            "size": radius,
            "wrong": bool(predicts and wrong[node]),
            "title": f"{graph.node_names[node]}\n{graph.class_name(label)}, "
            f"{SPLIT_NAMES[graph.split[node]]}, degree {degree:,}{guess}",
        }
    return nodes


def _at(node: Json) -> np.ndarray:
    return np.array([node["x"], node["y"]])


def _link_text(link: Any, colouring: str, value: float) -> str:
    if link.kind == "non-edge":
        return "" if np.isnan(link.phi) else f"φ {link.phi:.2f}"
    if link.kind == "self-loop":
        return f"self {link.alpha:.3f}"
    if colouring == "difference":
        return "" if np.isnan(value) else f"{value:+.3f}×".replace("-", "−")
    return f"φ {link.phi:.2f}" if colouring == "phi" else f"{link.alpha:.3f}"


def _links(
    around: Neighbourhood, panel: int, nodes: dict[int, Json], colouring: str, scale: scales.Scale
) -> list[Json]:
    links, names, edges = around.links[panel], around.graph.node_names, []
    values, full = (
        _coloured_values(around.links, colouring)[panel],
        _width_of_all_attention(around, scale.fixed),
    )
    probe = " (fitted probe)" if (around.view.layer in around.snapshots[panel].model.probed) else ""
    for link, value in zip(links.itertuples(), values, strict=True):
        if link.kind == "no self-loop":
            continue
        source, target, missing = int(link.source), int(link.target), link.kind == "non-edge"
        width, size = 2.5 if missing else float(full * link.alpha), nodes[target]["size"]
        if source == target:
            shape: Json = {"loop": [0, -size - 5, 11 + width / 2]}
        else:
            clearance = size * (1.2 if nodes[target]["shape"] == "square" else 1) + 3
            shape = arrow(_at(nodes[source]), _at(nodes[target]), clearance, width)
        roomy = source == target or len(links) <= (50 if missing else MOST_LABELLED_LINKS)
        share = "no α" if missing else f"α {link.alpha:.4f} ({link.ratio:.3f}× uniform)"
        if not np.isnan(link.e):
            share = f"e {link.e:.4f}, {share}" + (
                "" if scale.fixed else f"\nφ {link.phi:.3f}{probe}"
            )
        edges.append(
            {"source": source, "to": target, "id": f"{source}>{target}", **shape}
            | {"color": scale.colour(value), "width": width, "dashes": bool(missing)}
            | {
                "label": _link_text(link, colouring, value) if roomy else "",
                "title": f"{names[source]} → {names[target]} ({link_kind(link)})\n{share}",
            }
        )
    return edges


def _favourites(around: Neighbourhood) -> set[int | None]:
    """The centre's in each model, as the sentence above the picture names."""
    incoming = (x[(x["target"] == around.centre) & x["ratio"].notna()] for x in around.links)
    return {favourite_of(x["source"].to_numpy(), x["ratio"].to_numpy()) for x in incoming}


def _place_labels(
    around: Neighbourhood, nodes: dict[int, Json], edges: list[Json], canvas: Canvas
) -> None:
    """Gives labels a position, `at`, as long as there is room. The centre's come first."""
    labels, names = (
        Labels(layout(around, canvas), node_radii(around), canvas),
        around.graph.node_names,
    )
    centre, line = nodes[around.centre], 1.15 * canvas.text_size
    top = -centre["size"] - 14
    for edge in (edge for edge in edges if "loop" in edge):
        top = edge["loop"][1] - edge["loop"][2] - edge["width"] / 2 - 0.6 * line
        if canvas.numbers:
            edge["at"] = labels.place(edge["label"], [(0, top)], always=True)
            top -= line
    centre["label"] = shortened(names[around.centre], 14)
    centre["at"] = labels.place(centre["label"], [(0, top)], always=True)
    favourites = _favourites(around) if len(around.nodes) > MOST_LABELLED_NODES else set()
    for node in around.ring:
        asked_for = node in around.view.named or node in favourites
        if asked_for or len(around.nodes) <= MOST_LABELLED_NODES:
            name, at = shortened(names[node], 18), _at(nodes[node])
            step = np.where(at < [0, -20], -1, 1) * (
                labels.half_size(name) + nodes[node]["size"] + 2
            )
            choices = (at + step * way for way in ([0, 1], [1, 0], [1, 1], [0, -1]))
            nodes[node] |= {"label": name, "at": labels.place(name, choices, asked_for)}
    for edge in (edge for edge in edges if canvas.numbers and edge["label"] and "shaft" in edge):
        start, end = np.array(edge["shaft"])
        choices = (start + share * (end - start) for share in (0.45, 0.34, 0.56, 0.25, 0.68, 0.18))
        edge["at"] = labels.place(edge["label"], choices)


def _network(
    around: Neighbourhood, nodes: dict[int, Json], edges: list[Json], canvas: Canvas
) -> Json:
    from pyvis.network import Network  # it imports IPython, which other pages need not wait for

    _place_labels(around, nodes, edges, canvas)
    network = Network(directed=True)
    for number, node in nodes.items():
        network.add_node(number, **node)
    for edge in edges:
        network.add_edge(**edge)
    return {"nodes": network.nodes, "edges": network.edges}


def _frame(around: Neighbourhood, keys: list[str], canvas: Canvas) -> Json:
    """What lies around the panels. `keys` explain the marks."""
    graph = around.graph
    colours = palette.class_colours(graph.labels[around.nodes])
    if len(colours) < (count := len(set(graph.labels[around.nodes]))):
        keys = [f"{len(colours)} of {count} classes have a colour", *keys]
    if (graph.split[around.nodes] == TRAIN).any():
        keys = [*keys, "■ training node"]
    return {
        "view": f"{around.centre} {around.view.hops} {canvas.width}",
        "extent": canvas.extent.tolist(),
        "textSize": canvas.text_size,
        "classes": [[shortened(graph.class_name(k)), colour] for k, colour in colours.items()],
        "keys": keys,
    }


def _legend(scale: scales.Scale) -> Json:
    return {
        "title": scale.title,
        "magnified": scale.magnification,
        "ticks": list(scale.ticks().values()),
        "colours": palette.DIVERGING,
    }


def panels(around: Neighbourhood, canvas: Canvas = PAGE, live: bool = False) -> Json:
    """Plain JSON for assets/js/network.js. Magnifying fits the colours; widths stay true.
    `live` panels have scales that do not depend on the values, and no φ: no probe is fitted yet."""
    colouring, magnify = around.view.colour, around.view.magnify
    values = _coloured_values(around.links, colouring)
    finished = _coloured_values(around.finished_links, colouring)
    scale = SCALES[colouring]._replace(magnify=magnify, fixed=live).covering(values + finished)
    non_edges, drawn = any((links["kind"] == "non-edge").any() for links in around.links), []
    for panel, snapshot in enumerate(around.snapshots):
        model, predicts = snapshot.model, snapshot.model.has("predictions")
        nodes = _nodes(around, snapshot, canvas, predicts)
        probe = (around.view.layer in model.probed) and (colouring in ("phi", "both") or non_edges)
        drawn.append(
            {
                "title": notation.unicode(
                    f"{model.title} (φ is a probe)" if probe else model.title
                ),
                "colour": model.colour,
                "subtitle": f"predicts {prediction(snapshot, around.centre)}" if predicts else "",
                **_network(around, nodes, _links(around, panel, nodes, colouring, scale), canvas),
            }
        )
    keys = {
        "width: attention α": True,
        "size: links": bool(around.ring),
        "→ to the listener": bool(around.ring),
        "- - non-edge": non_edges,
        "✕ predicted wrongly": any(node["wrong"] for panel in drawn for node in panel["nodes"]),
    }
    has_colours = any(x.count() > 1 for x in values)  # a self-loop alone has nothing to differ from
    frame = _frame(around, [key for key, needed in keys.items() if needed], canvas)
    marked = around.view.edge in around.pairs or around.view.tab in ("edge", "what-if")
    frame["selected"] = "{}>{}".format(*around.selected) if marked else ""
    return frame | {"panels": drawn, "scale": _legend(scale) if has_colours else None}


def cap_note(around: Neighbourhood) -> str:
    """What the picture leaves out, if anything."""
    view, degree, notes = around.view, len(around.neighbours), []
    if around.hidden_neighbours:
        when = "" if view.epoch is None else " at the kept epoch"
        others = degree - around.hidden_neighbours - view.neighbours
        notes.append(
            f"Showing the {view.neighbours} of {degree} neighbours whose attention is furthest "
            f"from uniform{when}{f', and {others} more' if others else ''}; α still counts all "
            "of them."
        )
    if around.hidden_second_hop:
        total = len(around.parents) + around.hidden_second_hop
        notes.append(f"Showing {len(around.parents)} of {total} second-hop nodes.")
    return " ".join(notes)


def bare_panel(around: Neighbourhood, canvas: Canvas) -> Json:
    """One panel with classes and links only, for showing the graph before any model."""
    graph, nodes = around.graph, _nodes(around, around.snapshots[0], canvas, predicts=False)
    edges = [
        {"source": a, "to": b, "shaft": [_at(nodes[a]).tolist(), _at(nodes[b]).tolist()]}
        | {"color": palette.NEUTRAL, "width": 1.2, "dashes": False, "label": ""}
        for a, b in graph.edges[np.isin(graph.edges, around.nodes).all(axis=1)].tolist()
    ]
    panel = {"title": "", "subtitle": "", **_network(around, nodes, edges, canvas)}
    return _frame(around, ["size: links"], canvas) | {"panels": [panel], "scale": None}
