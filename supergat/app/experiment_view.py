"""Running an experiment, and showing it."""

from typing import Any

import streamlit as st

from supergat.app import blocks, job_view, state, text
from supergat.app.jobs import JOBS, Job, read_only, require_writable
from supergat.data.catalogue import load_dataset
from supergat.experiments.catalogue import Experiment
from supergat.experiments.plan import Outcome, Plan
from supergat.experiments.sweep import SweepPlan, save_point
from supergat.experiments.tuning import TuningPlan
from supergat.present.charts.of_experiments import experiment_chart
from supergat.store.runs import EXAMPLE


def _job(experiment: Experiment) -> Job:
    def work(job: Job) -> None:
        experiment.execute(watch=job.watch, stop=job.stop)

    return Job(experiment.id, experiment.plan.title, work, is_experiment=True)


def start(plan: Plan) -> None:
    state.put(experiment=job_view.submit(plan, lambda: _job(Experiment.create(plan))).id)


@st.fragment(run_every=1)
def _progress(job: Job, experiment: Experiment, finished_rows: int) -> None:
    job_view.status(job)
    if len(experiment.rows()) != finished_rows:
        st.rerun()


def controls(experiment: Experiment) -> None:
    """Progress while it runs; otherwise why it is not finished, and Resume."""
    job, status = JOBS.get(experiment.id), experiment.status
    if job and not job.done.is_set():
        _progress(job, experiment, len(experiment.rows()))
        return
    if job and job.error:
        text.problem(job.error)
    elif problem := experiment.problem:
        text.problem(problem)
    if status == "running":
        text.notice("Another process is running this experiment. Reload to see its latest results.")
    elif status == "unfinished":
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.notice("This experiment is not finished. Its finished parts are kept.")
            st.button(
                "Resume",
                on_click=text.guarded(JOBS.submit),
                args=(_job(experiment),),
                disabled=read_only(),
            )


def delete_button(experiment_id: str, delete: Any) -> None:
    def confirmed() -> None:
        require_writable()
        job = JOBS.get(experiment_id)
        if job and not job.started:
            JOBS.request_stop(job)
        delete()
        state.put(experiment=None)

    if experiment_id == EXAMPLE:
        return
    with st.popover("Delete", disabled=read_only(), key=f"drop-{experiment_id}"):
        st.button("Delete this experiment", type="primary", on_click=text.guarded(confirmed))


def show_outcome(experiment: Experiment, outcome: Outcome) -> None:
    plan = experiment.plan

    def open_point(name: str) -> None:
        assert isinstance(plan, SweepPlan)
        if read_only():
            run = plan.open_point(experiment.folder, name)
            JOBS.keep_unsaved(run, "")
        else:
            run = save_point(plan, experiment.folder, name)
        state.open_run(run.id, right=name)
        state.leave_for("compare")

    def train_best() -> None:
        assert isinstance(plan, TuningPlan)
        experiment.require_same_graphs()
        job_view.start_training(load_dataset(plan.dataset), plan.best_spec(experiment.rows()))
        state.leave_for("compare")

    text.finding(outcome.sentence)
    drawn = experiment_chart(plan, outcome.table)
    if isinstance(plan, SweepPlan):
        hint = "Click a point to open it as a comparison."
        blocks.chart(drawn, plan.kind, 380, hint, on_pick=open_point)
    else:
        blocks.chart(drawn, plan.kind, 380)
    if isinstance(plan, TuningPlan):
        action = text.guarded(train_best)
        st.button(
            "Train with the best values", type="primary", on_click=action, disabled=read_only()
        )
    blocks.table(outcome.table, f"{plan.kind}-table", drawn.title)
