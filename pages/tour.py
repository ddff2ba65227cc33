"""The open run as slides."""

from typing import Any

import streamlit as st

from supergat.figures.marks import Chart
from supergat.figures.story import slides
from supergat.ui import blocks, components, current, state, text


def move(by: int) -> None:
    steps = range(1, len(told) + 1)
    state.put(step=min(max(state.pick("step", steps, 1) + by, 1), len(told)), edge=None)


def picked(event: dict[str, Any]) -> None:
    assert slide.view
    source = event["node"] if "node" in event else event["edge"].partition(">")[0]
    current.change(edge=(int(source), slide.view.centre))


view = current.begin()
told = slides(view)
step = state.pick("step", range(1, len(told) + 1), 1)
title, build = told[step - 1]
with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="slide-head"):
    text.paragraph("slide-title", title)
    blocks.run_picker(view.run, width=210)
    st.markdown(f"{step} / {len(told)}", width="content")
    st.button("Back", "tour-back", on_click=move, args=(-1,), disabled=step == 1)
    st.button(
        "Next", "tour-next", on_click=move, args=(1,), disabled=step == len(told), type="primary"
    )
components.tour_keys()
with st.container(key="slide", gap="xxsmall"):
    slide = build()
    text.paragraph("slide-text", slide.words)
    height = 460 if slide.note else 490
    if isinstance(slide.picture, Chart):
        components.chart(slide.picture, "tour-chart", height - 25)
    elif slide.picture:
        components.network(
            slide.picture, "tour-network", height, picked if slide.asks_for_a_link else None
        )
    if slide.note:
        text.paragraph("slide-note", slide.note)
    text.paragraph("slide-about", slide.about)
