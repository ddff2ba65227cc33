"""What is drawn and said of a run that predicts a number."""

import numpy as np
import pandas as pd
import pytest

import supergat
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.split import TEST
from supergat.present import headings, story
from supergat.present.charts import of_predictions
from supergat.present.charts.direct_labels import labelled_json
from tests.graphs import measured, random_collection, random_graph
from tests.present.export.files import Svg, exported

SHORT = {"seeds": 2, "epochs": 3, "heads": 2, "layers": 2, "save": False}


@pytest.fixture(scope="module")
def on_nodes():
    return supergat.compare(measured(random_graph(60)), **SHORT)


@pytest.fixture(scope="module")
def on_graphs():
    return supergat.compare(measured(random_collection(marks=False)), readout="sum", **SHORT)


@pytest.fixture(params=["on_nodes", "on_graphs"])
def either(request):
    return request.getfixturevalue(request.param)


def test_the_points_give_the_seeds_test_rmse_on_equal_axes(either):
    figure = supergat.plot(either, "predicted", seed=1, magnify=True)
    task = either.graph.task
    for model in either.models:
        (points,) = (trace for trace in figure.data if trace.name == model.title)
        np.testing.assert_allclose(points.x, task.labels[task.split == TEST])
        rmse = np.sqrt(np.mean(np.subtract(points.y, points.x) ** 2))
        assert rmse == pytest.approx(either.replica(model, 1).kept("rmse"), rel=1e-4)
    assert len({figure.layout[axis].range for axis in ("xaxis", "yaxis", "xaxis2", "yaxis2")}) == 1


def test_the_first_screen_the_tour_and_the_export_have_it(either):
    view = View.of(either)
    drawn = labelled_json(story.story_of(either.graph).comparison(view).panel)
    *clouds, diagonal = drawn["data"]
    assert [cloud["name"] for cloud in clouds] == ["GAT", "SuperGAT"]
    assert diagonal["x"] == diagonal["y"]
    assert "Predicted against measured" in dict(story.slides(view))
    words = Svg(exported(either, "predicted", "svg")).words
    assert "Measured yield" in words and "seed 0" in words


def test_it_owns_up_to_a_sample(on_nodes, monkeypatch):
    monkeypatch.setattr(of_predictions, "MOST_POINTS", 5)
    chart = story.chart(View.of(on_nodes), "predicted")
    assert len(chart.panels[0].elements[0].x) == 5 and "a random 5 of" in chart.caption


def test_a_run_with_classes_says_why_it_has_none(run):
    with pytest.raises(SpecError, match="needs a measured number"):
        supergat.plot(run, "predicted")


@pytest.mark.parametrize("name", ["curves", "controls", "deletion", "predicted"])
def test_a_chart_of_the_rmse_says_that_lower_is_better(on_nodes, name):
    assert "A lower RMSE is better." in story.chart(View.of(on_nodes), name).caption


def test_nothing_is_said_of_a_sums_pooling_weights(on_graphs):
    view = View.of(on_graphs)
    chart = story.chart(view, "controls")
    said = [story.story_of(on_graphs.graph).introduction(view), chart.caption, chart.title]
    said += story.headline(view, "controls")
    for title, build in story.slides(view):
        said += [title, build().words, build().note]
    assert not [words for words in said if "pooling" in words.lower() or "weighs" in words]


def test_a_table_writes_a_large_error_in_full():
    table = pd.DataFrame({"model": ["gat"], "rmse": [10404.2], "rmse_sd": [12.5], "mae": [8100.7]})
    assert headings.as_lines(table).split()[-4:] == ["10404", "±", "12.5", "8101"]
