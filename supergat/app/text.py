"""Text on a page. Streamlit reads Markdown in most places, so users' words go through here."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import streamlit as st

from supergat.analysis.statistics import Finding
from supergat.core.errors import SuperGATError
from supergat.present import notation


def paragraph(style: str, words: str) -> None:
    """Write plain text in a style, which is a class in assets/css/app.css."""
    role = ' role="alert"' if style == "problem" else ""
    st.html(f'<p class="{style}"{role}>{notation.html(words)}</p>')


def finding(words: str) -> None:
    paragraph("finding", words)


def remark(words: str) -> None:
    if words:
        paragraph("remark", words)


def heading(title: str, subtitle: str) -> None:
    """Head a chart as the explorer heads each of its panels."""
    parts = f'<span class="sg-title">{notation.html(title)}</span>{notation.html(subtitle)}'
    st.html(f'<div class="sg-heading">{parts}</div>')


def opening(answer: Finding) -> None:
    """Write a page's answer, with its detail under it."""
    with st.container(gap="xxsmall"):
        finding(answer.plain)
        remark(answer.detail)


def notice(words: str) -> None:
    paragraph("notice", words)


def problem(words: str) -> None:
    paragraph("problem", words)


def bullets(lines: tuple[str, ...]) -> None:
    items = "".join(f"<li>{notation.html(line)}</li>" for line in lines)
    st.html(f"<ul>{items}</ul>")


def flash(words: str) -> None:
    """Keep a problem to show above the page, once that is drawn."""
    if words:
        st.session_state.setdefault("flash", []).append(words)


def show_flash() -> None:
    """Show each problem that `flash` has kept, once."""
    messages = st.session_state.pop("flash", ())
    if messages:
        problem(" ".join(dict.fromkeys(messages)))


def guarded(callback: Callable[..., Any]) -> Callable[..., None]:
    """Wrap a callback so that its errors become messages above the page.

    Callbacks run before the page and its error handling, so they need their own.
    """

    @wraps(callback)
    def call(*arguments: Any) -> None:
        try:
            callback(*arguments)
        except SuperGATError as error:
            flash(str(error))

    return call


def literal(words: str) -> str:
    """Escape text for a label, a caption or a help, which are Markdown."""
    return notation.markdown(words)
