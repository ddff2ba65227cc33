"""The graph of a recorded run: from the user's data, or that of the run beside it."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from supergat.core.errors import RecordingError
from supergat.core.graph import Graph
from supergat.core.notes import CHANGES, NoteKind, of_kind
from supergat.core.split import TEST, TRAIN, VALIDATION
from supergat.core.task import Regression, Task
from supergat.data.importing.mapping.collection import collection_from_pyg
from supergat.data.importing.read.graph_sets import listed_graphs
from supergat.recording.pyg_graph import NAME, Masks, chosen_split, graph_from_pyg
from supergat.runs.presets import default_metric
from supergat.runs.pyg import as_one
from supergat.runs.run import Run


class Given(NamedTuple):
    """The user's data, with any list of graphs joined."""

    data: Any  # what a module is given: a Data, a Batch, or a Graph to make one from
    source: Any  # what the run's graph is made from
    notes: list[str]


class RunGraphs(NamedTuple):
    graph: Graph  # the run's
    scored: Graph  # the same, without the test examples that the recorded models were trained on
    notes: list[str]  # on what could not be used or is unfair


def read(data: Any) -> Given:
    """Join several graphs, in their dataset's order.

    They are a collection, unless their nodes have the labels.
    """
    is_batch = hasattr(data, "to_data_list")
    graphs = listed_graphs(data)
    if not graphs and is_batch and "ptr" in data and "y" not in data:
        graphs = data.to_data_list()
    if not graphs:
        return Given(data, data, [])
    batch = data if is_batch else as_one(graphs)
    if "y" in batch and len(batch.y) == batch.num_nodes > len(graphs):
        return Given(batch, batch, [])
    graph = collection_from_pyg(NAME, graphs, recorded=True)
    harmless = of_kind(graph.notes, *CHANGES, NoteKind.NUMBERED_NAMES)
    notes = [note for note in graph.notes if note not in harmless]
    return Given(batch, replace(graph, title=f"Your {graph.graphs.unit}s"), notes)


def _have_same_examples(first: Graph, second: Graph) -> bool:
    """Say whether two graphs of one size divide their nodes into the same examples."""
    nodes = np.arange(first.num_nodes)
    if type(first.examples) is not type(second.examples):
        return False
    return np.array_equal(first.examples.from_nodes(nodes), second.examples.from_nodes(nodes))


def _differing_labels(first: Task, second: Task) -> int:
    """Count the examples that have a label in both tasks, but not the same one."""
    known = first.labelled & second.labelled
    if isinstance(first, Regression) or isinstance(second, Regression):
        # A Data holds measurements in single precision.
        return int((~np.isclose(first.labels[known], second.labels[known], 1e-6, 0)).sum())
    # The two may number their classes differently, so each class is replaced by its rank.
    ranks = [np.unique(task.labels[known], return_inverse=True)[1] for task in (first, second)]
    return int((ranks[0] != ranks[1]).sum())


def _difference(given: Graph, beside: Run) -> str:
    """Say how a run's graph differs from the given one, or return an empty string."""
    other = beside.graph
    # On a point cloud each recorded model makes its own edges.
    compare_edges = given.num_edges or beside.trained
    if given.num_nodes != other.num_nodes or (compare_edges and given.num_edges != other.num_edges):
        return (
            f"it has {other.num_nodes:,} nodes and {other.num_edges:,} edges, and "
            f"`data` has {given.num_nodes:,} and {given.num_edges:,}"
        )
    if compare_edges and not np.array_equal(given.edges, other.edges):
        return "its edges join other nodes, or they are numbered apart"
    if not _have_same_examples(given, other):
        return "its nodes do not make up the same list of graphs"

    differing = _differing_labels(given.task, other.task)
    if differing:
        return f"{differing:,} of its {other.task.unit}s have another {other.task.label_word}"
    return ""


def _with_one_split(graph: Graph, split_number: int | None) -> tuple[Graph, Masks]:
    number = chosen_split(len(graph.splits), split_number)
    if len(graph.splits) > 1:
        graph = graph.with_split(graph.splits[number], f"Stored split {number}")
    return graph, Masks(*(graph.split == part for part in (TRAIN, VALIDATION, TEST)))


def _overlap_notes(graph: Graph, tested: np.ndarray, masks: Masks) -> list[str]:
    """Count the test examples that a recorded model was trained on, or may have been chosen on."""

    def count(mask: np.ndarray) -> int:
        return int(graph.examples.from_nodes(mask).sum())

    unit = graph.task.unit
    notes = []
    trained_on = count(tested & masks.train)
    if trained_on:
        notes.append(
            f"{trained_on:,} of the {count(tested):,} test {unit}s are in the recorded "
            "data's training mask, and are left out of a recorded model's accuracy."
        )
    chosen_on = count(tested & masks.validation & ~masks.train)
    if chosen_on:
        notes.append(
            f"{chosen_on:,} of this run's test {unit}s are in the recorded data's validation "
            "mask, which flatters a recorded model's accuracy if it was chosen on them."
        )
    return notes


def _graphs_beside(given: Graph, masks: Masks, beside: Run) -> RunGraphs:
    """Return the graph of the run beside, which must be the same as the given one."""
    graph = beside.graph
    difference = _difference(given, beside)
    if difference:
        raise RecordingError(f"`beside` is a run on another graph, {graph.title}: {difference}.")
    tested = graph.split == TEST
    notes = []
    if len(given.nodes_in(TEST)) and not tested.any():
        notes.append(
            "The data's labels and masks are not used: the run beside it has no test nodes."
        )
    notes += _overlap_notes(graph, tested, masks)
    leaked = tested & masks.train
    scored = graph
    if leaked.any():
        scored = graph.with_split(np.where(leaked, TRAIN, graph.split), "")
    return RunGraphs(graph, scored, [*notes, *given.changes])


def graphs_for(source: Any, beside: Run | None, split_number: int | None) -> RunGraphs:
    """Make the run's graph from a PyG Data or a Graph, or take that of the run beside."""
    notes: list[str] = []
    if isinstance(source, Graph):
        graph, masks = _with_one_split(source, split_number)
    else:
        graph, masks = graph_from_pyg(source, split_number, notes)
    if beside:
        return _graphs_beside(graph, masks, beside)
    notes += _overlap_notes(graph, masks.test & graph.has_label, masks)
    graph = graph.judged_by(default_metric(graph))
    return RunGraphs(graph, graph, [*notes, *graph.changes])
