"""The view that a viewer has open, and the controls that change it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from supergat.analysis.views import View
from supergat.app import job_view, state, text
from supergat.app.jobs import JOBS
from supergat.core.errors import StoreError
from supergat.present.notation import unicode
from supergat.runs.model import having
from supergat.runs.run import Run
from supergat.store import runs
from supergat.store.listings import RunListing, unsaved_listing

MOST_SEGMENTS = 4  # that fit in the sidebar


def current_run() -> Run:
    """The run in the URL, or else the first example that opens, with the reason why."""
    wanted = state.get("run") or runs.EXAMPLES[0]
    for run_id in dict.fromkeys((wanted, *runs.EXAMPLES)):
        try:
            run, problem = JOBS.unsaved.get(run_id) or (runs.open_run(run_id), "")
        except StoreError as error:
            text.flash(str(error))
            continue
        if problem:
            text.flash(f"{problem} It stays here while the app runs; Export can download it.")
        if run_id != wanted:
            text.flash("This is an example instead.")
            state.open_run(run_id)
        return run
    raise StoreError("No example opens. Install the app again, or open a saved run by its link.")


def listed_runs() -> list[RunListing]:
    """Those that could not be saved, then the store's. The queue shows this server's jobs."""
    unsaved = [unsaved_listing(run, why) for run, why in [*JOBS.unsaved.values()] if why]
    shown = {x.id for x in unsaved} | {job.id for job in JOBS.active()}
    return [*reversed(unsaved), *(x for x in runs.list_runs() if x.id not in shown)]


def current_view() -> View:
    """The view in the URL. What it cannot use is said once, and taken out of the URL."""
    with st.spinner("Opening the run"):  # a stopped one is analysed now
        run = current_run()
    view, problems = View.nearest(run, st.query_params.to_dict())
    for problem in problems:
        state.ignored(problem)
    state.put_view(view.query())
    return view


def begin() -> View:
    """How a page other than Compare starts: note any training, then open the view."""
    if job := job_view.follow_training():
        job_view.in_background(job)
    return current_view()


def change(**changes: Any) -> None:
    """It starts from the URL, not from the last redraw, so that two quick actions both count."""
    view, _ = View.nearest(current_run(), st.query_params.to_dict())
    state.put_view(view.changed(**changes).query())


def control(widget: Callable[..., Any], label: str, view: View, name: str, **extra: Any) -> None:
    """A widget for one of the view's fields."""
    if widget in (st.selectbox, st.segmented_control):
        extra.setdefault("options", list(view.options(name)))
    state.control(widget, label, name, getattr(view, name), lambda x: change(**{name: x}), **extra)


def pair_controls(view: View) -> None:
    """Where there is a choice that the λ_E slider does not offer."""
    run = view.run
    others = [model for model in run.models if not run.series_of(model)]
    if len(others) > 1 if run.series_of(view.right) else len(run.models) > 2:
        for side in ("left", "right"):
            control(
                st.selectbox,
                f"{side.title()} model",
                view,
                side,
                format_func=lambda model: unicode(model.title),
            )


def _layers(view: View) -> str:
    """What the user's own code calls the chosen layer."""
    return " ".join(
        f"Layer {view.layer} of {model.title} is {model.layer_names[view.layer - 1]}."
        for model in view.models
        if model.layer_names
    )


def _magnify_control(view: View) -> None:
    explanation = (
        "Scales have a fixed least range, so that flat attention looks flat. This fits them to "
        "the values instead, and the picture says by how much."
    )
    control(st.toggle, "Magnify", view, "magnify", help=explanation)


def pooling_controls(view: View) -> None:
    if len(view.options("pool")) > 1:
        control(st.selectbox, "Pooling step", view, "pool")
    _magnify_control(view)


def attention_controls(view: View) -> None:
    explanation = "Layer 1 reads the features; the last leads to the classes."
    if _layers(view):
        explanation = text.literal(
            f"Attention layers, in the order in which they ran. {_layers(view)}"
        )
    widget: Any = (
        st.segmented_control if len(view.options("layer")) <= MOST_SEGMENTS else st.selectbox
    )
    control(widget, "Layer", view, "layer", help=explanation, width="stretch")
    state.control(
        st.selectbox,
        "Head",
        "head",
        view.head or 0,
        lambda head: change(head=head or None),
        options=[0, *view.options("head")],
        format_func=lambda head: f"Head {head}" if head else "Mean of all heads",
        help="Each head has its own e and α. φ combines all heads.",
    )
    if having("seeds", view.pair):
        explanation = "For one seed, both trained models start alike and share their dropout."
        control(st.selectbox, "Seed", view, "seed", help=explanation)
    _magnify_control(view)
