"""The sidebar that sets up an experiment."""

from contextlib import suppress
from typing import Any

import streamlit as st

from supergat.app import experiment_view
from supergat.app.forms.dataset_choice import OWN, dataset_choice, name_of_graph
from supergat.app.forms.form import Form, Values
from supergat.core.errors import SpecError
from supergat.core.settings import Setting
from supergat.core.words import counted
from supergat.data.catalogue import BUILT_IN, dataset_titles
from supergat.experiments.kinds import BENCHMARKS, GRID, SIZES, make_plan, plan_type_of
from supergat.experiments.plan import Plan
from supergat.experiments.ranges import OPTIONAL
from supergat.models.table import BASELINE, MODELS
from supergat.present import notation
from supergat.runs.presets import settings_for
from supergat.runs.run import Run
from supergat.runs.spec import SETTINGS

KINDS = {
    "sweep": "Sweep a setting",
    "benchmark": "Benchmark",
    "splits": "Several splits",
    "reproduce": "The paper's Table 2",
    "tuning": "Tune λ_2 and supervision",
    "links": "Held-out links",
    "noise": "False edges",
    "map": "Homophily × degree",
}
_SWEPT = (
    "lambda_p",
    "lambda_e",
    "readout",
    "p_e",
    "heads",
    "layers",
    "residual",
    GRID,
    "negatives",
    "inductive",
)
_PAPERS = ["cora", "citeseer", "pubmed"]
_TRIALS = Setting(
    "tune",
    int,
    0,
    "Tuning trials",
    "The trials on validation that each model gets on each dataset and split. 0 is no tuning.",
    step=1,
    options={},
    low=0,
    high=10_000,
)
_SPLITS = {
    "stored": "Each dataset's own",
    "random": "10 random ones",
    "scaffold": "10 by scaffold",
}


def _labels(titles: dict[str, str]) -> dict[str, Any]:
    """Return a picker's arguments for these options and their titles."""
    return {"options": titles, "format_func": lambda name: notation.unicode(titles[name])}


def _sweeps(dataset: str) -> dict[str, str]:
    """Return the labels of what can be swept on a dataset, by name."""
    useful = settings_for(dataset)
    labels = {}
    for name in _SWEPT:
        if name == GRID:
            labels[name] = "λ_E × p_e"
        elif name in useful:
            labels[name] = SETTINGS[name].label
    return labels


def _model_choice(form: Form, kind: str) -> None:
    """Add a picker for the model or models of this kind of experiment, if it has any."""
    fields = plan_type_of(kind).model_fields
    titles = {name: model.title for name, model in MODELS.items()}
    if "model" in fields:
        supervised = {name: title for name, title in titles.items() if MODELS[name].supervised}
        form.add(st.selectbox, "model", "Model", fields["model"].default, **_labels(supervised))
    elif "models" in fields:
        if kind not in BENCHMARKS:
            titles = {name: title for name, title in titles.items() if MODELS[name].score}
        start = list(SIZES[kind]["quick"].get("models", fields["models"].default))
        form.add(st.multiselect, "models", "Models", start, **_labels(titles))


def _datasets_choice(form: Form, kind: str, run: Run) -> None:
    """Add a picker for several datasets. A benchmark starts on the open run's."""
    if kind == "reproduce":
        titles = {name: BUILT_IN[name] for name in (*_PAPERS, "cora-linqs")}
        start = _PAPERS
    else:
        titles = dataset_titles()
        start = [name for name in [name_of_graph(run)] if name != OWN]
    form.add(st.multiselect, "datasets", "Datasets", start, **_labels(titles))


def _search_choice(form: Form) -> None:
    titles = {name: SETTINGS[name].label for name in OPTIONAL}
    explanation = "The weight decay and the weights of the losses are always tuned."
    form.add(st.multiselect, "search", "Tune these too", [], help=explanation, **_labels(titles))


def _benchmark_choices(form: Form) -> None:
    """Add the rarer choices of a benchmark."""
    explanation = "A dataset that stores one split is repeated over seeds."
    form.add(st.selectbox, "split", "Splits", "stored", help=explanation, **_labels(_SPLITS))
    titles = {name: model.title for name, model in MODELS.items()}
    explanation = "The model that all are compared with. It joins the others."
    form.add(st.selectbox, "baseline", "Baseline", BASELINE, help=explanation, **_labels(titles))
    _search_choice(form)


def _require_enough(kind: str, values: Values) -> None:
    """Refuse a form in which too few datasets or models are chosen."""
    if "datasets" in values and not values["datasets"]:
        raise SpecError(f"Choose at least {counted(1, 'dataset')}.")
    least_models = 2 if kind == "splits" else 1
    if "models" in values and len(values["models"]) < least_models:
        raise SpecError(f"Choose at least {counted(least_models, 'model')}.")


def experiment_form(run: Run) -> None:
    """Draw the form, which starts on the open run's dataset."""
    kind = st.selectbox("New experiment", key="kind", **_labels(KINDS))
    form = Form(kind)
    fixed = {}  # what the URL holds, and not the form
    if kind in ("benchmark", "reproduce"):
        _datasets_choice(form, kind, run)
    else:
        fixed["dataset"] = dataset_choice(run)
    if kind == "sweep":
        offered = _sweeps(fixed["dataset"])
        form.add(st.selectbox, "parameter", "Setting", next(iter(offered)), **_labels(offered))
    if kind == "tuning":
        _search_choice(form)
    if kind == "benchmark":
        _model_choice(form, kind)
        form.setting(_TRIALS, 0)
    size = st.segmented_control(
        "Size",
        list(SIZES[kind]),
        default="quick",
        required=True,
        format_func=str.title,
        help="Quick suits a laptop. Paper is the paper's own tuning budget.",
        width="stretch",
    )

    def plan(values: Values) -> Plan:
        _require_enough(kind, values)
        if kind == "benchmark" and values["seeds"] == SIZES[kind][size]["seeds"]:
            del values["seeds"]  # left alone, so a dataset with several splits has fewer on each
        return make_plan(kind, size, **fixed, **values)

    form.button("Start", lambda values: experiment_view.start(plan(values)), width="stretch")
    effort = st.empty()
    with st.expander("Advanced"):
        for name in ("seeds", "epochs"):
            default = SIZES[kind][size].get(name, Plan.model_fields[name].default)
            form.setting(SETTINGS[name], default)
        if kind == "benchmark":
            _benchmark_choices(form)
        else:
            _model_choice(form, kind)
    with suppress(SpecError):  # it is shown beside its control, or when Start is pressed
        chosen = plan(form.values())
        effort.caption(
            f"{counted(chosen.replicas, 'model')} to train, up to {chosen.epochs:,} epochs each."
        )
