"""The sidebar that sets up a run."""

from typing import Any

import streamlit as st

from supergat.data.catalogue import dataset_titles, load_dataset
from supergat.presets import DEFAULT_MODELS, DEFAULT_SEEDS, make_spec
from supergat.spec import DEVICES, MODEL_TITLES, MODELS, RANGES, Arm
from supergat.ui import job_view, state, text
from supergat.ui.jobs import read_only

STOPPING = {
    "both": "Validation accuracy and loss",
    "loss": "Validation loss",
    "accuracy": "Validation accuracy",
}
_STEPS = {
    "lambda_e": 0.5,
    "p_e": 0.05,
    "lambda_2": 1e-4,
    "dropout": 0.05,
    "learning_rate": 1e-3,
    "epochs": 50,
}


def dataset_choice() -> str:
    titles = dataset_titles()
    options = list(titles)
    return state.choice(
        st.selectbox, "Dataset", "dataset", options, options[0], format_func=titles.__getitem__
    )


def _kept(dataset: str, name: str) -> dict[str, Any]:
    """Each dataset has its own widgets, so each starts from its own defaults."""
    return {"key": f"{name}-{dataset}", "persist_state": "session"}


def _number(dataset: str, name: str, default: float, slider: bool = False) -> Any:
    low, high, label, explanation = RANGES[name]
    kind = type(default)
    widget: Any = st.slider if slider else st.number_input
    return widget(
        label,
        kind(low),
        kind(high),
        default,
        step=_STEPS.get(name, 1),
        format="%d" if kind is int else "%.2f" if slider else "%g",
        help=explanation,
        **_kept(dataset, name),
    )


def _advanced(dataset: str, arm: Arm) -> dict[str, Any]:
    spec = make_spec(dataset)

    def select(
        label: str, name: str, options: dict[Any, str], default: Any, explanation: str
    ) -> Any:
        index = list(options).index(default)
        return st.selectbox(
            label, options, index, options.__getitem__, help=explanation, **_kept(dataset, name)
        )

    splits = {"stored": "The dataset's own", "random": "Seeded random"}
    negatives = {"uniform": "Uniform", "two-hop": "Two hops away"}
    network = ("hidden", "output_heads", "dropout", "learning_rate", "lambda_2")
    return {
        **{name: _number(dataset, name, getattr(arm, name)) for name in network},
        **{name: _number(dataset, name, getattr(spec, name)) for name in ("epochs", "patience")},
        "stopping": select(
            "Stopping rule", "stopping", STOPPING, spec.stopping, "What picks the kept epoch."
        ),
        "split": select(
            "Split", "split", splits, "stored", "Which nodes train, validate and test."
        ),
        "split_number": st.number_input(
            "Split number",
            0,
            10**6,
            help="The random split's seed, or which of several stored splits.",
            **_kept(dataset, "split_number"),
        ),
        "negatives": select(
            "Negatives", "negatives", negatives, "uniform", "Where non-edges are drawn."
        ),
        "inductive": st.toggle(
            "Inductive",
            help="Hide validation and test nodes, and their edges, during training.",
            **_kept(dataset, "inductive"),
        ),
    }


def training_form(busy: bool) -> None:
    """Settings left at their default are not passed on, so each model keeps its own preset."""
    dataset = dataset_choice()
    arm = make_spec(dataset).arm("supergat")
    settings: dict[str, Any] = {
        "lambda_e": _number(dataset, "lambda_e", arm.lambda_e),
        "p_e": _number(dataset, "p_e", arm.p_e, slider=True),
        "heads": _number(dataset, "heads", arm.heads, slider=True),
        "seeds": _number(dataset, "seeds", DEFAULT_SEEDS),
    }
    pressed = st.button("Train", type="primary", width="stretch", disabled=busy or read_only())
    with st.expander("Advanced"):
        models = st.multiselect(
            "Models",
            MODELS,
            DEFAULT_MODELS,
            MODEL_TITLES.__getitem__,
            help="GCN and MLP are fixed baselines. MX and SD keep their own preset for any "
            "setting that you leave at its default.",
            **_kept(dataset, "models"),
        )
        settings |= _advanced(dataset, arm)
        device = st.selectbox("Device", DEVICES, **_kept("all", "device"))
    if read_only():
        st.caption("This app is read-only.")
    if pressed and not busy:
        changed = {name: x for name, x in settings.items() if x != getattr(arm, name, None)}
        text.guarded(
            lambda: job_view.start_training(
                load_dataset(dataset), make_spec(dataset, models, **changed), device
            )
        )()
        st.rerun()


def device_caption() -> None:
    """Call it last: finding out loads torch, and the page should not wait for that."""
    from supergat.engine.devices import choose_device, describe

    found = describe(choose_device("auto"))
    st.caption("Device: CPU (no CUDA GPU found)" if found == "cpu" else f"Device: GPU, {found}")
