"""A notebook's panels: against the app's own, by themselves, and in a real JupyterLab."""

import itertools
import re

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

import supergat
from supergat.analysis.node.neighbourhood import explore
from supergat.analysis.views import View
from supergat.present.explorer.panels import panels
from supergat.store import runs
from tests.app.browser.driver import Lab, Viewer
from tests.graphs import hostile_graph
from tests.recorded import as_pyg, beside_trained, every_kind_of_layer, two_layers, uneven_pair


@pytest.fixture
def viewer(browser):
    own = Viewer(browser, "")
    yield own
    own.context.close()
    assert not own.problems


def show(viewer, view, folder):
    (path := folder / "view.html").write_text(view.html, "utf-8")
    viewer.open_file(path)
    return viewer.page


def channels(colour):
    return list(bytes.fromhex(colour[1:]))


def label_parts(edge):
    """Its shape, and its number in units of the last digit."""
    text = edge["label"].replace("−", "-").replace(".", "")
    return re.sub(r"[+-]?\d", "#", text), int(re.sub(r"[^\d-]", "", text) or 0)


def assert_same_panel(drawn, expected):
    assert [drawn[x] for x in ("title", "subtitle")] == [expected[x] for x in ("title", "subtitle")]
    for node, own in zip(drawn["nodes"], expected["nodes"], strict=True):
        exact, near = ("id", "color", "shape", "wrong", "title"), ("x", "y", "size")
        assert [node[x] for x in exact] == [own[x] for x in exact]
        assert [node[x] for x in near] == pytest.approx([own[x] for x in near], abs=0.1)
    links = {edge["id"]: edge for edge in expected["edges"]}
    assert {edge["id"] for edge in drawn["edges"]} == set(links)
    for edge in drawn["edges"]:
        own = links[edge["id"]]
        assert edge["dashes"] == own["dashes"]
        assert edge["width"] == pytest.approx(own["width"], abs=0.02)
        np.testing.assert_allclose(channels(edge["color"]), channels(own["color"]), atol=1)
        (words, number), (own_words, own_number) = map(label_parts, (edge, own))
        assert words == own_words and abs(number - own_number) <= 1  # it may round the other way


@pytest.mark.parametrize("make", [uneven_pair, beside_trained, every_kind_of_layer])
def test_the_panels_are_those_of_the_app(make, viewer, tmp_path):
    run = make()
    page = show(viewer, supergat.view(run, neighbours=8), tmp_path)
    nodes = (0, 2, 4, run.graph.num_nodes - 1)
    for node, layer, head in itertools.product(nodes, (1, 2, 3), (None, 1, 2)):
        view = View.of(run, node=node, layer=layer, neighbours=8).changed(head=head)
        if view.models != view.changed(head=None).models and explore(view).hidden_neighbours:
            continue  # a notebook picks a hub's neighbours once, by both models
        for colour in view.colourings:
            at = {"node": node, "layer": layer, "head": view.head, "colour": colour}
            drawn = page.evaluate("(at) => (show(at), byId('panels').state.view)", at)
            expected = panels(explore(view.changed(colour=colour)))
            assert (drawn["scale"] or {}).get("ticks") == (expected["scale"] or {}).get("ticks")
            for pair in zip(drawn["panels"], expected["panels"], strict=True):
                assert_same_panel(*pair)


def test_a_crowded_ring_labels_the_neighbour_that_the_sentence_names(viewer, tmp_path):
    alpha = np.where(np.arange(1, 34) == 17, 0.2, 0.025)
    run = supergat.record({"hub": ([range(1, 34), [0] * 33], alpha)}, "karate")
    page = show(viewer, supergat.view(run, 0), tmp_path)
    expect(page.locator("#finding")).to_contain_text(run.graph.node_names[17])
    in_app = panels(explore(View.of(run, node=0)))
    for drawn in (page.evaluate("byId('panels').state.view"), in_app):
        assert [x["id"] for x in drawn["panels"][0]["nodes"] if x.get("at")] == [0, 17]


def test_users_text_stays_text_and_a_node_left_out_says_so(viewer, tmp_path, monkeypatch):
    monkeypatch.setattr("supergat.present.explorer.walk.MOST_CENTRES", 2)
    graph, name = hostile_graph(), "</script><img src=x>'\"&amp;"
    run = supergat.record({name: two_layers(11)}, as_pyg(graph))
    (path := tmp_path / "cells.html").write_text(
        f'<meta charset="utf-8">{supergat.view(run, 0)._repr_html_()}{run._repr_html_()}', "utf-8"
    )
    viewer.open_file(path)
    frame = viewer.page.frame_locator("iframe")
    expect(frame.locator("#finding")).to_contain_text(f"“{graph.node_names[0]}” listens")
    expect(frame.locator(".sg-title")).to_have_text(name)
    expect(viewer.text("2 of the 24 nodes")).to_be_visible()
    expect(viewer.page.get_by_role("cell", name=name)).to_be_visible()
    far = viewer.panels(frame)[0]["nodes"][-1]
    viewer.click_in_network(far["x"], far["y"], frame=frame)
    expect(frame.locator("#remark")).to_contain_text(f'supergat.view(run, node="{far["id"]}")')


def test_a_recorded_run_in_the_app(server, visit):
    run = uneven_pair()
    viewer = visit(server, f"/neighbourhood?run={run.id}&node=0")
    table = supergat.attention(run, "mine").query("layer == 1 and source == '1' and target == '0'")
    link = next(edge for edge in viewer.panels()[1]["edges"] if edge["id"] == "1>0")
    assert link["label"] == f"{table['alpha'].sum() / 4:.3f}" and "edges, summed" in link["title"]
    viewer.segment("3")
    assert [panel["title"] for panel in viewer.panels()] == ["mine"]
    expect(viewer.text("baseline has no layer 3")).to_be_visible()
    viewer.page.go_back()
    expect(viewer.page.locator(".sg-panel")).to_have_count(2)
    viewer.settle().tab("Map").go("Attention").tab("Does attention matter?")
    expect(viewer.finding).to_contain_text("with its attention")


CELLS = (
    """import supergat
from torch_geometric.datasets import KarateClub
from torch_geometric.nn import GAT
models = {"mine": GAT(34, 8, 2, 4, heads=2, v2=True), "baseline": GAT(34, 8, 2, 4, heads=2)}
run = supergat.record(models, KarateClub()[0], name="From a notebook")
supergat.view(run, node=7)""",
    'supergat.compare("karate", seeds=3, epochs=1000, patience=1000)',
)


def test_in_jupyterlab(slow, viewer, home, tmp_path):
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "a.ipynb")
    lab, page = Lab(home, tmp_path), viewer.page
    frame = page.frame_locator(".jp-OutputArea iframe")

    def command(name):
        page.evaluate("async (name) => { await window.jupyterapp.commands.execute(name) }", name)

    try:
        viewer.url = lab.url
        page.set_viewport_size({"width": 1280, "height": 1800})
        page.goto(f"{lab.url}/lab/tree/a.ipynb?token=test")
        viewer.text("| Idle").wait_for()
        page.evaluate("void window.jupyterapp.commands.execute('notebook:run-all-cells')")
        page.locator(".jp-OutputArea progress").wait_for()
        curves = page.get_by_role("img", name="learning curves")
        expect(curves).to_be_visible()
        expect(page.locator(".jp-OutputArea progress")).to_have_count(0)
        trained, recorded = (supergat.open_run(x.id) for x in runs.list_runs()[:2])
        expect(viewer.text(supergat.verdict(trained))).to_be_visible()

        command("docmanager:save")  # what follows works from the saved file, without a kernel
        page.evaluate("window.jupyterapp.serviceManager.sessions.shutdownAll()")
        page.reload()
        expect(frame.locator("#finding")).to_contain_text("Node 7 listens")
        zero = next(node for node in viewer.panels(frame)[1]["nodes"] if node["id"] == 0)
        viewer.click_in_network(zero["x"], zero["y"], 1, frame)
        expect(frame.locator("#finding")).to_contain_text("Node 0 listens")
        frame.get_by_label("Layer").select_option(label="2")
        frame.get_by_label("Head").select_option(label="2")
        rows = supergat.attention(recorded, "mine").query("layer == 2 and head == 2")
        row = rows.set_index(["source", "target"]).loc["7", "0"]

        def tooltip():
            return next(x["title"] for x in viewer.panels(frame)[1]["edges"] if x["id"] == "7>0")

        alpha = float(tooltip().split("α ")[1].split()[0])
        assert alpha == pytest.approx(row["alpha"], abs=1e-4)
        frame.get_by_role("button", name="φ", exact=True).click()
        expect(frame.locator(".sg-scale")).to_contain_text("Edge probability φ")
        frame.get_by_role("button", name="Back").click()
        expect(frame.locator("#finding")).to_contain_text("Node 7 listens")
    finally:
        page.goto("about:blank")
        lab.kill()
