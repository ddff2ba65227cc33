"""Record the README's animation from the real app: python -m scripts.make_animation"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from supergat.core.files import app_folder
from tests.app.browser.driver import CHROMIUM, FLAGS, Server, Viewer

SIZE = (1024, 576)


def record(viewer: Viewer) -> list[tuple[bytes, int]]:
    """Screenshots, each with the milliseconds for which it is shown."""
    frames = []

    def hold(milliseconds: int) -> None:
        viewer.page.mouse.move(0, 0)
        frames.append((viewer.settle().page.screenshot(), milliseconds))

    viewer.open("/").text("Device: ").wait_for()
    hold(2500)
    for key in ("Home", *["ArrowRight"] * 4):
        viewer.slide("Trained supervision", key)
        hold(900)
    viewer.open("/neighbourhood").slide("Replay epoch", "Home")
    for _ in range(6):
        hold(600)
        viewer.slide("Replay epoch", "ArrowRight")
    hold(2000)
    for path in ("/neighbourhood?tab=map", "/attention?run=example-experts&tab=matter"):
        viewer.open(path)
        hold(3000)
    return frames


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        server = Server(Path(folder) / "home")
        try:
            shots, durations = zip(*record(Viewer(browser, server.url)), strict=True)
        finally:
            server.kill()
    first, *others = (
        Image.open(io.BytesIO(shot)).convert("RGB").resize(SIZE, Image.Resampling.LANCZOS)
        for shot in shots
    )
    path = app_folder() / "assets" / "demo.gif"
    first.save(path, save_all=True, append_images=others, duration=durations, loop=0)
    print(f"Wrote {path.name}, {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
