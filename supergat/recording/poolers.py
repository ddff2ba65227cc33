"""The pooling layers that can be followed, and their steps in the original numbering.

A step passes through a tap as α would, on edges from each node to its graph. What passes is a
table with a row for each node: its score, its weight, and its place in the output or -1."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric import nn
from torch_geometric.nn.pool.select import SelectOutput, SelectTopK
from torch_geometric.utils import softmax

from supergat.analysis.snapshot import SUM_TOLERANCE
from supergat.core.collection import Collection
from supergat.models.readouts.base import Pooling
from supergat.nn import SupervisedPooling
from supergat.recording.layers import is_pygs, with_names

_FOLLOWED = (nn.SAGPooling, nn.TopKPooling, nn.aggr.AttentionalAggregation, SupervisedPooling)


def is_followed(module: Any) -> bool:
    """A subclass's own `forward` may do anything with the weights."""
    usual = not hasattr(module, "select") or type(module.select) is SelectTopK
    return usual and any(type(module).forward is x.forward for x in _FOLLOWED)


def is_pooling(module: Any) -> bool:
    return is_pygs(module, "nn.pool") or is_followed(module)


def selects(module: Any) -> bool:
    return is_followed(module) and hasattr(module, "select")


def kept_rows(table: Any) -> Any:
    """In the order of the output."""
    return table[:, 2].argsort()[int((table[:, 2] < 0).sum()) :]


def intercept(module: Any, tap: Callable[[Tensor, Tensor], Tensor]) -> None:
    """Only this instance changes, and `borrowed` undoes that."""
    select: Any = getattr(module, "select", None)

    def shared(s: Tensor, index: Any, ptr: Any = None, *others: Any) -> Tensor:
        weight, rows = softmax(s, index, ptr, *others), torch.arange(len(s), device=s.device)
        if s.ndim != 2:
            return weight
        ends = torch.stack([rows, torch.repeat_interleave(ptr.diff()) if index is None else index])
        return tap(torch.column_stack([s.double(), weight, rows]), ends)[:, s.shape[1] : -1].to(s)

    def selected(x: Tensor, batch: Tensor) -> SelectOutput:
        own, rows = SelectTopK.forward(select, x, batch), torch.arange(len(x), device=x.device)
        s = (x.reshape(len(x), -1) * select.weight).sum(-1)  # PyG returns the kept weights alone
        s = s / select.weight.norm() if select.min_score is None else s
        weight = select.act(s.clone()) if select.min_score is None else softmax(s, batch)
        weight[own.node_index] = own.weight
        place = torch.full_like(rows, -1).index_put([own.node_index], own.cluster_index)
        table = tap(torch.column_stack([s.double(), weight, place]), torch.stack([rows, batch]))
        kept = kept_rows(table)
        return SelectOutput(kept, len(x), rows[: len(kept)], len(kept), table[kept, 1].to(weight))

    if select is None:
        vars(module)["forward"] = with_names(type(module).forward, module, {"softmax": shared})
    else:
        vars(select)["forward"] = selected


def step_of(
    module: Any, values: np.ndarray, nodes: np.ndarray, graphs: Collection
) -> Pooling | str:
    """Or why it is none. `values` are a table, or the α of a layer that reads graphs out, and
    `nodes` are the numbers of their rows."""
    values = values.reshape(len(nodes), -1)
    if not is_followed(module):  # a softmax gives its scores back, up to a constant
        logs = np.log(values.clip(np.finfo(np.float32).tiny))
        values = np.column_stack([logs if values.min() >= 0 else values, values, nodes])
    if values.shape[1] != 3:
        return "it gives each node several weights"
    if abs(values[:, 1]).max() > 1 + SUM_TOLERANCE:
        return "its weights are neither shares nor gates from -1 to 1"
    score, weight, place = table = np.full((3, len(graphs.graph_of)), np.nan, np.float32)
    table[:, nodes] = values.T
    shares = values[:, 1].min() >= 0 and np.allclose(graphs.sum(np.nan_to_num(weight)), 1, 0.01)
    gated = module.select.min_score is None if selects(module) else not shares
    return Pooling(score, weight, place >= 0, gated)
