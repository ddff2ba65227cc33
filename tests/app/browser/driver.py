"""A real server on loopback, and a viewer in Chromium who notices anything going wrong."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

ROOT = Path(__file__).parents[3]
CHROMIUM = (
    os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
)
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
PATIENCE = int(os.environ.get("SUPERGAT_TEST_PATIENCE", 90)) * 1000  # lower it to debug
expect.set_options(timeout=PATIENCE)


class Server:
    FLAGS = ("--server.port={port}", "--server.headless=true")

    def __init__(self, home, command=None, cwd=ROOT, **environment):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.home, self.url = Path(home), f"http://127.0.0.1:{self.port}"
        self.log = self.home.with_name(f"server-{self.port}.log")
        command = command or [sys.executable, "-m", "streamlit", "run", "app.py"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, *(flag.format(port=self.port) for flag in self.FLAGS)],
                cwd=cwd,
                env=os.environ | {"SUPERGAT_HOME": str(home)} | environment,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + 60
        while True:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", self.port)):
                    break
            assert self.process.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.02)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Lab(Server):
    """JupyterLab in a folder, with settings of its own and its calls home switched off."""

    FLAGS = (
        "--ip=127.0.0.1",
        "--port={port}",
        "--no-browser",
        "--allow-root",
        "--IdentityProvider.token=test",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--LabApp.expose_app_in_browser=True",
    )

    def __init__(self, home, folder):
        names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        own = {name: str(folder / ".own" / name) for name in names}
        config = Path(own["JUPYTER_CONFIG_DIR"]) / "labconfig"
        config.mkdir(parents=True)
        disabled = {"disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}}
        (config / "page_config.json").write_text(json.dumps(disabled))
        super().__init__(home, [sys.executable, "-m", "jupyterlab"], folder, **own)

    def kill(self):
        self.process.terminate()  # so that it ends its kernels
        self.process.wait()


class Viewer:
    def __init__(self, browser, url, size=(1280, 720), scheme="light"):
        self.url, self.problems = url, []
        viewport = {"width": size[0], "height": size[1]}
        self.context = browser.new_context(viewport=viewport, color_scheme=scheme)
        self.context.set_default_timeout(PATIENCE)
        self.page = page = self.context.new_page()
        page.on("pageerror", lambda error: self.problems.append(f"exception: {error}"))
        page.on("dialog", lambda dialog: (self.problems.append("a script ran"), dialog.dismiss()))
        page.on("console", self._console)
        page.on("request", self._request)

    def _console(self, message):
        if message.type == "error":
            self.problems.append(f"console: {message.text} {message.location.get('url')}")

    def _request(self, request):
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.problems.append(f"request to {request.url}")

    def open(self, path="/"):
        self.page.goto(self.url + path)
        self.page.locator(".finding, .sg-finding, .slide-title, .problem").first.wait_for()
        return self.settle()

    def open_file(self, path, fragment=""):
        """From here on, any request is a fault."""
        self.page.goto("about:blank")
        self.url = path.as_uri()
        self.context.set_offline(True)
        self.page.goto(self.url + fragment)
        return self

    def settle(self):
        """Wait until the script has been idle for a moment and every figure is drawn."""
        self.page.evaluate("window.idleSince = null")
        self.page.wait_for_function(
            """() => {
              const idle = !document.querySelector(
                  '[data-test-script-state]:not([data-test-script-state="notRunning"])')
                && !document.querySelector('[data-testid="stSkeleton"]')
                && !document.querySelector('.sg-explorer[aria-busy=true]')
                && [...document.querySelectorAll('.sg-figure')]
                  .every((x) => x.querySelector('svg, canvas'));
              window.idleSince = idle ? window.idleSince ?? performance.now() : null;
              return idle && performance.now() - window.idleSince > 300;
            }""",
            polling=25,
        )
        assert not self.page.get_by_test_id("stException").all_inner_texts()
        return self

    def query(self, name):
        address = urlparse(self.page.url)
        return parse_qs(address.query or address.fragment).get(name, [None])[0]

    @property
    def finding(self):
        return self.page.locator(".finding, .sg-finding").first

    def text(self, words):
        return self.page.get_by_text(words).first

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).locator("visible=true").first

    def press(self, name):
        self.button(name).click()
        return self.settle()

    def go(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
        return self.settle()

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        return self.settle()

    def segment(self, name):
        self.page.get_by_role("radio", name=name, exact=True).first.click()
        return self.settle()

    def expand(self, name):
        self.page.locator("summary", has_text=name).click()
        return self.settle()

    def box(self, label):
        """By the start of its label, which may go on with a typeset symbol."""
        return self.page.locator(f'input[aria-label^="{label}"]').locator("visible=true").first

    def train(self):
        """Press Train, and wait for the new run."""
        before = self.query("run")
        self.button("Train").click()
        self.page.wait_for_function(
            "old => new URLSearchParams(location.search).get('run') !== old", arg=before
        )
        return self.settle()

    def type(self, label, value):
        box = self.box(label)
        box.fill(str(value))
        box.press("Enter")
        return self.settle()

    def select(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        wanted = self.page.get_by_role("option", name=option, exact=True)
        box.evaluate("(x) => x.scrollIntoView({ block: 'center' })")  # or the list would scroll it
        for _ in range(3):  # a scroll or a redraw closes the list
            self.settle()
            if wanted.count():
                break
            box.click()
        wanted.click()
        return self.settle()

    def slide(self, label, key, times=1):
        for _ in range(times):
            self.page.get_by_role("slider", name=label).press(key)
        return self.settle()

    def choose(self, label, option):
        """In one of the explorer's own lists."""
        self.page.get_by_role("combobox", name=label, exact=True).select_option(label=option)
        return self.settle()

    def panels(self, frame=None):
        """As the modules in assets/explorer/scenes made them."""
        stage = (frame or self.page).locator(".sg-stage").last
        return stage.evaluate("(x) => x.state.scene.panels")

    def point_at(self, x, y, panel=0, frame=None):
        """The arguments for a hover or click at a place in a panel."""
        surface = (frame or self.page).locator(".sg-panel .sg-surface").nth(panel)
        box = surface.bounding_box()
        return surface, {"x": x + box["width"] / 2, "y": y + box["height"] / 2}

    def click_node(self, node, panel=0, frame=None):
        (drawn,) = (x for x in self.panels(frame)[panel]["nodes"] if x["id"] == node)
        surface, position = self.point_at(drawn["x"], drawn["y"], panel, frame)
        surface.click(position=position)

    def click_link(self, place):
        x1, y1, x2, y2 = self.panels()[0]["links"][place]["shaft"]
        surface, position = self.point_at(0.6 * x1 + 0.4 * x2, 0.6 * y1 + 0.4 * y2)
        surface.click(position=position)
        return self.settle()

    def numbers(self, node, frame=None):
        """What each panel writes under a node's name."""
        panels = self.panels(frame)
        return [[x["text"] for x in own["labels"] if x["of"] == node][-1] for own in panels]

    def click_in_chart(self, mark):
        mark.scroll_into_view_if_needed()
        box = mark.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
        self.page.locator(".hovertext").first.wait_for()
        self.page.mouse.down()
        self.page.mouse.up()
        return self.settle()

    def download(self, name):
        with self.page.expect_download() as started:
            self.button(name).click()
        return Path(started.value.path()).read_bytes()
