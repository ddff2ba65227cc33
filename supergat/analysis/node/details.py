"""One node in numbers: its neighbours, its prediction, and the arithmetic of a single link."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from supergat.analysis.attention.controls import UNIFORM, controlled_logits
from supergat.analysis.node.neighbourhood import Neighbourhood, favourite_of, link_table
from supergat.analysis.snapshot import Layer, Snapshot, of_head
from supergat.analysis.statistics import Finding
from supergat.core.graph import Graph
from supergat.core.task import SPLIT_NAMES
from supergat.core.words import clipped, counted

SYMBOLS = {"e": "e", "alpha": "α", "phi": "φ"}


def neighbour_table(around: Neighbourhood) -> pd.DataFrame:
    """The node itself, all its neighbours (drawn or not) and the non-edges in view."""
    graph, view = around.graph, around.view
    source = np.array(list(dict.fromkeys([around.centre, *around.neighbours, *around.ring])))
    table = pd.DataFrame(
        {
            "node": [graph.node_names[j] for j in source],
            "class": [graph.class_name(graph.labels[j]) for j in source],
            "split": [SPLIT_NAMES[graph.split[j]] for j in source],
        },
        index=source,
    )
    target = np.full(len(source), around.centre)
    by_model = {
        x.model: link_table(x.layer(view.layer), source, target, view.head)
        for x in around.snapshots
    }
    rows = zip(*(links.itertuples() for links in by_model.values()), strict=True)
    table["link"] = [" / ".join(dict.fromkeys(map(link_kind, row))) for row in rows]
    for model, links in by_model.items():
        for column in ["alpha"] if not model.has("scores") else SYMBOLS:
            probe = " (probe)" if column == "phi" and (view.layer in model.probed) else ""
            table[f"{model.title} {SYMBOLS[column]}{probe}"] = links[column].to_numpy()
    return table


def link_kind(link: Any) -> str:
    """Of a row of `link_table`."""
    return f"{link.repeats} {link.kind}s, summed" if link.repeats > 1 else str(link.kind)


def head_table(layer: Layer, node: int, sources: list[int]) -> pd.DataFrame:
    """α as a ratio to uniform: linked `sources` as rows, heads as columns."""
    incoming = layer.into(node)
    table = pd.DataFrame(incoming.ratio, incoming.source, range(1, layer.heads + 1))
    return table.loc[[j for j in sources if j in table.index]]


def arithmetic(layer: Layer, source: int, target: int) -> pd.DataFrame:
    """Every step from z to α and to φ, a row per head (from 1). A non-edge has no α."""
    j, i = np.array([source]), np.array([target])
    terms = layer.score.terms(j, i) | {"e": layer.e(j, i)}
    steps = {name: values[0] for name, values in terms.items()}
    senders = layer.edges.source[layer.edges.into(target)]
    if source in senders:
        e = layer.e(senders, np.full(len(senders), target)).astype(np.float64)
        steps["shift"] = np.where(abs(e.max(0)) > 20, e.max(0), 0)  # only where exp needs it
        steps["exp"] = np.exp(steps["e"] - steps["shift"])
        steps["exp_sum"] = np.exp(e - steps["shift"]).sum(axis=0)
        steps["alpha"] = steps["exp"] / steps["exp_sum"]
    steps["logit"] = layer.edge_logits(j, i)[0]
    table = pd.DataFrame(steps, index=pd.RangeIndex(1, layer.heads + 1, name="head"), dtype=float)
    return table.assign(mean_logit=table["logit"].mean(), phi=layer.phi(j, i)[0])


def prediction(snapshot: Snapshot, node: int) -> str:
    graph, guess = snapshot.graph, int(snapshot.predictions[node])
    mark = "" if graph.labels[node] < 0 else ", right" if guess == graph.labels[node] else ", wrong"
    return (
        f"{clipped(graph.class_name(guess))} ({snapshot.probabilities[node, guess]:.0%} sure{mark})"
    )


def uniform_probabilities(snapshot: Snapshot, node: int) -> np.ndarray:
    """The node's class probabilities if all attention were uniform."""
    return softmax(controlled_logits(snapshot, np.array([node]), UNIFORM, 0)[0])


def logit_shares(snapshot: Snapshot, node: int) -> tuple[pd.DataFrame, float]:
    """What each source adds to the predicted class's logit in the last layer, beside its α there,
    and the bias. The shares and the bias sum to the logit."""
    layer, label = snapshot.layers[-1], snapshot.predictions[node]
    incoming = layer.edges.into(node)
    sources, alpha = layer.edges.source[incoming], layer.alpha[incoming]
    shares = (alpha * layer.messages[sources, label]).mean(axis=1)
    bias = float(snapshot.weights[f"conv{len(snapshot.layers)}.bias"][label])
    return pd.DataFrame(
        {"alpha": alpha.mean(axis=1), "share": shares}, index=sources, dtype=float
    ), bias


def name_of(graph: Graph, node: int) -> str:
    """For a sentence, where a bare number would not read as a node."""
    name = clipped(graph.node_names[node])
    return f"“{name}”" if any(map(str.isalpha, name)) else f"node {name}"


def name_of_link(graph: Graph, source: int, target: int) -> str:
    return " → ".join(clipped(graph.node_names[node], 30) for node in (source, target))


def describe_influence(snapshot: Snapshot, node: int) -> str:
    shares, bias = logit_shares(snapshot, node)
    graph, guess = snapshot.graph, snapshot.predictions[node]
    uniform = uniform_probabilities(snapshot, node)
    heard, felt = (
        "itself" if j == node else name_of(graph, j) for j in shares[["alpha", "share"]].idxmax()
    )
    sums = (shares["share"].sum(), bias, snapshot.logits[node, guess])
    total, offset, logit = (f"{value:.3f}".replace("-", "−") for value in sums)
    most = f"attends most to {heard}, but {felt} adds most"
    if heard == felt:
        most = f"attends most to {heard}, which also adds most"
    return (
        f"{snapshot.model.title} predicts {prediction(snapshot, node)}; with uniform attention, "
        f"{clipped(graph.class_name(int(uniform.argmax())))} ({uniform.max():.0%} sure). "
        f"Its last layer {most}. "
        f"Shares of {total} and a bias of {offset} make the logit, {logit}."
    )


def describe_node(around: Neighbourhood) -> Finding:
    graph, view, node = around.graph, around.view, around.centre
    name, label = name_of(graph, node), clipped(graph.class_name(graph.labels[node]))
    subject = name[0].upper() + name[1:]
    incoming = {x.model: x.layer(view.layer).into(node) for x in around.snapshots}
    if not around.neighbours:
        alone = f"gets no edge from another node in layer {view.layer}"
        looped = all(len(x.source) for x in incoming.values())
        return Finding(
            f"{subject} ({label}) {alone if graph.degrees[node] else 'is isolated'}"
            + (", so all its attention goes to itself." if looped else ".")
        )
    ratios = {model: of_head(x.ratio, view.head) for model, x in incoming.items() if len(x.source)}
    model = [model for model in ratios if (incoming[model].source != node).any()][-1]
    ratio, sources = ratios[model], incoming[model].source
    own = counted((sources != node).sum(), "neighbour")
    plain = f"{subject} listens almost evenly to its {own} in {model.title}."
    if (favourite := favourite_of(sources, ratio)) is not None:
        most = "itself" if favourite == node else name_of(graph, favourite)
        plain = (
            f"{subject} listens most to {most} in {model.title}: "
            f"{ratio.max():.1f} times an even share."
        )
    ranges = (f"{x.min():.2f}× to {x.max():.2f}× in {model.title}" for model, x in ratios.items())
    return Finding(
        plain,
        f"{label}, {counted(len(around.neighbours), 'neighbour')}. "
        f"Against uniform, α runs from {' and from '.join(ranges)}.",
    )


def describe_link(around: Neighbourhood) -> Finding:
    """The selected link, in the numbers that are drawn."""
    (source, target), graph = around.selected, around.graph
    rows = [links.iloc[around.pairs.index(around.selected)] for links in around.links]
    numbers = list(zip((x.model for x in around.snapshots), rows, strict=True))
    pair = name_of_link(graph, source, target)
    linked = [(model, row) for model, row in numbers if row["repeats"]]
    scored = [(model, row) for model, row in numbers if model.has("scores")]
    layer = around.view.layer
    phi = " and ".join(f"{row['phi']:.2f} in {model.phi_title_in(layer)}" for model, row in scored)
    if not linked:
        return Finding(f"{pair} is not an edge, so it gets no attention.", phi and f"φ is {phi}.")
    shares = " and ".join(f"{row['alpha']:.3f} in {model.title}" for model, row in linked)
    ratios = " and ".join(f"{row['ratio']:.2f}×" for _, row in linked)
    scores = " and ".join(f"{row['e']:.3g}" for _, row in scored)
    return Finding(
        f"The share of attention on {pair} is {shares}.",
        f"That is {ratios} uniform" + (f"; e is {scores}; φ is {phi}." if scored else "."),
    )


def what_if_table(before: list[Snapshot], after: list[Snapshot], node: int) -> pd.DataFrame:
    """The effect of changed links on this node, and how many predictions change anywhere."""
    return pd.DataFrame(
        {
            "model": old.model.title,
            "before": prediction(old, node),
            "after": prediction(new, node),
            "predictions changed in the graph": int((old.predictions != new.predictions).sum()),
        }
        for old, new in zip(before, after, strict=True)
    )
