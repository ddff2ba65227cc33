"""The questions that the Attention page asks of a run, and the charts that answer each.

A row here is also a chart of `supergat.plot` and a flag of `supergat export`.
"""

from collections.abc import Callable
from typing import NamedTuple

from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.present import passes
from supergat.present.charts import of_controls, of_explanation, of_profiles, of_scores
from supergat.present.charts.elements import Chart
from supergat.present.findings import controls, edges, explanation, gain, pooling, profiles


class Exhibit(NamedTuple):
    """A chart with its headline. Either raises a SpecError if a run has nothing to show."""

    label: str  # on its button
    summary: str  # the help of its flag
    draw: Callable[[View], Chart]
    headline: Callable[[View], Finding]
    needs: Callable[[View], passes.Passes] = passes.none


class Topic(NamedTuple):
    """A question, and the charts that answer it, by their names."""

    words: str
    exhibits: dict[str, Exhibit]
    of_pooling: bool = False  # its charts then have no layer, head or seed to choose


_EDGES = {
    "boxes": Exhibit(
        "Box plots",
        "Box plots of e on edges and non-edges: the paper's Figure 2",
        of_scores.boxes,
        edges.compares_boxes,
    ),
    "roc": Exhibit("ROC curves", "ROC curves of φ", of_scores.roc, edges.tells_edges),
}
_MATTER = {
    "controls": Exhibit(
        "Uniform and shuffled",
        "Test results with attention as learned, uniform and shuffled",
        of_controls.attention_controls,
        controls.attention_matters,
        passes.for_attention_controls,
    ),
    "deletion": Exhibit(
        "Removing edges",
        "Test results as edges or atoms are removed: the most attended, the least, and random ones",
        of_controls.edge_deletion,
        controls.top_edges_matter,
        passes.for_edge_deletion,
    ),
    "gain": Exhibit(
        "Gain by kind of node",
        "The right model's gain, by degree and homophily",
        of_profiles.gain,
        gain.gains,
    ),
}
_FOLLOW = {
    "degree": Exhibit(
        "Degree", "Attention against the source's degree", of_profiles.degree, profiles.by_degree
    ),
    "same-class": Exhibit(
        "Same class",
        "Attention on neighbours of the same class",
        of_profiles.same_class,
        profiles.on_own_class,
    ),
    "classes": Exhibit(
        "Class to class",
        "Attention from class to class",
        of_profiles.classes,
        profiles.between_classes,
    ),
    "head-spread": Exhibit(
        "Each head", "Box plots of each head's α", of_profiles.head_spread, profiles.by_head
    ),
    "entropy": Exhibit(
        "Entropy", "Entropy against uniform", of_profiles.entropy, profiles.concentration
    ),
}
_EXPLAIN = {
    "stability": Exhibit(
        "Between seeds",
        "How well seeds agree on α, with and without the source's degree, or on pooling",
        of_explanation.attention_stability,
        explanation.is_stable,
    ),
    "agreement": Exhibit(
        "Against measured effect",
        "How well α agrees with each neighbour's effect and the true edges, or pooling with marks",
        of_explanation.attention_agreement,
        explanation.agrees,
        passes.for_effects,
    ),
}
ON_ONE_GRAPH = {
    "edges": Topic("Can it tell edges from non-edges?", _EDGES),
    "matter": Topic("Does attention matter?", _MATTER),
    "follow": Topic("What does it follow?", _FOLLOW),
    "explain": Topic("Is it an explanation?", _EXPLAIN),
}

# On a collection, four of those names stand for charts of the pooling.
_FINDS_MARKS = {
    "agreement": _EXPLAIN["agreement"]._replace(
        label="Against the marks",
        draw=of_explanation.pooling_agreement,
        headline=pooling.finds_marks,
        needs=passes.none,
    )
}
_POOLING_IS_STABLE = {
    "stability": _EXPLAIN["stability"]._replace(
        draw=of_explanation.pooling_stability, headline=pooling.is_stable
    )
}
_POOLING_MATTERS = {
    "controls": _MATTER["controls"]._replace(
        draw=of_controls.pooling_controls,
        headline=controls.pooling_matters,
        needs=passes.for_pooling_controls,
    ),
    "deletion": _MATTER["deletion"]._replace(
        label="Removing the top nodes",
        draw=of_controls.node_deletion,
        headline=controls.top_nodes_matter,
        needs=passes.for_node_deletion,
    ),
}
_WITHOUT_NODE_CLASSES = {name: _FOLLOW[name] for name in ("degree", "head-spread", "entropy")}
ON_A_COLLECTION = {
    "marks": Topic("Does pooling find the marks?", _FINDS_MARKS, of_pooling=True),
    "explain": Topic("Do seeds agree?", _POOLING_IS_STABLE, of_pooling=True),
    "matter": Topic("Does it matter?", _POOLING_MATTERS, of_pooling=True),
    "edges": Topic("Can α tell edges from non-edges?", _EDGES),
    "follow": Topic("What does α follow?", _WITHOUT_NODE_CLASSES),
}
