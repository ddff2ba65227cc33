"""How quickly the app answers in a real browser: python -m benchmarks.app"""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

import supergat
from supergat.core import cache
from supergat.store.runs import EXAMPLES
from tests.app.browser.driver import CHROMIUM, FLAGS, Server, Viewer

# In the page: the time from the latest input to the end of the script and of all drawing.
STOPWATCH = """() => {
  for (const kind of ["pointerup", "keydown"])
    addEventListener(kind, () => (window.pressed = window.changed = performance.now()), true);
  const note = () => requestAnimationFrame(() => (window.changed = performance.now()));
  new MutationObserver(note)
    .observe(document.body, { attributeFilter: ["data-test-script-state"], subtree: true });
  new MutationObserver((all) => all.some((c) => c.target.closest?.(".sg-figure")) && note())
    .observe(document.body, { childList: true, subtree: true });
}"""


def cold_start(browser: Any, home: Path) -> float:
    viewer, started = Viewer(browser, ""), time.perf_counter()
    server = Server(home)
    try:
        viewer.page.goto(server.url)
        viewer.page.locator(".js-plotly-plot .js-line").first.wait_for(state="attached")
        viewer.page.locator(".sg-surface canvas").first.wait_for(state="attached")
        return time.perf_counter() - started
    finally:
        viewer.context.close()
        server.kill()


def actions(viewer: Viewer, has_slider: bool) -> list[tuple[str, Callable[[], object]]]:
    def click_node() -> None:
        node = viewer.panels()[0]["nodes"][1]
        viewer.click_in_network(node["x"], node["y"])

    def step_down() -> None:
        viewer.slide("Trained supervision", "ArrowLeft")

    def tabs(*names: str) -> list[tuple[str, Callable[[], object]]]:
        return [(f"tab {name}", partial(viewer.tab, name)) for name in names]

    def segments(*names: str) -> list[tuple[str, Callable[[], object]]]:
        return [(name, partial(viewer.segment, name)) for name in names]

    return [
        ("page Attention", lambda: viewer.go("Attention")),
        *segments("Edge probability φ", "2", "1"),
        ("another seed", lambda: viewer.select("Seed", "1")),
        *segments("ROC curves"),
        *tabs("What does it follow?"),
        *segments("Same class", "Class to class"),
        *tabs("How do heads differ?"),
        *segments("Entropy"),
        ("first seed", lambda: viewer.select("Seed", "0")),
        ("page Neighbourhood", lambda: viewer.go("Neighbourhood")),
        ("click a node", click_node),
        ("another head", lambda: viewer.select("Head", "Head 2")),
        *segments("Difference"),
        ("two hops", lambda: viewer.segment("2")),
        ("replay an epoch", lambda: viewer.slide("Replay epoch", "ArrowLeft")),
        ("back to the kept epoch", lambda: viewer.slide("Replay epoch", "End")),
        *tabs("Heads", "Prediction", "One edge", "Find nodes", "What if"),
        ("cut an edge", lambda: viewer.press("Cut this edge")),
        *tabs("Map"),
        ("page Compare", lambda: viewer.go("Compare")),
        *[(f"λ_E step {n}", step_down) for n in (1, 2, 3) if has_slider],
    ]


def redraws(browser: Any, server: Server, run: str) -> dict[str, float]:
    """Seconds for each action, each done for the first time on this run."""
    viewer = Viewer(browser, server.url).open(f"/?run={run}")
    viewer.page.evaluate(STOPWATCH)
    time.sleep(5)  # the time it takes to read the verdict
    seconds = {}
    for name, act in actions(viewer, bool(supergat.open_run(run).lambda_e_series)):
        act()
        time.sleep(0.2)
        seconds[name] = viewer.settle().page.evaluate("window.changed - window.pressed") / 1000
    viewer.context.close()
    return seconds


def control_seconds(run_id: str) -> dict[str, float]:
    """Each of the slow charts, with nothing but the run in memory."""
    seconds = {}
    for chart in ("controls", "deletion", "degree"):
        cache.forget()
        run, started = supergat.open_run(run_id), time.perf_counter()
        supergat.plot(run, chart)
        seconds[chart] = time.perf_counter() - started
    return seconds


def resident_megabytes(browser: Any, server: Server) -> float:
    """With every example opened on the pages that hold the most."""
    viewer = Viewer(browser, server.url)
    for run in EXAMPLES:
        for page in ("?", "attention?tab=matter&", "neighbourhood?tab=map&"):
            viewer.open(f"/{page}run={run}")
    viewer.context.close()
    return psutil.Process(server.process.pid).memory_info().rss / 2**20


def training_seconds(browser: Any, server: Server, page: str) -> float:
    """Of the default example's pair, with the viewer on a page: only Compare draws it live."""
    viewer = Viewer(browser, server.url).open("/")
    viewer.button("Train").click()
    viewer.button("Stop").wait_for()
    job = viewer.query("job")
    viewer.page.get_by_test_id("stTopNavLink").filter(has_text=page).first.click()
    viewer.page.wait_for_function(f"location.search.includes('run={job}')", polling=1000)
    viewer.context.close()
    return supergat.open_run(job).train_seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ["SUPERGAT_HOME"] = str(home := Path(folder) / "home")
        runs = {name: supergat.compare(name, epochs=100).id for name in ("cora-linqs", "pubmed")}
        supergat.plot(supergat.open_run("example"))  # imports
        controls = pd.DataFrame({name: control_seconds(run) for name, run in runs.items()})
        print(f"Seconds for five seeds\n{controls.round(1)}", flush=True)
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        starts = [round(cold_start(browser, home), 1) for _ in range(5)]
        print(
            f"Cold start to the first pictures: median {median(starts)} s of {starts}", flush=True
        )
        server = Server(home)
        try:
            redraws(browser, server, "example-karate")  # warms the server, but not the other runs
            timed = runs | {"foldoc": EXAMPLES[0]}
            table = pd.DataFrame(
                {name: redraws(browser, server, run) for name, run in timed.items()}
            )
            print(pd.concat([table, table.agg(["median", "max"])]).round(2), flush=True)
            held = resident_megabytes(browser, server)
            print(f"The server, with all examples opened too: {held:.0f} MB")
            for page in ("Compare", "Runs") * 3:
                seconds = training_seconds(browser, server, page)
                print(f"Training, watched from {page}: {seconds:.1f} s")
        finally:
            server.kill()


if __name__ == "__main__":
    main()
