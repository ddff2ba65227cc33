"""What the app adds to Streamlit's web server."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any

import streamlit as st
from anyio import to_thread
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Match, Route
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import config, delta_generator, file_util, net_util
from streamlit.components.v2 import manifest_scanner
from streamlit.web import bootstrap
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from supergat.app import ticks
from supergat.app.jobs import JOBS, read_only
from supergat.core import files
from supergat.core.errors import SuperGATError
from supergat.present.scripts import library_paths, linked

SECONDS_TO_SAVE = 60
files.is_read_only = read_only
# The app has no packaged component, and the search of all packages would delay each start.
manifest_scanner.scan_component_manifests = list  # type: ignore[assignment]


class _UnknownHost(BaseRoute):
    """A route that refuses each request for a name that is not the server's, as in DNS rebinding.

    Streamlit applies `server.allowedHosts` to its WebSocket alone.
    """

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        known = is_host_allowed(HTTPConnection(scope).headers.get("host"))
        return Match.NONE if known else Match.FULL, {}

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            refusal = PlainTextResponse("To use this name, add it to --server.allowedHosts.", 403)
            await refusal(scope, receive, send)
        else:
            await WebSocketClose()(scope, receive, send)


def _allow_own_names() -> None:
    """Make a server on loopback answer only to its own names, unless the user has listed some."""
    # A shared server cannot know all the names by which a room reaches it.
    address = str(st.get_option("server.address"))
    loopback = address in ("localhost", "::1") or address.startswith("127.")
    if loopback and not st.get_option("server.allowedHosts"):
        names = ["localhost", "*.localhost", "127.0.0.1", "::1", address]
        config.set_option("server.allowedHosts", [*names, st.get_option("browser.serverAddress")])


def _explorer(request: Request) -> Response:
    from supergat.app.explorer_routes import respond  # the server should not wait for pandas

    try:
        return respond(request.method, request.path_params["what"], request.query_params)
    except SuperGATError as error:
        return PlainTextResponse(str(error), 400)


async def _library(request: Request) -> Response:
    """Serve the explorer's script, or a drawing library from its installed package."""
    if request.path_params["name"] == "explorer.js":
        code = f"export default {linked('app.js')}.start();"
        return Response(code, media_type="text/javascript", headers={"Cache-Control": "no-cache"})
    path = library_paths().get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    # In one uncompressed piece: each chunk would wait for the GIL while torch is being imported.
    headers = {"Cache-Control": "max-age=86400", "Content-Encoding": "identity"}
    return Response(path.read_bytes(), media_type="text/javascript", headers=headers)


async def _page(_: Request) -> Response:
    """Serve Streamlit's page, with our script added."""
    page = (Path(file_util.get_static_dir()) / "index.html").read_text("utf-8")
    # On a deep link the page would guess where its server is, and log 404s.
    hint = "<script>window.__streamlit = {BACKEND_BASE_URL: new URL('.', location).href}</script>"
    ours = '<script type="module" src="vendor/explorer.js"></script>'
    headers = {"Cache-Control": "no-cache"}
    return HTMLResponse(page.replace("<head>", f"<head>{hint}{ours}"), headers=headers)


def routes() -> list[BaseRoute]:
    """Return the app's own routes, at the root and under any `server.baseUrlPath`."""
    base_path = st.get_option("server.baseUrlPath").strip("/")
    prefixes = ["", f"/{base_path}"] if base_path else [""]
    pages = [path.stem for path in (files.app_folder() / "pages").glob("*.py")]
    own_routes: list[BaseRoute] = [_UnknownHost()]
    for prefix in prefixes:
        # As files, the drawing libraries stay in the browser's cache and out of every redraw.
        own_routes.append(Route(prefix + "/vendor/{name}", _library))
        own_routes.append(Route(prefix + "/explorer/{what}", _explorer, methods=["GET", "PUT"]))
        own_routes += [Route(f"{prefix}/{page}", _page) for page in ("", *pages)]
    return own_routes


def _welcome() -> None:
    """Print the addresses that our config.toml held back, unless the user hid them too."""
    option = "logger.hideWelcomeMessage"
    if config.get_where_defined(option).endswith("config.toml"):
        config.set_option(option, False)
        bootstrap._print_url(is_running_hello=False)


def _prepare_first_page() -> None:
    """Import and compute what the first page needs, while the browser is fetching Streamlit."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(usual / 10)  # or each file that it fetches would wait for the imports
    gc.disable()  # imports make much that lasts and little garbage
    try:
        for name in ("shell", "header", "forms.training_form"):
            import_module(f"supergat.app.{name}")
        import_module("supergat.app.prefetch").first_example()
    finally:
        gc.freeze()
        gc.enable()
        sys.setswitchinterval(usual)


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    """Adjust Streamlit as the server starts, and let the running job save its work as it stops."""
    # Streamlit asks a web service for the public address when shared; no option turns that off.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    # To tell whether it runs without a server, its first element would inspect every module.
    delta_generator._use_warning_has_been_displayed = True
    ticks.install()
    _allow_own_names()
    if read_only():
        config.set_option("server.maxUploadSize", 1)
    _welcome()
    Thread(target=_prepare_first_page, daemon=True).start()
    yield
    print("  Stopping, and saving what is trained.", flush=True)
    await to_thread.run_sync(JOBS.stop_all, SECONDS_TO_SAVE)
