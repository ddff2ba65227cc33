"""The open run as slides."""

import streamlit as st

from supergat.ui import components, current, state, text
from supergat.ui.tour_steps import steps


def move(by: int, last: int) -> None:
    state.put(step=min(max(state.pick("step", range(1, last + 1), 1) + by, 1), last))


run = current.begin()
slides = steps(current.comparison(run, controls=False))
step = state.pick("step", range(1, len(slides) + 1), 1)
title, draw = slides[step - 1]
with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    text.paragraph("slide-title", title)
    st.caption(f"{step} / {len(slides)}", width="content")
    st.button("Back", "tour-back", on_click=move, args=(-1, len(slides)), disabled=step == 1)
    st.button(
        "Next",
        "tour-next",
        on_click=move,
        args=(1, len(slides)),
        disabled=step == len(slides),
        type="primary",
    )
components.tour_keys()
with st.container(key="slide", gap="xsmall"):
    draw()
    current.describe(run)
