from playwright.sync_api import expect


def test_the_map_is_in_view_pans_finds_and_opens_a_node(server, visit):
    viewer = visit(server, "/neighbourhood?run=example-foldoc").tab("Map")
    page, figure = viewer.page, viewer.page.locator(".sg-map")
    canvases = figure.locator("canvas")
    expect(figure).to_be_in_viewport(ratio=1)
    expect(viewer.finding).to_be_in_viewport()
    assert {"Languages", "Networking"} <= set(
        figure.evaluate("(e) => e.state.view.panels[0].regions.map(([name]) => name)")
    )

    def chosen_node(panel):
        """Where it is on the screen."""
        box = canvases.nth(panel).bounding_box()
        x, y = figure.evaluate(
            """({ state: { panels, view } }, n) => {
              const { data, painted: { scale, left, top } } = panels[n];
              return [data.x[view.centre] * scale + left, data.y[view.centre] * scale + top];
            }""",
            panel,
        )
        return box["x"] + x, box["y"] + y

    viewer.segment("Disagreement").press("Zoom in").type("Find a node", "Unix")
    before = chosen_node(1)
    page.mouse.move(*chosen_node(0))
    expect(figure.locator(".sg-tip")).to_contain_text("degree 267")
    page.mouse.down()
    page.mouse.move(chosen_node(0)[0] + 60, before[1], steps=5)
    page.mouse.up()
    viewer.settle()
    assert round(chosen_node(1)[0] - before[0]) == 60 and viewer.query("tab") == "map"

    page.mouse.click(*chosen_node(1))
    expect(viewer.finding).to_contain_text("“Unix” listens")
    expect(page.locator(".sg-network")).to_be_in_viewport()
    viewer.settle()
    page.go_back()
    expect(viewer.finding).to_contain_text("The models predict different classes")
    viewer.settle()
    assert round(chosen_node(1)[0] - before[0]) == 60 and viewer.query("paint") == "disagree"
    assert b"FOLDOC: map of the nodes" in viewer.press("Download").download("SVG")
