"""Whom the server answers, and what a read-only one leaves alone."""

import http.client
import sys

import pytest
from streamlit.testing.v1 import AppTest

import supergat
from supergat.app.explorer_routes import respond
from supergat.core import files
from supergat.runs.presets import make_spec
from supergat.store import runs
from supergat.training.train import train
from tests.app.browser.driver import ROOT, Server
from tests.graphs import random_graph

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


def statuses(server, name):
    """Of a page, a library, one of Streamlit's own routes, and the WebSocket."""
    host, found = f"{name}:{server.port}", []
    for path in ("/tour", "/vendor/vis-network.js", "/_stcore/health", "/_stcore/stream"):
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
        headers = {"Host": host, "Origin": f"http://{host}"}
        connection.request("GET", path, headers=headers | (UPGRADE if "stream" in path else {}))
        found.append(connection.getresponse().status)
        connection.close()
    return found


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("streamlit run app.py", ["localhost", "127.0.0.1", "[::1]"]),
        ("supergat app --server.allowedHosts proxy.test --server.baseUrlPath /", ["proxy.test"]),
    ],
)
def test_the_loopback_server_answers_only_to_its_own_names(home, command, names):
    server = Server(home, [sys.executable, "-m", *command.split()])
    try:
        for name in names:
            assert statuses(server, name) == [200, 200, 200, 101]
        for name in ("other.test", "localhost.other.test"):
            assert statuses(server, name) == [403] * 4
    finally:
        server.kill()
    assert "Traceback" not in server.log.read_text()


def test_a_read_only_app_writes_nothing_and_gives_no_run_file(home, monkeypatch):
    def contents():
        return {path: path.stat().st_mtime_ns for path in home.rglob("*")}

    run = train(random_graph(), make_spec("test", seeds=1, epochs=2), "cpu", measure=False)
    runs.save_run(run)
    before = contents()
    monkeypatch.setenv("SUPERGAT_READ_ONLY", "1")
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    app.query_params["run"] = run.id
    app.session_state["export"] = True
    offered = [button.proto.label for button in app.run().get("download_button")]
    assert not app.exception and "Offline report" in offered and "Run file" not in offered
    assert respond("GET", "record", {"run": run.id, "key": '["layout", {}, ""]'}).body
    with pytest.raises(supergat.SuperGATError, match="read-only"):
        respond("PUT", "bookmark", {"run": run.id, "note": "Mine"})
    with pytest.raises(supergat.SuperGATError, match="read-only"):
        files.write_bytes(home / "anything", b"")
    assert contents() == before
