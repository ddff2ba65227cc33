"""A viewer's choices. The URL is the truth; the session only carries it from page to page."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import streamlit as st

from supergat.analysis import views
from supergat.app import text
from supergat.store import runs

T = TypeVar("T")
_OF_A_PAGE = ("tab", "chart", "case", "beside")
_KNOWN = {*views.NAMES, "run", "job", "dataset", "experiment", "step", "case", "beside"}


def _is_repeated(name: str) -> bool:
    return len(st.query_params.get_all(name)) > 1


def _write(query: dict[str, str]) -> None:
    """Make this the URL's whole query, and remember it for the next page."""
    st.session_state["query"] = query
    if query != st.query_params.to_dict() or any(map(_is_repeated, query)):
        st.query_params.from_dict(query)


def _carried() -> dict[str, str]:
    """Return the last page's choices that also hold on another."""
    last_query = st.session_state.get("query", {})
    return {name: value for name, value in last_query.items() if name not in _OF_A_PAGE}


def begin() -> None:
    """Go to any page that a callback asked for, or else complete and tidy the URL."""
    destination = st.session_state.pop("next-page", None)
    if destination:
        page, choices = destination
        st.switch_page(page, query_params=_carried() | choices)
    # Every URL names its run, so an empty one is a first visit or a click in the navigation.
    query = st.query_params.to_dict() or _carried()
    unknown = [name[:20] for name in query if name not in _KNOWN]
    if unknown:
        ignored(f"This app has no choice called {', '.join(map(repr, unknown[:5]))}.")
    repeated = [name for name in query if name in _KNOWN and _is_repeated(name)]
    if repeated:
        ignored(f"It gives {' and '.join(repeated)} more than once; the last one counts.")
    query = {name: value for name, value in query.items() if name in _KNOWN and value}
    _write({"run": runs.EXAMPLES[0]} | query)


def ignored(reason: str) -> None:
    """Tell the viewer that part of the link could not be used, and why."""
    text.flash("Part of this link was ignored.")
    text.flash(reason)


def get(name: str) -> str | None:
    return st.query_params.get(name)


def put(**values: Any) -> None:
    """Write choices into the URL. None forgets one."""
    query = st.query_params.to_dict() | values
    _write({name: str(value) for name, value in query.items() if value is not None})


def put_view(query: dict[str, str]) -> None:
    """Replace all of the view's choices in the URL by these."""
    cleared = dict.fromkeys(views.NAMES)
    put(**(cleared | query))


def open_run(run_id: str, **view: str) -> None:
    """Open a run at a fresh view. A job that the page was showing goes on in the background."""
    cleared = dict.fromkeys((*views.NAMES, "job", "dataset", "step", "case"))
    put(run=run_id, **(cleared | view))


def leave_for(page: str, **values: str) -> None:
    """Go to a page at the next redraw. A callback cannot switch pages itself."""
    st.session_state["next-page"] = (f"pages/{page}.py", values)


def pick(name: str, options: Sequence[T], default: T) -> T:
    """Return the option that the URL names, for a choice that is not the View's to check."""
    by_text = {str(option): option for option in options}
    wanted = get(name)
    if wanted is not None and wanted not in by_text:
        ignored(f"There is no {name} {wanted[:40]!r}.")
        put(**{name: None})
    return by_text.get(wanted or "", default)


def distinct_labels(options: Iterable[T], label: Callable[[T], str]) -> Callable[[T], str]:
    """Return a labelling that adds an option's value, such as a run's id, to a repeated label."""
    # Streamlit's pickers know an option by its label, and would take two that read alike for one.
    labels = {option: label(option) for option in options}
    counts = Counter(labels.values())
    for option, words in labels.items():
        if counts[words] > 1:
            labels[option] = f"{words} [{option}]"
    return labels.__getitem__


def control(
    widget: Callable[..., Any], label: str, name: str, value: Any, on_change: Any, **extra: Any
) -> None:
    """Draw a widget that always shows `value`, and hands a new one to `on_change`."""
    key = f"choice-{name}"
    st.session_state[key] = value
    if widget is st.segmented_control:
        extra["required"] = True
    if "format_func" in extra:
        extra["format_func"] = distinct_labels(extra["options"], extra["format_func"])
    callback = text.guarded(lambda: on_change(st.session_state[key]))
    widget(label, key=key, on_change=callback, **extra)


def choice(
    widget: Callable[..., Any],
    label: str,
    name: str,
    options: Sequence[T],
    default: T,
    **extra: Any,
) -> T:
    """Draw a selection widget that is tied to the URL parameter `name`, and return its value."""
    value = pick(name, options, default)
    control(widget, label, name, value, lambda new: put(**{name: new}), options=options, **extra)
    return value


def open_tab(page: str, titles: dict[str, str], default: str = "") -> tuple[str, Any]:
    """Draw tabs, and return the name and container of the one in the URL.

    The page fills only that one, so the others are never computed.
    """
    names = list(titles)
    labels = list(titles.values())
    key = f"{page}-tab"
    default = default or names[0]

    def chosen() -> None:
        name = names[labels.index(st.session_state[key])]
        put(tab=None if name == default else name, chart=None)

    name = pick("tab", names, default)
    st.session_state[key] = titles[name]
    tabs = st.tabs(labels, key=key, on_change=chosen)
    return name, tabs[names.index(name)]
