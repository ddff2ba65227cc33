"""Starting an experiment, and showing one."""

from typing import Any

import streamlit as st

from supergat.analysis.statistics import counted
from supergat.data.catalogue import BUILT_IN, load_dataset
from supergat.experiments.catalogue import GRID, SIZES, Experiment, make_plan
from supergat.experiments.plan import Outcome, Plan
from supergat.experiments.sweep import SweepPlan, save_point
from supergat.experiments.tuning import TuningPlan
from supergat.figures.experiments import experiment_chart
from supergat.spec import SETTINGS
from supergat.store.runs import EXAMPLE
from supergat.ui import blocks, job_view, state, text
from supergat.ui.jobs import JOBS, Job, read_only, require_writable
from supergat.ui.training_form import dataset_choice

KINDS = {
    "sweep": "Sweep a setting",
    "table": "The paper's Table 2",
    "tuning": "Tune λ_2 and λ_E",
    "links": "Held-out links",
    "noise": "False edges",
    "map": "Homophily × degree",
}
_SWEEPS = {
    "lambda_e": "λ_E",
    "p_e": "p_e",
    "heads": "Heads",
    "layers": "Layers",
    GRID: "λ_E × p_e",
    "negatives": "Two-hop negatives",
    "inductive": "Inductive setting",
}


def _submit(experiment: Experiment) -> None:
    def work(job: Job) -> None:
        experiment.execute(watch=job.watch, stop=job.stop)

    JOBS.submit(Job(experiment.id, experiment.plan.title, work))
    state.put(experiment=experiment.id)


def _start(plan: Plan) -> None:
    require_writable()
    _submit(Experiment.create(plan))


def experiment_form() -> None:
    kind = st.selectbox("New experiment", KINDS, format_func=KINDS.__getitem__, key="kind")
    settings: dict[str, Any] = {}
    if kind == "table":
        papers = ["cora", "citeseer", "pubmed"]
        settings["datasets"] = st.multiselect(
            "Datasets", [*papers, "cora-linqs"], papers, BUILT_IN.__getitem__
        )
    else:
        settings["dataset"] = dataset_choice()
    if kind == "sweep":
        settings["parameter"] = st.selectbox("Setting", _SWEEPS, format_func=_SWEEPS.__getitem__)
    if kind == "tuning":
        settings["tune_p_e"] = st.toggle("Search p_e too")
    sizes = list(SIZES[kind])
    explanation = "Quick suits a laptop. Paper is the paper's own tuning budget."
    size = st.segmented_control(
        "Size",
        sizes,
        default="quick",
        required=True,
        format_func=str.title,
        help=explanation,
        width="stretch",
    )
    button = st.container()
    with st.expander("Advanced"):
        for name in ("seeds", "epochs"):
            setting = SETTINGS[name]
            default = SIZES[kind][size].get(name, Plan.model_fields[name].default)
            key = f"{name}-{kind}-{size}"
            settings[name] = st.number_input(
                setting.label, setting.low, setting.high, default, key=key, help=setting.help
            )
    start = text.guarded(lambda: _start(make_plan(kind, size, **settings)))
    button.button("Start", type="primary", width="stretch", disabled=read_only(), on_click=start)
    if settings.get("datasets", True):
        plan = make_plan(kind, size, **settings)
        button.caption(
            f"{counted(plan.replicas, 'model')} to train, up to {plan.epochs:,} epochs each."
        )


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
                "Resume", on_click=text.guarded(_submit), args=(experiment,), disabled=read_only()
            )


def delete_button(experiment_id: str, delete: Any) -> None:
    def confirmed() -> None:
        require_writable()
        job = JOBS.get(experiment_id)
        if job and not job.started:
            JOBS.request_stop(job)
        delete()
        state.put(experiment=None)

    with st.popover(
        "Delete", disabled=read_only() or experiment_id == EXAMPLE, key=f"drop-{experiment_id}"
    ):
        st.button("Delete this experiment", type="primary", on_click=text.guarded(confirmed))


def _go_to_compare() -> None:
    st.session_state["leave-for-compare"] = True  # a callback cannot switch pages itself


def show_outcome(experiment: Experiment, outcome: Outcome) -> None:
    plan = experiment.plan

    def open_point(name: str) -> None:
        assert isinstance(plan, SweepPlan)
        if read_only():
            run = plan.open_point(experiment.folder, name)
            JOBS.keep_unsaved(run, "")
        else:
            run = save_point(plan, experiment.folder, name)
        state.open_run(run.id)
        _go_to_compare()

    def train_best() -> None:
        assert isinstance(plan, TuningPlan)
        experiment.require_same_graphs()
        job_view.start_training(load_dataset(plan.dataset), plan.best_spec(experiment.rows()))
        _go_to_compare()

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
