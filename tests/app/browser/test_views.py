"""The URL, a bookmark and the picture are one value."""

import re

from playwright.sync_api import expect

import supergat

NEIGHBOURHOOD = "/neighbourhood?run=example&node=3232"


def drawn(viewer):
    """What the last picture on the page says, whatever its size."""
    view = viewer.page.locator(".sg-network").last.evaluate("(x) => x.state.view")
    marks = [[*panel["nodes"], *panel["edges"]] for panel in view["panels"]]
    said = [[(x["id"], x["title"], x["color"]) for x in panel] for panel in marks]
    return {"marks": said, "selected": view["selected"], "scale": view["scale"]}


def click_link(viewer, place):
    (x1, y1), (x2, y2) = viewer.panels()[0]["edges"][place]["shaft"]
    viewer.click_in_network(0.4 * x1 + 0.6 * x2, 0.4 * y1 + 0.6 * y2)
    return viewer.settle()


def test_back_and_forward_take_one_step_for_each_action(slow, server, visit):
    viewer = visit(server, "/?run=example&seed=7")
    actions = [
        lambda: viewer.go("Neighbourhood"),
        lambda: viewer.segment("Difference"),
        lambda: viewer.select("Head", "Head 3"),
        lambda: viewer.type("Node", "35"),
        lambda: click_link(viewer, 2),
        lambda: viewer.tab("What if"),
        lambda: viewer.press("Cut this edge"),
        lambda: viewer.go("Attention"),
        lambda: viewer.tab("What does it follow?"),
    ]

    def seen():
        viewer.settle()
        chosen = viewer.page.locator(
            "[role=radio][aria-checked=true], [role=tab][aria-selected=true]"
        )
        return viewer.page.url, viewer.finding.inner_text(), chosen.all_inner_texts()

    steps, entries = [seen()], viewer.page.evaluate("history.length")
    for act in actions:
        act()
        steps.append(seen())
    assert len({step[0] for step in steps}) == len(steps)
    assert viewer.page.evaluate("history.length") == entries + len(actions)
    for step in reversed(steps[:-1]):
        viewer.page.go_back()
        assert seen() == step
    for step in steps[1:4]:
        viewer.page.go_forward()
        assert seen() == step


def test_a_copied_link_and_a_bookmark_restore_the_whole_view(slow, server, visit, tmp_path):
    run = supergat.compare("karate", seeds=2, epochs=30, output_heads=2)
    viewer = visit(server, f"/neighbourhood?run={run.id}&node=2&layer=2&head=2&colour=both")
    click_link(viewer.slide("Replay epoch", "ArrowLeft"), 3).tab("What if").press("Cut this edge")
    picture = drawn(viewer)
    other = visit(server, viewer.page.url.removeprefix(server.url))
    assert drawn(other) == picture and picture["selected"] and other.query("epoch") == "25"
    expect(other.page.get_by_role("tab", name="What if")).to_have_attribute("aria-selected", "true")

    other.press("Bookmark").type("Note", "Cut").press("Save bookmark")
    viewer.open(f"/neighbourhood?run={run.id}&node=5").press("Bookmark").press("Open: Cut")
    assert drawn(viewer) == picture
    viewer.open(f"/tour?run={run.id}&step=8")
    expect(viewer.page.locator(".slide-title")).to_have_text("Cut")
    assert drawn(viewer) == picture
    expect(viewer.open(f"/tour?run={run.id}&layer=2&step=2").text("layer 1")).to_be_visible()

    supergat.export_run(run, "report", tmp_path / "report.html")
    viewer.open_file(tmp_path / "report.html")
    assert drawn(viewer) == picture


def test_a_clicked_link_changes_what_is_in_sight_and_its_sum_ends_on_the_drawn_number(
    server, visit
):
    viewer = visit(server, "/neighbourhood?run=example-karate")
    click_link(viewer, 2)
    expect(viewer.finding).to_be_in_viewport()
    sums = viewer.page.locator(".katex-display annotation").all_text_contents()[::2]
    for panel, working in zip(viewer.panels(), sums, strict=True):
        label = panel["edges"][2]["label"]
        assert "mean" in working and working.strip().endswith(rf"\mathbf{{{label}}}\end{{aligned}}")
        expect(viewer.finding).to_contain_text(f"{label} in {panel['title']}")


def test_a_fix_that_is_listed_is_a_fix_in_the_view_that_it_opens(server, visit):
    viewer = visit(server, f"{NEIGHBOURHOOD}&seed=2&edits=1-2&tab=find")
    for row in (1, 4, 6):
        viewer.page.locator(".dvn-scroller").click(position={"x": 60, "y": 17 + 35 * row})
        left, right = (panel["subtitle"] for panel in viewer.settle().panels())
        assert left.endswith("wrong)") and right.endswith("right)")
    assert viewer.query("edits") is None


def test_a_cut_outer_edge_stays_selected_and_a_second_press_restores_it(server, visit):
    viewer = visit(server, f"{NEIGHBOURHOOD}&hops=2&tab=what-if")
    outer = click_link(viewer, -1).panels()[0]["edges"][-1]
    cut = drawn(viewer.press("Cut this edge"))
    assert [x["id"] for x in viewer.panels()[0]["edges"] if x["dashes"]] == [cut["selected"]]
    assert cut["selected"] == outer["id"]
    assert viewer.press("Add this edge").panels()[0]["edges"][-1] == outer


def test_an_id_that_does_not_exist_gets_its_matches_offered(server, visit):
    viewer = visit(server, NEIGHBOURHOOD).type("Node", "1234")
    expect(viewer.page.locator(".problem")).to_have_text("No node is called '1234'. Did you mean:")
    assert viewer.query("node") == "3232"
    assert viewer.press("1123493").query("node") == "1123493"


def test_a_bad_link_opens_the_nearest_view_and_says_what_it_ignored(server, visit):
    viewer = visit(server, f"{NEIGHBOURHOOD}&layer=999999999999&hops=1&hops=2&zoom=3&tab=x")
    words = viewer.page.locator(".problem").inner_text()
    assert all(part in words for part in ("layer 999999999999", "hops more", "'zoom'", "tab 'x'"))
    assert viewer.page.url.endswith("?run=example&node=3232&layer=2&hops=2")
    viewer.open("/neighbourhood?run=example&node=35&colour=phi")
    expect(viewer.finding).to_have_text(re.compile("^Node 35 "))
    expect(viewer.page.locator(".problem")).to_have_count(0)
