"""The explorer's controls stay in place, do one thing a gesture, and show only what is drawn."""

import pytest
from playwright.sync_api import expect

import supergat
from supergat.analysis.views import View
from supergat.present.explorer.page import shared_page
from supergat.store.bookmarks import set_bookmark
from tests.app.browser.driver import Viewer

PLACES = """() => [...document.querySelectorAll('.sg-toolbar :is(input, select, button)')]
  .filter((x) => x.checkVisibility()).map((x) => x.getBoundingClientRect().toJSON())"""
STOPS = ["0", "1", "4", "16"]


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens a shared page. An exception, console error or request fails the test."""
    viewer = Viewer(browser, "")

    def opened(page, fragment=""):
        path = tmp_path / "shared.html"
        path.write_text(page.html, "utf-8")
        viewer.open_file(path, fragment).page.locator("[data-ready]").wait_for()
        return viewer

    yield opened
    viewer.context.close()
    assert not viewer.problems


def drag_through(viewer, start, stops):
    """Drag λ_E's thumb from one stop through others, and check each of them on the way."""
    page = viewer.page
    slider = page.get_by_role("slider", name="λᴇ")
    box, places = slider.bounding_box(), page.evaluate(PLACES)

    def move_to(stop):
        along = 8 + (box["width"] - 16) * STOPS.index(stop) / (len(STOPS) - 1)
        page.mouse.move(box["x"] + along, box["y"] + box["height"] / 2, steps=4)

    move_to(start)
    page.mouse.down()
    for stop in stops:
        move_to(stop)
        expect(slider).to_have_attribute("aria-valuetext", stop)
        assert page.evaluate(PLACES) == places
    page.mouse.up()
    expect(viewer.settle().page.get_by_role("slider", name="λᴇ")).to_have_value(
        str(STOPS.index(stops[-1]))
    )


def check_that_nothing_moves(viewer):
    page = viewer.page
    places, entries = page.evaluate(PLACES), page.evaluate("history.length")
    variant = page.get_by_role("combobox", name="Variant")
    drag_through(viewer, "4", ["16"])
    drag_through(viewer, "16", ["4", "1", "0"])
    expect(variant.get_by_role("option", name="Degree-matched")).to_be_disabled()  # none is at 0
    drag_through(viewer, "0", ["1"])
    assert page.evaluate("history.length") == entries + 3
    viewer.choose("Variant", "Degree-matched")
    assert viewer.query("right") == "supergat (λ_E 1, degree-matched)"
    expect(viewer.press("2").page.get_by_role("combobox", name="Head")).to_be_disabled()
    assert page.evaluate(PLACES) == places
    viewer.click_link(3)
    assert page.evaluate(PLACES) == places
    assert page.locator(".sg-opening").evaluate("(x) => x.scrollHeight <= x.clientHeight")
    expect(viewer.press("Enlarge").button("φ")).to_be_disabled()
    assert page.evaluate(PLACES) == places


def test_nothing_moves_under_the_pointer_in_the_app(server, visit):
    check_that_nothing_moves(visit(server, "/neighbourhood?run=example-foldoc"))


def test_nothing_moves_under_the_pointer_in_a_file(open_page):
    view = View.of(supergat.open_run("example-foldoc"))
    check_that_nothing_moves(open_page(shared_page(view, 50)))


def test_a_file_offers_no_choice_that_it_lacks_and_shows_a_whole_note(open_page):
    foldoc = supergat.open_run("example-foldoc")
    note = "Why the second layer prefers well-connected neighbours, once this edge has been cut"
    set_bookmark(foldoc, {"edits": "0-1"}, note)
    viewer = open_page(shared_page(View.of(foldoc), 50))
    variant = viewer.page.get_by_role("combobox", name="Variant")
    expect(variant).to_be_enabled()
    panels = viewer.press("Bookmarks").press(note).panels()
    expect(variant).to_be_disabled()
    viewer.page.evaluate("location.hash += '&right=supergat (degree-matched)'")
    expect(viewer.page.locator(".sg-main .sg-problem")).to_contain_text("only the app has")
    expect(variant).to_have_value("Paper's")
    assert viewer.query("right") is None and viewer.panels() == panels


def test_a_choice_that_the_server_refuses_is_undone(server, visit):
    viewer = visit(server, "/neighbourhood?run=example-foldoc")
    page, before = viewer.page, viewer.panels()
    page.locator("[data-ready]").wait_for()
    page.route("**/explorer/record*", lambda route: route.fulfill(status=400, body="Not now."))
    viewer.slide("Epoch", "Home")
    expect(page.locator(".sg-main .sg-problem")).to_have_text("Not now.")
    epoch = page.get_by_role("slider", name="Epoch")
    expect(epoch).to_have_value(epoch.get_attribute("max"))
    viewer.press("More").choose("Seed", "1")
    expect(page.get_by_role("combobox", name="Seed")).to_have_value("0")
    assert viewer.panels() == before
    viewer.problems[:] = [problem for problem in viewer.problems if "400" not in problem]


def test_a_part_says_which_nodes_and_molecules_it_lacks(open_page):
    karate = View.of(supergat.open_run("example-karate"), node=16)
    viewer = open_page(shared_page(karate, 1), "#node=5")
    drop = viewer.page.locator(".sg-toolbar .sg-drop")
    expect(viewer.page.locator(".sg-main .sg-problem")).to_contain_text("The graph has node 5, but")
    expect(viewer.finding).to_contain_text("Node 16 listens")
    viewer.type("Find a node", "33")
    expect(drop).to_have_text("No node is called “33” in this file.")
    expect(viewer.press("Enlarge").text("This file maps 1 of the 34 nodes")).to_be_visible()

    drugs = supergat.open_run("example-drugs")
    viewer = open_page(shared_page(View.of(drugs, graph="caffeine"), 150))
    tiles = viewer.page.locator(".sg-tiles button")
    expect(viewer.text(f"It holds {tiles.count()} of the 1,487 molecules")).to_be_visible()
    expect(tiles.locator("svg")).to_have_count(tiles.count())
    name = tiles.nth(1).get_attribute("aria-label")
    label = drugs.graph.task.labels[drugs.graph.graphs.names.index(name)]
    viewer.type("Find a molecule", name)
    expect(viewer.finding).to_contain_text(f"In “{name}”")
    expect(viewer.text(f"Class “{drugs.graph.class_names[label]}”")).to_be_visible()


def test_a_double_click_enter_and_the_maps_zoom(server, visit):
    viewer = visit(server, "/neighbourhood?run=example-foldoc&tab=what-if")
    page = viewer.page
    viewer.button("Cut this edge").dblclick(delay=150)
    expect(viewer.settle().button("Reset 1 changed edge")).to_be_visible()
    viewer.press("Reset 1 changed edge").type("Find a node", "ebobject")
    assert viewer.query("node") == "WebObjects"

    viewer.press("Enlarge").press("Zoom in").press("Zoom in")
    page.wait_for_function("location.hash.startsWith('#zoom=3.24_')")
    viewer.type("Find a node", "Unix")
    assert viewer.panels()[1]["rings"][0][:2] == [0, 0]
    link, zoomed = page.url, viewer.panels()[1]["x"][:50]
    page.reload()
    expect(viewer.finding).to_contain_text("Among these")
    assert viewer.settle().panels()[1]["x"][:50] == pytest.approx(zoomed) and page.url == link


def test_each_molecule_saves_under_its_own_name(server, visit):
    viewer = visit(server, "/neighbourhood?run=example-drugs&graph=caffeine")
    with viewer.page.expect_download() as started:
        viewer.press("More").button("CSV").click()
    assert started.value.suggested_filename == "caffeine.csv"
