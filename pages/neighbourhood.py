"""The explorer. It runs in the browser, and keeps its view in the URL itself."""

import streamlit as st

from supergat.analysis.views import EXPLORER_TABS
from supergat.app import components, current, downloads, state
from supergat.app.header import run_picker

view = current.begin().pinned()  # so that the node stays when the seed changes
state.put_view(view.query())
state.pick("tab", EXPLORER_TABS, "")
with st.container(horizontal=True, wrap=False, gap="xsmall", key="explorer-head"):
    run_picker(view.run)
    downloads.run_menu(view)
components.explorer(view.run.id)
