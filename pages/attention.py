"""Questions about attention over the whole graph, each answered from the run."""

import streamlit as st

from supergat.analysis.results.observations import Observation, observations
from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.app import blocks, current, other_datasets, state, text
from supergat.app.header import header
from supergat.app.prefetch import prefetch
from supergat.core.errors import SpecError
from supergat.present import story
from supergat.present.passes import Passes
from supergat.present.questions import Topic

QUANTITIES = {"e": "Score e", "alpha": "Attention α", "phi": "Edge probability φ"}
CHART_HEIGHT = 330


def open_tab_of_linked_chart(view: View, questions: dict[str, Topic]) -> None:
    """Choose the tab for a link that names only its chart."""
    if view.tab == "heads" and not view.chart:  # in a saved link
        state.put(chart="head-spread")
    if view.tab in questions:
        return
    for name, topic in questions.items():
        if state.get("chart") in topic.exhibits:
            state.put(tab=name)


def run_with_progress(passes: Passes) -> None:
    bar = st.empty()
    for done, forward_pass in enumerate(passes):
        bar.progress(done / len(passes), "Running the trained models again")
        forward_pass()
    bar.empty()


def chart_controls(view: View, topic: Topic, chart: str) -> None:
    """Offer the question's other charts, and what the box plots are of."""
    names = list(topic.exhibits)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        if len(names) > 1:
            state.choice(
                st.segmented_control,
                "Chart",
                "chart",
                names,
                chart,
                format_func=lambda name: topic.exhibits[name].label,
                label_visibility="collapsed",
            )
        if chart == "boxes":
            current.control(
                st.segmented_control,
                "Box plots of",
                view,
                "quantity",
                format_func=QUANTITIES.get,
                label_visibility="collapsed",
            )


def show_claims(view: View, claims: list[Observation]) -> None:
    """Show whether each of the paper's claims on the scores holds."""
    heads = ", over all heads" if view.head else ""
    text.remark(f"The paper's claims, for {view.right.title} against {view.left.title}{heads}:")
    for claim in claims:
        st.metric(
            claim.claim,
            claim.figure,
            claim.finding,
            "green" if claim.finding == "holds" else "gray",
            delta_arrow="off",
            delta_description=claim.detail,
            help=text.literal(claim.explanation),
        )


def claims_beside(view: View, chart: str) -> list[Observation]:
    """Return the paper's claims, if this chart is theirs."""
    if chart != "boxes" or not view.has("scores"):
        return []
    if view.right.has("pooling") and not view.right.lambda_e:  # they are on edge supervision
        return []
    return observations(view.run, view.left, view.right, view.layer)


def show_chart(view: View, chart: str, headline: Finding) -> None:
    """Draw a chart, or say once why this run has nothing to draw."""
    try:
        drawn = story.chart(view, chart)
    except SpecError as error:
        if str(error) not in headline:
            text.notice(str(error))
        return
    claims = claims_beside(view, chart)
    columns = st.columns([5, 2] if claims else 1)
    with columns[0]:
        blocks.chart(drawn, chart, CHART_HEIGHT)
    if claims:
        with columns[1]:
            show_claims(view, claims)
    if chart == "boxes" and view.quantity == "e" and view.scored_models:
        other_datasets.show(view)


def show_answer(view: View, topic: Topic) -> None:
    """Show one of a question's charts under its headline."""
    names = list(topic.exhibits)
    chart = state.pick("chart", names, names[0])
    with st.container():
        run_with_progress(topic.exhibits[chart].needs(view))
        headline = story.headline(view, chart)
        text.opening(headline)
    chart_controls(view, topic, chart)
    show_chart(view, chart, headline)


view = current.begin()
header(view)
told = story.story_of(view.run.graph)
open_tab_of_linked_chart(view, told.questions)
tab_titles = {name: topic.words for name, topic in told.questions.items()}
question, tab = state.open_tab("attention", tab_titles, told.first_question(view))
with st.sidebar:
    current.pair_controls(view)
    if told.questions[question].of_pooling:
        current.pooling_controls(view)
    else:
        current.attention_controls(view)
        text.remark(view.absent)
with tab:
    show_answer(view, told.questions[question])
prefetch(view)
