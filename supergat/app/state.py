"""A viewer's choices. The URL is the truth; the session only carries it from page to page."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import streamlit as st

from supergat.analysis import views
from supergat.app import text
from supergat.store import runs

T = TypeVar("T")
_OF_A_PAGE = ("tab", "chart")
_KNOWN = {*views.NAMES, "run", "job", "dataset", "experiment", "step"}


def _write(query: dict[str, str]) -> None:
    st.session_state["query"] = query
    if query != st.query_params.to_dict() or any(st.query_params.get_all(x)[1:] for x in query):
        st.query_params.from_dict(query)


def _carried() -> dict[str, str]:
    known = st.session_state.get("query", {})
    return {name: value for name, value in known.items() if name not in _OF_A_PAGE}


def begin() -> None:
    """Every URL names its run, so an empty one is a first visit or a click in the navigation."""
    if page := st.session_state.pop("next-page", None):
        st.switch_page(page[0], query_params=_carried() | page[1])
    query = st.query_params.to_dict() or _carried()
    if unknown := [name[:20] for name in query if name not in _KNOWN]:
        ignored(f"This app has no choice called {', '.join(map(repr, unknown[:5]))}.")
    if repeated := [x for x in query if x in _KNOWN and st.query_params.get_all(x)[1:]]:
        ignored(f"It gives {' and '.join(repeated)} more than once; the last one counts.")
    query = {name: value for name, value in query.items() if name in _KNOWN and value}
    _write({"run": runs.EXAMPLES[0]} | query)


def ignored(reason: str) -> None:
    text.flash("Part of this link was ignored.")
    text.flash(reason)


def get(name: str) -> str | None:
    return st.query_params.get(name)


def put(**values: Any) -> None:
    """None forgets a choice."""
    query = st.query_params.to_dict() | values
    _write({name: str(value) for name, value in query.items() if value is not None})


def put_view(query: dict[str, str]) -> None:
    put(**dict.fromkeys(views.NAMES) | query)


def open_run(run_id: str, **view: str) -> None:
    """A job that the page was showing goes on in the background."""
    put(run=run_id, job=None, dataset=None, step=None, **dict.fromkeys(views.NAMES) | view)


def leave_for(page: str, **values: str) -> None:
    """For callbacks, which cannot switch pages themselves."""
    st.session_state["next-page"] = (f"pages/{page}.py", values)


def pick(name: str, options: Sequence[T], default: T) -> T:
    """The option that the URL names, for a choice that is not the View's to check."""
    by_text, wanted = {str(option): option for option in options}, get(name)
    if wanted is not None and wanted not in by_text:
        ignored(f"There is no {name} {wanted[:40]!r}.")
        put(**{name: None})
    return by_text.get(wanted or "", default)


def distinct_labels(options: Iterable[T], label: Callable[[T], str]) -> Callable[[T], str]:
    """Streamlit's pickers know an option by its label, so two that read alike would be taken for
    one. Those get their own value added, such as a run's id."""
    labels = {option: label(option) for option in options}
    counts = Counter(labels.values())
    return {
        x: f"{text} [{x}]" if counts[text] > 1 else text for x, text in labels.items()
    }.__getitem__


def control(
    widget: Callable[..., Any], label: str, name: str, value: Any, on_change: Any, **extra: Any
) -> None:
    """A widget that always shows `value`, and hands a new one to `on_change`."""
    key = f"choice-{name}"
    st.session_state[key] = value
    if widget is st.segmented_control:
        extra["required"] = True
    if "format_func" in extra:
        extra["format_func"] = distinct_labels(extra["options"], extra["format_func"])
    widget(
        label, key=key, on_change=text.guarded(lambda: on_change(st.session_state[key])), **extra
    )


def choice(
    widget: Callable[..., Any],
    label: str,
    name: str,
    options: Sequence[T],
    default: T,
    **extra: Any,
) -> T:
    """A selection widget tied to the URL parameter `name`."""
    value = pick(name, options, default)
    control(widget, label, name, value, lambda new: put(**{name: new}), options=options, **extra)
    return value


def open_tab(page: str, titles: dict[str, str], default: str = "") -> tuple[str, Any]:
    """The name and container of the tab in the URL; the others are never computed."""
    names, key = list(titles), f"{page}-tab"
    default = default or names[0]

    def chosen() -> None:
        name = names[list(titles.values()).index(st.session_state[key])]
        put(tab=None if name == default else name, chart=None)

    name = pick("tab", names, default)
    st.session_state[key] = titles[name]
    return name, st.tabs(list(titles.values()), key=key, on_change=chosen)[names.index(name)]
