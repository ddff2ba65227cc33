"""Train two models side by side, and read the verdict."""

from functools import partial
from typing import Any

import streamlit as st

from supergat.analysis.results.notices import notices, still_improving, warnings_on_results
from supergat.analysis.results.tables import has_summary, replica_table, summary_table
from supergat.analysis.results.verdict import Verdict, verdict_of
from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.app import blocks, components, current, job_view, state, text
from supergat.app.forms.dataset_choice import graph_called, name_of_graph
from supergat.app.forms.training_form import device_caption, training_form
from supergat.app.jobs import Job, read_only
from supergat.app.prefetch import prefetch
from supergat.present import story, titles
from supergat.present.charts import of_scores
from supergat.present.charts.curves import part_titles
from supergat.present.charts.elements import Chart, Panel
from supergat.present.explorer.figures import explore, figure
from supergat.runs.model import having, left_out
from supergat.runs.run import Run

GLANCE_NEIGHBOURS = 12


def show_training(job: Job) -> None:
    text.finding(f"Training on {job.title}")
    job_view.live(job)


@text.guarded
def train_longer(run: Run) -> None:
    spec = run.trained_spec
    graph = graph_called(name_of_graph(run), run)  # with all of its stored splits
    job_view.start_training(graph, spec if run.stopped else spec.longer())


def show_cautions(view: View, verdict: Verdict) -> None:
    run = view.run
    if not (words := " ".join([verdict.left_out, *notices(run, view.pair)]).strip()):
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="cautions"):
        text.notice(words)
        cut = any(still_improving(run, model) for model in view.pair)
        repeatable = run.trained == run.replicas  # or the user's own model would be left behind
        if cut and repeatable and (run.stopped or run.trained_spec.longer() != run.spec):
            label = "Train to the end" if run.stopped else "Train longer"
            st.button(label, on_click=train_longer, args=(run,), disabled=read_only())


def open_neighbourhood(view: View, event: dict[str, Any]) -> None:
    view = view.pinned()
    current.change(
        graph=view.graph, node=None if view.node is None else event.get("node", view.node)
    )
    state.leave_for("neighbourhood")


def glance_at(panels: list[Panel], captions: list[str]) -> None:
    """Short panels, whose words stand under them."""
    titled = [
        panel._replace(x=panel.x._replace(title=words), y=panel.y._replace(title=""))
        for panel, words in zip(panels, captions, strict=True)
    ]
    if titled:
        components.chart(Chart(titled), "glance", 170)


def show_graph(view: View, curves: list[Panel]) -> None:
    shown = [*curves[:1], *curves[1:][-1:]]  # the accuracy, and the last of the losses
    glance_at(shown, [f"{x.y.title} by epoch" for x in shown])
    components.network(figure(view), "glance-node", 290, partial(open_neighbourhood, view))
    text.remark(f"{titles.without_settings(titles.of_graph(view))}. Click it to see the others.")


def show_glance(view: View) -> None:
    curves = story.chart(view, "curves").panels if having("curves", view.run.models) else []
    if view.run.graph.collection:
        return show_graph(view, curves)
    accuracy = curves[:1]
    if not (view.models and view.run.graph.num_edges):
        if accuracy:
            components.chart(Chart(accuracy), "glance", 330)
        return
    scored = view.models == view.scored_models
    boxes = of_scores.boxes(view if scored else view.changed(quantity="alpha"), matched=False)
    words = [f"{x.y.title} by epoch" for x in accuracy] + [x.y.title for x in boxes.panels]
    glance_at([*accuracy, *boxes.panels], words)
    view = view.changed(neighbours=GLANCE_NEIGHBOURS, hops=1, colour="alpha", tab="")
    components.network(figure(view), "glance-node", 318, partial(open_neighbourhood, view))
    around = explore(view)
    about = titles.without_settings(titles.of_node(around, "attention around"))
    text.remark(f"{about}. {around.note} Click the picture to explore it.")


def show_details(view: View) -> None:
    run = view.run
    if having("curves", run.models):
        current.control(
            st.segmented_control,
            f"{run.metric.heading} curve",
            view,
            "accuracy",
            format_func=part_titles(run.metric).get,
        )
        blocks.chart(story.chart(view, "curves"), "curves", 330)
    else:
        text.remark(left_out("curves", run.models))
    if has_summary(run):
        title = titles.of_results(run)
        warnings = warnings_on_results(run)
        blocks.table(summary_table(run), "summary", title, warnings)
        blocks.table(replica_table(run), "seeds", title, warnings)


def show_run(view: View) -> None:
    verdict = verdict_of(view.run, view.left, view.right)
    blocks.header(view)
    text.opening(Finding(story.lesson(view), story.story_of(view.run.graph).introduction(view)))
    show_cautions(view, verdict)
    show_glance(view.first_look())
    text.paragraph("prose", f"{verdict.headline}.")
    blocks.headline_numbers(view, verdict)
    details = st.expander("Learning curves and all numbers", key="all-numbers", on_change="rerun")
    if details.open:
        with details:
            show_details(view)
    prefetch(view)


job = job_view.follow_training()
view = current.current_view()
with st.sidebar:
    st.markdown("**Now training**" if job else "**Train a new run**")
    training_form(view.run, view.right, job)
    if not job:
        current.pair_controls(view)
if job:
    show_training(job)
else:
    show_run(view)
with st.sidebar:
    device_caption()
