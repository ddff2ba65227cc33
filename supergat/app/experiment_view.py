"""Running an experiment, and showing it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from supergat.app import benchmark_view, blocks, job_view, kept_runs, state, text
from supergat.app.jobs import JOBS, Job, read_only, require_writable
from supergat.data.catalogue import load_dataset
from supergat.experiments.benchmark.report import Report
from supergat.experiments.catalogue import Experiment
from supergat.experiments.plan import Outcome, Plan
from supergat.experiments.sweep import SweepPlan
from supergat.experiments.tuning import TuningPlan
from supergat.present.charts.of_experiments import experiment_chart
from supergat.store.experiments import EXAMPLES


def _job(experiment: Experiment) -> Job:
    def work(job: Job) -> None:
        experiment.execute(watch=job.watch, stop=job.stop)

    return Job(experiment.id, experiment.plan.title, work, is_experiment=True)


def start(plan: Plan) -> None:
    """Save a new experiment, put it in the queue and open it."""
    job = job_view.submit(plan, lambda: _job(Experiment.create(plan)))
    state.put(experiment=job.id)


@st.fragment(run_every=1)
def _progress(job: Job, experiment: Experiment, finished_rows: int) -> None:
    """Show the job's progress, and redraw the page when there are new results."""
    job_view.status(job)
    if len(experiment.folder.rows()) != finished_rows:
        st.rerun()


def controls(experiment: Experiment) -> None:
    """Show the experiment's progress, or else why it is not finished and a button to resume."""
    job = JOBS.get(experiment.id)
    plan = experiment.plan
    status = experiment.status
    if job and not job.done.is_set():
        _progress(job, experiment, len(experiment.folder.rows()))
        return
    problem = job.error if job and job.error else experiment.problem
    if problem:
        text.problem(problem)
    if status == "running":
        text.notice("Another process is running this experiment. Reload to see its latest results.")
    elif status == "unfinished" and getattr(plan, "shared", False):
        text.notice("This study is in a shared database, so only the command line can resume it.")
    elif status == "unfinished" and plan.own:
        text.notice(
            "This experiment is not finished. It has models of your own, whose code it does not "
            "keep, so resume it from Python or the command line."
        )
    elif status == "unfinished":
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.notice("This experiment is not finished. Its finished parts are kept.")
            st.button(
                "Resume",
                on_click=text.guarded(JOBS.submit),
                args=(_job(experiment),),
                disabled=read_only(),
            )


def delete_button(experiment_id: str, delete: Callable[[], None]) -> None:
    """Offer to delete an experiment, and take it out of the queue if it waits there."""

    def confirmed() -> None:
        require_writable()
        job = JOBS.get(experiment_id)
        if job and not job.started:
            JOBS.request_stop(job)
        delete()
        state.put(experiment=None)

    if experiment_id in EXAMPLES:
        return
    with st.popover("Delete", disabled=read_only(), key=f"drop-{experiment_id}"):
        st.button("Delete this experiment", type="primary", on_click=text.guarded(confirmed))


def _open_point(experiment: Experiment, plan: SweepPlan, name: str) -> None:
    """Open one point of a sweep as a run on the Compare page."""
    kept_runs.compare(experiment, partial(plan.open_point, experiment.folder, name), right=name)


@text.guarded
def _train_best(experiment: Experiment, plan: TuningPlan) -> None:
    experiment.require_same_graphs()
    job_view.start_training(load_dataset(plan.dataset), plan.best_spec(experiment.rows()))
    state.leave_for("compare")


def show_outcome(experiment: Experiment, outcome: Outcome) -> None:
    """Show an experiment's finding, its chart and its table."""
    plan = experiment.plan
    if isinstance(outcome, Report):
        benchmark_view.show(experiment, outcome)
        return
    text.finding(outcome.sentence)
    drawn = experiment_chart(plan, outcome)
    if isinstance(plan, SweepPlan):
        hint = "Click a point to open it as a comparison."
        blocks.chart(drawn, plan.kind, 380, hint, on_pick=partial(_open_point, experiment, plan))
    else:
        blocks.chart(drawn, plan.kind, 380)
    if isinstance(plan, TuningPlan):
        st.button(
            "Train with the best values",
            type="primary",
            on_click=_train_best,
            args=(experiment, plan),
            disabled=read_only(),
        )
    blocks.table(outcome.table, f"{plan.kind}-table", drawn.title)
