"""The import form's controls. They show what the importer decided, and hold only corrections."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from supergat.app import text
from supergat.core.words import clipped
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

Answers = dict[str, Any]  # what the user has set, by setting

_ENCODINGS = {"": "UTF-8"} | {code: f"{name} ({code})" for code, name in ENCODINGS.items()}
_LAYOUTS = {layout: layout.replace("-", " ").capitalize() for layout in LAYOUTS}
_WORDS = {"layout": _LAYOUTS}  # that a decision's list shows in place of its options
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
    "measurement": "Measurement",
    "unlabelled": "Means unlabelled",
    "split": "Split",
    "nodes": "Node tables",
    "encoding": "Text encoding",
    "edge_header": "The edge list has a header",
    "node_header": "The node table has a header",
}
_READING = ("encoding", "edge_header", "node_header", "edge_sheet", "node_sheet", "layout")
_ABOUT_NODE_TABLES = ("id", "join_on", "node_", "unlabelled", "encoding")  # how such settings begin
MOST_LISTED_COLUMNS = 60
_CONTROLS_IN_A_ROW = 6
_MOST_IN_ONE_ROW = 8  # if that saves a second row
_OFFERS_IN_A_ROW = 3


def title(setting: str) -> str:
    """Return the label of a setting's control."""
    # Ids after the first are the settings "id 2", "id 3" and so on.
    return TITLES.get(setting) or setting.replace("id", "Id in table")


def answers_for(files: list[str]) -> Answers:
    """Return the answers that still hold for these uploads, the graph file first."""
    earlier_files, answers = st.session_state.get("import-answers", ([""], {}))
    if earlier_files[0] != files[0]:
        answers = {}
    elif earlier_files != files[: len(earlier_files)]:  # a node table was removed
        kept = [setting for setting in answers if not setting.startswith(_ABOUT_NODE_TABLES)]
        answers = {setting: answers[setting] for setting in kept}
    st.session_state["import-answers"] = files, answers
    return answers


def read_options(answers: Answers) -> ReadOptions:
    given = [setting for setting in _READING if answers.get(setting, "") != ""]
    return ReadOptions(**{setting: answers[setting] for setting in given})


def chosen_columns(answers: Answers, tables: int) -> Columns:
    """Return the answers about columns, for so many node tables."""
    ids = (answers.get("id"), *(answers.get(f"id {number}") for number in range(2, tables + 1)))
    return Columns(
        source=answers.get("source_column"),
        target=answers.get("target_column"),
        id=ids if any(ids) else None,
        name=answers.get("display_name"),
        label=answers.get("label"),
        measurement=answers.get("measurement"),
        split=answers.get("split"),
        features=answers.get("features"),
        join_on=answers.get("join_on"),
        unlabelled=(answers["unlabelled"],) if "unlabelled" in answers else (),
        marks=answers.get("marks"),
        feature_changes=answers.get("feature_changes", {}),
    )


def _answer(answers: Answers, setting: str, value: Any) -> None:
    if setting in ("label", "measurement"):  # one column is predicted, with its own unlabelled
        for outdated in ("label", "measurement", "unlabelled"):
            answers.pop(outdated, None)
    answers[setting] = value


def _select(
    answers: Answers, setting: str, options: Sequence[Any], value: Any, words: Mapping[Any, str]
) -> None:
    """Draw a setting's list. `words` are what it shows in place of some options."""
    key = f"import-{setting}"
    st.session_state[key] = value
    st.selectbox(
        title(setting),
        options,
        index=0 if value in options else None,
        format_func=lambda option: words.get(option) or option or "None",
        key=key,
        on_change=lambda: _answer(answers, setting, st.session_state[key]),
        placeholder="Choose",
    )


def _marks_control(answers: Answers) -> None:
    """Draw the box for a SMARTS pattern."""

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


def decision_controls(answers: Answers, log: Log, with_marks: bool) -> None:
    """Draw a control for each decision that the import came to. An open question's is empty."""
    order = list(TITLES)
    settings = sorted(log.decisions, key=lambda setting: order.index(setting.split()[0]))
    if with_marks:
        settings.append("marks")
    in_a_row = _CONTROLS_IN_A_ROW
    if len(settings) <= _MOST_IN_ONE_ROW:
        in_a_row = max(in_a_row, len(settings))
    for start in range(0, len(settings), in_a_row):
        for place, setting in zip(st.columns(in_a_row), settings[start:], strict=False):
            with place:
                if setting == "marks":
                    _marks_control(answers)
                    continue
                options, value = log.decisions[setting]
                _select(answers, setting, options, value, _WORDS.get(setting, {}))


def _all_features_toggle(answers: Answers) -> None:
    """Draw one switch for the features of a table that is too wide to list."""

    def answer() -> None:
        answers.pop("features", None)
        if not st.session_state["import-wide"]:
            answers["features"] = {}

    st.session_state["import-wide"] = answers.get("features") != {}
    st.toggle("Use the other columns as features", key="import-wide", on_change=answer)


def _feature_list(answers: Answers, kind: FeatureKind, log: Log) -> None:
    """Draw the list of the features of one kind."""
    key = f"import-{kind}"
    before = [name for name in log.features if log.features[name] == kind]

    def answer() -> None:
        # Only the columns that the user adds or removes are theirs; the rest follow the class.
        picked = set(st.session_state[key])
        changes = dict(answers.get("feature_changes", {}))
        changes.update(dict.fromkeys(picked.difference(before), kind))
        changes.update(dict.fromkeys(set(before) - picked, None))
        answers["feature_changes"] = changes

    st.session_state[key] = before
    st.multiselect(
        KINDS[kind], list(log.features), key=key, on_change=answer, placeholder="None", wrap=True
    )


def feature_controls(answers: Answers, log: Log) -> None:
    """Draw the controls that say which columns are features."""
    if len(log.features) > MOST_LISTED_COLUMNS:
        _all_features_toggle(answers)
    elif log.features:
        for place, kind in zip(st.columns(len(KINDS)), KINDS, strict=True):
            with place:
                _feature_list(answers, kind, log)


def _offer_label(setting: str, value: str, preview: str) -> str:
    """Return the Markdown on the button for one answer."""
    if value == COMMUNITIES and not preview:
        return "Use communities as classes"
    name = value
    if setting == "encoding":
        name = ENCODINGS[value]
    elif setting == "measurement":
        preview = f"a measurement: {preview}"
    elif setting == "unlabelled":
        name = f"{value or 'Nothing'} means unlabelled"
    return f"**{text.literal(clipped(name, 60))}:**  \n{text.literal(preview)}"


def offer_controls(answers: Answers, question: OpenQuestion) -> None:
    """Draw a button for each answer that a question offers."""
    offers = [(question.settings[0], *offer) for offer in question.offers.items()]
    offers += [("measurement", *offer) for offer in question.measurements.items()]
    for start in range(0, len(offers), _OFFERS_IN_A_ROW):
        places = st.columns(_OFFERS_IN_A_ROW, gap="xsmall")
        for place, (setting, value, preview) in zip(places, offers[start:], strict=False):
            place.button(
                _offer_label(setting, value, preview),
                key=f"import-offer-{setting}-{value}",
                on_click=_answer,
                args=(answers, setting, value),
                width="stretch",
                wrap=True,
            )


def reading_controls(answers: Answers, one_graph: bool) -> None:
    """Draw the controls for how the files are read."""
    with st.container(horizontal=True):
        for setting, options in _READING_OPTIONS.items():
            if one_graph or setting == "encoding":
                _select(answers, setting, list(options), answers.get(setting, ""), options)
