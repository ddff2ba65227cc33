"""The run that a viewer has open, and the controls that choose what to see of it."""

from dataclasses import replace

import streamlit as st

from supergat.analysis.statistics import counted
from supergat.analysis.views import View
from supergat.errors import StoreError
from supergat.run import Run
from supergat.store import runs
from supergat.ui import job_view, state, text
from supergat.ui.jobs import JOBS


def current_run() -> Run:
    """The run in the URL, or else the example with the reason why."""
    run_id = state.get("run") or runs.EXAMPLE
    try:
        run, problem = JOBS.unsaved.get(run_id) or (runs.open_run(run_id), "")
        if problem:
            text.flash(f"{problem} It stays here while the app runs; Export can download it.")
    except StoreError as error:
        text.flash(f"{error} This is the example instead.")
        state.open_run(None)
        run = runs.open_run(runs.EXAMPLE)
    text.show_flash()
    return run


def begin() -> Run:
    """How a page other than Compare starts: note any training, then open the run."""
    if job := job_view.follow_training():
        job_view.in_background(job)
    return current_run()


def describe(run: Run) -> None:
    facts = [run.name, counted(len(run.shared_seeds(*run.arms)), "seed"), run.graph.split_note]
    if not run.name.removeprefix("Example: ").startswith(run.graph.title):
        facts.insert(1, run.graph.title)
    text.remark(" · ".join([*facts, f"trained on {run.device}", *["stopped early"] * run.stopped]))


def comparison(run: Run, controls: bool = True) -> View:
    """The pair of models, seed, layer and head in the URL. Only runs of more than two models
    need controls for the pair."""
    titles = {arm.name: arm.title for arm in run.arms}
    sides = []
    for side, default in zip(("left", "right"), run.default_pair(), strict=True):
        if controls and len(titles) > 2:
            label, shown = f"{side.title()} model", titles.__getitem__
            name = state.choice(
                st.selectbox, label, side, list(titles), default.name, format_func=shown
            )
        else:
            name = state.pick(side, list(titles), default.name)
        sides.append(run.spec.arm(name))
    if not run.shared_seeds(*sides):
        text.notice(f"Those models have no seed in common. {run.divergence_note(*sides)}")
        sides = list(run.default_pair())
    seeds = run.shared_seeds(*sides)
    layers = View(run, sides[0], sides[1], seeds[0]).layers
    seed, layer = state.pick("seed", seeds, seeds[0]), state.pick("layer", layers, 1)
    view = View(run, sides[0], sides[1], seed, layer)
    return replace(view, head=state.pick("head", [*range(1, view.heads + 1)], None))


def attention_controls(view: View) -> None:
    """Layer, head and seed. `comparison` has already read their values from the URL."""
    explanation = "Layer 1 reads the features; the last gives the classes."
    state.choice(
        st.segmented_control, "Layer", "layer", view.layers, 1, help=explanation, width="stretch"
    )
    state.choice(
        st.selectbox,
        "Head",
        "head",
        ["mean", *range(1, view.heads + 1)],
        "mean",
        format_func=lambda head: "Mean of all heads" if head == "mean" else f"Head {head}",
        help="Each head has its own e and α. φ combines all heads.",
    )
    seeds = view.run.shared_seeds(view.left, view.right)
    explanation = "For one seed, both models start alike and share their dropout."
    state.choice(st.selectbox, "Seed", "seed", seeds, seeds[0], help=explanation)


def note_models_without_attention(view: View) -> None:
    for arm in dict.fromkeys((view.left, view.right)):
        if not arm.has_attention:
            text.remark(f"{arm.title} has no attention, so it is left out here.")
