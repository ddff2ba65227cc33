"""The sidebar that sets up a run. It starts from the open run's own settings."""

import sys
import time
from contextlib import suppress

import streamlit as st

from supergat.app import job_view, text
from supergat.app.forms.dataset_choice import OWN, dataset_choice, graph_called, name_of_graph
from supergat.app.forms.form import Form, Values
from supergat.app.jobs import JOBS, Job, read_only
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.settings import Setting
from supergat.core.split import TRAIN
from supergat.core.words import counted, joined
from supergat.data.catalogue import stored_dataset
from supergat.models.arm import Arm
from supergat.models.readouts.registry import READOUTS
from supergat.models.table import CHALLENGER, MODELS
from supergat.runs.described import Described, described
from supergat.runs.model import Model
from supergat.runs.names import arms_using, setting_words
from supergat.runs.presets import (
    default_arm,
    is_built_in,
    revised,
    shown_settings,
    starting_spec,
)
from supergat.runs.run import Run
from supergat.runs.spec import DEVICES, SETTINGS, RunSpec

MAIN = {
    "nodes": ("lambda_e", "p_e", "heads", "seeds"),
    "graphs": ("readout", "lambda_e", "heads", "seeds"),
    "marks": ("readout", "lambda_p", "lambda_e", "seeds"),
}


def _spec(dataset: Described, start: RunSpec, values: Values) -> RunSpec:
    """Return the starting spec with the form's values."""
    settings = {name: values[name] for name in SETTINGS if name in values}
    if "lambda_p" in values and not READOUTS[values["readout"]].scorer:
        settings["lambda_p"] = 0.0
    return revised(dataset, start, values["models"], settings, values["alike"])


def _exceptions(spec: RunSpec, shown: Values) -> list[str]:
    """Say what each model gets where that is not what the form shows."""
    lines = []
    if shown.get("lambda_p") and not any(arm.scores_nodes for arm in spec.arms):
        readout = setting_words("readout", shown["readout"])
        lines.append(f"The {readout} has no scores to supervise, so λ_P does nothing.")
    for arm in spec.arms:
        if not arm.has_attention:
            lines.append(f"{arm.title} keeps its fixed recipe, with {arm.layers} layers.")
            continue
        used = [name for name in Arm.settings() if name in shown and arms_using(name, [arm])]
        differing = [name for name in used if getattr(arm, name) != shown[name]]
        if differing:
            values = (setting_words(name, getattr(arm, name)) for name in differing)
            lines.append(f"{arm.title} gets {', '.join(values)}.")
    return lines


def _tuning_note(dataset: Described, lambda_e: float) -> str:
    """Explain the starting λ_E, if the form shows that and tuning chose another."""
    tuned = default_arm(dataset, CHALLENGER).lambda_e
    usual = shown_settings(dataset, starting_spec(dataset))["lambda_e"]
    if lambda_e == usual and usual != tuned:
        return f"λ_E starts at {lambda_e:g} so that supervision shows; tuning chose {tuned:g}."
    return ""


def _defaults_note(graph: Graph | None) -> str:
    """Say which recipe a user's dataset starts from, and why."""
    if graph is None or is_built_in(graph):
        return ""
    task = graph.task
    dataset = described(graph)
    arm = default_arm(dataset, CHALLENGER)
    names = ("layers", "residual", "batch_size" if graph.collection else "dropout")
    defaults = joined(setting_words(name, getattr(arm, name)) for name in names)
    training = f"{len(task.examples_in(TRAIN)):,} of {counted(len(task.labels), task.unit)} train"
    return f"{training}, which counts as {dataset.recipe}, so the defaults are {defaults}."


def _metric_setting(graph: Graph | None) -> Setting:
    """Return the setting `metric`, with only the options that suit a dataset."""
    setting = SETTINGS["metric"]
    if graph is None:  # one of the paper's graphs, which has yet to be downloaded
        return setting._replace(options={setting.default: setting.options[setting.default]})
    suitable = {}
    for name, label in setting.options.items():
        with suppress(SpecError):
            graph.judged_by(name)
            suitable[name] = label
    return setting._replace(options=suitable)


def _form_for(subject: str) -> Form:
    """Return the form, afresh if it is now about another run, job or dataset."""
    last_subject = st.session_state.get("form-subject")
    st.session_state["form-subject"] = subject
    last_job = JOBS.get(last_subject)
    failed = bool(last_job and last_job.error)
    form = Form("training", afresh=last_subject != subject and not failed, marks_changes=True)
    if failed:  # the viewer will want to mend the changes that led to it
        form.keep_all()
    return form


def _advanced_fields(form: Form, start: RunSpec, defaults: Values, graph: Graph | None) -> None:
    """Add the models, the settings in `defaults`, and the device."""
    models = [arm.model for arm in start.arms]
    choices: Values = {"options": MODELS, "format_func": lambda name: MODELS[name].title}
    form.add(st.multiselect, "models", "Models", models, **choices)
    explanation = "Otherwise each model keeps its own preset for what you leave unchanged."
    form.add(st.toggle, "alike", "Same settings for all", False, help=explanation)
    settings = SETTINGS | {"metric": _metric_setting(graph)}
    for name, default in defaults.items():
        form.setting(settings[name], default)
    st.selectbox("Device", DEVICES, key="device", persist_state="session")


def _show_notes(dataset: Described, start: RunSpec, values: Values) -> None:
    for line in _exceptions(_spec(dataset, start, values), values):
        text.remark(line)
    text.remark(_tuning_note(dataset, values["lambda_e"]))
    if dataset.kind == "graphs":
        text.remark("This dataset has no marks, so only its edges can supervise attention.")


def _spec_in_view(run: Run, shown: Model) -> RunSpec:
    """Return a run's spec with one arm of each model, and of its series only the one in view."""
    arm = shown.arm or run.trained_pair()[1]
    spec = run.trained_spec
    if run.series_of(Model.of(arm)):
        arms = [each for each in spec.arms if each == arm or not run.series_of(Model.of(each))]
        spec = spec.changed(arms=arms)
    return spec.one_arm_per_model(arm)


def training_form(run: Run, shown: Model, job: Job | None) -> None:
    """Draw the form. It starts from the job's settings, or else from those of the model in view."""
    training = job.training if job else None  # the job drops it when it ends
    graph: Graph | None
    if job and training:
        graph, spec = training
        st.selectbox("Dataset", [graph.title], disabled=True)
        subject = job.id
        dataset = described(graph)
        start = spec.one_arm_per_model()
    else:
        chosen = dataset_choice(run, offer_own=run.graph.num_features > 0)
        graph = run.graph if chosen == OWN else stored_dataset(chosen)
        dataset = described(run.graph if chosen == OWN else chosen)
        if run.trained and chosen == name_of_graph(run):
            subject = run.id
            start = _spec_in_view(run, shown)
        else:
            subject = f"dataset {chosen}"
            start = starting_spec(dataset)

    def train(values: Values) -> None:
        spec = _spec(dataset, start, values)
        job_view.start_training(graph_called(chosen, run), spec, st.session_state["device"])

    form = _form_for(subject)
    defaults = shown_settings(dataset, start)
    main = MAIN[dataset.kind]
    for name in main:
        form.setting(SETTINGS[name], defaults[name])
    form.button("Train", train, width="stretch", disabled=job is not None)
    notes = st.container(gap="xxsmall")
    with st.expander("Advanced"):
        others = {name: value for name, value in defaults.items() if name not in main}
        _advanced_fields(form, start, others, graph)
    with notes, suppress(SpecError):  # each bad value is marked beside its control
        _show_notes(dataset, start, form.values())
        text.remark(_defaults_note(graph))


def device_caption() -> None:
    """Name the device, and say how to mend a GPU that torch cannot use.

    Call it last: finding out loads torch and tries the GPU, and the page should not wait.
    """
    slot = st.caption("Finding the device…")
    if "torch" not in sys.modules:
        time.sleep(2)  # on a small machine, the browser needs both cores to draw the first page
    from supergat.training.engine import torch_builds
    from supergat.training.engine.routes import device_name

    name = device_name()
    words = "CPU (no CUDA GPU found)" if name == "cpu" else name
    slot.caption(f"Device: {text.literal(words)}")
    remedy = torch_builds.remedy()
    if remedy and name.startswith("cpu") and not read_only():
        st.caption(text.literal(remedy.advice))
        if remedy.command:
            st.code(remedy.command, "text", wrap_lines=True)
