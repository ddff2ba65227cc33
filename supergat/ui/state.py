"""A viewer's choices. The URL is the truth; the session carries it across page switches."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")
_BELONG_TO_A_RUN = ("node", "seed", "left", "right", "head")


def _memory() -> dict[str, str]:
    return st.session_state.setdefault("choices", {})


def get(name: str) -> str | None:
    value = st.query_params.get(name, _memory().get(name))
    if value is not None:
        _memory()[name] = value
        if name not in st.query_params:
            st.query_params[name] = value
    return value


def put(**values: Any) -> None:
    """None forgets a choice."""
    for name, value in values.items():
        if value is None:
            _memory().pop(name, None)
            if name in st.query_params:
                del st.query_params[name]
        else:
            _memory()[name] = str(value)
            if st.query_params.get(name) != str(value):
                st.query_params[name] = str(value)


def open_run(run_id: str | None) -> None:
    put(run=run_id, **dict.fromkeys(_BELONG_TO_A_RUN))


def pick(name: str, options: Sequence[T], default: T) -> T:
    """The option that the URL names. Anything else gives the default and leaves the URL."""
    by_text, wanted = {str(option): option for option in options}, get(name)
    if wanted is not None and wanted not in by_text:
        put(**{name: None})
    return by_text.get(wanted or "", default)


def choice(
    widget: Callable[..., Any],
    label: str,
    name: str,
    options: Sequence[T],
    default: T,
    **extra: Any,
) -> T:
    """A selection widget tied to the URL parameter `name`."""
    key, value = f"choice-{name}", pick(name, options, default)
    st.session_state[key] = value
    if widget is st.segmented_control:
        extra["required"] = True
    widget(label, options, key=key, on_change=lambda: put(**{name: st.session_state[key]}), **extra)
    return value


def open_tab(name: str, titles: Sequence[str]) -> tuple[str, Any]:
    """The open tab's title and container; the others are never computed."""
    tabs = st.tabs(titles, key=name, on_change="rerun")
    place = next((place for place, tab in enumerate(tabs) if tab.open), 0)
    return titles[place], tabs[place]
