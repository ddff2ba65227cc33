"""What four of a run's charts show when the run is on a collection."""

from collections.abc import Callable
from math import nan
from typing import NamedTuple

from supergat.analysis.attention.controls import LEARNED
from supergat.analysis.baselines import floors
from supergat.analysis.pooling import controls
from supergat.analysis.views import View, passes
from supergat.core.baselines import MAJORITY
from supergat.present import audit, pooling, titles
from supergat.present.charts import of_audit, of_controls
from supergat.present.charts.marks import Axis, Chart, Line, Panel, accuracy_axis, categories
from supergat.present.palette import NEUTRAL
from supergat.runs.model import left_out

_CONTROLS = {
    LEARNED: "As learned",
    controls.UNIFORM_POOLING: "Uniform pooling",
    controls.SHUFFLED_POOLING: "Shuffled pooling",
    "uniform": "Uniform α",
    "shuffled": "Shuffled α",
}


def _title(view: View, what: str, tables: audit.Tables, seeds: list[int]) -> str:
    step = titles.pooling_step(view)
    return titles.of_models(view.run, list(tables), what, step, passes(tables, seeds))


def agreement(view: View) -> Chart:
    tables, why_not = pooling.marks_tables(view)
    nodes, y = view.run.graph.graphs.node_word, Axis("AUC", least=(0, 1), within=(0, 1))
    seeds = [seed for model in tables for seed in view.run.shared_seeds(model)]
    return Chart(
        [of_audit.panel(tables, {"auc": "Pooling scores"}, "", y, 0.5)],
        f"A small point is a seed, and a large one the mean. At 1, every marked {nodes} of a "
        f"{pooling.judged(view)} scores above every other. {why_not}".strip(),
        _title(view, "pooling against the marks", tables, seeds),
    )


def stability(view: View) -> Chart:
    tables, why_not = pooling.stability_tables(view)
    nodes = f"{view.run.graph.graphs.node_word}s"
    columns = {"raw": f"All {nodes}"}
    columns |= {} if view.run.graph.marks is None else {"unmarked": f"Unmarked {nodes}"}
    seeds = [seed for model in tables for seed in audit.seeds_of(view, model)]
    x = "Pooling scores, between two seeds"
    return Chart(
        [of_audit.panel(tables, columns, x, of_audit.CORRELATION, 0)],
        f"A small point is a pair of seeds, and a large one their mean. {why_not}".strip(),
        _title(view, "agreement of pooling between seeds", tables, seeds),
    )


def controls_chart(view: View) -> Chart:
    tables, graphs = pooling.control_tables(view), view.run.graph.graphs
    names = [name for name in _CONTROLS if any(name in own for own in tables.values())]
    marks = of_controls.points({x: own.reindex(columns=names) for x, own in tables.items()})
    ends, majority = [-0.5, len(names) - 0.5], floors(view.run.graph).get(MAJORITY, nan)
    marks.append(Line("Majority class", NEUTRAL, ends, [majority] * 2, dash="dot"))
    x = categories("", map(_CONTROLS.get, names))
    return Chart(
        [Panel(x, accuracy_axis("Test accuracy"), marks)],
        f"Nothing is retrained. Uniform pooling gives every {graphs.node_word} the mean weight of "
        f"those that its {graphs.unit} kept, and a shuffle deals the weights out again within it. "
        "Shuffled weights keep their sizes, which can tell the class by themselves. "
        f"{of_controls.spread_note(view)} {left_out('controls', view.models)}".strip(),
        titles.of_pair(view, "accuracy without learned pooling or attention", view.sample_seeds),
    )


def deletion(view: View) -> Chart:
    table = controls.deletion_table(view.run, pooling.replicas(view))
    graphs, models = view.run.graph.graphs, controls.can_delete(view.pair)
    nodes = f"{graphs.node_word}s"
    return Chart(
        of_controls.deletion_panels(table, models, f"{nodes.capitalize()} removed"),
        f"Each test {graphs.unit} loses this share of its {nodes}, in the order of their pooling "
        f"scores. The others keep their features, and nothing is retrained. "
        f"{of_controls.spread_note(view)} {left_out('weights', view.pair, 'removing')}".strip(),
        titles.of_models(view.run, models, f"removing {nodes}", view.passes(view.sample_seeds)),
    )


class Placed(NamedTuple):
    question: str
    label: str
    build: Callable[[View], Chart]


CHARTS = {
    "agreement": Placed("marks", "Against the marks", agreement),
    "stability": Placed("explain", "Between seeds", stability),
    "controls": Placed("matter", "Uniform and shuffled", controls_chart),
    "deletion": Placed("matter", "Removing the top nodes", deletion),
}
