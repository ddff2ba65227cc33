"""How quickly the app answers in a real browser: python -m benchmarks.app [--quick]"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

import supergat
from supergat.core import cache
from supergat.core.graph import build_graph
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


# In the page: the milliseconds from a change to the end of the first frame that shows it.
REDRAW = """async (act) => {
  const explorer = document.querySelector(".sg-explorer");
  const { state } = explorer.querySelector(".sg-stage");
  const [before, started] = [state.scene, performance.now()];
  eval(act);
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  do await frame(); while (state.scene === before || explorer.ariaBusy === "true");
  return performance.now() - started;
}"""
PRESS = "[...explorer.querySelectorAll('button')].find((x) => x.textContent === '{}').click()"
ROW = """[...explorer.querySelectorAll('.sg-table tbody th button')]
  .filter((x) => x.textContent !== 'itself').at({}).click()"""
SET = """const field = explorer.querySelector('[aria-label^="{}"]'); field.{} = {};
  for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind));"""


def cold_start(browser: Any, home: Path, path: str) -> dict[str, float]:
    """Return the seconds from the command to a page's first picture, and to all of it."""
    viewer = Viewer(browser, "")
    started = time.perf_counter()
    server = Server(home)
    try:
        viewer.page.goto(server.url + path)
        viewer.page.wait_for_function("document.querySelector('.sg-stage')?.state.scene")
        first = time.perf_counter() - started
        viewer.page.locator(".js-line, [data-ready]").first.wait_for(state="attached")
        return {"first picture": first, "all of the page": time.perf_counter() - started}
    finally:
        viewer.context.close()
        server.kill()


def explorer_milliseconds(browser: Any, server: Server, run: str, node: str) -> pd.Series:
    """Return the median time of each kind of change, on a walk by the strongest neighbours."""
    viewer = Viewer(browser, server.url).open(f"/neighbourhood?run={run}&node={node}")
    viewer.page.locator("[data-ready]").wait_for()
    times = []

    def measure(name: str, *acts: str) -> None:
        for act in acts:
            times.append((name, viewer.page.evaluate(REDRAW, act)))
            time.sleep(0.35)  # the nodes are still moving

    measure("layer", *map(PRESS.format, "212121"))
    measure("head", *(SET.format("Head", "selectedIndex", n) for n in (1, 2, 3, 4, 0)))
    measure("colouring", *map(PRESS.format, ("φ", "Both", "Difference", "α")))
    if supergat.open_run(run).series:
        measure("λ_E", *(SET.format("λᴇ", "value", n) for n in (0, 1, 2, 4, 3)))
    measure("node", *map(ROW.format, (0, 0, 1, 0, 1)))
    measure("replay (server)", *(SET.format("Epoch", "value", n) for n in (0, 1, 2)))
    viewer.slide("Epoch", "End").press("What if")
    measure("what-if (server)", PRESS.format("Cut this edge"))
    viewer.context.close()
    return (
        pd.DataFrame(times, columns=["change", "ms"]).groupby("change", sort=False)["ms"].median()
    )


def large_run() -> str:
    """Train a run that is too large to go to the browser whole, and return its id."""
    random = np.random.default_rng(0)
    nodes = np.arange(30_000)
    edges = random.integers(30_000, size=(120_000, 2))
    features = random.random((30_000, 8))
    graph = build_graph("large", features, edges, nodes % 4, 1 + nodes % 3)
    return supergat.compare(graph, seeds=1, epochs=2).id


def part_milliseconds(browser: Any, server: Server) -> float:
    viewer = Viewer(browser, server.url).open(f"/neighbourhood?run={large_run()}&node=1")
    times = [viewer.settle().page.evaluate(REDRAW, ROW.format(n % 2)) for n in range(5)]
    viewer.context.close()
    return median(times)


def shared_file(browser: Any, path: Path) -> str:
    supergat.export_run(supergat.open_run(EXAMPLES[0]), "explorer", path)
    viewer = Viewer(browser, "").open_file(path, "#node=Unix&layer=2")
    drawn = "document.querySelector('.sg-stage')?.state.scene && performance.now()"
    seconds = viewer.page.wait_for_function(drawn).json_value() / 1000
    viewer.context.close()
    return f"{path.stat().st_size / 1e6:.1f} MB, drawn in {seconds:.1f} s"


def actions(viewer: Viewer, has_slider: bool) -> list[tuple[str, Callable[[], object]]]:
    """List a walk through the pages: each step's name, and how to take it."""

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
        *segments("Same class", "Class to class", "Entropy"),
        *tabs("Is it an explanation?"),
        ("first seed", lambda: viewer.select("Seed", "0")),
        ("page Neighbourhood", lambda: viewer.go("Neighbourhood")),
        ("page Compare", lambda: viewer.go("Compare")),
        *[(f"λ_E step {n}", step_down) for n in (1, 2, 3) if has_slider],
    ]


def redraws(browser: Any, server: Server, run: str) -> dict[str, float]:
    """Return the seconds for each action, each done for the first time on this run."""
    viewer = Viewer(browser, server.url).open(f"/?run={run}")
    viewer.page.evaluate(STOPWATCH)
    time.sleep(5)  # the time it takes to read the verdict
    seconds = {}
    for name, act in actions(viewer, bool(supergat.open_run(run).series)):
        act()
        time.sleep(0.2)
        seconds[name] = viewer.settle().page.evaluate("window.changed - window.pressed") / 1000
    viewer.context.close()
    return seconds


def control_seconds(run_id: str) -> dict[str, float]:
    """Time each of the slow charts, with nothing but the run in memory."""
    seconds = {}
    for chart in ("controls", "deletion", "degree"):
        cache.forget()
        run = supergat.open_run(run_id)
        started = time.perf_counter()
        supergat.plot(run, chart)
        seconds[chart] = time.perf_counter() - started
    return seconds


def resident_megabytes(browser: Any, server: Server) -> float:
    """Return the server's memory, with every example opened on the pages that hold the most."""
    viewer = Viewer(browser, server.url)
    for run in EXAMPLES:
        for page in ("?", "attention?tab=matter&", "neighbourhood?"):
            viewer.open(f"/{page}run={run}")
    viewer.context.close()
    return psutil.Process(server.process.pid).memory_info().rss / 2**20


def training_seconds(browser: Any, server: Server, page: str, epochs: int) -> float:
    """Time a training with the viewer on a page. Only Compare draws it live."""
    viewer = Viewer(browser, server.url).open("/").expand("Advanced").type("Epochs", epochs)
    viewer.type("Patience", epochs)
    viewer.button("Train").click()
    viewer.button("Stop").wait_for()
    job = viewer.query("job")
    viewer.page.get_by_test_id("stTopNavLink").filter(has_text=page).first.click()
    viewer.page.wait_for_function(f"location.search.includes('run={job}')", polling=1000)
    viewer.context.close()
    return supergat.open_run(job).train_seconds


def other_pages(browser: Any, server: Server) -> None:
    """Print the times of the pages other than the explorer, and the server's memory."""
    runs = {name: supergat.compare(name, epochs=100).id for name in ("cora-linqs", "pubmed")}
    supergat.plot(supergat.open_run("example"))  # imports
    controls = pd.DataFrame({name: control_seconds(run) for name, run in runs.items()})
    print(f"Seconds for five seeds\n{controls.round(1)}")
    redraws(browser, server, "example-karate")  # warms the server, but not the other runs
    timed = runs | {"foldoc": EXAMPLES[0]}
    table = pd.DataFrame({name: redraws(browser, server, run) for name, run in timed.items()})
    print(pd.concat([table, table.agg(["median", "max"])]).round(2))
    print(f"The server, with all examples opened too: {resident_megabytes(browser, server):.0f} MB")


def main(quick: bool) -> None:
    """Print all times. `quick` repeats less, and leaves out the pages other than the explorer."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        home = Path(folder) / "home"
        os.environ["SUPERGAT_HOME"] = str(home)
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        for path in ("/", "/neighbourhood"):
            starts = pd.DataFrame(cold_start(browser, home, path) for _ in range(1 if quick else 5))
            print(
                f"Cold start of {path}, seconds: {starts.median().round(1).to_dict()}", flush=True
            )
        print(f"FOLDOC's shared file: {shared_file(browser, Path(folder) / 'talk.html')}")
        server = Server(home)
        try:
            Viewer(browser, server.url).open("/").text("Device: ").wait_for()  # torch has loaded
            browser.contexts[0].close()
            hubs = {EXAMPLES[0]: "Unix", "example": "35"}
            table = {x: explorer_milliseconds(browser, server, x, hub) for x, hub in hubs.items()}
            print(
                f"The explorer, from the largest hub, ms\n{pd.DataFrame(table).round()}", flush=True
            )
            print(
                f"Another node of 30,000: {part_milliseconds(browser, server):.0f} ms", flush=True
            )
            training_seconds(browser, server, "Runs", 100)  # loads the kernels
            for _ in range(1 if quick else 3):
                live, away = (
                    training_seconds(browser, server, x, 800) for x in ("Compare", "Runs")
                )
                print(
                    f"Training: {away:.1f} s, and {live / away - 1:+.0%} watched live", flush=True
                )
            if not quick:
                other_pages(browser, server)
        finally:
            server.kill()


if __name__ == "__main__":
    main("--quick" in sys.argv)
