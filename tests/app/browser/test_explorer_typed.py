"""Typing a new molecule into the explorer, and the sums that its tabs show."""

import pytest
from playwright.sync_api import expect

import supergat
from supergat.analysis.views import View
from supergat.present.explorer.page import shared_page
from tests.graphs import measured, random_graph

BOX = "Find a molecule"
NEW = "Oc1ccc(Cl)cc1C#N"


def number(text):
    return float(text.replace("−", "-"))


def test_a_typed_molecule_is_a_view_like_any_other(server, visit):
    viewer = visit(server, "/neighbourhood?run=example-drugs&graph=paracetamol")
    page = viewer.page
    viewer.type(BOX, "Oc1ccccc1").type(BOX, NEW)
    assert (viewer.query("smiles"), viewer.query("graph")) == (NEW, None)
    page.reload()
    expect(viewer.finding).to_contain_text(f"For the new molecule {NEW}, ")
    expect(viewer.settle().box(BOX)).to_have_value(NEW)
    page.go_back()
    expect(viewer.finding).to_contain_text("For the new molecule Oc1ccccc1, ")
    expect(viewer.settle().box(BOX)).to_have_value("Oc1ccccc1")

    viewer.type(BOX, "<b>nothing")
    expect(page.locator(".sg-drop")).to_contain_text("“<b>nothing”, and that is not a SMILES")
    viewer.type(BOX, "C1CC")
    expect(page.locator(".sg-drop")).to_contain_text("'C1CC' cannot be read as a molecule")
    viewer.problems[:] = [problem for problem in viewer.problems if "C1CC" not in problem]
    assert viewer.query("smiles") == "Oc1ccccc1"
    viewer.type(BOX, "paracetamol")
    assert (viewer.query("smiles"), viewer.query("graph")) == (None, "paracetamol")


def test_a_file_shows_its_own_new_molecule_and_takes_no_other(server, visit, tmp_path):
    path = tmp_path / "new.html"
    path.write_text(supergat.view("example-drugs", smiles=NEW, megabytes=3).html, "utf-8")
    viewer = visit(server).open_file(path)
    expect(viewer.finding).to_contain_text(f"For the new molecule {NEW}, ")
    expect(viewer.type(BOX, "CCO").page.locator(".sg-drop")).to_contain_text("need the app")
    viewer.page.locator(".sg-tiles button").first.click()
    expect(viewer.finding).to_contain_text("In “")


def test_the_tabs_sums_end_on_the_predicted_measurement(server, visit, tmp_path):
    run = supergat.compare(measured(random_graph()), seeds=1, epochs=3, layers=4, residual=True)
    view = View.of(run, node=3, layer=4, tab="prediction")
    path = tmp_path / "deep.html"
    path.write_text(shared_page(view).html, "utf-8")
    viewer = visit(server).open_file(path)
    predicted = view.snapshot(view.left).predictions[3]
    table = viewer.page.locator(".sg-details table").first
    expect(table).to_contain_text("skip")
    *parts, total = map(number, table.locator("tr td:last-child").all_inner_texts()[1:])
    assert [sum(parts), total] == pytest.approx([predicted] * 2, abs=0.005)
    line = viewer.press("Edge").page.locator(".sg-line", has_text="(skip)").first
    assert number(line.locator("b").inner_text()) == total
