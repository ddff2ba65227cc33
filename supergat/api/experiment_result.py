"""What `supergat.experiment` returns."""

from pathlib import Path

import pandas as pd
import plotly.graph_objects as go

from supergat.api import door
from supergat.core.errors import StoreError
from supergat.experiments.catalogue import Experiment
from supergat.experiments.cell_runs import cell_run
from supergat.present.charts.of_experiments import experiment_chart
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.export.experiments import FileOptions, as_report, write_export
from supergat.present.export.notebook import experiment_html
from supergat.runs.cell_progress import watching_in_cell
from supergat.runs.run import Run


class ExperimentResult:
    """A saved experiment. Last in a notebook's cell, it shows its finding, chart and table.

    Attributes:
        id: What `supergat experiments`, `resume` and the app know it by.
        sentence: What it found.
        table: Its figures. A benchmark has a row for each dataset and model.
    """

    def __init__(self, experiment: Experiment, details: bool = False) -> None:
        outcome = experiment.outcome()
        if outcome is None:
            raise StoreError(f"Experiment {experiment.id} has no results yet.")
        self._experiment = experiment
        self._outcome = outcome
        self._details = details
        self.id = experiment.id
        self.sentence = outcome.sentence
        self.table = as_report(outcome, "details").long_table(True) if details else outcome.table

    def __repr__(self) -> str:
        return f"Experiment {self.id}: {self.sentence}"

    def _repr_html_(self) -> str:
        return experiment_html(self._experiment.plan, self._outcome, self._details)

    @property
    def chart(self) -> go.Figure:
        """Its chart, as a plotly figure."""
        drawn = experiment_chart(self._experiment.plan, self._outcome)
        return go.Figure(plotly_json(drawn, titled=True))

    @property
    def runs(self) -> pd.DataFrame:
        """A benchmark's single runs, each with its split, seed, results and tuned values."""
        return as_report(self._outcome, "a table of runs").runs()

    @door.public(dataset=door.text, split=door.whole_number)
    def open_run(self, dataset: str, model: str, split: int = 0) -> Run:
        """Return one cell of a benchmark as a run, beside its twin and the baseline.

        The run is saved, so the app lists it. If the experiment kept no weights, as the examples
        do not, the cell is trained again.

        Args:
            dataset: The cell's dataset, as the table names it.
            model: The cell's model, likewise.
            split: Which split, if there are several.

        Raises:
            SuperGATError: If there is no such cell, or if it has no results.
        """
        with watching_in_cell() as watch:
            return cell_run(self._experiment, dataset, model, split, watch=watch)

    @door.public(details=door.flag)
    def export(
        self,
        what: str,
        path: str | Path,
        *,
        title: bool = True,
        width: float | None = None,
        magnify: bool = False,
        details: bool | None = None,
    ) -> None:
        """Write a table or a picture to a file, whose ending chooses the format.

        Args:
            what: "table" (.tex, .csv) or "chart" (.pdf, .svg, .png). A benchmark also has "runs"
                (.csv), and "boxes" for the box plots of e on its datasets side by side.
            path: The file.
            title: Whether a picture or a LaTeX table has its title.
            width: In inches, a picture's width, or the most that a benchmark's LaTeX table takes.
            magnify: Whether a picture's scales fit its values.
            details: Whether a benchmark's table has the uniform control and the edge AUC. By
                default it has if `table` has.

        Raises:
            SuperGATError: If there is no such export, or the file cannot be written.
        """
        options = FileOptions(title, width, magnify, self._details if details is None else details)
        write_export(self._experiment, what, Path(path), options)
