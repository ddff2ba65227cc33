"""What the app adds to Streamlit's web server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any

import streamlit as st
from anyio import to_thread
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from streamlit import config, file_util, net_util
from streamlit.web import bootstrap

from supergat.figures.scripts import asset, library_paths
from supergat.files import app_folder

SECONDS_TO_SAVE = 60


async def _library(request: Request) -> Response:
    path = library_paths().get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    # In one uncompressed piece: each chunk would wait for the GIL while torch is being imported.
    headers = {"Cache-Control": "max-age=86400", "Content-Encoding": "identity"}
    return Response(path.read_bytes(), media_type="text/javascript", headers=headers)


async def _page(_: Request) -> Response:
    """Streamlit's page, told where its server is. On a deep link it would guess, and log 404s."""
    page = (Path(file_util.get_static_dir()) / "index.html").read_text("utf-8")
    hint = "<script>window.__streamlit = {BACKEND_BASE_URL: new URL('.', location).href}</script>"
    return HTMLResponse(
        page.replace("<head>", f"<head>{hint}<script>{asset('js/history.js')}</script>"),
        headers={"Cache-Control": "no-cache"},
    )


def routes() -> list[Route]:
    """As files, the drawing libraries stay in the browser's cache and out of every redraw."""
    prefixes = {"", f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")}
    pages = [""] + [path.stem for path in (app_folder() / "pages").glob("*.py")]
    handlers = {"vendor/{name}": _library} | dict.fromkeys(pages, _page)
    return [Route(f"{prefix}/{path}", x) for prefix in prefixes for path, x in handlers.items()]


def _welcome() -> None:
    """Print the addresses that our config.toml held back, unless the user hid them too."""
    option = "logger.hideWelcomeMessage"
    if config.get_where_defined(option).endswith("config.toml"):
        config.set_option(option, False)
        bootstrap._print_url(is_running_hello=False)


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    # Streamlit asks a web service for the public address when shared; no option turns that off.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    _welcome()
    # The first page's imports can load while the browser is still fetching Streamlit.
    first_page = ("supergat.ui.blocks", "supergat.ui.training_form", "pyvis.network")
    Thread(target=lambda: list(map(import_module, first_page)), daemon=True).start()
    yield
    from supergat.ui.jobs import JOBS

    print("  Stopping, and saving what is trained.", flush=True)
    await to_thread.run_sync(JOBS.stop_all, SECONDS_TO_SAVE)
