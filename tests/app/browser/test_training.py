import re

from playwright.sync_api import expect

import supergat
from supergat.store import runs

POINTS_DRAWN = "document.querySelector('.js-plotly-plot')?.data?.[0]?.x.at(-1) ?? 0"


def start_endless(viewer):
    viewer.select("Dataset", "CiteSeer").expand("Advanced").type("Epochs", 10_000).type(
        "Patience", 10_000
    )
    viewer.button("Train").click()
    viewer.button("Stop").wait_for()


def test_training_is_live_survives_a_reload_queues_others_and_stops(server, visit):
    first, second = visit(server), visit(server, "/?dataset=karate")
    second.type("Seeds", 2).type("Edge supervision", 2)
    start_endless(first)
    first.page.wait_for_function(f"{POINTS_DRAWN} > 0")
    first.page.evaluate("window.first = document.querySelector('.js-plotly-plot')")
    first.page.wait_for_function(f"{POINTS_DRAWN} > {first.page.evaluate(POINTS_DRAWN)} + 10")
    assert first.page.evaluate("window.first.isConnected"), "the chart was remounted"
    expect(first.text(re.compile("about .* left"))).to_be_visible()

    second.button("Train").click()
    expect(second.text("Waiting in the queue, with 1 ahead")).to_be_visible()
    first.go("Attention")
    expect(first.button("Stop")).to_be_visible()
    first.go("Compare").page.reload()
    first.page.wait_for_function(f"{POINTS_DRAWN} > 10")
    expect(first.box("Dataset")).to_have_value("CiteSeer")
    expect(first.expand("Advanced").box("Epochs")).to_have_value("10000")
    first.button("Stop").click()
    expect(first.text("stopped early")).to_be_visible()
    expect(second.text("Two seeds are too few")).to_be_visible()
    assert supergat.open_run(first.query("run")).stopped
    assert supergat.open_run(second.query("run")).spec.arm("supergat").lambda_e == 2

    saved = len(runs.list_runs())
    second.settle().expand("Learning curves").segment("Test").go("Attention").segment(
        "Edge probability φ"
    ).go("Compare")
    assert len(runs.list_runs()) == saved and second.query("job") is None


def test_a_failure_is_a_message_and_the_app_lives_on(server, visit):
    viewer = visit(server, "/?dataset=citeseer").type("Seeds", 200).type("Heads", 16)
    viewer.expand("Advanced").type("Hidden units", 64).button("Train").click()
    expect(viewer.page.locator(".problem")).to_contain_text("Lower the seeds")
    expect(viewer.text("95% interval")).to_be_visible()
    expect(viewer.box("Seeds")).to_have_value("200")


def test_runs_are_renamed_opened_carried_and_deleted(server, visit, tmp_path):
    run = supergat.compare("karate", seeds=2, epochs=3)
    viewer = visit(server, "/runs")
    row = viewer.page.locator(f".st-key-run-{run.id}")
    row.get_by_role("button", name="Rename").click()
    viewer.type("Name", "<b>Mine</b> $x$").page.keyboard.press("Escape")
    row.get_by_role("button", name="Open").click()
    expect(viewer.text("Karate Club · 2 seeds")).to_be_visible()
    expect(viewer.box("Run")).to_have_value(re.compile(r"^<b>Mine</b> \$x\$"))
    (tmp_path / "run.supergat").write_bytes(viewer.settle().press("Export").download("Run file"))
    viewer.open("/runs")
    row.get_by_role("button", name="Delete").click()
    viewer.press("Delete for good")
    expect(row).to_have_count(0)
    viewer.press("Add a run file").page.locator("input[type=file]").set_input_files(
        tmp_path / "run.supergat"
    )
    expect(viewer.text("<b>Mine</b> $x$ (open)")).to_be_visible()
    expect(viewer.open(f"/attention?run={run.id}").page.locator(".problem")).to_contain_text(
        "deleted"
    )


def test_a_benchmark_runs_exports_its_table_and_opens_a_cell(server, visit):
    viewer = visit(server, "/experiments?run=example-karate").select("New experiment", "Benchmark")
    viewer.expand("Advanced").type("Epochs", 10).type("Tuning trials", 2).button("Start").click()
    expect(viewer.finding).to_contain_text("over 3 seeds")
    expect(viewer.button("Stop")).to_have_count(0)
    expect(viewer.settle().page.locator("table.paper")).to_contain_text("2 trials of 2 seeds")
    viewer.page.locator(".st-key-save-benchmark-table button").first.click()
    assert b"\\textbf" in viewer.download("LaTeX")
    viewer.page.keyboard.press("Escape")
    viewer.click_in_chart(viewer.page.locator(".subplot.xy .scatterlayer .point").first)
    expect(viewer.text("over 3 seeds")).to_be_visible()
    expect(viewer.page).to_have_url(re.compile("run=[^&]*-cell-0-1-"))


def test_experiments_run_and_lead_to_comparisons(server, visit):
    viewer = visit(server, "/experiments?dataset=karate&experiment=example")
    expect(viewer.finding).to_contain_text("Against GAT")
    viewer.expand("Advanced").type("Epochs", 20).button("Start").click()
    points = viewer.page.locator(".subplot.xy .scatterlayer .trace").last.locator(".point")
    expect(viewer.finding).to_contain_text("best on validation")
    expect(points).to_have_count(4)
    expect(viewer.button("Stop")).to_have_count(0)
    viewer.settle().page.locator(".st-key-save-sweep-table button").first.click()
    assert viewer.download("CSV").startswith(b"lambda_e,")
    viewer.click_in_chart(points.nth(2))
    expect(viewer.page.get_by_role("slider", name="Trained supervision")).to_be_attached()
    assert viewer.query("right") == "supergat (λ_E 4)"

    viewer.go("Experiments").select("New experiment", "Tune λ₂ and supervision")
    viewer.expand("Advanced").type("Epochs", 10).button("Start").click()
    expect(viewer.finding).to_contain_text(re.compile("12 trials.*12 trials"))
    viewer.settle().button("Train with the best values").click()
    expect(viewer.text("over 5 seeds")).to_be_visible()
