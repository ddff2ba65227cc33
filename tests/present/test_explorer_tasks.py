"""The explorer with skips, with a measurement and with contributions, against plain arithmetic."""

import io
import json
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb

import supergat
from supergat.analysis.inspect import inspect
from supergat.analysis.pooling.contributions import contribution_parts
from supergat.analysis.views import View
from supergat.core.split import TEST, TRAIN
from supergat.present.explorer.figures import call, explore, graph_scene, map_scene
from supergat.present.explorer.page import shared_page
from supergat.present.explorer.records import answer, run_record
from supergat.present.export.neighbourhood import map_bytes, neighbourhood_bytes
from supergat.present.palette import THEMES
from tests.graphs import measured, random_collection, random_graph

QUICK = {"seeds": 1, "epochs": 4, "save": False}
CLASS_WORDS = re.compile(r"\b(class\w*|wrong\w*|correct\w*|sure|unlabelled|NaN|undefined)\b", re.I)


@pytest.fixture(scope="module")
def of_nodes():
    return supergat.compare(measured(random_graph()), layers=3, residual=True, **QUICK)


@pytest.fixture(scope="module")
def of_graphs():
    return supergat.compare(measured(random_collection()), readout="sum", **QUICK)


def numbers_in(text):
    return [float(found) for found in re.findall(r"-?\d+\.?\d*", text.replace("−", "-"))]


@pytest.mark.parametrize("layers", [1, 12])
@pytest.mark.parametrize(
    "graph", [random_graph(), measured(random_graph())], ids=["class", "value"]
)
def test_neighbours_skip_and_bias_add_up_to_the_output(graph, layers):
    run = supergat.compare(graph, models="gat", layers=layers, residual=True, **QUICK)
    for edits in (None, "0-3,0-9"):
        view = View.of(run, edits=edits, layer=layers)
        parts = answer(run, json.dumps(["prediction", view.query(), "gat"]))["influence"]
        outputs = inspect(run, view.right, 0, None, view.edits).logits.max(axis=1)
        from_edges = np.add.reduceat(parts["shares"], parts["starts"][:-1])
        assert abs(parts["skip"]).mean() > 1e-3
        added = from_edges + parts["skip"] + parts["bias"]
        np.testing.assert_allclose(added, outputs, rtol=1e-4, atol=1e-4)


def test_a_panel_gives_the_predicted_and_the_measured_value(of_nodes):
    node = int(of_nodes.graph.nodes_in(TEST)[0])
    view = View.of(of_nodes, node=node)
    around = explore(view)
    value = of_nodes.graph.measurements[node]
    digits = of_nodes.metric.digits
    assert around.finding[1].startswith(f"Measured yield: {value:.{digits}f}")
    for model, panel in zip(view.pair, around.scene["panels"], strict=True):
        predicted = view.snapshot(model).predictions[node]
        expected = [predicted, abs(predicted - value)]
        assert numbers_in(panel["subtitle"]) == pytest.approx(expected, abs=10**-digits)
        assert ("too high" in panel["subtitle"]) == (predicted > value)


@pytest.mark.parametrize("paint", ["value", "predicted", "error", "disagree"])
def test_a_dots_colour_is_where_its_number_lies_on_the_legend(of_nodes, paint):
    view = View.of(of_nodes, paint=paint, node=7)
    values = of_nodes.graph.measurements
    left, right = (view.snapshot(model).predictions for model in view.pair)
    by_paint = {
        "value": values,
        "predicted": right,
        "error": abs(right - values),
        "disagree": abs(right - left),
    }
    scene = map_scene(view)
    low, _, high = (numbers_in(tick)[0] for tick in scene["legend"]["scale"]["ticks"])
    ramp = THEMES["light"]["value" if paint in ("value", "predicted") else "error"]
    channels = np.array([to_rgb(colour) for _, colour in ramp]).T
    stops = np.linspace(low, high, len(ramp))
    expected = np.array([np.interp(by_paint[paint], stops, channel) for channel in channels]).T
    colours = scene["panels"][1]["colours"]
    known = ~np.isnan(by_paint[paint])
    drawn = np.array([to_rgb(colour) for colour in colours])
    np.testing.assert_allclose(drawn[known], expected[known], atol=0.005)

    around = explore(view).scene
    neighbours = [dot for dot in around["panels"][1]["nodes"][1:] if dot["id"] != "itself"]
    assert [dot["fill"] for dot in neighbours] == [colours[dot["id"]] for dot in neighbours]
    words = [scene["finding"], scene["legend"], around["legend"], scene["panels"][1]["subtitle"]]
    assert not CLASS_WORDS.search(json.dumps(words))


def test_the_maps_findings_are_the_rmse_and_the_assortativity(of_nodes):
    graph = of_nodes.graph
    view = View.of(of_nodes, paint="error")
    errors = [of_nodes.replica(model, 0).kept("rmse") for model in view.pair]
    assert numbers_in(map_scene(view)["finding"][0])[1:] == pytest.approx(errors, abs=0.051)
    network = nx.Graph(graph.edges[graph.has_label[graph.edges].all(axis=1)].tolist())
    nx.set_node_attributes(network, dict(enumerate(graph.measurements)), "value")
    expected = nx.numeric_assortativity_coefficient(network, "value")
    finding = map_scene(View.of(of_nodes))["finding"][0]
    assert numbers_in(finding)[1] == pytest.approx(expected, abs=0.0051)


def test_find_ranks_held_out_nodes_by_error(of_nodes):
    graph = of_nodes.graph
    view = View.of(of_nodes)
    found = answer(of_nodes, json.dumps(["found", {}, ""]))
    errors = pd.Series(abs(view.snapshot(view.right).predictions - graph.measurements))
    expected = errors[graph.split != TRAIN].dropna().nlargest(50)
    assert found["error"]["nodes"] == expected.index.tolist()
    assert found["error"]["values"] == pytest.approx(expected.tolist(), abs=1e-3)
    assert "boundaries" not in found


@pytest.mark.parametrize(
    "query",
    [{"paint": "correct"}, {"paint": "error"}, {"ranking": "fixes"}, {"show": "error"}],
)
def test_both_sides_read_a_measurements_links_alike(of_nodes, of_graphs, query):
    for run in (of_nodes, of_graphs):
        view = View.nearest(run, query | {"shade": "weight"})[0].pinned()
        assert call("rewritten", run_record(view), query | {"shade": "weight"}) == view.query()


def test_a_measurement_starts_with_its_own_choices(of_nodes):
    view = View.of(of_nodes)
    assert (view.paint, view.ranking, view.query()) == ("value", "error", {})


def test_files_hold_measurements_as_numbers(of_nodes):
    view = View.of(of_nodes, node=7)
    table = pd.read_csv(io.BytesIO(neighbourhood_bytes(view, "csv", title=False)))
    np.testing.assert_allclose(table["measured"], of_nodes.graph.measurements[table["node"]])
    network = nx.read_graphml(io.BytesIO(neighbourhood_bytes(view, "graphml")))
    predicted = view.snapshot(view.left).predictions[7]
    assert network.nodes["7"]["gat predicted"] == pytest.approx(predicted)
    assert b"Measured: yield" in neighbourhood_bytes(view, "svg")
    assert b"lower is better" in map_bytes(view.changed(paint="error"), "svg")
    assert shared_page(view).html


def test_a_sum_is_shaded_by_contributions_on_one_scale(of_graphs):
    view = View.of(of_graphs, graph="g3")
    assert view.options("shade") == ("contribution",)
    scene = graph_scene(view)
    table = pd.concat(contribution_parts(of_graphs, of_graphs.graph)).query("graph == 'g3'")
    rows = pd.DataFrame(scene["nodes"])
    reach = numbers_in(scene["legend"]["scale"]["ticks"][2])[0]
    assert reach >= table["contribution"].abs().max() - 0.01
    places, colours = zip(*THEMES["light"]["contribution"], strict=True)
    reds = [to_rgb(colour)[0] for colour in colours]
    for model, panel in zip(view.pair, scene["panels"], strict=True):
        parts = table[table["model"] == model.name]["contribution"].to_numpy()
        np.testing.assert_allclose(rows[f"{model.title} contribution"], parts, atol=1e-6)
        total = parts.sum() + rows[f"{model.title} base"][0]
        assert numbers_in(panel["subtitle"])[0] == pytest.approx(total, abs=0.051)
        drawn = [to_rgb(disc["fill"])[0] for disc in panel["discs"]]
        np.testing.assert_allclose(drawn, np.interp(parts / reach, places, reds), atol=0.01)
    assert not CLASS_WORDS.search(json.dumps([scene["finding"], scene["legend"], scene["note"]]))


def test_pooling_weights_come_first_where_there_are_any(pooled):
    view = View.of(pooled)
    assert graph_scene(view)["legend"]["scale"]["title"].startswith("Pooling weight")
    title = graph_scene(view.changed(shade="contribution"))["legend"]["scale"]["title"]
    assert title == f"Adds to the log-odds of “{pooled.graph.class_names[1]}”"
