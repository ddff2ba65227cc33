"""A neighbourhood as pyvis networks: a panel per model, on one layout and one colour scale."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from supergat.analysis.neighbourhood import Neighbourhood
from supergat.analysis.node_details import prediction
from supergat.analysis.snapshot import Snapshot
from supergat.errors import SpecError
from supergat.figures import palette
from supergat.figures.marks import shortened
from supergat.figures.scales import Scale, reach_of
from supergat.graph import SPLIT_NAMES, TRAIN

COLOURINGS = {"alpha": "α", "phi": "φ", "both": "Both", "difference": "Difference"}
RADII = np.array([215.0, 150.0])  # of the outer ring; panels are wider than tall
MOST_LABELLED_LINKS = 16
MOST_LABELLED_NODES = 26


def layout(around: Neighbourhood) -> dict[int, np.ndarray]:
    """Rings around the centre. Each neighbour gets a wedge as wide as its second hop needs, and
    a gap at the top is left for the self-loop."""
    families = {j: [k for k, parent in around.parents.items() if parent == j] for j in around.ring}
    least = max(1, len(around.parents) // (2 * len(families) or 1))  # keeps the inner ring apart
    widths = {j: max(len(family), least) for j, family in families.items()}
    gap = max(1, round(sum(widths.values()) / 12))
    slots = max(sum(widths.values()) + gap, 3)  # keeps a leaf's arrow off the centre's label
    # Half steps, so that a neighbour can sit midway across an even number of children.
    circle = nx.circular_layout(range(2 * slots))

    def at(half_step: int, radius: float) -> np.ndarray:
        cosine, sine = circle[(half_step + gap) % (2 * slots)]
        return np.array([sine, -cosine]) * RADII * radius  # clockwise from the top

    positions, first = {around.focus.node: np.zeros(2)}, 0
    for place, (j, family) in enumerate(families.items()):
        crowded = len(families) > 60 and place % 2
        radius = (0.55 if around.parents else 1.0) * (0.86 if crowded else 1.0)
        positions[j] = at(2 * first + widths[j], radius)
        for offset, child in enumerate(family):
            positions[child] = at(2 * (first + offset) + 1 + widths[j] - len(family), 1.1)
        first += widths[j]
    return positions


def _coloured_values(links: list[pd.DataFrame], colouring: str) -> list[pd.Series]:
    if colouring == "difference":
        return [links[0]["ratio"] - links[-1]["ratio"], links[-1]["ratio"] - links[0]["ratio"]]
    return [table["ratio" if colouring == "alpha" else "phi"] for table in links]


def _scale(around: Neighbourhood, colouring: str) -> Scale:
    title, centre, unit = {
        "alpha": ("α over uniform", 1.0, "×"),
        "phi": ("Edge probability φ", 0.5, ""),
        "both": ("Width is α, colour is φ", 0.5, ""),
        "difference": ("α minus the other model's, over uniform", 0.0, "×"),
    }[colouring]
    values = _coloured_values(around.links, colouring)
    values += _coloured_values(around.finished_links, colouring)
    return Scale(title, centre, max(reach_of(values, centre), 1e-4), unit)


def _link_text(link: Any, colouring: str, value: float) -> str:
    if link.kind == "non-edge":
        return f"φ {link.phi:.2f}"
    if colouring == "difference":
        return f"{value:+.3f}×".replace("-", "−")
    return f"{link.alpha:.3f}" if colouring == "alpha" else f"{link.phi:.2f}"


def _add_nodes(network: Any, around: Neighbourhood, snapshot: Snapshot) -> None:
    graph, positions = around.graph, layout(around)
    size = float(np.clip(330 / (len(around.ring) + 1), 5, 13))
    for node in around.nodes:
        label, name = int(graph.labels[node]), graph.node_names[node]
        outer, centre = node in around.parents, node == around.focus.node
        named = centre or (not outer and len(around.nodes) <= MOST_LABELLED_NODES)
        network.add_node(
            node,
            label=shortened(name, 18) if named or node in around.focus.named else " ",
            shape="square" if graph.split[node] == TRAIN else "dot",
            color=palette.class_colour(label),
            x=float(positions[node][0]),
            y=float(positions[node][1]),
            size=17 if centre else min(size, 7) if outer else size,
            wrong=bool(label >= 0 and snapshot.predictions[node] != label),
            title=f"{name}\n{graph.class_name(label)}, {SPLIT_NAMES[graph.split[node]]}\n"
            f"Predicted: {prediction(snapshot, node)}",
        )


def _add_links(
    network: Any, around: Neighbourhood, panel: int, colouring: str, scale: Scale
) -> None:
    links, names = around.links[panel], around.graph.node_names
    values = _coloured_values(around.links, colouring)[panel]
    alpha_reach = reach_of((x["ratio"] for x in around.links + around.finished_links), 1)
    base = float(np.clip(90 / len(links), 1.5, 5))
    probe = " (fitted probe)" * around.snapshots[panel].arm.has_probe
    for link, value in zip(links.itertuples(), values, strict=True):
        source, target, missing = int(link.source), int(link.target), link.kind == "non-edge"
        width = base * (0.55 if missing else 1)
        if colouring in ("alpha", "both") and not missing:
            width *= 1 + 0.75 * (link.ratio - 1) / alpha_reach
        roomy = len(links) <= MOST_LABELLED_LINKS or (missing and len(links) <= 50)
        label = _link_text(link, colouring, value) if roomy else ""
        if link.kind == "self-loop":
            label = f"self {link.alpha:.1%}"
        share = "no α" if missing else f"α {link.alpha:.4f} ({link.ratio:.3f}× uniform)"
        network.add_edge(
            source,
            target,
            id=f"{source}>{target}",
            color=scale.colour(value),
            width=float(width),
            dashes=bool(missing),
            label=label,
            title=f"{names[source]} → {names[target]} ({link.kind})\n"
            f"e {link.e:.4f}, {share}\nφ {link.phi:.3f}{probe}",
        )


def panels(around: Neighbourhood, colouring: str = "alpha") -> dict[str, Any]:
    """Plain JSON for assets/js/network.js."""
    from pyvis.network import Network  # it imports IPython, which other pages need not wait for

    if colouring not in COLOURINGS:
        raise SpecError(f"Unknown colouring {colouring!r}. Choose from {', '.join(COLOURINGS)}.")
    scale, graph, drawn = _scale(around, colouring), around.graph, []
    shows_phi = colouring in ("phi", "both") or (around.links[0]["kind"] == "non-edge").any()
    for panel, snapshot in enumerate(around.snapshots):
        network, arm = Network(directed=True), snapshot.arm
        _add_nodes(network, around, snapshot)
        _add_links(network, around, panel, colouring, scale)
        drawn.append(
            {
                "title": arm.title + " (φ is a fitted probe)" * bool(arm.has_probe and shows_phi),
                "colour": palette.arm_colour(arm),
                "subtitle": f"predicts {prediction(snapshot, around.focus.node)}",
                "nodes": network.nodes,
                "edges": network.edges,
            }
        )
    labels = np.unique(graph.labels[around.nodes]).tolist()
    return {
        "view": f"{around.focus.node} {around.focus.hops}",
        "extent": (2 * RADII * (1.1 if around.parents else 1) + [100, 76]).tolist(),
        "panels": drawn,
        "scale": scale.legend(),
        "classes": [[shortened(graph.class_name(k), 24), palette.class_colour(k)] for k in labels],
    }


def cap_note(around: Neighbourhood) -> str:
    """What the picture leaves out, if anything."""
    degree, notes = around.graph.degrees[around.focus.node], []
    if around.hidden_neighbours:
        notes.append(
            f"Showing the {degree - around.hidden_neighbours} of {degree} neighbours whose "
            "attention is furthest from uniform; α still counts all of them."
        )
    if around.hidden_second_hop:
        total = len(around.parents) + around.hidden_second_hop
        notes.append(f"Showing {len(around.parents)} of {total} second-hop nodes.")
    return " ".join(notes)


def bare_panel(around: Neighbourhood) -> dict[str, Any]:
    """The first panel with classes and links only, for showing the graph before any model."""
    view = panels(around)
    panel, graph = view["panels"][0], around.graph
    names = {
        node: f"{graph.node_names[node]}\n{graph.class_name(graph.labels[node])}"
        for node in around.nodes
    }
    nodes = [node | {"wrong": False, "title": names[node["id"]]} for node in panel["nodes"]]
    inside = graph.edges[np.isin(graph.edges, around.nodes).all(axis=1)].tolist()
    edges = [{"from": a, "to": b, "color": palette.NEUTRAL, "width": 1.5} for a, b in inside]
    heading = {"title": "", "subtitle": f"Around node {graph.node_names[around.focus.node]}"}
    return view | {"panels": [panel | heading | {"nodes": nodes, "edges": edges}], "scale": None}
