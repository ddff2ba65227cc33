"""Saved runs: open, rename, delete, or add one from a file."""

import streamlit as st

from supergat.app import current, job_view, state, text
from supergat.app.header import run_picker
from supergat.app.jobs import JOBS, read_only, require_writable
from supergat.core.words import counted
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
    was_unsaved = JOBS.unsaved.pop(run_id, None)
    if not was_unsaved:
        runs.delete_run(run_id)
    if state.get("run") == run_id:
        state.open_run(runs.EXAMPLES[0])


@text.guarded
def add() -> None:
    require_writable()
    file = st.session_state["run-file"]
    if file:
        run = bundle.add_bundle(file.getvalue(), file.name)
        state.open_run(run.id)


def open_run(run_id: str) -> None:
    state.open_run(run_id)
    state.leave_for("compare")


def facts(run: RunListing) -> list[str]:
    """List what a run that opens was trained on, and how it did."""
    lines = [run.dataset]
    if run.seeds:
        lines.append(counted(run.seeds, "seed"))
    if run.recorded:
        lines.append(f"your own: {', '.join(run.recorded)}")
    for model in run.results:
        lines.append(f"{model_title(model)} {run.result_words(model)}")
    lines += [run.diverged, run.when]
    if run.stopped:
        lines.append("stopped early")
    return lines


def describe(run: RunListing) -> None:
    """Write a run's name, its facts and any problem."""
    title = run.name
    if run.id == state.get("run"):
        title += " (open)"
    if run.status != "saved":
        title += f" ({run.status})"
    text.paragraph("prose", title)
    text.paragraph("prose", runs.lesson(run.id))
    if run.opens:
        text.remark(" · ".join(filter(None, facts(run))))
        text.remark(" · ".join(filter(None, [run.settings, f"id {run.id}"])))
    text.remark(run.problem)


def show(run: RunListing) -> None:
    """Draw a run's row, with the buttons that apply to it."""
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
saved = [run for run in listed if run.status == "saved" and run.id not in runs.EXAMPLES]
with st.container(horizontal=True, vertical_alignment="center"):
    text.finding(f"{counted(len(saved), 'saved run')}, and {len(runs.EXAMPLES)} examples.")
    run_picker(opened)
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
