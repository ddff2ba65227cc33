"""The explorer in the app, used as a person would."""

import io

import pandas as pd
from playwright.sync_api import expect

import supergat
from supergat.analysis.finder import find_node
from supergat.models.table import MODELS
from supergat.present.questions import ON_ONE_GRAPH
from tests.graphs import hostile_graph
from tests.recorded import uneven_pair

TABS = ("Heads", "Prediction", "Edge", "What if", "Find", "Table")
CLIPPED = """() => [...document.querySelectorAll('.sg-heading, .sg-legend, .sg-toolbar')]
  .filter((x) => x.scrollWidth > x.clientWidth || x.getBoundingClientRect().right > innerWidth)
  .map((x) => x.className)"""


def alpha(run, model, source, target, seed=0, layer=1, head=None):
    rows = supergat.attention(run, model, seed)
    rows = rows.query("layer == @layer and source == @source and target == @target")
    return (rows[rows["head"] == head] if head else rows).groupby("head")["alpha"].sum().mean()


def test_one_screen_that_is_linked_and_needs_no_server(server, visit):
    run, viewer = supergat.open_run("example-foldoc"), visit(server, "/neighbourhood?node=Python")
    page, unix = viewer.page, find_node(run.graph, "Unix")
    page.locator("[data-ready]").wait_for()
    for part in page.locator(".sg-panel, .sg-map, .sg-tabs, .sg-note, .sg-search input").all():
        expect(part).to_be_in_viewport(ratio=1)
    assert page.get_by_test_id("stMain").evaluate("(x) => x.scrollHeight <= x.clientHeight")
    assert not page.evaluate(CLIPPED)
    rows = page.locator(".sg-table tbody tr")
    expect(rows.first).to_contain_text("Unix")
    ratios = [float(x[:-1]) for x in rows.locator("td:nth-child(4)").all_inner_texts()]
    assert ratios == sorted(ratios, reverse=True)

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    drawn = next(x for x in viewer.panels()[0]["nodes"] if x["id"] == unix)
    surface, position = viewer.point_at(drawn["x"], drawn["y"])
    other = page.locator(".sg-panel canvas").last
    unlit = other.evaluate("(x) => x.toDataURL()")
    surface.hover(position=position)
    expect(page.locator(".sg-lit")).to_contain_text("Unix")
    assert other.evaluate("(x) => x.toDataURL()") != unlit
    viewer.press("Both").choose("Head", "3").slide("λᴇ", "End")
    strongest = run.series["uniform"][-1].name
    for model, words in zip(("gat", strongest), viewer.numbers(unix), strict=True):
        assert words.startswith(f"α {alpha(run, model, 'Unix', 'Python', head=3):.3f}  φ 0.")

    viewer.choose("Head", "mean").press("α").click_link(3)
    source = viewer.panels()[0]["links"][3]["source"]
    for steps, words in zip(
        page.locator(".sg-workings").all(), viewer.numbers(source), strict=True
    ):
        result = steps.locator(".sg-line b").first
        expect(result).to_have_text(words[2:])
        expect(result).to_be_in_viewport(ratio=1)
        expect(viewer.finding).to_contain_text(words[2:])
    viewer.click_node(unix, panel=1)
    expect(viewer.finding).to_contain_text("“Unix” listens")
    expect(viewer.press("2").text("40 strongest and weakest of 267")).to_be_visible()
    page.locator(".sg-map .sg-glass").click(position={"x": 130, "y": 90})
    assert viewer.settle().query("node") != "Unix" and not requests

    viewer.press("Enlarge").choose("Map", "Disagreement").type("Find a node", "Unix").press(
        "Zoom in"
    )
    page.reload()
    expect(viewer.finding).to_contain_text("The models predict different classes")
    assert b"FOLDOC: map of the nodes" in viewer.settle().press("More").download("SVG")
    page.keyboard.press("Escape")
    x, y, _ = viewer.panels()[1]["rings"][0]
    surface, position = viewer.point_at(x, y, 1)
    surface.click(position=position)
    expect(viewer.finding).to_contain_text("“Unix” listens")


def test_back_takes_one_step_for_each_action_and_other_pages_get_the_view(server, visit):
    viewer = visit(server, "/neighbourhood?run=example&seed=2")
    actions = [
        lambda: viewer.press("Difference"),
        lambda: viewer.choose("Head", "3"),
        lambda: viewer.type("Find a node", "35"),
        lambda: viewer.click_link(10),
        lambda: viewer.press("What if"),
        lambda: viewer.press("Cut this edge"),
        lambda: viewer.go("Attention"),
        lambda: viewer.tab("What does it follow?"),
    ]

    def seen():
        chosen = viewer.settle().page.locator("[aria-pressed=true], [role=tab][aria-selected=true]")
        return viewer.page.url, viewer.finding.inner_text(), chosen.all_inner_texts()

    steps, entries = [seen()], viewer.page.evaluate("history.length")
    for act in actions:
        act()
        steps.append(seen())
    assert len({step[0] for step in steps}) == len(steps) and "head 3" in steps[-1][1]
    assert viewer.page.evaluate("history.length") == entries + len(actions)
    for step in reversed(steps[:-1]):
        viewer.page.go_back()
        assert seen() == step
    viewer.page.go_forward()
    assert seen() == steps[1]
    viewer.select("Run", "Example: Karate Club")
    expect(viewer.finding).to_contain_text("Node 2 listens")


def test_what_if_replay_and_bookmarks_reach_the_map_the_tour_and_the_file(server, visit, tmp_path):
    run = supergat.compare("karate", seeds=2, epochs=30, models=["gat", "supergat-v2"])
    viewer = visit(
        server, f"/neighbourhood?run={run.id}&node=2&tab=what-if&paint=received&magnify=true"
    )
    page, before = viewer.page, viewer.panels()

    def shown():
        dots = page.locator(".sg-map canvas").nth(1).evaluate("(x) => x.toDataURL()")
        return [viewer.numbers(0), viewer.numbers(3), viewer.finding.inner_text()], dots

    states = [shown()]
    viewer.choose("Link", "0 → 2").press("Cut this edge")
    assert [x["source"] for x in viewer.panels()[0]["links"] if x["dashed"]] == [0]
    states.append(shown())
    viewer.type("Add an edge", "1")
    expect(page.locator(".sg-details .sg-drop")).to_have_text(
        "This node listens to that one already."
    )
    viewer.slide("Epoch", "Home")
    states.append(marked := shown())
    assert len({str(numbers) for numbers, _ in states}) == len({x for _, x in states}) == 3
    assert viewer.press("More").download("GraphML").count(b"non-edge") == 1
    assert pd.read_csv(io.BytesIO(viewer.download("CSV")))["GAT α"].count() == 10
    viewer.press("Bookmarks").type("Note", "Cut")
    viewer.press("Reset 1 changed edge").slide("Epoch", "End")
    assert viewer.panels() == before
    viewer.press("Enlarge").press("Bookmarks").type("Note", "All")

    (path := tmp_path / "talk.html").write_bytes(viewer.press("Export").download("Explorer"))
    viewer.open(f"/tour?run={run.id}&step=10")
    expect(page.locator(".slide-title")).to_have_text("Cut")
    assert viewer.numbers(0) == marked[0][0]
    assert "radii" in viewer.open(f"/tour?run={run.id}&step=11").panels()[0]
    expect(viewer.open_file(path).finding).to_contain_text("Nine linked nodes in ten")
    assert viewer.press("Bookmarked").press("Cut") and shown()[0] == marked[0]


def test_play_is_one_step_of_history_and_back_stops_it(server, visit):
    viewer = visit(server, "/neighbourhood?run=example")
    kept, entries = viewer.panels(), viewer.page.evaluate("history.length")
    viewer.button("Play").click()
    for epoch in (0, 25, 75, 200):
        viewer.page.wait_for_function(f"location.search.includes('epoch={epoch}')")
    expect(viewer.button("Play")).to_be_visible()
    assert viewer.panels() == kept and viewer.page.evaluate("history.length") == entries + 1
    viewer.button("Play").click()
    viewer.page.wait_for_function("location.search.includes('epoch=25')")
    viewer.page.go_back()
    expect(viewer.button("Play")).to_be_visible()
    assert viewer.settle().query("epoch") is None


def test_by_keyboard_on_a_phone_from_a_bad_link(server, visit):
    link = "/neighbourhood?run=example&node=3232&layer=99999999999&hops=1&hops=2&zoom=3&tab=x"
    viewer = visit(server, link, size=(390, 800), scheme="dark")
    page, keys = viewer.page, viewer.page.keyboard
    words = page.locator(".problem").inner_text()
    assert all(part in words for part in ("layer 99999999999", "hops more", "'zoom'", "tab 'x'"))
    assert page.url.endswith("?run=example&node=3232&layer=2&hops=2") and not page.evaluate(CLIPPED)
    keys.type("/1234\n")
    expect(page.locator(".sg-toolbar .sg-drop")).to_contain_text(
        "No node is called “1234”. Did you"
    )
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        keys.press(key)
    assert viewer.settle().query("node") == "1123493"
    viewer.button("Find").press("Enter")
    viewer.settle()  # until the list has come, the table's buttons are still there
    page.locator(".sg-details button").nth(1).press("Enter")
    left, right = (panel["subtitle"] for panel in viewer.settle().panels())
    assert left.endswith("wrong)") and right.endswith("right)")
    expect(page.locator(".sg-details button").nth(1)).to_be_focused()


def test_any_two_models_and_recordings(server, visit):
    run = supergat.compare("karate", models=MODELS, seeds=1, epochs=3)
    viewer = visit(server, f"/neighbourhood?run={run.id}&colour=difference&edge=0-2&likely=1")
    viewer.press("More").choose("Right model", "SuperGAT-MX").choose("Left model", "GCN")
    assert [panel["title"] for panel in viewer.panels()] == ["SuperGAT-MX"]
    viewer.page.keyboard.press("Escape")
    for tab in TABS:
        viewer.press(tab)
    expect(viewer.press("More").choose("Right model", "MLP").finding).to_contain_text(
        "of links stay"
    )

    run = uneven_pair()
    viewer.open(f"/neighbourhood?run={run.id}&node=0")
    assert viewer.numbers(1)[1] == f"α {alpha(run, 'mine', '1', '0'):.3f}, 3 edges"
    for tab in TABS:
        viewer.press(tab)
    (panel,) = viewer.press("3").panels()
    assert panel["title"] == f"mine · {run.model('mine').layer_names[2]}"
    expect(viewer.text("baseline has no layer 3")).to_be_visible()


def test_users_text_stays_text_on_every_page_and_in_the_report(server, visit, tmp_path):
    graph = supergat.import_graph("hostile", hostile_graph())
    run = supergat.compare(graph, seeds=2, epochs=3)
    viewer = visit(server, f"/?run={run.id}&dataset=hostile").go("Data").go("Attention")
    for question in ON_ONE_GRAPH.values():
        viewer.tab(question.words)
        for label in [exhibit.label for exhibit in question.exhibits.values()][1:]:
            viewer.segment(label)
    page = viewer.go("Neighbourhood").type("Find a node", "onerror").page
    page.get_by_role("option", name="<img src=x onerror=alert(1)>1").click()
    expect(viewer.finding).to_contain_text("“<img src=x onerror=alert(1)>1” listens")
    page.locator(".sg-surface").first.hover()
    expect(page.locator(".sg-stage .sg-tip")).to_contain_text("<img")
    expect(
        viewer.press("Prediction").page.locator(".ytick", has_text="<b>bold</b>")
    ).to_be_visible()
    for tab in TABS:
        viewer.press(tab)
    expect(page.locator(".sg-legend .sg-swatch", has_text="<b>bold</b>")).to_be_visible()
    viewer.press("Bookmarks").type("Note", note := "</script><img src=x> **why**")
    expect(viewer.open(f"/tour?run={run.id}&step=10").page.locator(".slide-title")).to_have_text(
        note
    )

    report = tmp_path / "report.html"
    report.write_bytes(viewer.go("Compare").press("Export").download("Offline report"))
    viewer.open_file(report)
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.get_by_role("heading", name=note)).to_be_visible()
    viewer.press("Bookmarks").press(note).press("φ")
    expect(page.locator("#explorer .sg-scale")).to_contain_text("belief in an edge")
