"""Text on a page. Streamlit reads Markdown in most places, so users' words go through here."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import streamlit as st

from supergat.analysis.statistics import Finding
from supergat.core.errors import SuperGATError
from supergat.present import notation


def paragraph(style: str, words: str) -> None:
    """`style` is a class in assets/css/app.css."""
    role = ' role="alert"' if style == "problem" else ""
    st.html(f'<p class="{style}"{role}>{notation.html(words)}</p>')


def finding(words: str) -> None:
    paragraph("finding", words)


def remark(words: str) -> None:
    if words:
        paragraph("remark", words)


def opening(answer: Finding) -> None:
    with st.container(gap="xxsmall"):
        finding(answer.plain)
        remark(answer.detail)


def notice(words: str) -> None:
    paragraph("notice", words)


def problem(words: str) -> None:
    paragraph("problem", words)


def bullets(lines: tuple[str, ...]) -> None:
    st.html(f"<ul>{''.join(f'<li>{notation.html(line)}</li>' for line in lines)}</ul>")


def flash(words: str) -> None:
    """A problem to show above the page, once it is drawn."""
    if words:
        st.session_state.setdefault("flash", []).append(words)


def show_flash() -> None:
    if messages := st.session_state.pop("flash", ()):
        problem(" ".join(dict.fromkeys(messages)))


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
    """For labels, captions and help, which are Markdown."""
    return notation.markdown(words)
