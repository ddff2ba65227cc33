import pytest
from playwright.sync_api import sync_playwright

from tests.app.browser.driver import CHROMIUM, FLAGS, Server, Viewer


def pytest_collection_modifyitems(config, items):
    """The first screen is always opened. The other walks are slow tests."""
    if not config.getoption("--everything"):
        for item in items:
            if "browser" in item.fixturenames and "first_screen" not in item.name:
                item.add_marker(pytest.mark.skip("slow: run with ARGS=--everything"))


@pytest.fixture(scope="session")
def browser(require):
    require(CHROMIUM, "needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture(scope="session")
def shared_server(browser, tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("app") / "home")
    yield server
    server.kill()


@pytest.fixture
def server(shared_server, home, monkeypatch):
    """The long-lived server, with this process using the same store."""
    monkeypatch.setenv("SUPERGAT_HOME", str(shared_server.home))
    yield shared_server
    assert "Traceback" not in shared_server.log.read_text()


@pytest.fixture
def start_server(browser, home):
    """Starts servers of the test's own, on its own store."""
    started = []

    def start(store=home, **options):
        started.append(Server(store, **options))
        return started[-1]

    yield start
    for own in started:
        own.kill()


@pytest.fixture
def visit(browser):
    """Opens viewers. An exception, console error or outside request in any fails the test."""
    viewers = []

    def open_viewer(server, path="/", **options):
        viewers.append(Viewer(browser, server.url, **options))
        return viewers[-1].open(path)

    yield open_viewer
    for viewer in viewers:
        viewer.context.close()
    assert not [problem for viewer in viewers for problem in viewer.problems]
