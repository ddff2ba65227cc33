"""Every page, tab and export on recorded runs: each works, or says in one line why it cannot."""

import numpy as np
import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.nn import AGNNConv, GATConv

import supergat
from supergat.analysis.views import View
from supergat.core.errors import SuperGATError
from supergat.present.explorer.records import answer
from supergat.present.export.files import EXPORTS
from supergat.present.story import CHARTS, lesson, slides
from tests.app.test_pages import show, show_charts, show_explorer
from tests.graphs import random_graph
from tests.present.export.files import exported
from tests.recorded import (
    Dense,
    Stack,
    beside_trained,
    cosine_model,
    directed_data,
    every_kind_of_layer,
    record,
    three_layers,
    two_layers,
    uneven_pair,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*does not sum to 1")


def unlabelled():
    data = directed_data(y=None, train_mask=None, val_mask=None, test_mask=None)
    return record({"mine": three_layers()}, data)


def arrays_beside_a_module():
    data = directed_data()
    weights = np.random.default_rng(0).random((data.num_edges, 3))
    return record({"gates": [(data.edge_index, weights)], "module": two_layers()}, data)


def self_loops_alone():
    data = Data(x=torch.randn(3, 2), edge_index=torch.empty(2, 0).long(), y=torch.arange(3))
    return record({"a": GATConv(2, 3), "b": AGNNConv()}, data)


def own_models():
    own = {"cosine": cosine_model, "dense": lambda n, m: Stack(Dense(n, 4), Dense(4, m))}
    return supergat.compare(random_graph(), own=own, seeds=2, epochs=3)


def one_edge():
    return record({"mine": [([[0], [1]], [1.0])]}, Data(num_nodes=4))


NEED_WEIGHTS = {"weights", "command", "python", "curves", "deletion", "stability"}
NEED_CLASSES = {"predictions", "controls", "gain", "same-class", "classes", "agreement"}
NEED_EDGES = {"roc", "degree", "entropy"}
# With the only exports that each may lack.
RUNS = {
    every_kind_of_layer: NEED_WEIGHTS,
    own_models: {"weights"},
    beside_trained: {"weights"},
    uneven_pair: NEED_WEIGHTS | {"roc"},
    unlabelled: NEED_WEIGHTS | NEED_CLASSES | {"roc"},
    arrays_beside_a_module: NEED_WEIGHTS | {"roc", "gain"},
    self_loops_alone: NEED_WEIGHTS | NEED_CLASSES - {"predictions"} | NEED_EDGES | {"boxes"},
    one_edge: NEED_WEIGHTS | NEED_CLASSES | {"roc", "entropy"},
}


@pytest.mark.parametrize("make", RUNS)
def test_pages(make):
    run = make()
    query = {"run": run.id}
    show("pages/compare.py", query, **{"all-numbers": True, "export": True})
    show("pages/runs.py", query)
    show_charts(run, query, RUNS[make])
    deepest = {"layer": str(View.of(run).options("layer")[-1]), "hops": "2"}
    for choices in ({}, deepest):
        show_explorer(run, query | choices)
    for step, _ in enumerate(slides(View.of(run)), start=1):
        show("pages/tour.py", query | {"step": str(step)})


@pytest.mark.parametrize("make", RUNS)
def test_exports(make):
    run, refused = make(), {}
    for what in EXPORTS:
        kind = "svg" if what in (*CHARTS, "neighbourhood") else "csv"
        try:
            assert exported(run, what, kind)
        except SuperGATError as error:
            refused[what] = str(error)
    assert set(refused) == RUNS[make] | {"pooling", "predicted"}, refused
    assert b"<edge" in exported(run, "neighbourhood", "graphml")
    assert supergat.view(run).note and run.id in run._repr_html_()


def test_a_lone_model_without_labels_is_offered_only_what_it_has():
    run = unlabelled()
    assert View.of(run).options("ranking") == ["hubs"]
    assert answer(run, '["found", {}, ""]')["hubs"]["nodes"]
    assert b"<table" not in exported(run, "report", "html").partition(b"<script")[0]
    assert "<table" not in run._repr_html_()


def test_the_lesson_does_not_call_a_model_flat_for_its_first_layer():
    edges = [[1, 2], [0, 0]]
    even, uneven = (edges, [0.5, 0.5]), (edges, [0.9, 0.1])
    lessons = [
        lesson(View.of(record({"mine": layers}, Data(num_nodes=3))))
        for layers in ([even, even], [even, even, uneven], [uneven, even])
    ]
    assert lessons == [
        "mine's attention is nearly flat.",
        "mine's attention is nearly flat in layer 1 but not in layer 3.",
        "mine's attention in layer 1 varies.",
    ]
