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
from supergat.present.charts.elements import Chart
from supergat.present.explorer.figures import figure
from supergat.runs.model import Model
from supergat.runs.names import default_name
from supergat.runs.progress import duration
from supergat.runs.run import new_id
from supergat.runs.spec import RunSpec
from supergat.training.train import train_and_save

CURVE_SECONDS = 4.5
PICTURE_SECONDS = 0.8
LIVE_SHARE = 0.05  # of one core, at most, for the live neighbourhood


def submit(request: object, make: Callable[[], Job]) -> Job:
    """Queue the job that `make` returns, unless this viewer's same request is under way."""
    # Two viewers who ask for the same get a job each, so that neither can stop the other's.
    viewer = st.session_state.setdefault("viewer", new_id())
    return JOBS.submit_once((viewer, request), make)


class _LivePicture:
    """The neighbourhood from a job's latest weights, which all its watchers share."""

    def __init__(self, graph: Graph, job_id: str) -> None:
        self.graph = graph
        self.job_id = job_id
        self.drawn: dict[str, Any] | None = None
        self.due = 0.0  # when it may be drawn again

    def __call__(self) -> dict[str, Any] | None:
        """Return the latest figure, after drawing a new one if that is due."""
        job = JOBS.get(self.job_id)
        now = time.monotonic()
        if job and job.progress.weights and now >= self.due:
            self.due = now + PICTURE_SECONDS  # at once, so that no other watcher draws it too
            started = time.thread_time()
            view = live_view(self.graph, job.progress.weights)
            self.drawn = figure(view, live=True) if view else None
            # A large graph is drawn less often, so that training hardly notices.
            cost = time.thread_time() - started
            self.due = max(self.due, now + cost / LIVE_SHARE)
        return self.drawn


def start_training(graph: Graph, spec: RunSpec, device: str = "auto") -> None:
    """Queue a training, and name it in the URL so that the pages follow it."""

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


def _report_failures(job_id: str | None) -> None:
    """Say why this job failed, or any that the viewer started and has since looked away from."""
    started_ids = st.session_state.get("started", set())
    for followed_id in {job_id, *started_ids}:
        job = JOBS.get(followed_id)
        if job and job.done.is_set():
            started_ids.discard(job.id)
            text.flash(job.error)


def follow_training() -> Job | None:
    """Return the training that the URL names, while it lasts. Once it ends, open its run."""
    job_id = state.get("job")
    _report_failures(job_id)
    job = JOBS.get(job_id)
    if job and not job.done.is_set():
        return job
    failed = job and job.error
    if job_id and not failed:  # after a restart, the store knows what became of it
        state.open_run(job_id)
    state.put(job=None)
    return None


@text.guarded
def _stop(job: Job) -> None:
    require_writable()
    JOBS.request_stop(job)


def _status_words(job: Job) -> str:
    """Say where a job stands."""
    if not job.started:
        return f"Waiting in the queue, with {JOBS.ahead_of(job)} ahead"
    if job.stop.is_set():
        return "Stopping, and keeping what is finished"
    progress = job.progress
    if not progress.seconds_left:
        return progress.phase
    left = duration(progress.seconds_left)
    return f"{progress.phase} on {progress.device} · {progress.fraction:.0%} · about {left} left"


def status(job: Job) -> None:
    """Draw a progress bar with Stop, or redraw the whole page if the job is over."""
    if job.done.is_set():
        st.rerun()
    st.session_state["shows-a-job"] = True
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.progress.fraction, _status_words(job))
        disabled = job.stop.is_set() or read_only()
        st.button("Stop", f"stop-{job.id}", on_click=_stop, args=(job,), disabled=disabled)


@st.fragment(run_every=1)
def in_background(job: Job) -> None:
    """Keep a job's progress bar moving on a page that shows something else."""
    status(job)


def queue() -> None:
    """Show every viewer's running and waiting jobs."""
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
    """Draw a button that follows the running job's progress, and leads to its page."""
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


def _live_curves(job: Job) -> Chart | None:
    """Return the job's curves, which change only every few seconds: they cost a browser much."""
    histories = job.progress.histories
    training = job.training  # the job drops it when it ends
    if not training or not any(histories.values()):
        return None
    now = time.monotonic()
    drawn_job_id, drawn_at, curves = st.session_state.get("live-curves-drawn", ("", 0.0, None))
    if drawn_job_id != job.id or now - drawn_at > CURVE_SECONDS:
        graph, spec = training
        by_model = {Model.of(arm): by_seed for arm, by_seed in histories.items()}
        curves = curves_chart(by_model, graph.judged_by(spec.metric).task.metric)
        st.session_state["live-curves-drawn"] = (job.id, now, curves)
    return curves


@st.fragment(run_every=1)
def live(job: Job) -> None:
    """Show a training as it goes: its progress, its curves and one node's neighbourhood."""
    status(job)
    picture = job.picture
    curves = _live_curves(job)
    if curves:
        components.chart(curves, "live-curves", 215 if picture else 430, revision=job.id)
    drawn = picture() if picture else None
    if drawn:
        components.network(drawn, "live-node", 330)
