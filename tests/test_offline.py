import signal
import sys
import urllib.request

import pytest

from tests.app.browser.driver import Server

# Streamlit looks addresses up only if it is told to listen everywhere. So it is told that, while
# its socket is really bound to loopback and stand-ins take the place of both look-ups.
LAUNCHER = """
import runpy, socket, sys
from streamlit import net_util

bind = socket.socket.bind
def on_loopback(self, address):
    bind(self, ("::1" if self.family == socket.AF_INET6 else "127.0.0.1", address[1]))
socket.socket.bind = on_loopback
net_util._make_blocking_http_get = lambda url, timeout: print("Looked up", url, flush=True)
net_util.get_internal_ip = lambda: "127.0.0.1"
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


@pytest.mark.parametrize(
    ("command", "looks_up"),
    [
        ("supergat app --read-only", False),
        ("streamlit run app.py", False),
        ("streamlit run app.py --logger.hideWelcomeMessage=false", True),  # the stand-in does fire
    ],
)
def test_a_shared_server_asks_nobody_for_its_address(home, command, looks_up):
    arguments = [*command.split(), "--server.address=0.0.0.0"]
    server = Server(home, [sys.executable, "-c", LAUNCHER, *arguments])
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        by_any_name = {"Host": "lectern.test"}
        health = urllib.request.Request(f"{server.url}/_stcore/health", headers=by_any_name)
        assert direct.open(health, timeout=60).read() == b"ok"
        server.process.send_signal(signal.SIGTERM)
        server.process.wait(60)
    finally:
        server.kill()
    log = server.log.read_text()
    assert ("Looked up" in log) == looks_up
    assert log.count(f"Network URL: {server.url}") == 1 and "Stopping, and saving" in log
