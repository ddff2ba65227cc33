"""How much each node pushes its graph's output up or down.

Every readout ends in a linear layer, so the output is exactly a base plus a part for each node.
This is class activation mapping, which Sanchez-Lengeling et al. (2020) found the best of the simple
attributions on molecules. A node's vector describes its surroundings too, as far as layers reach.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from supergat.analysis.snapshot import Snapshot, take_snapshot
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.runs.model import left_out
from supergat.runs.run import Run


class Contributions(NamedTuple):
    """For each graph, `base` plus the sum of its nodes' parts is the output that is explained.

    That output is a measurement in its own units, the log-odds of the second of two classes, or
    with more classes the predicted one's logit.
    """

    by_node: np.ndarray  # [node]
    base: np.ndarray  # [graph]


def contributions_of(snapshot: Snapshot) -> Contributions:
    """Split a built-in model's output for each graph over that graph's nodes."""
    task = snapshot.graph.task
    graphs = snapshot.graph.graphs
    parts, bias = snapshot.outputs_by_node()
    # In the user's units, the parts only stretch. Any shift belongs to the base.
    base = task.in_units(bias.astype(float))
    parts = task.in_units(parts.astype(float)) - task.in_units(np.zeros(1))
    explained = task.explained_output(snapshot.logits)
    return Contributions((parts * graphs.spread(explained)).sum(axis=1), explained @ base)


def contribution_parts(
    run: Run, graph: Graph, model: str | None = None, seed: int | None = None
) -> Iterator[pd.DataFrame]:
    """Yield a table for each built-in replica, on the run's collection or on a new one."""
    graphs = graph.graphs
    chosen = run.chosen_replicas(model, seed)
    replicas = [replica for replica in chosen if replica.model.has("weights")]
    if not replicas:
        models = dict.fromkeys(replica.model for replica in chosen)
        raise SpecError(left_out("weights", models, "contributions"))
    graph_names = pd.Index(graphs.names)[graphs.graph_of]
    for replica in replicas:
        by_node, base = contributions_of(take_snapshot(graph, replica.model, replica.weights))
        columns = {
            "model": replica.model.name,
            "seed": replica.seed,
            "graph": graph_names,
            "node": graphs.places,
            "contribution": by_node,
            "base": graphs.spread(base),
        }
        yield pd.DataFrame(columns)
