"""Saved runs: open, rename, delete, or add one from a file."""

import streamlit as st

from supergat.app import blocks, current, job_view, state, text
from supergat.app.jobs import JOBS, read_only, require_writable
from supergat.core.words import counted, percent
from supergat.present.headings import model_title
from supergat.runs.names import LONGEST_NAME
from supergat.store import bundle, runs
from supergat.store.listings import RunListing

RUNS_PER_PAGE = 12


@text.guarded
def rename(run_id: str) -> None:
    require_writable()
    runs.rename_run(run_id, st.session_state[f"name-{run_id}"])


@text.guarded
def delete(run_id: str) -> None:
    require_writable()
    if not JOBS.unsaved.pop(run_id, None):
        runs.delete_run(run_id)
    if state.get("run") == run_id:
        state.open_run(runs.EXAMPLES[0])


@text.guarded
def add() -> None:
    require_writable()
    if file := st.session_state["run-file"]:
        state.open_run(bundle.add_bundle(file.getvalue(), file.name).id)


def open_run(run_id: str) -> None:
    state.open_run(run_id)
    state.leave_for("compare")


def describe(run: RunListing) -> None:
    status = "" if run.status == "saved" else f" ({run.status})"
    text.paragraph("prose", run.name + " (open)" * (run.id == state.get("run")) + status)
    text.paragraph("prose", runs.lesson(run.id))
    if run.opens:
        facts = [
            run.dataset,
            counted(run.seeds, "seed") if run.seeds else "",
            f"your own: {', '.join(run.recorded)}" if run.recorded else "",
            *(f"{model_title(name)} {percent(x)}" for name, x in run.test_accuracy.items()),
            run.diverged,
            run.when,
            "stopped early" if run.stopped else "",
        ]
        text.remark(" · ".join(filter(None, facts)))
        text.remark(" · ".join(filter(None, [run.settings, f"id {run.id}"])))
    text.remark(run.problem)


def show(run: RunListing) -> None:
    with st.container(
        border=True, horizontal=True, vertical_alignment="center", key=f"run-{run.id}"
    ):
        with st.container(gap=None):
            describe(run)
        if run.opens:
            st.button("Open", f"open-{run.id}", on_click=open_run, args=(run.id,), type="primary")
        if run.id in runs.EXAMPLES or run.status == "training":
            return
        if run.status == "saved":
            with st.popover("Rename", disabled=read_only(), key=f"rename-{run.id}"):
                key = f"name-{run.id}"
                st.text_input("Name", run.name, LONGEST_NAME, key, on_change=rename, args=(run.id,))
        with st.popover("Delete", disabled=read_only(), key=f"drop-{run.id}"):
            key = f"delete-{run.id}"
            st.button("Delete for good", key, type="primary", on_click=delete, args=(run.id,))


job_view.follow_training()
opened = current.current_run()
listed = current.listed_runs()
saved = sum(run.status == "saved" and run.id not in runs.EXAMPLES for run in listed)
with st.container(horizontal=True, vertical_alignment="center"):
    text.finding(f"{counted(saved, 'saved run')}, and {len(runs.EXAMPLES)} examples.")
    blocks.run_picker(opened)
    with st.popover("Add a run file", disabled=read_only()):
        st.file_uploader("A file from Export on another machine", key="run-file", on_change=add)
job_view.queue()
first = 0
if len(listed) > RUNS_PER_PAGE:
    starts = range(0, len(listed), RUNS_PER_PAGE)
    first = st.selectbox(
        "Page", starts, format_func=lambda start: str(start // RUNS_PER_PAGE + 1), width=120
    )
for run in listed[first : first + RUNS_PER_PAGE]:
    show(run)
