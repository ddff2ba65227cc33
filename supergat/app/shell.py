"""What surrounds every page: style, navigation, and errors as plain messages."""

import gc
from functools import cache
from importlib import import_module
from threading import Timer
from typing import Any

import streamlit as st

from supergat.analysis import forest
from supergat.app import job_view, state, text
from supergat.app.jobs import read_only
from supergat.core.errors import SuperGATError
from supergat.core.files import app_folder
from supergat.present.scripts import asset

_SLOW_IMPORTS = ("scipy.optimize", "supergat.training.train", "torch")
_STYLES = ("css/app.css", "css/first-screen.css", "css/job-notice.css", "explorer/explorer.css")
SIDEBAR_WIDTH = 270


@cache
def _warm_up() -> None:
    """Load what later clicks would otherwise wait for, once the first page is out."""

    def load() -> None:
        for name in _SLOW_IMPORTS:
            import_module(name)
        gc.freeze()  # or every full collection would walk through torch in the middle of a click

    timer = Timer(2, load)  # the page's pictures have yet to fetch what they need
    timer.daemon = True
    timer.start()


def run(pages: list[Any]) -> None:
    """Draw the navigation, the chosen page, and any messages above it."""
    assets = app_folder() / "assets"
    st.set_page_config(
        "SuperGAT Explorer", str(assets / "icon.svg"), "wide", initial_sidebar_state=SIDEBAR_WIDTH
    )
    st.logo(str(assets / "logo.svg"), size="large", icon_image=str(assets / "icon.svg"))
    st.html(f"<style>{asset(*_STYLES)}</style>")
    page = st.navigation(pages, position="top")
    if read_only():
        text.paragraph("read-only", "Read-only: training, importing, saving and deleting are off.")
    messages = st.container()  # always there, so that a message does not remount the figures below
    state.begin()
    st.session_state["shows-a-job"] = False
    try:
        with forest.without_waiting():  # Compare fits it in the background
            page.run()
    except SuperGATError as error:
        text.problem(str(error))
    with messages:
        text.show_flash()
    job_view.notice()
    _warm_up()
