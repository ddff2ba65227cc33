"""One node in numbers: its neighbours, its prediction, and the arithmetic of a single link."""

import numpy as np
import pandas as pd

from supergat.analysis.neighbourhood import Neighbourhood, link_table
from supergat.analysis.snapshot import Layer, Snapshot
from supergat.analysis.statistics import counted
from supergat.graph import SPLIT_NAMES

SYMBOLS = {"e": "e", "alpha": "α", "phi": "φ"}


def neighbour_table(around: Neighbourhood) -> pd.DataFrame:
    """The node itself, all its neighbours (drawn or not) and the non-edges in view."""
    graph, focus = around.graph, around.focus
    neighbours = graph.neighbours(focus.node).tolist()
    source = np.array(list(dict.fromkeys([focus.node, *neighbours, *around.ring])))
    table = pd.DataFrame(
        {
            "node": [graph.node_names[j] for j in source],
            "class": [graph.class_name(graph.labels[j]) for j in source],
            "split": [SPLIT_NAMES[graph.split[j]] for j in source],
        },
        index=source,
    )
    for snapshot in around.snapshots:
        target = np.full(len(source), focus.node)
        links = link_table(snapshot.layer(focus.layer), source, target, focus.head)
        table["link"] = links["kind"].to_numpy()
        for column, symbol in SYMBOLS.items():
            probe = " (probe)" if column == "phi" and snapshot.arm.has_probe else ""
            table[f"{snapshot.arm.title} {symbol}{probe}"] = links[column].to_numpy()
    return table


def head_table(layer: Layer, node: int, sources: list[int]) -> pd.DataFrame:
    """α as a ratio to uniform: linked `sources` as rows, heads as columns."""
    incoming = layer.edges.into(node)
    table = pd.DataFrame(
        layer.alpha[incoming] * layer.edges.sizes[node],
        index=layer.edges.source[incoming],
        columns=range(1, layer.heads + 1),
    )
    return table.loc[[j for j in sources if j in table.index]]


def probability_table(snapshots: list[Snapshot], node: int) -> pd.DataFrame:
    """Classes as rows, arms as columns."""
    columns = {snapshot.arm.name: snapshot.probabilities[node] for snapshot in snapshots}
    return pd.DataFrame(columns, index=snapshots[0].graph.class_names)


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
    return f"{graph.class_name(guess)} ({snapshot.probabilities[node, guess]:.0%}{mark})"


def describe_node(around: Neighbourhood) -> str:
    graph, node = around.graph, around.focus.node
    facts = f"{graph.class_name(graph.labels[node])}, {counted(graph.degrees[node], 'neighbour')}"
    subject = f"Node {graph.node_names[node]} ({facts})"
    if not graph.degrees[node]:
        return f"{subject} is isolated, so all its attention goes to itself."
    table = neighbour_table(around)
    ranges = []
    for snapshot in around.snapshots:
        ratio = table[f"{snapshot.arm.title} α"].dropna() * (graph.degrees[node] + 1)
        ranges.append(f"{ratio.min():.3f}× to {ratio.max():.3f}× in {snapshot.arm.title}")
    return f"{subject}: against uniform, attention runs from {' and from '.join(ranges)}."


def what_if_table(before: list[Snapshot], after: list[Snapshot], node: int) -> pd.DataFrame:
    """The effect of changed links on this node, and how many predictions change anywhere."""
    return pd.DataFrame(
        {
            "model": old.arm.title,
            "before": prediction(old, node),
            "after": prediction(new, node),
            "predictions changed in the graph": int((old.predictions != new.predictions).sum()),
        }
        for old, new in zip(before, after, strict=True)
    )
