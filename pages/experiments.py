"""Does supervision help, and when?"""

import streamlit as st

from supergat.app import current, experiment_view, state, text
from supergat.app.forms.experiment_form import experiment_form
from supergat.app.header import run_picker
from supergat.experiments.catalogue import Experiment, list_experiments
from supergat.present.notation import unicode
from supergat.store.experiments import EXAMPLES, STUDY, ExperimentFolder

run = current.begin().run
with st.sidebar:
    run_picker(run)
    experiment_form(run)

listed = {line.id: line for line in list_experiments()}
wanted = state.get("experiment")
if wanted and wanted not in listed:
    text.flash(f"There is no experiment {wanted[:80]!r}. It may have been deleted.")
    state.put(experiment=None)


def label(experiment_id: str) -> str:
    line = listed[experiment_id]
    title = "Unreadable" if line.status == "unreadable" else unicode(line.title)
    if line.id == STUDY:
        title = "When does supervision help?"
    return f"Example: {title}" if line.id in EXAMPLES else f"{title} ({line.id})"


with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    chosen = state.choice(
        st.selectbox,
        "Saved experiments",
        "experiment",
        options=list(listed),
        default=next(iter(listed)),  # the newest
        format_func=label,
        label_visibility="collapsed",
    )
    experiment_view.delete_button(chosen, ExperimentFolder(chosen).delete)
state.put(experiment=chosen)  # or another viewer's new experiment would replace it
experiment = Experiment.open(chosen)
with st.container():
    experiment_view.controls(experiment)
outcome = experiment.outcome()
if outcome:
    experiment_view.show_outcome(experiment, outcome)
else:
    text.finding(f"{experiment.plan.title}: results appear here as each part finishes.")
