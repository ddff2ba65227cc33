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


def run_called(run_id: str) -> tuple[Run, str]:
    """Open a run, and return it with the reason why it could not be saved, if there is one."""
    return JOBS.unsaved.get(run_id) or (runs.open_run(run_id), "")


def current_run() -> Run:
    """Return the run in the URL, or else the first example that opens, and then say why."""
    wanted = state.get("run") or runs.EXAMPLES[0]
    for run_id in dict.fromkeys((wanted, *runs.EXAMPLES)):
        try:
            run, problem = run_called(run_id)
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
    """List the runs that could not be saved, newest first, and then the store's."""
    in_memory = list(JOBS.unsaved.values())  # a copy, since a job may add one meanwhile
    unsaved = [unsaved_listing(run, reason) for run, reason in reversed(in_memory) if reason]
    shown_elsewhere = {listing.id for listing in unsaved}
    shown_elsewhere.update(job.id for job in JOBS.active())  # the queue shows those
    stored = [listing for listing in runs.list_runs() if listing.id not in shown_elsewhere]
    return unsaved + stored


def current_view() -> View:
    """Return the view in the URL. What it cannot use is said once, and taken out of the URL."""
    with st.spinner("Opening the run"):  # a stopped one is analysed now
        run = current_run()
    view, problems = View.nearest(run, st.query_params.to_dict())
    for problem in problems:
        state.ignored(problem)
    state.put_view(view.query())
    return view


def begin() -> View:
    """Start a page other than Compare: show the viewer's training, if any, and return the view."""
    job = job_view.follow_training()
    if job:
        job_view.in_background(job)
    return current_view()


def change(**changes: Any) -> None:
    """Change fields of the open view."""
    # From the URL, not from the last redraw, so that two quick actions both count.
    view, _ = View.nearest(current_run(), st.query_params.to_dict())
    state.put_view(view.changed(**changes).query())


def control(widget: Callable[..., Any], label: str, view: View, name: str, **extra: Any) -> None:
    """Draw a widget for one of the view's fields."""

    def set_field(value: Any) -> None:
        change(**{name: value})

    if widget in (st.selectbox, st.segmented_control):
        extra.setdefault("options", list(view.options(name)))
    state.control(widget, label, name, getattr(view, name), set_field, **extra)


def _has_other_pairs(view: View) -> bool:
    """Tell whether the run has a pair of models that neither the view nor its slider offers."""
    run = view.run
    if not run.series_of(view.right):
        return len(run.models) > 2
    off_the_slider = [model for model in run.models if not run.series_of(model)]
    return len(off_the_slider) > 1


def pair_controls(view: View) -> None:
    """Draw pickers for the left and the right model, if there is anything to choose."""
    if not _has_other_pairs(view):
        return
    for side in ("left", "right"):
        label = f"{side.title()} model"
        control(st.selectbox, label, view, side, format_func=lambda model: unicode(model.title))


def _own_layer_names(view: View) -> str:
    """Say what the user's own code calls the chosen layer."""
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
    """Draw the controls for the layer, the head, the seed and magnifying."""
    explanation = "Layer 1 reads the features; the last leads to the prediction."
    own_names = _own_layer_names(view)
    if own_names:
        explanation = text.literal(f"Attention layers, in the order in which they ran. {own_names}")
    fits = len(view.options("layer")) <= MOST_SEGMENTS
    widget: Any = st.segmented_control if fits else st.selectbox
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
