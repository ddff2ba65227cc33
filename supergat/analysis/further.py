"""Results on the test examples beyond the run's metric, which are measured once, after training."""

from supergat.analysis.pooling.ranking import marks_aucs
from supergat.analysis.snapshot import Snapshot
from supergat.core.graph import Graph
from supergat.core.split import TEST


def further_names(graph: Graph) -> list[str]:
    """Return the names of the further results that models on this dataset can have."""
    names = list(graph.task.further_names())
    if graph.marks is not None:
        names.append("marks_auc")
    return names


def measure_further(snapshot: Snapshot) -> dict[str, float]:
    """Return those of the further results that this model can give."""
    graph = snapshot.graph
    results: dict[str, float] = {}
    if snapshot.model.has("accuracy"):
        results |= graph.task.further_results(snapshot.logits[graph.task.examples_in(TEST)])
    if graph.marks is not None and snapshot.model.scores_nodes():
        by_graph = marks_aucs(graph, snapshot.poolings[0].score)
        if len(by_graph):
            results["marks_auc"] = float(by_graph.mean())
    return results
