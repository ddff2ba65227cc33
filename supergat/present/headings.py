"""How a table reads on a page, in the report and in LaTeX. CSV and JSON keep the raw columns."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pandas as pd

from supergat.core.metrics import ACCURACY, METRICS, Metric
from supergat.core.words import hundredths, without_powers
from supergat.data.catalogue import dataset_title
from supergat.experiments.entrants import KEYWORD
from supergat.models.arm import variant_words
from supergat.models.table import MODELS
from supergat.present.notation import Verbatim
from supergat.runs.spec import SETTINGS

SLIDERS = {
    "lambda_e": ("λ_E", "How much the attention was also trained to predict edges"),
    "lambda_p": ("λ_P", "How much the pooling was also trained to find the marks"),
}
VARIANT = "Variant"  # the switch between a run's series
VARIANT_HELP = (
    "How the right model is supervised: as in the paper, against random non-edges; against "
    "non-edges as well connected as the ends of edges; or with SuperGAT-MX's score, whose dot "
    "product predicts the edges. It keeps λ_E"
)
_SERIES = {"uniform": "Paper's", "supergat-mx": "Dot product"}
_ROWS_SEARCHED = 50  # for a sign that needs a footnote


def model_title(name: str) -> str:
    """Return the title for an arm's name, which may go on with its variant."""
    model, space, variant = name.partition(" ")
    return MODELS[model].title + space + variant_words(variant) if model in MODELS else name


def series_title(kind: str) -> str:
    """Name one of a run's series, which goes by a kind of non-edges or by a model."""
    return _SERIES.get(kind) or SETTINGS["negatives"].options.get(kind) or MODELS[kind].title


class ColumnStyle(NamedTuple):
    """How one column is headed and written."""

    heading: str
    pattern: str = "%.4f"  # printf, which both Python and Streamlit read
    factor: float = 1
    sd: tuple[str, ...] = ()  # columns that may hold its standard deviation
    words: Callable[[str], str] = Verbatim  # for a column of text


def _percent(heading: str) -> ColumnStyle:
    return ColumnStyle(f"{heading} (%)", "%.1f", 100)


def _result(metric: Metric, heading: str, *sd: str) -> ColumnStyle:
    """Return the style of a column of values of a metric."""
    if metric.is_percentage:
        return ColumnStyle(f"{heading} (%)", metric.pattern, 100, sd)
    return ColumnStyle(heading, metric.pattern, sd=sd)


def _difference(metric: Metric, heading: str) -> ColumnStyle:
    """Return the style of a column of differences in a metric."""
    heading = metric.with_difference_unit(heading)
    return ColumnStyle(heading, metric.difference_pattern, metric.difference_factor)


_STYLES = {
    **{name: ColumnStyle(setting.label, "%.3g") for name, setting in SETTINGS.items()},
    "negatives": ColumnStyle(
        "Non-edges", words=lambda name: SETTINGS["negatives"].options.get(name, name)
    ),
    "dataset": ColumnStyle("Dataset", words=lambda name: Verbatim(dataset_title(name))),
    "model": ColumnStyle("Model", words=model_title),
    "kept_epoch": ColumnStyle("Kept epoch", "%.0f"),
    "epochs": ColumnStyle("Epochs", "%.0f"),
    "auc": ColumnStyle("Edge AUC", "%.3f", sd=("sd",)),
    "edge_auc": ColumnStyle("Edge AUC, layer 1", "%.3f", sd=("edge_auc_sd",)),
    "auc_matched": ColumnStyle("Degree-matched AUC", "%.3f"),
    "edge_auc_matched": ColumnStyle("Degree-matched AUC, layer 1", "%.3f"),
    "mae": ColumnStyle("Test MAE", "%.4g"),
    "r2": ColumnStyle("Test R²", "%.3f"),
    "marks_auc": ColumnStyle("AUC on the marks", "%.3f", sd=("marks_auc_sd",)),
    "gat_marks_auc": ColumnStyle("GAT's AUC on the marks", "%.3f"),
    "gat_probe_auc": ColumnStyle("GAT's probe AUC", "%.3f"),
    "degree_auc": ColumnStyle("AUC of degree product", "%.3f"),
    "cosine_auc": ColumnStyle("AUC of feature cosine", "%.3f"),
    "phi_is_probe": ColumnStyle("φ is a fitted probe"),
    "gap": ColumnStyle("Gap in e", "%.3f"),
    "spread": ColumnStyle("Spread of e", "%.3f"),
    "outliers": _percent("Non-edge outliers"),
    "share": ColumnStyle("False edges added (%)", "%.0f", 100),
    "false_to_true_attention": ColumnStyle(
        "α on false over true, layer 1", "%.3f", sd=("attention_sd",)
    ),
    "false_to_true_layer": ColumnStyle("α on false over true", "%.3f"),
    "homophily": ColumnStyle("Homophily", "%g"),
    "degree": ColumnStyle("Degree", "%g"),
    "random": ColumnStyle("Random trial"),
    "scale_features": ColumnStyle("Scaled features"),
    "attention_difference": _percent("Attention placed differently"),
    "other_class_neighbours": ColumnStyle("Neighbours of other classes", "%.0f"),
    "alpha": ColumnStyle("α"),
    "phi": ColumnStyle("φ"),
    "exp": ColumnStyle("exp(e)"),
    "exp_sum": ColumnStyle("Sum of exp(e)"),
    "dot": ColumnStyle("Dot product"),
}


def _styles(metric: Metric) -> dict[str, ColumnStyle]:
    """Return the styles of all known columns, for a table whose results are in this metric."""
    styles = dict(_STYLES)
    for named in METRICS.values():  # these columns say themselves which metric they hold
        tested = named.test_column
        spreads = [f"{tested}_sd"]
        gat_spreads = []
        if named.name == metric.name:  # the plain names are those of the table's own metric
            spreads.append("sd")
            gat_spreads.append("gat_sd")
        styles[tested] = _result(named, f"Test {named.title}", *spreads)
        styles[named.validation_column] = _result(named, f"Validation {named.title}")
        styles[f"gat_{tested}"] = _result(named, f"GAT's test {named.title}", *gat_spreads)
    for name, model in MODELS.items():
        styles[f"{name}_{tested}"] = _result(named, f"{model.title}'s test {named.title}")
    for name, model in MODELS.items():
        styles[name] = _result(metric, model.title)
    styles["best_so_far"] = _result(metric, "Best so far")
    styles["minus_gat"] = _difference(metric, "Minus GAT")
    return styles


def _metric_of(table: pd.DataFrame) -> Metric:
    """Return a table's metric: that of its first column of results."""
    for name in table:
        for metric in METRICS.values():
            if name in metric.columns:
                return metric
    return ACCURACY


def _style(name: str, styles: dict[str, ColumnStyle]) -> ColumnStyle:
    """Return a column's style. One such as auc_2 gets its layer added, and others their name."""
    key = name.replace(" ", "_")
    if key in styles:
        return styles[key]
    of_a_layer = re.fullmatch(r"(\w+)_(\d\d?)", name)
    if of_a_layer:
        measure, layer = of_a_layer.groups()
        style = _style(measure, styles)
        words, bracket, unit = style.heading.partition(" (")
        return style._replace(heading=f"{words}, layer {layer}{bracket}{unit}", sd=())
    if name.startswith(KEYWORD):
        return ColumnStyle(Verbatim(name.removeprefix(KEYWORD)), "%.3g")
    words = name.replace("_", " ") if name.isidentifier() else name
    if re.match("[a-z]{2}", words):  # a single letter is a symbol
        words = words[0].upper() + words[1:]
    return ColumnStyle(words)


def heading(name: str) -> str:
    """Return the heading of a column that holds no result, such as a setting's."""
    return _style(name, _STYLES).heading


class Shown(NamedTuple):
    """A column as it is shown. Single numbers stay numbers, so that a page can sort by them."""

    heading: str
    values: list[Any]
    pattern: str = ""  # none for text
    numeric: bool = True

    @property
    def cells(self) -> list[str]:
        """Its values as text."""
        if not self.pattern:
            return self.values
        return [_number_cell(self.pattern, value) for value in self.values]


def _number_cell(pattern: str, value: float) -> str:
    return "" if pd.isna(value) else (pattern % value).replace("-", "−")


def _text_cell(style: ColumnStyle, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if pd.isna(value) else style.words(str(value))


def _numbers(style: ColumnStyle, values: pd.Series) -> Shown:
    """Return a column of numbers, rounded here because a browser breaks ties the other way."""
    values = values.astype(float)
    if style.factor == 100:
        values = hundredths(values)
    pattern = without_powers(style.pattern, values.abs().max())
    rounded = [float(pattern % value) + 0.0 for value in values]  # so that −0.0 is 0.0
    return Shown(style.heading, rounded, pattern)


def _paired(first: Shown, sign: str, second: Shown) -> Shown:
    """Join two columns into one of text, as in "81.7 ± 1.1"."""
    pairs = zip(first.cells, second.cells, strict=True)
    return Shown(
        first.heading, [f"{left} {sign} {right}" if right else left for left, right in pairs]
    )


def _interval(table: pd.DataFrame, metric: Metric) -> Shown:
    """Return the columns `low` and `high` as one: the interval of the difference before them."""
    style = _difference(metric, "")._replace(heading="95% interval")
    widest = metric.widest_difference
    low = _numbers(style, table["low"].astype(float).clip(-widest, widest))
    high = _numbers(style, table["high"].astype(float).clip(-widest, widest))
    return _paired(low, "to", high)


def _column(table: pd.DataFrame, name: str, style: ColumnStyle) -> Shown:
    """Return one column as it is shown, with its standard deviation if the table has that."""
    values = table[name]
    if values.dtype.kind in "iu":
        return Shown(style.heading, (style.factor * values).tolist(), "%d")
    if values.dtype.kind != "f":
        cells = [_text_cell(style, value) for value in values.tolist()]
        return Shown(style.heading, cells, numeric=False)
    means = _numbers(style, values)
    for sd in style.sd:
        if sd in table:
            return _paired(means, "±", _numbers(style, table[sd]))
    return means


def shown_columns(table: pd.DataFrame) -> Iterator[Shown]:
    """Yield a table's columns as they are shown. Deviations and intervals join their figures."""
    metric = _metric_of(table)
    styles = _styles(metric)
    never_alone = {"sign", "high", *(name for style in styles.values() for name in style.sd)}
    for name in table:
        if name == "low":
            yield _interval(table, metric)
        elif name not in never_alone:
            yield _column(table, name, _style(name, styles))


def compact(table: pd.DataFrame) -> tuple[list[Shown], str]:
    """Return the columns whose rows differ, and a line that gives the others.

    The first column and the test result always stay.
    """
    metric = _metric_of(table)
    test_heading = _styles(metric)[metric.test_column].heading
    kept = []
    alike = []
    for place, column in enumerate(shown_columns(table)):
        is_constant = len(table) > 1 and len(set(column.cells)) == 1
        if place == 0 or column.heading == test_heading or not is_constant:
            kept.append(column)
        elif column.cells[0]:
            alike.append(f"{column.heading}: {column.cells[0]}")
    return kept, f"In every row: {'; '.join(alike)}." if alike else ""


def footnote(table: pd.DataFrame) -> str:
    """Explain the sign ±, if the table has it."""
    numeric = (column for column in shown_columns(table) if column.numeric)
    has_spread = any("±" in cell for column in numeric for cell in column.cells[:_ROWS_SEARCHED])
    return "Mean ± standard deviation over seeds." if has_spread else ""


def aligned(columns: list[Shown]) -> str:
    """Write columns under their headings for a terminal."""
    rows = pd.DataFrame({column.heading: column.cells for column in columns})
    return rows.to_string(index=False)


def as_lines(table: pd.DataFrame) -> str:
    """Write a table for a terminal."""
    columns, alike = compact(table)
    return f"{aligned(columns)}\n{alike}".rstrip()
