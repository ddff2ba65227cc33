"""Showing a background job: its place in the queue, its progress and its live curves."""

import time
from collections.abc import Callable
from typing import Any

import streamlit as st

from supergat.analysis.node.live import live_view
from supergat.app import components, state, text
from supergat.app.jobs import JOBS, Job, read_only, require_writable
from supergat.core.graph import Graph
from supergat.present.charts.curves import curves_chart
from supergat.present.explorer.figures import figure
from supergat.runs.model import Model
from supergat.runs.names import default_name
from supergat.runs.progress import duration
from supergat.runs.run import new_id
from supergat.runs.spec import RunSpec
from supergat.training.train import train_and_save

CURVE_SECONDS = 4.5
LIVE_SHARE = 0.05  # of one core, at most, for the live neighbourhood


def submit(request: object, make: Callable[[], Job]) -> Job:
    """Two viewers who ask for the same get a job each, so that neither can stop the other's."""
    viewer = st.session_state.setdefault("viewer", new_id())
    return JOBS.submit_once((viewer, request), make)


class _LivePicture:
    """The neighbourhood from a job's latest weights. Its watchers share it, and on a large graph
    it is redrawn less often, so that training hardly notices."""

    def __init__(self, graph: Graph, job_id: str) -> None:
        self.graph, self.job_id = graph, job_id
        self.drawn: dict[str, Any] | None = None
        self.due = 0.0

    def __call__(self) -> dict[str, Any] | None:
        job, now = JOBS.get(self.job_id), time.monotonic()
        if job and job.progress.weights and now >= self.due:
            self.due, started = now + 0.8, time.thread_time()
            view = live_view(self.graph, job.progress.weights)
            self.drawn = figure(view, live=True) if view else None
            self.due = max(self.due, now + (time.thread_time() - started) / LIVE_SHARE)
        return self.drawn


def start_training(graph: Graph, spec: RunSpec, device: str = "auto") -> None:
    def work(job: Job) -> None:
        run, unsaved = train_and_save(graph, spec, device, job.watch, job.stop, job.id)
        if unsaved:
            JOBS.keep_unsaved(run, str(unsaved))

    def make() -> Job:
        job = Job(new_id(), default_name(graph, spec), work)
        job.training = (graph, spec)
        if any(arm.has_attention for arm in spec.arms):
            job.picture = _LivePicture(graph, job.id)
        return job

    job = submit((graph.name, spec), make)
    st.session_state.setdefault("started", set()).add(job.id)
    state.put(job=job.id)


def follow_training() -> Job | None:
    """The training that the URL names, while it lasts. When it ends, its run becomes the open one.
    A failure is also reported to a viewer who has opened another run since starting it."""
    job_id, started = state.get("job"), st.session_state.get("started", set())
    for ended in filter(None, map(JOBS.get, {job_id, *started})):
        if ended.done.is_set():
            started.discard(ended.id)
            text.flash(ended.error)
    job = JOBS.get(job_id)
    if job and not job.done.is_set():
        return job
    if job_id and not (job and job.error):  # after a restart, the store knows what became of it
        state.open_run(job_id)
    state.put(job=None)
    return None


@text.guarded
def _stop(job: Job) -> None:
    require_writable()
    JOBS.request_stop(job)


def status(job: Job) -> None:
    """A progress bar with Stop. The whole page redraws once the job is over."""
    if job.done.is_set():
        st.rerun()
    st.session_state["shows-a-job"] = True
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
        disabled = job.stop.is_set() or read_only()
        st.button("Stop", f"stop-{job.id}", on_click=_stop, args=(job,), disabled=disabled)


@st.fragment(run_every=1)
def in_background(job: Job) -> None:
    status(job)


def queue() -> None:
    """Every viewer's running and waiting jobs."""
    for job in JOBS.active():
        with st.container(border=True, key=f"job-{job.id}"):
            with st.container(horizontal=True, vertical_alignment="center"):
                text.paragraph("prose", job.title)
                st.button("Watch", f"watch-{job.id}", on_click=_watch, args=(job,), type="primary")
            in_background(job)


def notice() -> None:
    """Point to the running job, unless the page has shown a job. Call it after the page."""
    if not st.session_state.get("shows-a-job") and JOBS.active():
        with st.container(key="job-notice", width="content"):
            _notice()


@st.fragment(run_every=1)
def _notice() -> None:
    active = JOBS.active()
    if not active:
        st.rerun()
    job = active[0]
    label = f"Watch training ({job.progress.fraction:.0%})"
    if st.button(label, "watch-running", help=text.literal(job.title)):
        _watch(job)
        st.rerun()


def _watch(job: Job) -> None:
    if job.is_experiment:
        state.leave_for("experiments", experiment=job.id)
    else:
        state.leave_for("compare", job=job.id)


@st.fragment(run_every=1)
def live(job: Job) -> None:
    """The curves move less often than the neighbourhood, as drawing them costs a browser more."""
    status(job)
    histories, now = job.progress.histories, time.monotonic()
    shown, drawn_at, curves = st.session_state.get("live-curves-drawn", ("", 0.0, None))
    if any(histories.values()):
        if shown != job.id or now - drawn_at > CURVE_SECONDS:
            assert job.training
            metric = job.training[0].task.metric
            curves = curves_chart({Model.of(arm): own for arm, own in histories.items()}, metric)
            st.session_state["live-curves-drawn"] = (job.id, now, curves)
        components.chart(curves, "live-curves", 215 if job.picture else 430, revision=job.id)
    if job.picture and (drawn := job.picture()):
        components.network(drawn, "live-node", 330)
