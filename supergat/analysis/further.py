"""Results on the test examples beyond the run's metric, which are measured once, after training."""

from supergat.analysis.attention.pairs import auc
from supergat.analysis.pooling.ranking import marks_aucs
from supergat.analysis.snapshot import Snapshot
from supergat.core.graph import Graph
from supergat.core.split import TEST


def further_names(graph: Graph) -> list[str]:
    """Return the names of the further results that models on this dataset can have."""
    names = []
    if graph.collection and graph.num_classes == 2:
        names.append("roc_auc")
    if graph.marks is not None:
        names.append("marks_auc")
    return names


def measure_further(snapshot: Snapshot) -> dict[str, float]:
    """Return those of the further results that this model can give."""
    graph = snapshot.graph
    names = further_names(graph)
    results = {}
    if "roc_auc" in names and snapshot.model.has("accuracy"):
        test = graph.task.examples_in(TEST)
        logits = snapshot.logits[test].astype(float)
        margins = logits[:, 1] - logits[:, 0]
        is_positive = graph.task.labels[test] == 1
        if is_positive.any() and not is_positive.all():
            results["roc_auc"] = auc(margins[is_positive], margins[~is_positive])
    if "marks_auc" in names and snapshot.model.scores_nodes():
        by_graph = marks_aucs(graph, snapshot.poolings[0].score)
        if len(by_graph):
            results["marks_auc"] = float(by_graph.mean())
    return results
