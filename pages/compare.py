"""Train two models side by side, and read the verdict."""

import streamlit as st

from supergat.analysis import finder, results
from supergat.figures import of_run, titles
from supergat.figures.training import ACCURACIES
from supergat.ui import blocks, current, job_view, state, text
from supergat.ui.jobs import Job
from supergat.ui.prefetch import prefetch
from supergat.ui.training_form import device_caption, training_form


def show_training(job: Job) -> None:
    text.show_flash()
    text.finding(f"Training on {job.title}")
    text.remark("It goes on if you switch pages or reload. Seeds may stop early, once they stall.")
    job_view.live(job)


def show_run() -> None:
    run = current.current_run()
    with st.sidebar:
        view = current.comparison(run)
    blocks.header(view)
    result = results.verdict(run, view.left, view.right)
    text.finding(result.sentence)
    blocks.headline_numbers(view, result)
    accuracy = state.pick("accuracy", list(ACCURACIES), "val_accuracy")
    blocks.chart(of_run.curves(view, accuracy), "curves", 330)
    options = {"format_func": ACCURACIES.get}
    state.choice(
        st.segmented_control, "Accuracy curve", "accuracy", list(ACCURACIES), accuracy, **options
    )

    if view.arms and run.graph.num_edges:
        boxes, way_in = st.columns([2, 1], gap="large")
        with boxes:
            st.subheader("What happened to attention", anchor=False)
            blocks.chart(of_run.boxes(view), "boxes", 330)
        with way_in:
            st.subheader("One node, up close", anchor=False)
            node = finder.telling_node(run, view.left, view.right, view.seed)
            text.paragraph("prose", finder.why_telling(run, view.left, view.right, view.seed, node))
            if st.button("Open its neighbourhood", type="primary"):
                state.put(node=run.graph.node_ids[node])
                st.switch_page("pages/neighbourhood.py")
    details = st.expander("All numbers", key="all-numbers", on_change="rerun")
    if details.open:
        with details:
            blocks.table(results.summary_table(run), "summary", titles.of_results(run))
            blocks.table(results.replica_table(run), "seeds", titles.of_results(run))
    prefetch(view)


job = job_view.follow_training()
with st.sidebar:
    training_form(busy=job is not None)
if job:
    show_training(job)
else:
    show_run()
with st.sidebar:
    device_caption()
