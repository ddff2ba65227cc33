"""Showing a background job: its place in the queue, its progress and its live curves."""

import streamlit as st

from supergat.figures.training import curves_chart
from supergat.graph import Graph
from supergat.progress import duration
from supergat.run import new_id
from supergat.spec import RunSpec
from supergat.training import default_name, train_and_save
from supergat.ui import components, state, text
from supergat.ui.jobs import JOBS, Job, read_only


def start_training(graph: Graph, spec: RunSpec, device: str = "auto") -> None:
    def work(job: Job) -> None:
        run, unsaved = train_and_save(graph, spec, device, job.watch, job.stop, job.id)
        if unsaved:
            JOBS.keep_unsaved(run, str(unsaved))

    job = Job(new_id(), default_name(graph, spec), work)
    JOBS.submit(job)
    state.put(job=job.id)


def follow_training() -> Job | None:
    """This viewer's training while it lasts. When it ends, its run becomes the open one."""
    job_id = state.get("job")
    job = JOBS.get(job_id)
    if job and not job.done.is_set():
        return job
    if job and job.error:
        text.flash(job.error)
    elif job_id:  # after a restart, the store knows what became of it
        state.open_run(job_id)
    state.put(job=None)
    return None


def status(job: Job) -> None:
    """A progress bar with Stop. The whole page redraws once the job is over."""
    if job.done.is_set():
        st.rerun()
    progress = job.progress
    words = [progress.phase + (f" on {progress.device}" if progress.seconds_left else "")]
    if not job.started:
        words = [f"Waiting in the queue, with {JOBS.ahead_of(job)} ahead"]
    elif job.stop.is_set():
        words = ["Stopping, and keeping what is finished"]
    elif progress.seconds_left:
        words += [f"{progress.fraction:.0%}", f"about {duration(progress.seconds_left)} left"]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(progress.fraction, " · ".join(words))
        if (
            st.button("Stop", key="stop", disabled=job.stop.is_set() or read_only())
            and not read_only()
        ):
            JOBS.request_stop(job)


@st.fragment(run_every=1)
def in_background(job: Job) -> None:
    status(job)


@st.fragment(run_every=0.5)
def live(job: Job) -> None:
    status(job)
    histories = job.progress.histories
    if any(histories.values()):
        components.chart(curves_chart(histories), "live-curves", 430, revision=job.id)
