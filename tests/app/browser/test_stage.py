"""What an audience sees: the first screen, learning as it happens, the λ_E slider and the tour."""

import shutil
from functools import partial
from itertools import combinations

import pytest
from playwright.sync_api import expect

import supergat
from supergat.analysis.results.verdict import verdict_of
from supergat.store import runs
from supergat.store.bookmarks import bookmarks

SMALLEST_TEXT = """(root) => Math.min(...[...root.querySelectorAll(
  '.slide-text, .slide-note, .slide-about, .sg-heading *, .sg-legend *, svg text')]
  .filter((x) => x.textContent.trim()).map((x) => parseFloat(getComputedStyle(x).fontSize)))"""


def alphas(viewer):
    return [[link["width"] for link in panel["links"]] for panel in viewer.panels()]


def test_the_first_screen_needs_no_scrolling_and_leads_to_a_neighbourhood(server, visit):
    viewer = visit(server)
    expect(viewer.finding).to_have_text(runs.lesson("example-foldoc"))
    glance = viewer.page.locator(".st-key-glance")
    expect(glance.locator(".boxlayer .trace")).to_have_count(4)
    expect(glance.locator(".js-line")).not_to_have_count(0)
    whole = [glance, viewer.page.locator(".sg-stage"), viewer.box("Edge supervision")]
    whole += map(viewer.box, ("Pair sampling", "Heads"))
    for part in (*whole, viewer.button("Train")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(viewer.text("Device: ")).to_be_visible()
    viewer.page.locator(".sg-surface").first.click(position={"x": 8, "y": 8})
    expect(viewer.finding).to_contain_text("“route” listens most to")
    assert "/neighbourhood" in viewer.page.url


def test_compare_names_the_molecule_that_it_draws(server, visit):
    viewer = visit(server, "/?run=example-drugs&graph=aspirin")
    assert [panel["title"] for panel in viewer.panels()] == [
        "GAT · “aspirin”",
        "SuperGAT · “aspirin”",
    ]


def test_compares_picture_switches_between_alpha_and_phi_in_place(server, visit):
    viewer = visit(server)
    stage, line = viewer.page.locator(".sg-stage"), viewer.page.locator(".sg-brief")

    phi = "φ, belief in an edge"

    def seen():
        colours = [link["colour"] for link in viewer.settle().panels()[1]["links"]]
        return colours, line.inner_text()

    by_alpha, places = seen(), [x.bounding_box() for x in (stage, line, viewer.button(phi))]
    viewer.press(phi)
    by_phi = seen()
    assert "Attention" in by_alpha[1] and "Belief" in by_phi[1]
    assert not set(by_alpha[0]) & set(by_phi[0]) and viewer.query("colour") == "phi"
    assert [x.bounding_box() for x in (stage, line, viewer.button(phi))] == places
    assert line.evaluate("(x) => x.scrollHeight <= x.clientHeight && x.clientHeight < 30")
    viewer.page.reload()
    expect(line).to_contain_text("Belief")
    viewer.page.go_back()
    expect(line).to_contain_text("Attention")
    assert seen() == by_alpha
    viewer.press(phi).page.locator(".sg-surface").first.click(position={"x": 8, "y": 8})
    expect(viewer.page.locator(".sg-explorer .sg-scale")).to_contain_text("belief in an edge")


def plot_heights(viewer):
    """Those of the charts' plot areas, if the whole first screen is in view."""
    page = viewer.page
    parts = ".st-key-header, .finding, .notice, [class*=st-key-card-], .sg-stage"
    for part in page.locator(parts).all():
        expect(part).to_be_in_viewport(ratio=1)
    return [plot.bounding_box()["height"] for plot in page.locator(".nsewdrag").all()]


def test_the_charts_on_compare_have_room_and_grow_with_the_window(server, visit):
    cut_off = supergat.compare("karate", seeds=3, epochs=4)
    viewer = visit(server)
    for run_id, notices in (("example-foldoc", 0), ("example-drugs", 1), (cut_off.id, 1)):
        viewer.page.set_viewport_size({"width": 1280, "height": 720})
        viewer.open(f"/?run={run_id}")
        expect(viewer.page.locator(".notice")).to_have_count(notices)
        small = plot_heights(viewer)
        assert len(small) == 2 and min(small) >= 140, run_id
        expect(viewer.page.locator(".st-key-glance .legend")).to_have_count(0)
        for card in viewer.page.locator("[class*=st-key-card-]").all():
            expect(card).to_contain_text("SuperGAT")
    viewer.page.set_viewport_size({"width": 1920, "height": 1080})
    assert min(plot_heights(viewer.settle())) >= 1.5 * min(small)


def test_one_picker_on_every_page(server, visit):
    viewer = visit(server, "/attention").select("Run", "Example: Spam (synthetic)")
    for page in ("Compare", "Neighbourhood", "Experiments", "Data", "Runs", "Tour"):
        assert viewer.go(page).query("run") == "example-spam"
        expect(viewer.page.get_by_role("combobox", name="Run", exact=True)).to_have_count(1)


def test_the_slider_moves_between_trained_models(server, visit):
    viewer, run = visit(server), supergat.open_run("example-foldoc")
    gat, supervised = alphas(viewer)
    assert gat != supervised
    assert alphas(viewer.slide("Trained supervision", "Home")) == [gat, gat]
    # No model has degree-matched non-edges at λ_E 0, and the switch must not move λ_E instead.
    expect(viewer.page.get_by_role("radio", name="Degree-matched")).to_be_disabled()
    viewer.slide("Trained supervision", "End")
    assert viewer.query("right") == run.series["uniform"][-1].name and alphas(viewer)[1] not in (
        gat,
        supervised,
    )
    accuracy = verdict_of(run, run.models[0], run.series["uniform"][-1]).results[1]
    expect(viewer.finding).to_contain_text(f"{accuracy:.1%}")
    viewer.segment("Degree-matched")
    assert viewer.query("right") == run.series["degree"][-1].name
    expect(viewer.finding).to_contain_text("With degree-matched non-edges")
    viewer.segment("Dot product")
    assert viewer.query("right") == run.series["supergat-mx"][-1].name


def test_the_neighbourhood_learns_in_place_and_watching_changes_no_result(server, visit):
    viewer = visit(server, "/?run=example-karate").expand("Advanced").type("Seeds", 1)
    viewer.type("Epochs", 10_000).type("Patience", 10_000).type("Learning rate", 0.0002)
    viewer.button("Train").click()
    live = viewer.page.locator(".st-key-live-node .sg-stage")
    expect(live.locator("canvas")).to_have_count(2)
    first = viewer.panels()[1]
    viewer.page.wait_for_function(
        "old => document.querySelector('.sg-stage').state.scene.panels[1].links[1].width !== old",
        arg=first["links"][1]["width"],
    )
    places = [[(n["id"], n["x"], n["y"]) for n in x["nodes"]] for x in (first, viewer.panels()[1])]
    assert places[0] == places[1]
    expect(live.locator(".sg-ticks")).to_contain_text("0.5×")
    viewer.button("Stop").click()
    expect(viewer.text("stopped early")).to_be_visible()
    watched = supergat.open_run(viewer.query("run"))
    spec = watched.spec.changed(epochs=200).model_dump()
    for alone, replica in zip(
        supergat.compare("karate", spec=spec).replicas, watched.replicas, strict=True
    ):
        assert (alone.history.values == replica.history.values[:200]).all()


@pytest.mark.parametrize(("size", "scheme"), [((1280, 720), "light"), ((1920, 1080), "dark")])
def test_each_slide_fits_one_screen_in_large_text(server, visit, size, scheme):
    viewer = visit(server, "/tour", size=size, scheme=scheme)
    expect(viewer.page.get_by_test_id("stSidebar")).to_be_hidden()
    for step in range(1, 11):
        expect(viewer.text(f"{step} / 10")).to_be_visible()
        slide = viewer.settle().page.locator(".st-key-slide")
        box = slide.bounding_box()
        assert box["y"] + box["height"] <= size[1] and slide.evaluate(SMALLEST_TEXT) >= 24
        viewer.page.keyboard.press("ArrowRight" if step % 2 else "PageDown")
    viewer.page.keyboard.press("PageUp")
    expect(viewer.text("9 / 10")).to_be_visible()
    assert viewer.query("step") == "9"


def test_every_press_moves_the_tour_also_after_picking_a_run(server, visit):
    viewer = visit(server, "/tour").select("Run", "Example: Karate Club")
    for key in ("PageUp", *["ArrowRight", "PageDown"] * 3, "ArrowLeft"):
        viewer.page.keyboard.press(key)
    expect(viewer.text("6 / 10")).to_be_visible()
    viewer.settle().button("Back").click(click_count=3)
    expect(viewer.text("3 / 10")).to_be_visible()
    assert (viewer.settle().query("run"), viewer.query("step")) == ("example-karate", "3")
    viewer.page.go_back()
    expect(viewer.text("4 / 10")).to_be_visible()


def test_enter_saves_a_bookmark_whose_slide_shows_all_its_words(server, visit, request):
    note = ("Why the second layer prefers WELL-CONNECTED neighbours " * 3)[:120]
    request.addfinalizer(partial(shutil.rmtree, server.home / "example-foldoc"))
    viewer = visit(server, "/neighbourhood?run=example-foldoc&node=Unix&colour=both")
    viewer.press("Bookmarks").page.keyboard.type(f"{note}\n")  # the note has the focus
    expect(viewer.button("Bookmarked")).to_be_visible()
    assert [mark.note for mark in bookmarks(runs.open_run("example-foldoc"))] == [note]
    page = viewer.open("/tour?step=10").page
    expect(page.locator(".slide-title")).to_have_text(note)
    expect(page.locator(".sg-subtitle").last).to_contain_text("sure, right)")
    right = viewer.panels()[1]
    assert min(label["size"] for label in right["labels"] if label["align"] != "center") >= 18
    neighbours = len(right["links"]) - 1
    assert neighbours >= 12 and right["labels"][-1]["text"].startswith(f"{267 - neighbours} others")
    for part in page.locator(".slide-title, .sg-subtitle, .sg-legend, .slide-about").all():
        expect(part).to_be_in_viewport(ratio=1)
        assert part.evaluate("(x) => x.scrollWidth <= x.clientWidth")


def test_no_legend_or_dot_of_table_2_covers_anything(server, visit):
    page = visit(server, "/experiments?experiment=example").page
    legend = page.locator(".legend").bounding_box()
    assert page.locator(".annotation").first.bounding_box()["y"] >= legend["y"] + legend["height"]
    boxes = page.locator(".scatterlayer .point").evaluate_all(
        "(dots) => dots.map((x) => x.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) > 20
    for one, other in combinations(boxes, 2):
        width = min(one["right"], other["right"]) - max(one["left"], other["left"])
        height = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(width, height) <= 0
