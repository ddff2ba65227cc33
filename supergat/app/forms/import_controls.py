"""The import form's controls. They show what the importer decided, and hold only corrections."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from supergat.app import text
from supergat.data.importing.choices import (
    COMMUNITIES,
    LAYOUTS,
    Columns,
    FeatureKind,
    Log,
    OpenQuestion,
    ReadOptions,
)
from supergat.data.importing.read.upload import ENCODINGS

_ENCODINGS = {"": "UTF-8"} | {code: f"{name} ({code})" for code, name in ENCODINGS.items()}
_LAYOUTS = {layout: layout.replace("-", " ").capitalize() for layout in LAYOUTS}
_HEADERS = {"": "Guess", True: "Yes", False: "No"}
_READING_OPTIONS: dict[str, dict[Any, str]] = {
    "encoding": _ENCODINGS,
    "edge_header": _HEADERS,
    "node_header": _HEADERS,
}
KINDS: dict[FeatureKind, str] = {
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
    "unlabelled": "Means unlabelled",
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
        answers = {
            x: answers[x] for x in answers if not x.startswith(("id", "join", "node_", "unl"))
        }
    st.session_state["import-answers"] = files, answers
    return answers


def reading(answers: dict[str, Any]) -> ReadOptions:
    return ReadOptions(**{x: answers[x] for x in _READING if answers.get(x, "") != ""})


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
        unlabelled=(answers["unlabelled"],) if answers.get("unlabelled") else (),
        marks=answers.get("marks"),
        feature_changes=answers.get("feature_changes", {}),
    )


def _select(
    answers: dict[str, Any],
    setting: str,
    options: Sequence[Any],
    value: Any,
    words: Mapping[Any, str],
) -> None:
    key = f"import-{setting}"
    st.session_state[key] = value

    def answer() -> None:
        answers[setting] = st.session_state[key]
        if setting == "label":
            answers.pop("unlabelled", None)  # it was a value of the other column

    def shown(option: Any) -> str:
        return words.get(option) or option or "None"

    index = 0 if value in options else None
    st.selectbox(
        title(setting), options, index, shown, key=key, on_change=answer, placeholder="Choose"
    )


def _marks_control(answers: dict[str, Any]) -> None:
    def answer() -> None:
        answers["marks"] = st.session_state["import-marks"].strip() or None

    st.session_state["import-marks"] = answers.get("marks") or ""
    st.text_input(
        "Marks (SMARTS)",
        key="import-marks",
        on_change=answer,
        placeholder="Optional",
        help="A pattern for the atoms that are known to matter, such as `[CX3](=O)[NX3]` for an "
        "amide. They supervise the pooling.",
    )


def decision_controls(answers: dict[str, Any], log: Log, marks: bool) -> None:
    """One for each decision that the import came to; an open question's is empty."""
    order = list(TITLES)
    settings = sorted(log.decisions, key=lambda setting: order.index(setting.split()[0]))
    settings += ["marks"] if marks else []
    in_a_row = max(_IN_A_ROW, len(settings)) if len(settings) <= 8 else _IN_A_ROW
    for start in range(0, len(settings), in_a_row):
        for place, setting in zip(st.columns(in_a_row), settings[start:], strict=False):
            with place:
                if setting == "marks":
                    _marks_control(answers)
                    continue
                options, value = log.decisions[setting]
                _select(answers, setting, options, value, _LAYOUTS if setting == "layout" else {})


def feature_controls(answers: dict[str, Any], log: Log) -> None:
    """Only the columns that the user adds or removes are theirs; the rest follow the class."""
    shown = log.features

    def choose(kind: FeatureKind) -> None:
        before, picked = {x for x in shown if shown[x] == kind}, st.session_state[f"import-{kind}"]
        changes = {x: kind if x in picked else None for x in before.symmetric_difference(picked)}
        answers["feature_changes"] = answers.get("feature_changes", {}) | changes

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


def offer_controls(answers: dict[str, Any], question: OpenQuestion) -> None:
    """A button for each answer that the importer has tried."""
    setting = question.settings[0]
    for number, (value, preview) in enumerate(question.offers.items()):
        if not number % 3:
            places = st.columns(3, gap="xsmall")
        label = "Use communities as classes"
        if value != COMMUNITIES:
            label = f"**{ENCODINGS[value]}:** {text.literal(preview)}"
        answer = {setting: value}
        places[number % 3].button(label, on_click=answers.update, args=(answer,), width="stretch")


def reading_controls(answers: dict[str, Any], one_graph: bool) -> None:
    with st.container(horizontal=True):
        for setting, options in _READING_OPTIONS.items():
            if one_graph or setting == "encoding":
                _select(answers, setting, list(options), answers.get(setting, ""), options)
