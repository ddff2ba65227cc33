"""How a table reads on a page, in the report and in LaTeX. CSV and JSON keep the raw columns."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pandas as pd

from supergat.core.words import hundredths
from supergat.data.catalogue import dataset_title
from supergat.models.table import MODELS
from supergat.present.notation import Verbatim
from supergat.runs.spec import SETTINGS


def model_title(name: str) -> str:
    """From an arm's name, which may go on with its variant."""
    model, space, variant = name.partition(" ")
    return MODELS[model].title + space + variant if model in MODELS else name


class ColumnStyle(NamedTuple):
    heading: str
    pattern: str = "%.4f"  # printf, which both Python and Streamlit read
    factor: float = 1
    sd: tuple[str, ...] = ()  # columns that may hold its standard deviation
    words: Callable[[str], str] = Verbatim  # for a column of text


def _percent(heading: str, *sd: str) -> ColumnStyle:
    return ColumnStyle(f"{heading} (%)", "%.1f", 100, sd)


# A column that is not listed gets its name as words. One such as auc_2 gets its layer added.
COLUMNS = {
    **{name: ColumnStyle(setting.label, "%.3g") for name, setting in SETTINGS.items()},
    "dataset": ColumnStyle("Dataset", words=lambda name: Verbatim(dataset_title(name))),
    "model": ColumnStyle("Model", words=model_title),
    "test_accuracy": _percent("Test accuracy", "test_accuracy_sd", "sd"),
    "val_accuracy": _percent("Validation accuracy"),
    "best_so_far": _percent("Best so far"),
    "published": _percent("Published", "published_sd"),
    "gat_test_accuracy": _percent("GAT's test accuracy", "gat_sd"),
    **{name: _percent(model.title) for name, model in MODELS.items()},
    "minus_gat": ColumnStyle("Minus GAT (points)", "%+.2f", 100),
    "kept_epoch": ColumnStyle("Kept epoch", "%.0f"),
    "epochs": ColumnStyle("Epochs", "%.0f"),
    "auc": ColumnStyle("Edge AUC", "%.3f", sd=("sd",)),
    "edge_auc": ColumnStyle("Edge AUC, layer 1", "%.3f", sd=("edge_auc_sd",)),
    "auc_matched": ColumnStyle("Degree-matched AUC", "%.3f"),
    "edge_auc_matched": ColumnStyle("Degree-matched AUC, layer 1", "%.3f"),
    "roc_auc": ColumnStyle("ROC AUC", "%.3f"),
    "marks_auc": ColumnStyle("AUC on the marks", "%.3f", sd=("marks_auc_sd",)),
    "gat_marks_auc": ColumnStyle("GAT's AUC on the marks", "%.3f"),
    "gat_probe_auc": ColumnStyle("GAT's probe AUC", "%.3f"),
    "degree_auc": ColumnStyle("AUC of degree product", "%.3f"),
    "cosine_auc": ColumnStyle("AUC of feature cosine", "%.3f"),
    "difference": ColumnStyle("Difference (points)", "%+.2f", 100),
    "phi_is_probe": ColumnStyle("φ is a fitted probe"),
    "gap": ColumnStyle("Gap in e", "%.3f"),
    "spread": ColumnStyle("Spread of e", "%.3f"),
    "outliers": _percent("Non-edge outliers"),
    "share": ColumnStyle("False edges added (%)", "%.0f", 100),
    "false_to_true_attention": ColumnStyle(
        "α on false over true, layer 1", "%.3f", 1, ("attention_sd",)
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
SLIDERS = {
    "lambda_e": ("λ_E", "How much the attention was also trained to predict edges"),
    "lambda_p": ("λ_P", "How much the pooling was also trained to find the marks"),
}
_NOT_ALONE = {"sign", "high", *(name for column in COLUMNS.values() for name in column.sd)}


def _column(name: str) -> ColumnStyle:
    if listed := COLUMNS.get(name.replace(" ", "_")):
        return listed
    if found := re.fullmatch(r"(\w+)_(\d)", name):
        of = _column(found[1])
        words, bracket, unit = of.heading.partition(" (")
        return of._replace(heading=f"{words}, layer {found[2]}{bracket}{unit}", sd=())
    words = name.replace("_", " ") if name.isidentifier() else name
    return ColumnStyle(words[0].upper() + words[1:] if re.match("[a-z]{2}", words) else words)


def heading(name: str) -> str:
    return _column(name).heading


class Shown(NamedTuple):
    """A column as it is shown. Single numbers stay numbers, so that a page can sort by them."""

    heading: str
    values: list[Any]
    pattern: str = ""  # none for text
    numeric: bool = True

    @property
    def cells(self) -> list[str]:
        if not self.pattern:
            return self.values
        return ["" if pd.isna(x) else (self.pattern % x).replace("-", "−") for x in self.values]


def _numbers(heading: str, values: pd.Series, pattern: str, factor: float) -> Shown:
    """Rounded here, because a browser breaks ties the other way."""
    scaled = hundredths(values) if factor == 100 else values
    return Shown(heading, [float(pattern % x) + 0.0 for x in scaled], pattern)


def _paired(first: Shown, sign: str, second: Shown) -> Shown:
    pairs = zip(first.cells, second.cells, strict=True)
    return Shown(first.heading, [f"{a} {sign} {b}" if b else a for a, b in pairs])


def _word(column: ColumnStyle, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if pd.isna(value) else column.words(str(value))


def shown_columns(table: pd.DataFrame) -> Iterator[Shown]:
    for name in (name for name in table if name not in _NOT_ALONE):
        column, values = _column(name), table[name]
        if name == "low":  # of the difference in the column before it
            ends = (table[end].astype(float).clip(-1, 1) for end in ("low", "high"))
            low, high = (_numbers("95% interval", x, "%+.2f", 100) for x in ends)
            yield _paired(low, "to", high)
        elif values.dtype.kind in "iu":
            yield Shown(column.heading, (column.factor * values).tolist(), "%d")
        elif values.dtype.kind == "f":
            names = (name, *(other for other in column.sd if other in table))
            mean, *sd = (
                _numbers(column.heading, table[x].astype(float), column.pattern, column.factor)
                for x in names
            )
            yield _paired(mean, "±", sd[0]) if sd else mean
        else:
            yield Shown(column.heading, [_word(column, x) for x in values.tolist()], numeric=False)


def compact(table: pd.DataFrame) -> tuple[list[Shown], str]:
    """The columns whose rows differ, and a line that gives the others. Accuracy always stays."""
    columns, always = list(shown_columns(table)), heading("test_accuracy")
    alike = [x for x in columns[1:] if len(set(x.cells)) == 1 < len(table) and x.heading != always]
    listed = "; ".join(f"{x.heading}: {x.cells[0]}" for x in alike if x.cells[0])
    return [x for x in columns if x not in alike], listed and f"In every row: {listed}."


def footnote(table: pd.DataFrame) -> str:
    spread = any("±" in cell for x in shown_columns(table) if x.numeric for cell in x.cells[:50])
    return "Mean ± standard deviation over seeds." if spread else ""


def as_lines(table: pd.DataFrame) -> str:
    """For a terminal."""
    columns, alike = compact(table)
    rows = pd.DataFrame({column.heading: column.cells for column in columns})
    return f"{rows.to_string(index=False)}\n{alike}".rstrip()
