"""The import form's controls. They show what the importer decided, and hold only corrections."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from supergat.data.importers.choices import Columns, Kind, Log, Reading

_ENCODINGS = {
    "": "Guess",
    "utf_8": "UTF-8",
    "cp1252": "Western (cp1252)",
    "cp1250": "Central European (cp1250)",
    "cp1251": "Cyrillic (cp1251)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "mac_roman": "Mac Roman",
    "shift_jis": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
    "cp949": "Korean (cp949)",
}
_HEADERS = {"": "Guess", True: "Yes", False: "No"}
_READING_OPTIONS: dict[str, dict[Any, str]] = {
    "encoding": _ENCODINGS,
    "edge_header": _HEADERS,
    "node_header": _HEADERS,
}
KINDS: dict[Kind, str] = {
    "number": "Numbers (scaled)",
    "category": "Categories (one-hot)",
    "text": "Text (TF-IDF)",
    "list": "Vectors or tags",
}
TITLES = {
    "edge_sheet": "Sheet of edges",
    "node_sheet": "Sheet of nodes",
    "layout": "Layout",
    "source_column": "Source",
    "target_column": "Target",
    "id": "Id",
    "join_on": "Id in the graph file",
    "display_name": "Display name",
    "label": "Class",
    "split": "Split",
    "nodes": "Node tables",
    "encoding": "Text encoding",
    "edge_header": "The edge list has a header",
    "node_header": "The node table has a header",
}
_READING = ("encoding", "edge_header", "node_header", "edge_sheet", "node_sheet", "layout")
MOST_LISTED_COLUMNS = 60
_IN_A_ROW = 6


def title(setting: str) -> str:
    """Ids after the first are the settings "id 2", "id 3" and so on."""
    return TITLES.get(setting) or setting.replace("id", "Id in table")


def answers_for(files: list[str]) -> dict[str, Any]:
    """Another graph file starts afresh. Other node tables undo only how the tables were joined."""
    earlier, answers = st.session_state.get("import-answers", ([""], {}))
    if earlier[0] != files[0]:
        answers = {}
    elif earlier != files[: len(earlier)]:
        answers = {x: answers[x] for x in answers if not x.startswith(("id", "join", "node_"))}
    st.session_state["import-answers"] = files, answers
    return answers


def reading(answers: dict[str, Any]) -> Reading:
    return Reading(**{x: answers[x] for x in _READING if answers.get(x, "") != ""})


def columns(answers: dict[str, Any], tables: int) -> Columns:
    ids = tuple(answers.get(f"id {n}" if n > 1 else "id") for n in range(1, tables + 1))
    return Columns(
        source=answers.get("source_column"),
        target=answers.get("target_column"),
        id=ids if any(ids) else None,
        name=answers.get("display_name"),
        label=answers.get("label"),
        split=answers.get("split"),
        features=answers.get("features"),
        join_on=answers.get("join_on"),
        skip_unfit_features=True,
    )


def _select(
    answers: dict[str, Any],
    setting: str,
    options: Sequence[Any],
    value: Any,
    words: Callable[[Any], str],
) -> None:
    key = f"import-{setting}"
    st.session_state[key] = value

    def answer() -> None:
        answers[setting] = st.session_state[key]

    index = 0 if value in options else None
    st.selectbox(
        title(setting), options, index, words, key=key, on_change=answer, placeholder="Choose"
    )


def decision_controls(answers: dict[str, Any], log: Log) -> None:
    """One for each decision that the import came to; an open question's is empty."""
    order = list(TITLES)
    settings = sorted(log.decisions, key=lambda setting: order.index(setting.split()[0]))
    in_a_row = max(_IN_A_ROW, len(settings)) if len(settings) <= 8 else _IN_A_ROW
    for start in range(0, len(settings), in_a_row):
        for place, setting in zip(st.columns(in_a_row), settings[start:], strict=False):
            decision = log.decisions[setting]
            words = (
                (lambda x: x.replace("-", " ").capitalize())
                if setting == "layout"
                else (lambda x: x or "None")
            )
            with place:
                _select(answers, setting, decision.options, decision.value, words)


def feature_controls(answers: dict[str, Any], log: Log) -> None:
    """Once changed, the choice is the user's, and outlasts changes to the other columns."""
    shown = log.features

    def choose(kind: Kind) -> None:
        kept = answers.get("features", {x: shown[x] for x in shown if shown[x]})
        picked = st.session_state[f"import-{kind}"]
        others = {x: kept[x] for x in kept if kept[x] != kind or x not in shown}
        answers["features"] = others | dict.fromkeys(picked, kind)

    def use_all() -> None:
        answers.pop("features", None)
        if not st.session_state["import-wide"]:
            answers["features"] = {}

    if len(shown) > MOST_LISTED_COLUMNS:
        st.session_state["import-wide"] = answers.get("features") != {}
        st.toggle("Use the other columns as features", key="import-wide", on_change=use_all)
    elif shown:
        for place, (kind, label) in zip(st.columns(len(KINDS)), KINDS.items(), strict=True):
            st.session_state[key := f"import-{kind}"] = [x for x in shown if shown[x] == kind]
            place.multiselect(
                label,
                list(shown),
                key=key,
                on_change=choose,
                args=(kind,),
                placeholder="None",
                wrap=True,
            )


def reading_controls(answers: dict[str, Any]) -> None:
    with st.container(horizontal=True):
        for setting, options in _READING_OPTIONS.items():
            _select(answers, setting, list(options), answers.get(setting, ""), options.__getitem__)
