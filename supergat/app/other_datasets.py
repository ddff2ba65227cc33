"""The open run's box plots beside those of other runs, which the viewer picks."""

import streamlit as st

from supergat.analysis.results.lineup import line_up
from supergat.analysis.views import View
from supergat.app import blocks, current, state, text
from supergat.app.header import run_labels
from supergat.core.errors import SpecError, StoreError
from supergat.present import notation
from supergat.present.charts.of_lineup import boxes_of
from supergat.present.findings.third_observation import judged

MOST_OTHERS = 3  # whose panels fit beside the open run's
CHART_HEIGHT = 400


def _pick_others(view: View) -> list[str]:
    """Draw a picker that is tied to the URL, and return the ids of the runs that it holds."""
    labels = run_labels(view.run)
    linked = [run_id for run_id in (state.get("beside") or "").split(",") if run_id]
    for run_id in linked:
        if run_id not in labels:
            state.ignored(f"There is no run {run_id[:40]!r}.")
    del labels[view.run.id]
    chosen = [run_id for run_id in dict.fromkeys(linked) if run_id in labels][:MOST_OTHERS]

    def keep(run_ids: list[str]) -> None:
        state.put(beside=",".join(run_ids) or None)

    keep(chosen)
    state.control(
        st.multiselect,
        "The paper's third observation is that PubMed has more outlying non-edges than Cora and "
        "CiteSeer. One run cannot judge that, so add others.",
        "beside",
        chosen,
        keep,
        options=list(labels),
        format_func=lambda run_id: notation.unicode(labels[run_id]),
        max_selections=MOST_OTHERS,
        placeholder="Runs on other datasets",
    )
    return chosen


def show(view: View) -> None:
    """Offer other runs, and judge the paper's third observation on those that are picked."""
    run_ids = _pick_others(view)
    if not run_ids:
        return
    named = view.query()  # it names a model only if the viewer chose one
    try:
        others = [current.run_called(run_id)[0] for run_id in run_ids]
        lineup = line_up(
            [view.run, *others],
            left=named.get("left"),
            right=named.get("right"),
            seed=view.seed,
            layer=view.layer,
            head=view.head,
        )
    except (SpecError, StoreError) as error:
        text.notice(str(error))
        return
    text.opening(judged(lineup))
    blocks.chart(boxes_of(lineup, view.magnify), "boxes-by-dataset", CHART_HEIGHT)
