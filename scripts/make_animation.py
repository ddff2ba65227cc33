"""Record the README's animation and the docs' pictures: python -m scripts.make_animation"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.app.browser.driver import CHROMIUM, FLAGS, ROOT, Server, Viewer

SIZE = (1024, 576)


def record(viewer: Viewer) -> list[tuple[bytes, int]]:
    """Return screenshots, each with the milliseconds for which it is shown."""
    frames, page = [], viewer.page

    def hold(milliseconds: int) -> None:
        page.wait_for_timeout(100)  # with settling, longer than the nodes take to move
        frames.append((viewer.settle().page.screenshot(), milliseconds))

    def point_at(name: str) -> int:
        label = next(x for x in viewer.panels()[1]["labels"] if x["text"] == name)
        surface, position = viewer.point_at(label["x"], label["y"], 1)
        surface.hover(position=position)
        return label["of"]

    viewer.open("/neighbourhood?node=Python").page.locator("[data-ready]").wait_for()
    hold(2500)
    for key in ("Home", *["ArrowRight"] * 3, "ArrowLeft"):
        viewer.slide("λᴇ", key)
        hold(700)
    for kind in ("Degree-matched", "Dot product", "Paper's"):
        page.get_by_role("combobox", name="Variant").select_option(label=kind)
        hold(1800)
    unix = point_at("Unix")
    hold(1800)
    viewer.click_link(next(n for n, x in enumerate(viewer.panels()[0]["links"]) if x["id"] == unix))
    page.mouse.move(0, 0)
    hold(2500)
    viewer.press("Table")
    page.clock.install()  # to catch the nodes on their way
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
    viewer.click_node(unix, 1)
    page.mouse.move(0, 0)
    for _ in range(5):
        page.clock.run_for(35)
        frames.append((page.screenshot(), 90))
    page.clock.resume()
    hold(2500)
    viewer.press("Enlarge")
    hold(2500)
    return frames


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        server = Server(Path(folder) / "home")
        try:
            first_screen = Viewer(browser, server.url).open("/").page.screenshot()
            explorer = Viewer(browser, server.url).open("/neighbourhood?run=example-drugs")
            explorer.page.locator("[data-ready]").wait_for()
            molecule = explorer.settle().page.screenshot()
            shots, durations = zip(*record(Viewer(browser, server.url)), strict=True)
        finally:
            server.kill()
    images = [Image.open(io.BytesIO(shot)).convert("RGB") for shot in shots]
    few = Image.Quantize.FASTOCTREE  # the usual way would turn the rarer classes grey
    stills = {
        "explorer": images[0],
        "compare": Image.open(io.BytesIO(first_screen)),
        "molecule": Image.open(io.BytesIO(molecule)),
    }
    for name, still in stills.items():
        still.quantize(method=few).save(ROOT / "docs" / f"{name}.png", optimize=True)
    first, *others = (x.resize(SIZE, Image.Resampling.LANCZOS).quantize(method=few) for x in images)
    path = ROOT / "assets" / "demo.gif"
    first.save(path, save_all=True, append_images=others, duration=durations, loop=0)
    print(f"Wrote {path.name}, {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
