"""The form that makes a synthetic graph."""

import streamlit as st

from supergat.app import state, text
from supergat.app.forms.form import Form, Values
from supergat.app.jobs import require_writable
from supergat.core.settings import Spec, setting
from supergat.data import catalogue
from supergat.data.synthetic import synthetic_graph

_REPLACE = "Replace a dataset of this name"


class GeneratorSettings(Spec):
    """The settings of a synthetic graph."""

    nodes: int = setting(2000, "Nodes", "The graph's size.", ge=30, le=200_000)
    homophily: float = setting(
        0.8, "Homophily", "Share of edges within a class.", ge=0, le=1, step=0.05
    )
    degree: float = setting(4.0, "Mean degree", "Neighbours of a node.", ge=1, le=40, step=0.5)
    classes: int = setting(5, "Classes", "All of one size.", ge=2, le=10)
    features: int = setting(32, "Features", "Noisy hints of the class.", ge=1, le=200)
    seed: int = setting(0, "Seed", "The same seed gives the same graph.", ge=0, le=10**6)


def _generate(values: Values) -> None:
    require_writable()
    overwrite = values.pop("replace")
    name = catalogue.free_name(values.pop("name"), overwrite, f"tick “{_REPLACE}”")
    catalogue.save_dataset(synthetic_graph(name, **values), overwrite)
    st.session_state["added"] = name
    state.put(dataset=name, tab=None)


def generator_form() -> None:
    """Draw the form, whose button saves the graph as a dataset."""
    text.remark("A random-partition graph whose features are noisy hints of the class.")
    form = Form("generator")
    columns = [*st.columns(3), *st.columns(3)]
    for column, field in zip(columns, GeneratorSettings.settings().values(), strict=True):
        with column:
            form.setting(field, field.default)
    form.add(st.text_input, "name", "Dataset name", "synthetic", width=260)
    explanation = "Saved runs keep their own copy of the old graph."
    form.add(st.checkbox, "replace", _REPLACE, False, help=explanation)
    form.button("Generate", _generate)
