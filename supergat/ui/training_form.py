"""The sidebar that sets up a run."""

from typing import Any

import streamlit as st

from supergat.data.catalogue import dataset_titles, load_dataset
from supergat.models import CHALLENGER, MODELS, PAIR
from supergat.presets import make_spec
from supergat.settings import Setting
from supergat.spec import DEVICES, SETTINGS
from supergat.ui import job_view, state, text
from supergat.ui.jobs import read_only

MAIN = ("lambda_e", "p_e", "heads", "seeds")
SLIDERS = ("p_e", "heads", "layers")


def dataset_choice() -> str:
    titles = dataset_titles()
    options = list(titles)
    return state.choice(
        st.selectbox, "Dataset", "dataset", options, options[0], format_func=titles.__getitem__
    )


def _kept(dataset: str, name: str) -> dict[str, Any]:
    """Each dataset has its own widgets, so each starts from its own defaults."""
    return {"key": f"{name}-{dataset}", "persist_state": "session"}


def _control(dataset: str, setting: Setting, default: Any) -> Any:
    common = {"help": setting.help, **_kept(dataset, setting.name)}
    if setting.kind is bool:
        return st.toggle(setting.label, default, **common)
    if options := setting.options:
        index = list(options).index(default)
        return st.selectbox(setting.label, options, index, options.__getitem__, **common)
    widget: Any = st.slider if setting.name in SLIDERS else st.number_input
    numbers = map(setting.kind, (setting.low, setting.high, default, setting.step))
    return widget(setting.label, *numbers, format="%g", **common)


def training_form(busy: bool) -> None:
    """Settings left at their default are not passed on, so each model keeps its own preset."""
    dataset = dataset_choice()
    spec = make_spec(dataset)
    defaults = dict(spec) | dict(spec.arm(CHALLENGER)) | {"seeds": len(spec.seeds)}
    settings = {name: _control(dataset, SETTINGS[name], defaults[name]) for name in MAIN}
    pressed = st.button("Train", type="primary", width="stretch", disabled=busy or read_only())
    with st.expander("Advanced"):
        models = st.multiselect(
            "Models",
            MODELS,
            PAIR,
            lambda name: MODELS[name].title,
            help="GCN and MLP are fixed baselines. MX and SD keep their own preset for any "
            "setting that you leave at its default.",
            **_kept(dataset, "models"),
        )
        for name in (name for name in SETTINGS if name not in MAIN):
            settings[name] = _control(dataset, SETTINGS[name], defaults[name])
        device = st.selectbox("Device", DEVICES, **_kept("all", "device"))
    if read_only():
        st.caption("This app is read-only.")
    if pressed and not busy:
        changed = {name: x for name, x in settings.items() if x != defaults[name]}
        text.guarded(
            lambda: job_view.start_training(
                load_dataset(dataset), make_spec(dataset, models, **changed), device
            )
        )()
        st.rerun()


def device_caption() -> None:
    """Call it last: finding out loads torch and tries the GPU, and the page should not wait."""
    slot = st.caption("Finding the device…")
    from supergat.engine.routes import device_name

    name = device_name()
    words = "CPU (no CUDA GPU found)" if name == "cpu" else name
    slot.caption(f"Device: {text.literal(words)}")
