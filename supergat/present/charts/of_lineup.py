"""The paper's Figure 2: box plots of e for several datasets, side by side."""

import textwrap
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import pandas as pd

from supergat.analysis.results.lineup import Entry, Lineup, line_up
from supergat.analysis.views import View, passes
from supergat.core.words import counted, joined, sentences
from supergat.present import titles
from supergat.present.charts.axes import aside, categories
from supergat.present.charts.elements import Chart, Element, Panel
from supergat.present.charts.of_scores import (
    BOX_WORDS,
    QUANTITIES,
    box_with_outliers,
    thinning_words,
)
from supergat.present.findings.edges import box_table
from supergat.present.findings.third_observation import judged
from supergat.present.notation import Verbatim
from supergat.present.palette import CLASS_COLOURS, NEUTRAL
from supergat.runs.model import Model
from supergat.runs.run import Run

_GROUPS = ["Edges", "Non-edges"]
_GROUP_WIDTH = 0.8  # that the models' boxes share, where the groups lie 1 apart
_NARROWEST_PANEL = 1.65  # inches: two fit a paper's column, and four its page
_HEADING_LETTERS = 16  # in a line above so narrow a panel


def _colours(models: list[Model]) -> dict[str, str]:
    """Give each model's title a colour of its own, since only the legend tells them apart."""
    spare = cycle((NEUTRAL, *CLASS_COLOURS))
    colours: dict[str, str] = {}
    # A variant, such as an unsupervised twin, yields the colour to the model that it varies.
    for model in sorted(models, key=lambda model: bool(model.variant)):
        is_taken = model.colour in colours.values()
        colours[model.title] = next(spare) if is_taken else model.colour
    return colours


def _table(entry: Entry) -> pd.DataFrame:
    """Return a dataset's boxes on edges and on random non-edges."""
    table = pd.concat(map(box_table, entry.views.values()))
    return table[table["group"].isin(_GROUPS)]


def _panel(entry: Entry, table: pd.DataFrame, colours: dict[str, str]) -> Panel:
    """Draw one dataset, with its models side by side in each group of pairs."""
    models = list(entry.views)
    step = _GROUP_WIDTH / len(models)
    elements: list[Element] = []
    for row in table.itertuples():
        title = row.model.title
        place = _GROUPS.index(row.group) + aside(models.index(title), len(models), step)
        elements += box_with_outliers(row, title, colours[title], place, width=0.8 * step)
    x = categories("Outliers thinned" if thinning_words(table) else "", _GROUPS, width=5)
    return Panel(x, QUANTITIES["e"]._replace(title=""), elements, entry.title)


def _with_wrapped_heading(panel: Panel) -> Panel:
    return panel._replace(title=Verbatim(textwrap.fill(panel.title, _HEADING_LETTERS)))


def _passes(views: list[View]) -> str:
    """Name the seeds or recorded passes that these views draw."""
    seeds = [view.seed for view in views if view.has("seeds")]
    return passes([view.right for view in views], seeds)


def _settings_lines(entry: Entry) -> list[str]:
    """Return a line on the seed and settings of each run that a dataset's models come from."""
    by_run: dict[Run, list[View]] = {}
    for view in entry.views.values():
        by_run.setdefault(view.run, []).append(view)
    lines = []
    for run, views in by_run.items():
        models = [view.right for view in views]
        subject = entry.title if len(by_run) == 1 else f"{entry.title}, {titles.names(models)}"
        modules = (titles.modules(view) for view in views)
        details = titles.dotted(_passes(views), *modules, run.settings_line(models))
        lines.append(f"{subject}: {details}")
    return lines


def _title(lineup: Lineup) -> str:
    """Name the models and the layer, and then each dataset with its settings."""
    datasets = counted(len(lineup.entries), "dataset")
    place = (f"layer {lineup.layer}", titles.head(lineup.head))
    opening = titles.title(datasets, "edges and non-edges", titles.names(lineup.models), *place)
    settings = [line for entry in lineup.entries for line in _settings_lines(entry)]
    return "\n".join([opening, *settings])


def _sources(lineup: Lineup) -> str:
    """Name the seeds that are drawn, with their datasets if those differ in them."""
    by_passes: dict[str, list[str]] = {}
    for entry in lineup.entries:
        by_passes.setdefault(_passes(list(entry.views.values())), []).append(entry.title)
    if len(by_passes) == 1:
        return next(iter(by_passes))
    return ", and ".join(f"{words} on {joined(names)}" for words, names in by_passes.items())


def _caption(lineup: Lineup, table: pd.DataFrame) -> str:
    """Say what the boxes are of, how to read them, and what is left out."""
    heads = "all heads" if lineup.head is None else f"head {lineup.head}"
    opening = (
        f"From {_sources(lineup)}; averaged over {heads} and both directions, on all edges and "
        "as many random non-edges. Each dataset has its own scale."
    )
    return sentences(opening, BOX_WORDS, thinning_words(table), lineup.absent)


def boxes_of(lineup: Lineup, magnify: bool = False) -> Chart:
    """Draw a panel of box plots for each dataset of a lineup."""
    colours = _colours(lineup.models)
    tables = [_table(entry) for entry in lineup.entries]
    first, *others = (
        _panel(entry, table, colours) for entry, table in zip(lineup.entries, tables, strict=True)
    )
    first = first._replace(y=first.y._replace(title=f"Score e, layer {lineup.layer}"))
    fitted = Chart([first, *others]).magnified(magnify)  # which lengthens the headings
    panels = [_with_wrapped_heading(panel) for panel in fitted.panels]
    return Chart(panels, _caption(lineup, pd.concat(tables)), _title(lineup), _NARROWEST_PANEL)


def boxes_by_dataset(runs: Sequence[Run], magnify: bool = False, **choices: Any) -> Chart:
    """Draw the paper's Figure 2 from several runs, with its third observation in the caption.

    Args:
        runs: The runs. Those on one dataset put their models together in one panel.
        magnify: Whether to fit the scales to the values.
        **choices: Any of `line_up`'s left, right, seed, layer and head.

    Raises:
        SpecError: If no run has such a model or seed, or none has scores e.
    """
    lineup = line_up(runs, **choices)
    chart = boxes_of(lineup, magnify)
    return chart._replace(caption=f"{chart.caption}\n{sentences(*judged(lineup))}")
