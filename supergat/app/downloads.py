"""Download buttons. Files are built only when a button is pressed."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from supergat.analysis.views import View
from supergat.app import text
from supergat.app.jobs import read_only
from supergat.present.charts.elements import Chart
from supergat.present.export import recipe
from supergat.present.export.files import content
from supergat.present.export.tables import table_bytes
from supergat.runs.model import having, left_out

_PICTURES = {"SVG": "svg", "PNG": "png", "PDF": "pdf"}
_HELP = {"pdf": "One column of a paper wide.", "csv": "Raw columns, for programs."}


def button(
    label: str, file_name: str, build: Callable[[], bytes], explanation: str | None = None
) -> None:
    key = f"download-{file_name}"
    st.download_button(label, build, file_name, key=key, help=explanation, on_click="ignore")


def _menu(name: str, formats: dict[str, str], build: Callable[[str, bool], bytes]) -> None:
    """Draw a Download menu with a button for each format.

    `formats` maps labels to endings. `build` takes an ending, and whether to add the title.
    """
    with st.popover("Download", key=f"save-{name}"):
        row = st.container(horizontal=True)
        explanation = "Names the dataset, models, layer, head and seeds. A paper sets its own."
        title = st.toggle("With title", True, f"title-{name}", explanation)
        with row:
            for label, kind in formats.items():
                button(label, f"{name}.{kind}", partial(build, kind, title), _HELP.get(kind))


def chart_menu(chart: Chart, name: str) -> None:
    def build(kind: str, title: bool) -> bytes:
        from supergat.present.export.images import chart_bytes  # matplotlib is slow to import

        return chart_bytes(chart, kind, title)

    _menu(name, _PICTURES, build)


def table_formats_menu(name: str, build: Callable[[str, bool], bytes]) -> None:
    """Draw a table's Download menu. `build` takes an ending, and whether to add the title."""
    _menu(name, {"CSV": "csv", "LaTeX": "tex"}, build)


def table_menu(table: pd.DataFrame, name: str, title: str, notices: Sequence[str] = ()) -> None:
    def build(kind: str, titled: bool) -> bytes:
        return table_bytes(table, kind, title if titled else "", notices)

    table_formats_menu(name, build)


def _offer(view: View, label: str, what: str, ending: str, explanation: str) -> None:
    """Draw a button for one of the run's exports, which `what` names as `supergat export` does."""

    def build() -> bytes:
        return b"".join(content(view, what, ending, seed=view.seed))

    button(label, f"{view.run.id}-{what}.{ending}", build, explanation)


def _whole_run_buttons(view: View) -> None:
    """Offer the files that show, carry or repeat the run."""
    offer = partial(_offer, view)
    with st.container(horizontal=True):
        offer("Explorer", "explorer", "html", "One file to share; needs no server.")
        offer("Offline report", "report", "html", "The findings and the explorer in one file.")
        if not read_only():
            explanation = "For another Runs page. It holds the whole dataset, and your bookmarks."
            offer("Run file", "bundle", "supergat", explanation)
        if view.run.trained:
            offer("Python", "python", "py", "A script that repeats this run.")
    if read_only():
        st.caption("A read-only app gives no run file, as that holds the dataset's features.")


def _seed_buttons(view: View) -> None:
    """Offer the numbers of the seed in view."""
    run = view.run
    offer = partial(_offer, view)
    if run.trained:
        st.caption(f"For seed {view.seed} (`supergat export` writes all seeds at once):")
    with st.container(horizontal=True):
        if having("attention", run.models):
            offer("Attention CSV", "attention", "csv", "e, α and φ of every edge and head.")
        if having("predictions", run.models):
            explanation = f"Each {run.graph.task.unit}'s label beside the models' predictions."
            offer("Predictions CSV", "predictions", "csv", explanation)
        if any(model.scores_nodes() for model in run.models):
            offer("Pooling CSV", "pooling", "csv", "Every node's pooling weight.")
        if view.right.has("weights"):
            offer("Weights", "weights", "safetensors", "The right model's, for PyG.")
    text.remark(left_out("weights", run.models, "weights or script"))


def run_menu(view: View) -> None:
    """Draw the Export menu, which is filled only while it is open."""
    menu = st.popover("Export", key="export", on_change="rerun")
    if not menu.open:
        return
    with menu:
        _whole_run_buttons(view)
        _seed_buttons(view)
        if view.run.trained:
            st.caption("The command that repeats this run:")
            st.code(recipe.command(view.run), "bash", wrap_lines=True, width=480)
