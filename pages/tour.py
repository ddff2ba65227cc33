"""The open run as slides."""

from functools import partial
from typing import Any

import streamlit as st

from supergat.app import components, current, state, text
from supergat.app.header import run_picker
from supergat.present.charts.elements import Chart
from supergat.present.headings import VARIANT
from supergat.present.story import slides
from supergat.present.tour.slide import Slide

ALL_CASES = "Side by side"
TITLE_LINE = 45  # letters


def select_link(slide: Slide, event: dict[str, Any]) -> None:
    """Select the link from a clicked node to the slide's centre."""
    if slide.view and "node" in event:
        current.change(edge=(event["node"], slide.view.centre))


def chosen_case(slide: Slide) -> Slide:
    """Draw a switch between a slide's cases, and return the one to show."""
    cases = dict(slide.cases)
    options = [ALL_CASES, *cases]
    case = state.choice(
        st.segmented_control, VARIANT, "case", options, ALL_CASES, label_visibility="collapsed"
    )
    return slide if case == ALL_CASES else cases[case]()


view = current.begin()
outline = slides(view)
step = state.pick("step", range(1, len(outline) + 1), 1)
title, build = outline[step - 1]
with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="slide-head"):
    text.paragraph("slide-title long" if len(title) > TITLE_LINE else "slide-title", title)
    run_picker(view.run)
    st.container(key="slide-count", width="content").markdown(f"{step} / {len(outline)}")
    # assets/explorer/hosts/streamlit.js works these two, and the keys.
    st.button("Back", "tour-back", disabled=step == 1)
    st.button("Next", "tour-next", disabled=step == len(outline), type="primary")
with st.container(key="slide", gap="xxsmall"):
    slide = build()
    if slide.cases:
        slide = chosen_case(slide)
    text.paragraph("slide-text", slide.words)
    if isinstance(slide.picture, Chart):
        components.chart(slide.picture, "tour-chart")
    elif slide.picture:
        on_pick = partial(select_link, slide) if slide.asks_for_a_link else None
        components.network(slide.picture, "tour-network", on_pick=on_pick)
    if slide.note:
        text.paragraph("slide-note", slide.note)
    text.paragraph("slide-about", slide.about)
