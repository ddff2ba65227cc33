"""The explorer without a server: as a file in Chromium and Firefox, and in a real JupyterLab."""

import shutil

import nbformat
import pytest
from playwright.sync_api import expect

import supergat
from supergat.store import runs
from tests.app.browser.driver import Lab, Viewer
from tests.app.browser.firefox import ENTER, firefox_tab
from tests.graphs import hostile_graph
from tests.recorded import as_pyg, two_layers


@pytest.fixture
def viewer(browser):
    own = Viewer(browser, "", scheme="null")  # a forced scheme would hide the notebook's
    yield own
    own.context.close()
    assert not own.problems


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    path = tmp_path_factory.mktemp("talk") / "talk.html"
    supergat.export_run(supergat.open_run("example-foldoc"), "explorer", path)
    assert path.stat().st_size <= 15e6
    return path


def test_the_shared_file_in_chromium(viewer, talk):
    viewer.open_file(talk, "#node=Unix&layer=2")
    run, page = supergat.open_run("example-foldoc"), viewer.page
    expect(viewer.finding).to_contain_text("“Unix” listens most to “WebObjects”")
    viewer.type("Find a node", "pythón").slide("λᴇ", "End")
    assert (viewer.query("node"), viewer.query("layer")) == ("Python", "2")
    unix = run.graph.node_ids.index("Unix")
    rows = supergat.attention(run, viewer.query("right"), 0).query("layer == 2")
    (alpha,) = rows.query("source == 'Unix' and target == 'Python'")["alpha"]
    assert viewer.numbers(unix)[1] == f"α {alpha:.3f}"
    viewer.click_node(unix)
    expect(viewer.finding).to_contain_text("“Unix” listens")
    page.evaluate("history.back()")
    expect(viewer.finding).to_contain_text("“Python” listens")
    expect(viewer.press("Prediction").page.locator(".sg-chart .point")).to_have_count(16)
    expect(viewer.press("What if").text("only the app has")).to_be_visible()
    assert len(viewer.press("Enlarge").press("PCA").panels()[1]["x"]) == run.graph.num_nodes


def test_the_shared_file_in_firefox(require, talk, tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    require(program, "needs Firefox on PATH")
    rows = supergat.attention(supergat.open_run("example-foldoc"), "supergat", 0)
    (alpha,) = rows.query("layer == 2 and source == 'Unix' and target == 'Python'")["alpha"]
    says = "document.querySelector('.sg-finding')?.textContent.startsWith('{}')".format
    with firefox_tab(program, tmp_path / "profile") as tab:
        tab.open(f"{talk.as_uri()}#node=Unix&layer=2")
        tab.until(says("“Unix” listens most to “WebObjects”"))
        tab.type(f"/python{ENTER}")
        tab.until(says("“Python” listens"))
        labels = tab.until("document.querySelector('.sg-stage').state.scene.panels[1].labels")
        name, number = labels[[x["text"] for x in labels].index("Unix") :][:2]
        assert number["text"] == f"α {alpha:.3f}"
        assert tab.until("document.documentElement.scrollHeight") == 720
        tab.click("document.querySelector('.sg-panel .sg-surface')", name["x"], name["y"])
        assert tab.until(f"{says('“Unix”')} && location.hash") == "#node=Unix&layer=2"
        tab.press("Heads")
        tab.until("document.querySelectorAll('.sg-chart image').length")
        tab.press("Enlarge")
        tab.until(says("Among these 3,940 nodes"))
    assert not tab.problems


def test_users_text_stays_text_in_a_notebooks_cells(viewer, tmp_path):
    graph, name = hostile_graph(), "</script><img src=x>'\"&amp;"
    run = supergat.record({name: two_layers(11)}, as_pyg(graph))
    (path := tmp_path / "cells.html").write_text(
        f'<meta charset="utf-8">{supergat.view(run, 0)._repr_html_()}{run._repr_html_()}', "utf-8"
    )
    frame = viewer.open_file(path).page.frame_locator("iframe")
    expect(frame.locator(".sg-finding")).to_contain_text(f"“{graph.node_names[0]}” listens")
    expect(frame.locator(".sg-title")).to_contain_text(name)
    expect(viewer.page.get_by_role("cell", name=name)).to_be_visible()


CELLS = (
    """import supergat
from torch_geometric.datasets import KarateClub
from torch_geometric.nn import GAT
models = {"mine": GAT(34, 8, 2, 4, heads=2, v2=True), "baseline": GAT(34, 8, 2, 4, heads=2)}
run = supergat.record(models, KarateClub()[0], name="From a notebook")
supergat.view(run, node=7)""",
    'supergat.compare("karate", seeds=3, epochs=1000, patience=1000)',
)


def test_in_jupyterlab(viewer, home, tmp_path):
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
        expect(frame.locator(".sg-finding")).to_contain_text("Node 7 listens")
        viewer.click_node(0, 1, frame)
        expect(frame.locator(".sg-finding")).to_contain_text("Node 0 listens")
        frame.get_by_role("button", name="Back").click()
        expect(frame.locator(".sg-finding")).to_contain_text("Node 7 listens")
        frame.get_by_role("group", name="Layer").get_by_text("2").click()
        frame.get_by_label("Head").select_option(label="2")
        rows = supergat.attention(recorded, "mine").query("layer == 2 and head == 2")
        alpha = rows.set_index(["source", "target"]).loc["0", "7"]["alpha"]
        assert viewer.numbers(0, frame)[1] == f"α {alpha:.3f}"

        expect(frame.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
        dark = "jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})"
        page.evaluate(f"void {dark}")
        expect(frame.locator("body")).to_have_css("background-color", "rgb(17, 20, 28)")
    finally:
        page.close()
        lab.kill()
