"""Every page and tab on unusual runs, without a browser."""

import itertools
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

import supergat
from supergat.figures import notation
from supergat.ui.node_tabs import TABS
from tests.graphs import random_graph

ROOT = Path(__file__).parents[1]
ATTENTION_TABS = ("Box plots", "ROC", "Entropy", "Same class", "Class to class", "Accuracy gain")
RUNS = {
    "no edges": (random_graph(6, edges=[]), {}),
    "one edge": (random_graph(6, edges=[(0, 4)]), {"heads": 1, "hidden": 1}),
    "complete": (random_graph(6, edges=list(itertools.combinations(range(6), 2))), {}),
    "one model": (random_graph(), {"models": ["supergat-sd"], "seeds": [7]}),
    "no attention": (random_graph(), {"models": ["mlp", "gcn"]}),
    "one with attention": (random_graph(), {"models": ["gcn", "gat"]}),
}


def run_script(path):
    import runpy

    from supergat.errors import SpecError
    from supergat.ui import text

    try:
        runpy.run_path(path, run_name="__main__")
    except SpecError as error:  # as the shell does around a page
        text.problem(str(error))


def show(script, query, **session):
    app = AppTest.from_function(run_script, args=(str(ROOT / script),), default_timeout=60)
    app.query_params.update(query)
    for name, value in session.items():
        app.session_state[name] = value
    app.run()
    words = " ".join(
        element.proto.body for element in app.get("html") if "<p " in element.proto.body
    )
    assert " nan" not in words and not [x for x in app.metric if "nan" in x.value]
    assert not app.exception
    return words


def test_the_app_opens_on_the_example():
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60).run()
    verdict = supergat.verdict(supergat.open_run("example"))
    assert any(verdict in element.proto.body for element in app.get("html"))


@pytest.mark.parametrize("case", RUNS)
def test_unusual_runs(case, tmp_path):
    graph, settings = RUNS[case]
    run = supergat.compare(graph, **{"seeds": 2, "epochs": 3} | settings)
    query = {"run": run.id}
    assert notation.html(run.name) in show(
        "pages/compare.py", query, **{"all-numbers": True, "export": True}
    )
    for tab in ATTENTION_TABS:
        show("pages/attention.py", query, **{"attention-tab": tab})
    for tab in TABS:
        show("pages/neighbourhood.py", query | {"hops": "2"}, likely=2, **{"node-tab": tab})
    for step in range(1, 8):
        show("pages/tour.py", query | {"step": str(step)})
    supergat.export_run(run, "report", tmp_path / "report.html")
