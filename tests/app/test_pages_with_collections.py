"""Every page and export on runs of whole graphs, without a browser."""

import re

import pytest
import torch
from torch_geometric import nn

import supergat
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.present.explorer.figures import graph_scene
from supergat.present.export.files import EXPORTS
from supergat.present.story import CHARTS, slides
from supergat.runs.pyg import as_data
from tests.app.test_pages import show, show_charts
from tests.graphs import random_collection
from tests.present.export.files import exported
from tests.recorded import Classifier, record

SHORT = {"seeds": 2, "epochs": 3, "heads": 2}


def marked():
    return supergat.compare(random_collection(), **SHORT)


def unmarked():
    return supergat.compare(random_collection(classes=3, marks=False), readout="attention", **SHORT)


def mean_pooling():
    return supergat.compare(random_collection(), readout="mean", **SHORT)


def pooling_alone():
    torch.manual_seed(0)
    model = Classifier(nn.GCNConv(6, 8), nn.aggr.AttentionalAggregation(torch.nn.Linear(8, 1)))
    return record({"mine": model}, as_data(random_collection(), False), class_scores=True)


OF_NODE_CLASSES = {"same-class", "classes", "gain"}
OF_ALPHA = {"attention", "boxes", "roc", "degree", "head-spread", "entropy"}
OF_TRAINING = {"weights", "command", "python", "curves", "deletion", "stability"}
# With the only other exports that each may lack.
RUNS = {
    marked: set(),
    unmarked: {"agreement"},
    mean_pooling: {"agreement", "stability", "deletion"},
    pooling_alone: OF_ALPHA | OF_TRAINING,
}


@pytest.mark.parametrize("make", RUNS)
def test_pages_and_exports(make):
    run, refused = make(), {}
    query = {"run": run.id}
    words = show("pages/compare.py", query, **{"all-numbers": True, "export": True})
    assert ("supervised by its edges alone" in words) == (make is unmarked)
    for page in ("runs", "data", "neighbourhood", "experiments"):
        show(f"pages/{page}.py", query)
    show_charts(run, query, RUNS[make])
    for name in run.graph.graphs.names[:2]:  # the first is a lone node
        finding = " ".join(graph_scene(View.of(run, graph=name))["finding"])
        assert name in finding and not re.search("NaN|undefined|Infinity", finding)
    for step, _ in enumerate(slides(View.of(run)), start=1):
        show("pages/tour.py", query | {"step": str(step)})
    for what in EXPORTS:
        try:
            assert exported(run, what, "svg" if what in (*CHARTS, "neighbourhood") else "csv")
        except SpecError as error:
            refused[what] = str(error)
    assert set(refused) == RUNS[make] | OF_NODE_CLASSES | {"predicted"}, refused
    assert supergat.view(run, graph="g3").note and run.id in run._repr_html_()
