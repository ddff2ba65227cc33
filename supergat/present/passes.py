"""The forward passes behind the slower charts, one by one, so that a page can show its progress.

Their results are remembered, so the chart and its headline then find the work done.
"""

from collections.abc import Callable
from functools import partial

from supergat.analysis.attention.agreement import effects_of
from supergat.analysis.controls.tables import can_delete, control_table, deletion_table, why_not
from supergat.analysis.views import View
from supergat.present.charts.of_controls import control_layers
from supergat.present.findings.controls import pair_replicas, weighs_nodes
from supergat.runs.model import Model

Passes = list[Callable[[], object]]


def _runnable(replicas: list[tuple[Model, int]]) -> list[tuple[Model, int]]:
    return [(model, seed) for model, seed in replicas if model.has("weights")]


def none(view: View) -> Passes:
    return []


def for_effects(view: View) -> Passes:
    return [partial(effects_of, view.run, *replica) for replica in _runnable(view.sample_replicas)]


def for_attention_controls(view: View) -> Passes:
    if why_not(view.run, view.models):
        return []
    return [
        partial(control_table, view.run, [replica], layer)
        for replica in _runnable(view.sample_replicas)
        for layer in control_layers(view)
    ]


def for_edge_deletion(view: View) -> Passes:
    if why_not(view.run, view.models):
        return []
    return [
        partial(deletion_table, view.run, [replica], view.layer, view.head)
        for replica in _runnable(view.sample_replicas)
    ]


def for_pooling_controls(view: View) -> Passes:
    if not weighs_nodes(view) and view.models:
        return for_attention_controls(view)
    replicas = _runnable(pair_replicas(view))
    return [partial(control_table, view.run, [replica]) for replica in replicas]


def for_node_deletion(view: View) -> Passes:
    able = can_delete(view.run, view.pair)
    replicas = [(model, seed) for model, seed in pair_replicas(view) if model in able]
    return [partial(deletion_table, view.run, [replica]) for replica in replicas]
