"""Questions about attention over the whole graph, each answered from the run."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from supergat.analysis.attention import agreement, controls
from supergat.analysis.pooling import controls as of_pooling
from supergat.analysis.results.observations import observations
from supergat.analysis.views import View
from supergat.app import blocks, current, state, text
from supergat.app.prefetch import prefetch
from supergat.core.errors import SpecError
from supergat.present import pooling, questions
from supergat.present.charts import of_run
from supergat.present.charts.of_controls import control_layers
from supergat.runs.model import having

SYMBOLS = {"e": "Score e", "alpha": "Attention α", "phi": "Edge probability φ"}


def show_observations(view: View) -> None:
    found = observations(view.run, view.left, view.right, view.layer)
    if found:
        heads = ", over all heads" if view.head else ""
        text.remark(f"The paper's claims, for {view.right.title} against {view.left.title}{heads}:")
    for seen in found:
        st.metric(
            seen.claim,
            seen.figure,
            seen.finding,
            "green" if seen.finding == "holds" else "gray",
            delta_arrow="off",
            delta_description=seen.detail,
            help=text.literal(seen.explanation),
        )


def passes_needed(view: View, question: str, chart: str) -> list[Callable[[], object]]:
    run, jobs = view.run, list[Callable[[], object]]()
    if run.graph.collection:
        for replica in (x for x in pooling.replicas(view) if x[0].has("weights")):
            if chart == "controls":
                jobs.append(partial(of_pooling.control_table, run, [replica]))
            if chart == "deletion" and of_pooling.can_delete(replica[:1]):
                jobs.append(partial(of_pooling.deletion_table, run, [replica]))
        return jobs
    for replica in (x for x in view.sample_replicas if x[0].has("weights")):
        if chart == "agreement":
            jobs.append(partial(agreement.effects_of, run, *replica))
        elif question == "matter" and not controls.why_not(run, view.models):
            layers = control_layers(view) if chart == "controls" else [None]
            jobs += [partial(controls.control_table, run, [replica], layer) for layer in layers]
            if chart == "deletion":
                jobs.append(partial(controls.deletion_table, run, [replica], view.layer, view.head))
    return jobs


def run_again(jobs: list[Callable[[], object]]) -> None:
    """Here, under a progress bar, so that the sentence and the chart find it done."""
    bar = st.empty()
    for done, job in enumerate(jobs):
        bar.progress(done / len(jobs), "Running the trained models again")
        job()
    bar.empty()


view = current.begin()
blocks.header(view)
graph, topics = view.run.graph, questions.questions_for(view.run.graph)
titles = {name: x.words for name, x in topics.items()}
first = "follow" if having("attention", view.pair) and not having("scores", view.pair) else ""
if graph.collection and having("pooling", view.pair):
    first = "matter" if graph.marks is None else "marks"
if view.tab == "heads" and not view.chart:  # in a saved link
    state.put(chart="head-spread")
for question in titles:
    if state.get("chart") in of_run.charts_under(question, graph) and view.tab not in titles:
        state.put(tab=question)
name, tab = state.open_tab("attention", titles, first)
with st.sidebar:
    current.pair_controls(view)
    if graph.collection and name in questions.OF_POOLING:
        current.pooling_controls(view)
    else:
        current.attention_controls(view)
        text.remark(view.absent)
with tab:
    charts = of_run.charts_under(name, graph)
    chart = state.pick("chart", list(charts), next(iter(charts)))
    with st.container():
        run_again(passes_needed(view, name, chart))
        text.opening(answer := topics[name].answer(view.changed(chart=chart)))
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        shown = {"label_visibility": "collapsed"}
        options = (list(charts), chart)
        if len(charts) > 1:
            state.choice(
                st.segmented_control, "Chart", "chart", *options, format_func=charts.get, **shown
            )
        if chart == "boxes":
            current.control(
                st.segmented_control,
                "Box plots of",
                view,
                "quantity",
                format_func=SYMBOLS.get,
                **shown,
            )
    try:
        drawn = of_run.chart(view, chart)
    except SpecError as error:  # this run has nothing to draw, which is no fault
        if str(error) not in answer:
            text.notice(str(error))
    else:
        claimed = view.has("seeds") and view.has("scores")  # the claims are on edge supervision
        claimed &= bool(view.right.lambda_e or not graph.collection)
        picture, *beside = st.columns([5, 2] if chart == "boxes" and claimed else 1)
        with picture:
            blocks.chart(drawn, chart, 330)
        for column in beside:
            with column:
                show_observations(view)
prefetch(view)
