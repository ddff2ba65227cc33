"""A page's top row: which run and which of its models are shown, and Export."""

import streamlit as st

from supergat.analysis.views import View
from supergat.app import current, downloads, state, text
from supergat.core.words import counted
from supergat.present import headings, notation, titles
from supergat.runs.model import Model
from supergat.runs.names import told_apart
from supergat.runs.run import Run
from supergat.store import runs

PICKER_LETTERS = 36  # about what the picker shows in a window 1,280 pixels wide


def run_labels(run: Run) -> dict[str, str]:
    """Return a label for each run that opens, by its id. Those of users' runs end in their date."""
    listings = [listing for listing in current.listed_runs() if listing.opens]
    labels = {}
    names = told_apart([listing.name for listing in listings], PICKER_LETTERS)
    for listing, name in zip(listings, names, strict=True):
        labels[listing.id] = name if listing.id in runs.EXAMPLES else f"{name} ({listing.when})"
    labels.setdefault(run.id, run.name)
    return labels


def run_picker(run: Run) -> None:
    """Draw a picker of the user's own runs, newest first, and then the examples.

    Its width is in assets/css/app.css, where it grows with the window.
    """
    labels = run_labels(run)
    state.control(
        st.selectbox,
        "Run",
        "run",
        run.id,
        state.open_run,
        options=list(labels),
        format_func=lambda run_id: notation.unicode(labels[run_id]),
        label_visibility="collapsed",
    )


def _supervision_slider(view: View) -> None:
    """Draw a slider on which each stop is a trained model; there is nothing between them."""
    run = view.run
    symbol, meaning = headings.SLIDERS[run.varied]
    explanation = f"{meaning}. Each stop is a model of this run; the sidebar trains new ones."
    st.markdown(text.literal(symbol), width="content", help=explanation)
    state.control(
        st.select_slider,
        "Trained supervision",
        "lambda-e",
        view.right,
        lambda model: current.change(right=model),
        options=run.series_of(view.right),
        format_func=lambda model: f"{run.stop_of(model):g}",
        label_visibility="collapsed",
    )


def _twins(view: View) -> dict[str, Model]:
    """Return the models with the right one's supervision, by their series."""
    run = view.run
    return {
        kind: model
        for kind, series in run.series.items()
        for model in series
        if run.stop_of(model) == run.stop_of(view.right)
    }


def _variant_switch(view: View) -> None:
    """Draw a switch between the run's series.

    It never changes the supervision, so it is disabled at a stop that some series lacks.
    """
    label = headings.VARIANT
    twins = _twins(view)
    st.markdown(label, width="content", help=text.literal(f"{headings.VARIANT_HELP}."))
    state.control(
        st.segmented_control,
        label,
        "variant",
        next(kind for kind, model in twins.items() if model == view.right),
        lambda kind: current.change(right=twins[kind]),
        options=list(view.run.series),
        format_func=headings.series_title,
        label_visibility="collapsed",
        disabled=len(twins) < len(view.run.series),
    )


def _about_the_pair(view: View) -> str:
    """Say in one line what the two models in view were trained on, and how."""
    run = view.run
    seeds = counted(len(view.options("seed")), "seed")
    sources = [seeds if model.has("seeds") else "recorded" for model in view.pair]
    facts = [run.graph.title, *dict.fromkeys(sources)]
    if run.stopped:
        facts.append("stopped early")
    return titles.dotted(*facts, run.settings_line(view.pair))


def header(view: View) -> None:
    """Draw the run's picker, its slider or its facts, and Export."""
    run = view.run
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="header"):
        run_picker(run)
        if run.series_of(view.right):
            _supervision_slider(view)
            if len(run.series) > 1:
                _variant_switch(view)
        else:
            text.remark(_about_the_pair(view))
        downloads.run_menu(view)
