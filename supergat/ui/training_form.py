"""The sidebar that sets up a run. It starts from the open run's own settings."""

import sys
import time
from contextlib import suppress
from functools import partial

import streamlit as st

from supergat.data.catalogue import dataset_titles, load_dataset
from supergat.errors import SpecError
from supergat.models import CHALLENGER, MODELS
from supergat.presets import default_arm, revised, shown_settings, starting_spec
from supergat.run import Run
from supergat.spec import DEVICES, SETTINGS, Arm, RunSpec
from supergat.ui import job_view, state, text
from supergat.ui.forms import Form, Values
from supergat.ui.jobs import read_only

MAIN = ("lambda_e", "p_e", "heads", "seeds")
SLIDERS = ("p_e", "heads", "layers")


def dataset_choice(run: Run) -> str:
    titles = dataset_titles()
    default = run.graph.name if run.graph.name in titles else next(iter(titles))
    dataset = state.choice(
        st.selectbox, "Dataset", "dataset", list(titles), default, format_func=titles.__getitem__
    )
    if run.recordings and run.graph.name not in titles:
        st.caption("This is not the graph of the open recording, whose features were not kept.")
    return dataset


def _spec(dataset: str, start: RunSpec, values: Values) -> RunSpec:
    settings = {name: values[name] for name in SETTINGS}
    return revised(dataset, start, values["models"], settings, values["alike"])


def _train(dataset: str, start: RunSpec, values: Values) -> None:
    job_view.start_training(load_dataset(dataset), _spec(dataset, start, values), values["device"])


def _exceptions(spec: RunSpec, shown: Values) -> list[str]:
    """What each model gets where that is not what the form shows."""
    lines = []
    for arm in spec.arms:
        names = [x for x in Arm.settings() if arm.model_info.supervised or x != "lambda_e"]
        if not arm.has_attention:
            lines.append(f"{arm.title} keeps its fixed recipe, with {arm.layers} layers.")
        elif own := [name for name in names if getattr(arm, name) != shown[name]]:
            values = (f"{SETTINGS[name].label.lower()} {getattr(arm, name)}" for name in own)
            lines.append(f"{arm.title} gets {', '.join(values)}.".replace("λ_e", "λ_E"))
    return lines


def _tuning_note(dataset: str, start: float) -> str:
    tuned, usual = default_arm(dataset, CHALLENGER), shown_settings(dataset, starting_spec(dataset))
    if start == usual["lambda_e"] != tuned.lambda_e:
        return (
            f"λ_E starts at {start:g} so that supervision shows; tuning chose {tuned.lambda_e:g}."
        )
    return ""


def training_form(run: Run, lead: Arm, busy: bool) -> None:
    """`lead` is the run's arm whose settings are shown."""
    dataset = dataset_choice(run)
    own = dataset == run.graph.name and bool(run.replicas)
    lead = run.trained_pair()[1] if own and lead.recorded else lead
    start = run.trained_spec.led_by(lead) if own else starting_spec(dataset)
    form, defaults = (
        Form(f"{run.id}-{lead.name}" if own else dataset),
        shown_settings(dataset, start),
    )
    for name in MAIN:
        form.setting(SETTINGS[name], defaults[name], name in SLIDERS)
    form.button("Train", partial(_train, dataset, start), width="stretch", disabled=busy)
    notes = st.container(gap="xxsmall")
    with st.expander("Advanced"):
        models = list(dict.fromkeys(arm.model for arm in start.arms))
        form.add(st.multiselect, "models", "Models", MODELS, models, lambda x: MODELS[x].title)
        explanation = "Otherwise MX and SD keep their own preset for what you leave unchanged."
        form.add(st.toggle, "alike", "Same settings for all", help=explanation)
        for name in (name for name in SETTINGS if name not in MAIN):
            form.setting(SETTINGS[name], defaults[name], name in SLIDERS)
        form.add(st.selectbox, "device", "Device", DEVICES)
    with notes, suppress(SpecError):  # each bad value is marked beside its control
        shown = form.values()
        for line in _exceptions(_spec(dataset, start, shown), shown):
            text.remark(line)
        text.remark(_tuning_note(dataset, shown["lambda_e"]))
    if read_only():
        st.caption("This app is read-only.")


def device_caption() -> None:
    """Call it last: finding out loads torch and tries the GPU, and the page should not wait."""
    slot = st.caption("Finding the device…")
    if "torch" not in sys.modules:
        time.sleep(2)  # on a small machine, the browser needs both cores to draw the first page
    from supergat.engine.routes import device_name

    name = device_name()
    words = "CPU (no CUDA GPU found)" if name == "cpu" else name
    slot.caption(f"Device: {text.literal(words)}")
