"""Every page and tab on unusual runs, without a browser. Any error on a page fails."""

import itertools
import re
from html import unescape
from pathlib import Path
from unittest.mock import patch

import pytest
from streamlit.testing.v1 import AppTest

import supergat
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.present.explorer.figures import explore, map_scene
from supergat.present.story import CHARTS, slides, story_of
from supergat.store import runs
from tests.graphs import measured, random_graph

ROOT = Path(__file__).parents[2]
RUNS = {
    "no edges": (random_graph(6, edges=[]), {}),
    "one edge": (random_graph(6, edges=[(0, 4)]), {"heads": 1, "hidden": 1}),
    "complete": (random_graph(6, edges=list(itertools.combinations(range(6), 2))), {}),
    "one model": (random_graph(), {"models": ["supergat-sd"], "seeds": [7]}),
    "no attention": (random_graph(), {"models": ["mlp", "gcn"]}),
    "one with attention": (random_graph(), {"models": ["gcn", "gat"]}),
    "one layer": (random_graph(), {"models": ["gatv2", "uniform"], "layers": 1}),
    "four layers": (random_graph(), {"models": ["uniform", "supergat-v2"], "layers": 4}),
}
# The only charts that a run may lack.
LACKS = {
    "no edges": {
        "boxes",
        "roc",
        "controls",
        "deletion",
        "degree",
        "same-class",
        "classes",
        "entropy",
        "stability",
        "agreement",
    },
    "one model": {"stability"},
    "one edge": {"same-class", "classes", "agreement"},
    "complete": {"roc"},
    "no attention": set(CHARTS) - {"curves", "gain"},
}


def run_script(path):
    import runpy

    runpy.run_path(path, run_name="__main__")


def opened(script, query, **session):
    app = AppTest.from_function(run_script, args=(str(ROOT / script),), default_timeout=60)
    app.query_params.update(query)
    for name, value in session.items():
        app.session_state[name] = value
    # The app packages no component, and the search for them takes far longer than a page.
    with patch("streamlit.components.v2.manifest_scanner.scan_component_manifests", list):
        return app.run()


def show(script, query, **session):
    app = opened(script, query, **session)
    assert not app.exception and "flash" not in app.session_state
    words = " ".join(x.proto.body for x in app.get("html") if "<p " in x.proto.body)
    assert 'class="problem"' not in words
    assert not re.search(r"\bnan\b", words) and not [x for x in app.metric if "nan" in x.value]
    return unescape(words)


def show_charts(run, query, lacking):
    """Each is drawn, or else the page says once why not."""
    for tab, topic in story_of(run.graph).questions.items():
        for chart in topic.exhibits:
            words = show("pages/attention.py", query | {"tab": tab, "chart": chart})
            if chart in lacking:
                with pytest.raises(SpecError) as refusal:
                    supergat.plot(run, chart)
                assert words.count(str(refusal.value)) == 1, chart
            else:
                assert 'class="notice"' not in words, chart


def show_explorer(run, query):
    """Its page, and the words of both its pictures."""
    show("pages/neighbourhood.py", query)
    view, _ = View.nearest(run, query)
    words = [*map_scene(view)["finding"], *(explore(view).finding if view.models else ())]
    assert words[0] and not re.search("NaN|undefined|Infinity|–", " ".join(words))


def test_the_app_opens_on_the_default_example():
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60).run()
    lesson = runs.lesson("example-foldoc")
    assert lesson and any(lesson in unescape(element.proto.body) for element in app.get("html"))


def test_an_error_on_a_page_fails_these_tests():
    with pytest.raises(AssertionError):
        show("pages/attention.py", {"run": "example", "layer": "3"})


@pytest.mark.parametrize("case", RUNS)
def test_unusual_runs(case, tmp_path):
    graph, settings = RUNS[case]
    run = supergat.compare(graph, **{"seeds": 2, "epochs": 3} | settings)
    query = {"run": run.id, "layer": str(settings.get("layers", 1))}
    words = show("pages/compare.py", query, **{"all-numbers": True, "export": True})
    assert f"{supergat.summary(run)['test_accuracy'].iloc[-1]:.1%}" in words
    show_charts(run, query, LACKS.get(case, ()))
    show_explorer(run, query | {"hops": "2", "likely": "2"})
    for step, _ in enumerate(slides(View.of(run)), start=1):
        show("pages/tour.py", query | {"step": str(step)})
    supergat.export_run(run, "report", tmp_path / "report.html")


def test_a_run_that_predicts_a_number_opens_and_says_which_charts_need_classes():
    run = supergat.compare(measured(random_graph(60)), seeds=2, epochs=3)
    query = {"run": run.id}
    words = show("pages/compare.py", query, **{"all-numbers": True})
    rmse = run.metric.format(supergat.summary(run)["rmse"].iloc[-1])
    assert f"RMSE {rmse}" in words and "a node's yield" in words and "accura" not in words
    show("pages/data.py", query)
    show_charts(run, query, {"same-class", "classes", "gain"})


def test_a_taken_name_is_refused_in_the_words_of_the_form():
    supergat.import_graph("synthetic", random_graph())
    app = opened("pages/data.py", {"tab": "generate"})
    with patch("streamlit.components.v2.manifest_scanner.scan_component_manifests", list):
        next(button for button in app.button if button.label == "Generate").click().run()
    words = unescape(" ".join(element.proto.body for element in app.get("html")))
    assert "or tick “Replace a dataset of this name”" in words and "--replace" not in words


def test_other_runs_join_the_box_plots_and_stay_in_the_link():
    app = opened("pages/attention.py", {"run": "example-karate", "beside": "example,gone"})
    assert "There is no run 'gone'." in app.session_state["flash"]
    (picker,) = app.multiselect
    assert picker.value == ["example"] and not app.exception
    words = " ".join(part.proto.body for part in app.get("html"))
    assert "cannot be judged without PubMed" in words and "Cora (original release), GAT" in words
    assert "beside" not in picker.set_value([]).run().query_params
