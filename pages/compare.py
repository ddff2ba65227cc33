"""Train two models side by side, and read the verdict."""

from functools import partial
from typing import Any

import streamlit as st

from supergat.analysis.results.notices import notices, still_improving, warnings_on_results
from supergat.analysis.results.tables import has_summary, replica_table, summary_table
from supergat.analysis.results.verdict import Verdict, verdict_of
from supergat.analysis.views import View
from supergat.app import (
    blocks,
    components,
    current,
    headline_numbers,
    job_view,
    new_examples,
    pending_forest,
    state,
    text,
)
from supergat.app.forms.dataset_choice import graph_called, name_of_graph
from supergat.app.forms.training_form import device_caption, training_form
from supergat.app.header import header
from supergat.app.jobs import Job, read_only
from supergat.app.prefetch import prefetch
from supergat.core.words import sentences
from supergat.present import glance, story, titles
from supergat.present.charts.curves import PARTS
from supergat.present.explorer.figures import figure
from supergat.runs.model import having, left_out
from supergat.runs.run import Run
from supergat.store import runs

GLANCE_NEIGHBOURS = 12
CURVES_HEIGHT = 330
PREDICTED_HEIGHT = 460


def show_training(job: Job) -> None:
    text.finding(f"Training on {job.title}")
    job_view.live(job)


@text.guarded
def train_longer(run: Run) -> None:
    spec = run.trained_spec
    graph = graph_called(name_of_graph(run), run)  # with all of its stored splits
    job_view.start_training(graph, spec if run.stopped else spec.longer())


def can_train_longer(view: View) -> bool:
    """Tell whether training was cut off, and could go on with all of the run's models."""
    run = view.run
    if run.own_models or not any(still_improving(run, model) for model in view.pair):
        return False
    return run.stopped or run.trained_spec.longer() != run.spec


def show_cautions(view: View, verdict: Verdict) -> None:
    """Show what a reader must know before trusting the verdict, if there is anything."""
    run = view.run
    words = " ".join([verdict.left_out, *notices(run, view.pair)]).strip()
    if not words:
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="cautions"):
        text.notice(words)
        if can_train_longer(view):
            label = "Train to the end" if run.stopped else "Train longer"
            st.button(label, on_click=train_longer, args=(run,), disabled=read_only())


def lesson_of(view: View) -> str:
    """Return the run's lesson. That of an example's first view was computed when it was built."""
    stored = "" if view.query() else runs.lesson(view.run.id)
    return stored or story.lesson(view)


def show_opening(view: View, verdict: Verdict) -> None:
    """Show the run's lesson beside what a newcomer needs to follow it, over any notice."""
    told = story.story_of(view.run.graph)
    with st.container(gap="xxsmall"):  # always there, so that a notice remounts no figure
        with st.container(horizontal=True, vertical_alignment="center", key="opening"):
            text.finding(lesson_of(view))
            text.remark(told.introduction(view))
        show_cautions(view, verdict)


def show_charts(view: View) -> None:
    """Show the learning curves beside a chart that compares the two models."""
    charts = {
        "curves": glance.curves(view),
        "comparison": story.story_of(view.run.graph).comparison(view),
    }
    if not any(charts.values()):
        return
    with st.container(horizontal=True, key="glance"):
        for name, chart in charts.items():
            if chart:
                with st.container(key=f"card-{name}", gap=None):
                    text.heading(chart.title, chart.subtitle)
                    components.labelled_chart(chart.panel, f"glance-{name}")


def open_explorer(view: View, event: dict[str, Any]) -> None:
    """Open the explorer on the picture's graph, or on the node that was clicked."""
    view = view.pinned()
    node = None if view.node is None else event.get("node", view.node)
    current.change(graph=view.graph, node=node)
    state.leave_for("neighbourhood")


def show_run(view: View) -> None:
    """Show the first screen, and under it the verdict with its numbers."""
    # Asked first, so that a forest which comes while the page is drawn is not missed.
    awaits_forest = pending_forest.is_pending(view.run.graph)
    verdict = verdict_of(view.run, view.left, view.right)
    pictured = view.first_look().changed(neighbours=GLANCE_NEIGHBOURS, hops=1, tab="")
    told = story.story_of(view.run.graph)
    with st.container(key="first-screen"):
        header(view)
        show_opening(view, verdict)
        show_charts(pictured)
        if told.can_explore(view):
            on_pick = partial(open_explorer, pictured)
            components.network(figure(pictured), "glance-node", height=0, on_pick=on_pick)
    if told.can_explore(view):
        text.remark(told.picture_caption(pictured))
    text.paragraph("prose", sentences(f"{verdict.headline}.", titles.direction(view.run.metric)))
    with st.container():  # always there, so that the forest's line remounts nothing under it
        headline_numbers.show(view, verdict)
        if awaits_forest:
            pending_forest.follow(view.run.graph)
    details = st.expander("Learning curves and all numbers", key="all-numbers", on_change="rerun")
    if details.open:
        with details:
            show_all_curves(view)
            if story.has_predicted_chart(view):
                blocks.chart(story.chart(view, "predicted"), "predicted", PREDICTED_HEIGHT)
            show_tables(view.run)
    new_examples.show(view)
    prefetch(view)


def show_all_curves(view: View) -> None:
    """Show every model's metric and losses by epoch."""
    run = view.run
    if not having("curves", run.models):
        text.remark(left_out("curves", run.models))
        return
    label = f"{run.metric.heading} curve"
    current.control(st.segmented_control, label, view, "accuracy", format_func=PARTS.get)
    blocks.chart(story.chart(view, "curves"), "curves", CURVES_HEIGHT)


def show_tables(run: Run) -> None:
    if has_summary(run):
        title = titles.of_results(run)
        warnings = warnings_on_results(run)
        blocks.table(summary_table(run), "summary", title, warnings)
        blocks.table(replica_table(run), "seeds", title, warnings)


job = job_view.follow_training()
view = current.current_view()
if job:
    show_training(job)
else:
    show_run(view)
with st.sidebar:  # after the pictures, which then need not wait for the form
    st.markdown("**Now training**" if job else "**Train a new run**")
    training_form(view.run, view.right, job)
    if not job:
        current.pair_controls(view)
    device_caption()
