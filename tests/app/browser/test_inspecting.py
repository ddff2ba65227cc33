from playwright.sync_api import expect

import supergat
from supergat.analysis.finder import find_node
from supergat.app.node.node_tabs import TABS
from supergat.models.table import MODELS
from supergat.present.charts.of_run import charts_under
from supergat.present.questions import QUESTIONS
from tests.graphs import hostile_graph


def test_a_deep_link_on_a_fresh_server_and_clicks_on_nodes(start_server, visit):
    supergat.import_graph("club", supergat.load_dataset("karate"))
    run = supergat.compare("club", seeds=2, epochs=12)
    viewer = visit(start_server(), f"/neighbourhood?run={run.id}&node=11&layer=1&head=3&seed=1")
    table = supergat.attention(run, "supergat", 1).query(
        "layer == 1 and head == 3 and target == '11'"
    )
    expected = table.set_index("source")["alpha"]["0"]
    right = viewer.panels()[1]
    assert (
        next(edge for edge in right["edges"] if edge["id"] == "0>11")["label"] == f"{expected:.3f}"
    )
    zero = next(node for node in right["nodes"] if node["id"] == 0)
    viewer.click_in_network(zero["x"], zero["y"], panel=1)
    expect(viewer.finding).to_contain_text("Node 0 listens")
    assert [panel["nodes"][0]["id"] for panel in viewer.settle().panels()] == [0, 0]
    viewer.page.reload()
    expect(viewer.finding).to_contain_text("Node 0 listens")
    assert (viewer.query("head"), viewer.query("seed")) == ("3", "1")


def test_one_edge_what_if_replay_and_non_edges(server, visit):
    viewer = visit(server, "/neighbourhood?run=example")
    before = viewer.panels()
    other = before[0]["nodes"][2]
    viewer.click_in_network(0.75 * other["x"], 0.75 * other["y"])
    expect(viewer.page.locator(".katex-display")).to_have_count(4)
    expect(viewer.page.locator(".katex-error")).to_have_count(0)
    viewer.settle().tab("What if").press("Cut this edge")
    assert [edge["from"] for edge in viewer.panels()[0]["edges"] if edge["dashes"]] == [other["id"]]
    viewer.type("Or add an edge from this node to", "35").press("Reset 2 changed edges")
    assert viewer.panels() == before
    viewer.slide("Replay epoch", "Home")
    assert viewer.panels()[1]["edges"] != before[1]["edges"]
    viewer.tab("One edge").type("Or pair this node with any other", "35").expand("Advanced")
    viewer.slide("Likely missing", "ArrowRight")
    dashed = [edge["from"] for edge in viewer.panels()[0]["edges"] if edge["dashes"]]
    assert find_node(supergat.load_dataset("cora-linqs"), "35") in dashed and len(dashed) > 1
    assert viewer.press("Download").download("GraphML").count(b"non-edge") == len(dashed)


def test_the_finder_opens_nodes(server, visit):
    viewer = visit(server, "/neighbourhood?run=example").tab("Find nodes").select("Show", "Hubs")
    viewer.page.locator(".dvn-scroller").click(position={"x": 60, "y": 52})
    expect(viewer.finding).to_contain_text("Node 35 listens")
    expect(viewer.text("Showing the 40 of 168 neighbours")).to_be_visible()


def test_any_two_models_can_be_compared(slow, server, visit):
    run = supergat.compare("karate", models=MODELS, seeds=1, epochs=3)
    viewer = visit(server, f"/neighbourhood?run={run.id}").select("Right model", "SuperGAT-MX")
    viewer.segment("Difference").select("Left model", "GCN").tab("One edge")
    assert [panel["title"] for panel in viewer.panels()] == ["SuperGAT-MX"]
    viewer.go("Attention").select("Right model", "MLP")
    expect(viewer.finding).to_have_text("Neither of these models has attention.")
    expect(viewer.go("Compare").finding).to_contain_text("One seed cannot rank MLP and GCN")
    expect(viewer.go("Tour").text("1 / 1")).to_be_visible()


def test_users_text_stays_text_on_every_page_and_in_the_report(slow, server, visit, tmp_path):
    graph = supergat.import_graph("hostile", hostile_graph())
    run = supergat.compare(graph, seeds=2, epochs=3)
    viewer = visit(server, f"/?run={run.id}&dataset=hostile").go("Data").go("Attention")
    for name, question in QUESTIONS.items():
        viewer.tab(question.words)
        for label in list(charts_under(name).values())[1:]:
            viewer.segment(label)
    viewer.go("Neighbourhood").type("Node", "onerror").press("<img src=x onerror=alert(1)>")
    expect(viewer.finding).to_contain_text("“<img src=x onerror=alert(1)>” listens")
    viewer.page.locator(".sg-surface").first.hover()
    expect(viewer.page.locator(".vis-tooltip")).to_contain_text("<")
    for name, _ in TABS.values():
        viewer.tab(name)
    expect(viewer.tab("Map").page.locator(".sg-key", has_text="<b>bold</b>")).to_be_visible()
    viewer.tab("Neighbours")
    note = "</script><img src=x> **why**"
    viewer.press("Bookmark").type("Note", note).press("Save bookmark")
    expect(viewer.open(f"/tour?run={run.id}&step=8").page.locator(".slide-title")).to_have_text(
        note
    )

    report = tmp_path / "report.html"
    report.write_bytes(viewer.go("Compare").press("Export").download("Offline report"))
    viewer.open_file(report)
    expect(viewer.page.locator(".js-plotly-plot")).to_have_count(4)
    expect(viewer.page.get_by_role("heading", name=note)).to_be_visible()
    viewer.page.get_by_role("button", name="φ", exact=True).last.click()
    expect(viewer.page.locator(".sg-scale").last).to_contain_text("Edge probability φ")
