"""Does attention or pooling matter? The sentences on what the controls do to the test result."""

from collections.abc import Iterable

import pandas as pd

from supergat.analysis.controls import tables as controls
from supergat.analysis.controls.reruns import EDGE_SHARES, NODE_SHARES
from supergat.analysis.controls.tampering import LEARNED, ORDERS, UNIFORM, UNIFORM_POOLING
from supergat.analysis.results.verdict import too_few
from supergat.analysis.statistics import FEWEST_SEEDS, Estimate, Finding, estimate
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.words import sentences
from supergat.present import titles
from supergat.present.findings.pooling import judged
from supergat.present.findings.tables import Tables, sample_words
from supergat.runs.model import Model, having, left_out

MOST_ATTENDED, _, AT_RANDOM = ORDERS


def pair_replicas(view: View) -> list[tuple[Model, int]]:
    """Return both models' first seeds, whether or not they have attention."""
    return [(model, seed) for model in view.pair for seed in view.sample_seeds]


def weighs_nodes(view: View) -> bool:
    """Tell whether either model's pooling weighs the nodes, which a sum and a mean do not."""
    return any(model.scores_nodes() for model in view.pair)


def by_model(view: View, table: pd.DataFrame, columns: str | list[str], values: str = "") -> Tables:
    """Split a table of controls by model, each with a row for each seed.

    Each value of `columns` becomes a column. The cells hold `values`, or else the test result.
    """
    values = values or view.run.metric.test_column
    return {
        view.run.model(str(name)): rows.pivot(index="seed", columns=columns, values=values)
        for name, rows in table.groupby("model", sort=False)
    }


def attention_results(view: View, layer: int | None = None) -> Tables:
    """Return the test results under each control of α, in one layer or in all."""
    table = controls.control_table(view.run, view.sample_replicas, layer)
    tables = by_model(view, table, "control")
    return {model: tables[model] for model in having("controls", view.models)}


def pooling_results(view: View) -> Tables:
    """Return the test results under each control of a collection's pooling and α."""
    return by_model(view, controls.control_table(view.run, pair_replicas(view)), "control")


def _answer(view: View, changes: Iterable[Estimate]) -> str:
    """Say in a few words whether something matters, from what its loss does to the result."""
    metric = view.run.metric
    seeds = len(view.sample_seeds)
    if seeds < FEWEST_SEEDS:
        return f"{too_few(seeds)} tell"
    noticeable = [change for change in changes if abs(change.mean) >= metric.noticeable]
    outcomes = {change.outcome(metric) for change in noticeable}
    if -1 in outcomes:
        return "Yes"
    if 1 in outcomes:
        return "It misleads"
    return "Unclear" if noticeable else "Hardly"


def _changes(tables: Tables, usual: str, changed: str) -> dict[Model, Estimate]:
    """Estimate each model's change from one column to another, the right model first."""
    return {
        model: estimate(table[changed] - table[usual]) for model, table in reversed(tables.items())
    }


def _results_words(view: View, tables: Tables, columns: tuple[str, str], form: str) -> str:
    """Give each model's mean result in two columns. `form` has a place for the right model's."""
    metric = view.run.metric
    clauses: list[str] = []
    for model, table in reversed(tables.items()):
        before, after = (table[column].mean() for column in columns)
        if clauses:
            figures = f"{metric.format(before)} and {metric.format(after)}"
        else:
            figures = form.format(metric.result_words(before), metric.format(after))
        clauses.append(f"{model.title} {figures}")
    return "; ".join(clauses)


def _matters(view: View, tables: Tables, columns: tuple[str, str], form: str, how: str) -> Finding:
    """Say what going from the first column to the second does, paired by seed.

    `form` is that of `_results_words`, and `how` says what was done.
    """
    metric = view.run.metric
    changes = _changes(tables, *columns)
    results = _results_words(view, tables, columns, form)
    if view.has("seeds"):
        plain = f"{_answer(view, changes.values())}: {results}."
        figures = [f"{model.title} {change.in_words(metric)}" for model, change in changes.items()]
        over = sample_words(view)
    else:
        plain = f"{results}."
        figures = [
            f"{model.title} {metric.difference_words(change.mean)}"
            for model, change in changes.items()
        ]
        over = f"{sample_words(view)}, which gives no interval"
    detail = f"{how}, over {over}: {'; '.join(figures)}."
    return Finding(plain, sentences(detail, titles.direction(metric)))


def attention_matters(view: View) -> Finding:
    """Say what making α uniform does to the test result."""
    reason = controls.why_not(view.run, view.models)
    if reason:
        return Finding(reason)
    tables = attention_results(view)
    models = list(reversed(tables))
    without = "with α uniform in its recorded layers" if models[0].layer_names else "without"
    form = f"scores {{}} with its attention and {{}} {without}"
    how = f"Making α uniform in {controls.layers_changed(models)}"
    plain, detail = _matters(view, tables, (LEARNED, UNIFORM), form, how)
    return Finding(plain, sentences(detail, left_out("controls", view.models)))


def pooling_matters(view: View) -> Finding:
    """Say what making the pooling uniform does or, if it is that already, what uniform α does."""
    if not weighs_nodes(view) and view.models:
        return attention_matters(view)
    results = pooling_results(view)
    tables = {model: table for model, table in results.items() if UNIFORM_POOLING in table}
    if not tables:
        raise SpecError(left_out("weights", view.pair, "change of the pooling"))
    form = "scores {} with its pooling and {} with all weights alike"
    how = f"Making the pooling uniform within each {judged(view)}"
    return _matters(view, tables, (LEARNED, UNIFORM_POOLING), form, how)


def _top_ones_matter(view: View, table: pd.DataFrame, share: float, what: str, how: str) -> Finding:
    """Say what removing a share of edges or nodes by rank does, against doing so at random."""
    tables = by_model(view, table[table["share"] == share], "order")
    form = f"scores {{}} without a random {share:.0%} of {what}, and {{}} without the top ones"
    return _matters(view, tables, (AT_RANDOM, MOST_ATTENDED), form, how)


def top_edges_matter(view: View) -> Finding:
    """Say what removing the most attended quarter of the edges does."""
    table = controls.deletion_table(view.run, view.sample_replicas, view.layer, view.head)
    how = f"Removing the edges with the most attention in layer {view.layer} instead of random ones"
    return _top_ones_matter(view, table, EDGE_SHARES[1], "edges", how)


def top_nodes_matter(view: View) -> Finding:
    """Say what removing the tenth of each graph's nodes with the highest pooling scores does."""
    nodes = f"{view.run.graph.graphs.node_word}s"
    table = controls.deletion_table(view.run, pair_replicas(view))
    how = f"Removing the top {nodes} instead of random ones from each {judged(view)}"
    return _top_ones_matter(view, table, NODE_SHARES[0], nodes, how)
