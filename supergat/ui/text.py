"""Text on a page. Streamlit reads Markdown in most places, so users' words go through here."""

import re
from collections.abc import Callable
from functools import wraps
from html import escape
from typing import Any

import streamlit as st

from supergat.errors import SuperGATError


def paragraph(style: str, words: str) -> None:
    """`style` is a class in assets/css/app.css."""
    role = ' role="alert"' * (style == "problem")
    st.html(f'<p class="{style}"{role}>{escape(words)}</p>')


def finding(words: str) -> None:
    paragraph("finding", words)


def remark(words: str) -> None:
    if words:
        paragraph("remark", words)


def notice(words: str) -> None:
    paragraph("notice", words)


def problem(words: str) -> None:
    paragraph("problem", words)


def bullets(lines: tuple[str, ...]) -> None:
    st.html(f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>")


def flash(words: str) -> None:
    """A problem to show on the next redraw, from a callback or before a rerun."""
    st.session_state["flash"] = words


def show_flash() -> None:
    slot = st.container()  # always there, so that a message does not remount the figures below
    if words := st.session_state.pop("flash", ""):
        with slot:
            problem(words)


def guarded(callback: Callable[..., Any]) -> Callable[..., None]:
    """Callbacks run before the page and its error handling, so they need their own."""

    @wraps(callback)
    def call(*arguments: Any) -> None:
        try:
            callback(*arguments)
        except SuperGATError as error:
            flash(str(error))

    return call


def literal(words: str) -> str:
    """For the few labels that must be Markdown: all punctuation escaped."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", words)
