"""Every chart by name: what pages and `supergat.plot` get, and its flag."""

import json

import numpy as np
import plotly.graph_objects as go
import pytest

import supergat
from supergat.analysis.views import View
from supergat.present import story
from supergat.present.charts.elements import Line, Points
from supergat.present.charts.plotly_json import plotly_json
from tests.present.charts import OF_CLASSES

RELEASED = ["curves", "boxes", "roc", "entropy", "same-class", "classes", "gain"]


@pytest.mark.parametrize("name", OF_CLASSES)
def test_pages_get_strict_json_that_plotly_accepts(run, name):
    chart = story.chart(View.of(run), name)
    sent = json.loads(json.dumps(plotly_json(chart), allow_nan=False))
    figure = go.Figure(sent)  # which checks every property
    assert len({trace.xaxis for trace in figure.data}) == len(chart.panels)
    lines = [trace for trace in figure.data if trace.type == "scatter" and trace.mode != "none"]
    elements = [element for panel in chart.panels for element in panel.elements]
    placed = [element for element in elements if isinstance(element, Line | Points)]
    for trace, element in zip(lines, placed, strict=True):
        np.testing.assert_array_equal(np.array(trace.y, float), np.array(element.y, float))


def test_plot_draws_the_mean_of_the_seeds_histories(run):
    drawn = next(trace for trace in supergat.plot(run, "curves").data if trace.name == "SuperGAT")
    replicas = run.replicas_of(run.model("supergat"))
    expected = np.mean([replica.history["val_accuracy"] for replica in replicas], axis=0)
    np.testing.assert_allclose(drawn.y, expected, atol=1e-5)


def test_every_chart_has_a_flag(command):
    assert set(RELEASED) <= set(story.CHARTS)
    shown = command("export", "--help")
    assert shown.status == 0 and "supergat export" in shown.out
    assert all(f"--{name} " in shown.out for name in story.CHARTS)
