"""A system's own Firefox by WebDriver BiDi. Playwright drives only its own builds of it."""

import json
import re
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.app.browser.driver import PATIENCE

ENTER = "\ue007"


class Tab:
    def __init__(self, socket):
        self.socket, self.problems = socket, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]
        size = {"width": 1280, "height": 720}
        self.send("browsingContext.setViewport", context=self.context, viewport=size)

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(PATIENCE / 1000)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.problems.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def until(self, expression):
        """Its value, once that is truthy."""
        code = f"""new Promise((done) => setInterval(() => {{
          const value = {expression}; if (value) done(JSON.stringify(value)); }}, 50))"""
        target = {"context": self.context}
        found = self.send("script.evaluate", expression=code, target=target, awaitPromise=True)
        return json.loads(found["result"]["value"])

    def _act(self, kind, *actions):
        sources = [{"type": kind, "id": kind, "actions": actions}]
        self.send("input.performActions", context=self.context, actions=sources)

    def type(self, text):
        self._act("key", *({"type": x, "value": key} for key in text for x in ("keyDown", "keyUp")))

    def click(self, element, x=0, y=0):
        """So far from the middle of the element that an expression gives."""
        box = self.until(f"({element})?.getBoundingClientRect()")
        at = {"x": int(box["x"] + box["width"] / 2 + x), "y": int(box["y"] + box["height"] / 2 + y)}
        presses = ({"type": name, "button": 0} for name in ("pointerDown", "pointerUp"))
        self._act("pointer", {"type": "pointerMove", **at}, *presses)

    def press(self, name):
        self.click(f"[...document.querySelectorAll('button')].find((x) => x.innerText == '{name}')")


@contextmanager
def firefox_tab(program, profile):
    profile.mkdir()
    # Without names or a proxy, it cannot call home.
    (profile / "user.js").write_text(
        'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'
    )
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            lines = (re.search(r"ws://\S+", line) for line in process.stderr)
            address = next(filter(None, lines))[0]
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()
