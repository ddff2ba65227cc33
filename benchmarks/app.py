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
from playwright.sync_api import sync_playwright

import supergat
from tests.browser.driver import CHROMIUM, FLAGS, Server, Viewer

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
        return time.perf_counter() - started
    finally:
        viewer.context.close()
        server.kill()


def actions(viewer: Viewer) -> list[tuple[str, Callable[[], object]]]:
    def click_node() -> None:
        node = viewer.panels()[0]["nodes"][1]
        viewer.click_in_network(node["x"], node["y"])

    def tabs(*names: str) -> list[tuple[str, Callable[[], object]]]:
        return [(f"tab {name}", partial(viewer.tab, name)) for name in names]

    return [
        ("page Attention", lambda: viewer.go("Attention")),
        ("boxes of φ", lambda: viewer.segment("φ")),
        ("layer 2", lambda: viewer.segment("2")),
        ("layer 1", lambda: viewer.segment("1")),
        ("another seed", lambda: viewer.select("Seed", "1")),
        *tabs("ROC", "Entropy", "Same class", "Class to class", "Accuracy gain"),
        ("first seed", lambda: viewer.select("Seed", "0")),
        ("page Neighbourhood", lambda: viewer.go("Neighbourhood")),
        ("click a node", click_node),
        ("another head", lambda: viewer.select("Head", "Head 2")),
        ("colour by difference", lambda: viewer.segment("Difference")),
        ("two hops", lambda: viewer.segment("2")),
        ("replay an epoch", lambda: viewer.slide("Replay epoch", "ArrowLeft")),
        ("back to the kept epoch", lambda: viewer.slide("Replay epoch", "End")),
        *tabs("Heads", "One edge", "Find nodes", "Map", "What if"),
        ("cut an edge", lambda: viewer.press("Cut this edge")),
        ("page Compare", lambda: viewer.go("Compare")),
    ]


def redraws(browser: Any, server: Server, run: str) -> dict[str, float]:
    """Seconds for each action, each done for the first time on this run."""
    viewer = Viewer(browser, server.url).open(f"/?run={run}")
    viewer.page.evaluate(STOPWATCH)
    time.sleep(5)  # the time it takes to read the verdict
    seconds = {}
    for name, act in actions(viewer):
        act()
        time.sleep(0.5)
        seconds[name] = viewer.settle().page.evaluate("window.changed - window.pressed") / 1000
    viewer.context.close()
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ["SUPERGAT_HOME"] = str(home := Path(folder) / "home")
        runs = {name: supergat.compare(name, epochs=100).id for name in ("cora-linqs", "pubmed")}
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        starts = [cold_start(browser, home) for _ in range(5)]
        print(
            f"Cold start to the first chart: median {median(starts):.1f} s of",
            [round(x, 1) for x in starts],
        )
        server = Server(home)
        try:
            redraws(browser, server, "example")  # warms the server, but not these runs' caches
            table = pd.DataFrame(
                {name: redraws(browser, server, run) for name, run in runs.items()}
            )
        finally:
            server.kill()
    print(pd.concat([table, table.agg(["median", "max"])]).round(2))


if __name__ == "__main__":
    main()
