import json

import plotly.graph_objects as go
import pytest

import supergat
from supergat.analysis.views import View
from supergat.present.charts.of_run import CHARTS
from supergat.present.charts.plotly_json import plotly_json

RELEASED = ["curves", "boxes", "roc", "entropy", "same-class", "classes", "gain"]


@pytest.mark.parametrize("name", CHARTS)
def test_pages_get_strict_json_that_plotly_accepts(run, name):
    sent = json.loads(json.dumps(plotly_json(CHARTS[name](View.of(run))), allow_nan=False))
    assert go.Figure(sent) == supergat.plot(run, name, title=False)


def test_every_chart_has_a_flag(command):
    assert set(RELEASED) <= set(CHARTS)
    shown = command("export", "--help")
    assert shown.status == 0 and "supergat export" in shown.out
    assert all(f"--{name} " in shown.out for name in CHARTS)
