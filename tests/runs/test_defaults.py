"""The rule that chooses the defaults for a user's dataset."""

from dataclasses import replace

import numpy as np
import pytest

import supergat
from supergat.core.graph import build_graph
from supergat.core.split import TEST, TRAIN, VALIDATION
from supergat.data.catalogue import save_dataset
from supergat.runs.described import described
from supergat.runs.presets import make_spec
from tests.graphs import measured, random_collection, random_graph


def ring(nodes, training, classes=3, features=None):
    split = np.where(np.arange(nodes) // classes % 2, VALIDATION, TEST)
    split[:training] = TRAIN
    edges = [(node, (node + 1) % nodes) for node in range(nodes)]
    if features is None:
        features = np.ones((nodes, 1))
    return build_graph("ring", features, edges, np.arange(nodes) % classes, split)


@pytest.mark.parametrize(
    ("nodes", "training", "recipe", "layers"),
    [
        (1000, 90, "few labels", 2),  # 30 a class
        (1000, 91, "many labels", 4),
        (121, 30, "few labels", 2),
        (120, 30, "many labels", 4),  # a quarter of the nodes
    ],
)
def test_the_rule_turns_where_the_manual_says(nodes, training, recipe, layers):
    graph = ring(nodes, training)
    assert described(graph).recipe == recipe
    for arm in make_spec(graph).arms:
        assert arm.layers == layers
        assert arm.residual == (recipe == "many labels")


@pytest.mark.parametrize(("training", "recipe"), [(90, "few labels"), (91, "many labels")])
def test_without_features_only_the_count_of_labels_decides(training, recipe):
    graph = ring(120, training, features=np.eye(120))
    save_dataset(graph)
    assert described(graph).recipe == described(graph.name).recipe == recipe


def test_the_metric_follows_what_is_predicted():
    assert make_spec(ring(60, 30, classes=2)).metric == "roc_auc"
    assert make_spec(ring(60, 30, classes=3)).metric == "accuracy"
    assert make_spec(measured(random_graph())).metric == "rmse"


def test_a_declared_class_counts_even_if_no_example_has_it():
    graph = replace(ring(60, 30, classes=2), class_names=("a", "b", "c"))
    save_dataset(graph)
    assert make_spec(graph).metric == make_spec(graph.name).metric == "accuracy"


def test_roc_auc_is_not_chosen_where_a_part_lacks_a_class():
    assert make_spec(ring(60, 1, classes=2)).metric == "accuracy"


@pytest.mark.parametrize(("marks", "readout"), [(False, "sum"), (True, "sag")])
def test_every_model_of_a_collection_gets_the_same_readout(marks, readout):
    spec = make_spec(random_collection(marks=marks), ["gat", "supergat", "gcn", "mlp"])
    assert {(arm.readout, arm.batch_size) for arm in spec.arms} == {(readout, 128)}


@pytest.mark.parametrize(
    "graph",
    [ring(1000, 90), ring(60, 30, 2), random_collection(), measured(random_collection())],
    ids=["few", "two classes", "marks", "measured"],
)
def test_a_name_gives_the_defaults_of_the_dataset_itself(graph):
    save_dataset(graph)
    assert make_spec(graph.name) == make_spec(supergat.load_dataset(graph.name))
    assert described(graph.name) == described(graph)


@pytest.mark.parametrize("name", ["karate", "cora-linqs", "foldoc", "drugs", "solubility"])
def test_the_rule_leaves_included_datasets_alone(name):
    spec = make_spec(supergat.load_dataset(name))
    assert spec.metric == "accuracy"
    assert {(arm.layers, arm.batch_size) for arm in spec.arms} == {(2, 0)}
