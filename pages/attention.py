"""Attention over the whole graph: the paper's Figure 2, and what lies behind it."""

import streamlit as st

from supergat.analysis import results
from supergat.analysis.views import View
from supergat.figures import of_run
from supergat.ui import blocks, current, state, text
from supergat.ui.prefetch import prefetch

TABS = {
    "Box plots": "boxes",
    "ROC": "roc",
    "Entropy": "entropy",
    "Same class": "same-class",
    "Class to class": "classes",
    "Accuracy gain": "gain",
}
SYMBOLS = {"e": "e", "alpha": "α", "phi": "φ"}


def show_observations(view: View) -> None:
    table = results.observations(view.run, view.left, view.right, view.layer)
    if table.empty or view.left == view.right:
        return
    explanations = {
        "gap": "The distance between the mean e of edges and of non-edges, over all seeds.",
        "spread": "The standard deviation of e, over all heads and seeds.",
        "outliers": "The share of non-edges beyond the whiskers. It holds if both models have more "
        "than a normal distribution's 0.7%. The paper saw most on PubMed.",
    }
    for row in table.itertuples():
        pattern = "{:.1%} → {:.1%}" if row.measure == "outliers" else "{:.2g} → {:.2g}"
        st.metric(
            row.observation,
            pattern.format(row.left, row.right),
            row.finding,
            "green" if row.finding == "holds" else "gray",
            delta_arrow="off",
            help=f"Left model → right model. {explanations[row.measure]}",
        )


run = current.begin()
with st.sidebar:
    view = current.comparison(run)
    quantity = state.choice(
        st.segmented_control,
        "Box plots of",
        "quantity",
        list(SYMBOLS),
        "e",
        format_func=SYMBOLS.get,
        help="e is the raw score, α its softmax over neighbours, and φ the edge probability.",
        width="stretch",
    )
    current.attention_controls(view)
blocks.header(view)
text.finding(results.attention_sentence(run, view.left, view.right, view.layer))
current.note_models_without_attention(view)
title, tab = state.open_tab("attention-tab", list(TABS))
with tab:
    if title == "Box plots" and view.arms:
        picture, numbers = st.columns([3, 1])
        with picture:
            blocks.chart(of_run.boxes(view, quantity), "boxes", 380)
        with numbers:
            show_observations(view)
    elif view.arms or title == "Accuracy gain":
        blocks.chart(of_run.chart(view, TABS[title]), TABS[title], 400)
prefetch(view)
