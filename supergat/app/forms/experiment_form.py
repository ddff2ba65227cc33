"""The sidebar that sets up an experiment."""

from contextlib import suppress
from typing import Any

import streamlit as st

from supergat.app import experiment_view
from supergat.app.forms.dataset_choice import dataset_choice
from supergat.app.forms.form import Form, Values
from supergat.core.errors import SpecError
from supergat.core.words import counted
from supergat.data.catalogue import BUILT_IN
from supergat.experiments.catalogue import GRID, PLANS, SIZES, make_plan
from supergat.experiments.plan import Plan
from supergat.models.table import MODELS
from supergat.present import notation
from supergat.runs.presets import settings_for
from supergat.runs.run import Run
from supergat.runs.spec import SETTINGS

KINDS = {
    "sweep": "Sweep a setting",
    "splits": "Random splits",
    "table": "The paper's Table 2",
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
    fields = PLANS[kind].model_fields
    titles = {name: model.title for name, model in MODELS.items()}
    if "model" in fields:
        supervised = {name: title for name, title in titles.items() if MODELS[name].supervised}
        form.add(st.selectbox, "model", "Model", fields["model"].default, **_labels(supervised))
    elif "models" in fields:
        if kind in ("tuning", "links"):
            titles = {name: title for name, title in titles.items() if MODELS[name].score}
        most = 2 if kind == "splits" else None
        start = list(fields["models"].default)
        form.add(st.multiselect, "models", "Models", start, max_selections=most, **_labels(titles))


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
    if kind == "table":
        titles = {name: BUILT_IN[name] for name in (*_PAPERS, "cora-linqs")}
        form.add(st.multiselect, "datasets", "Datasets", _PAPERS, **_labels(titles))
    else:
        fixed["dataset"] = dataset_choice(run)
    if kind == "sweep":
        offered = _sweeps(fixed["dataset"])
        form.add(st.selectbox, "parameter", "Setting", next(iter(offered)), **_labels(offered))
    if kind == "tuning":
        form.add(st.toggle, "tune_p_e", "Search p_e too", False)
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
        return make_plan(kind, size, **fixed, **values)

    form.button("Start", lambda values: experiment_view.start(plan(values)), width="stretch")
    effort = st.empty()
    with st.expander("Advanced"):
        for name in ("seeds", "epochs"):
            default = SIZES[kind][size].get(name, Plan.model_fields[name].default)
            form.setting(SETTINGS[name], default)
        _model_choice(form, kind)
    with suppress(SpecError):  # it is shown beside its control, or when Start is pressed
        chosen = plan(form.values())
        effort.caption(
            f"{counted(chosen.replicas, 'model')} to train, up to {chosen.epochs:,} epochs each."
        )
