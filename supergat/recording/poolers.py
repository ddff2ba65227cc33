"""The pooling layers that can be followed, and their steps in the original numbering.

A step passes through a tap as α would, on edges from each node to its graph. What passes is a
table with a row for each node: its score, its weight, and its place in the output or -1.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric import nn
from torch_geometric.nn.pool.select import SelectOutput, SelectTopK
from torch_geometric.utils import softmax

from supergat.analysis.layer import SUM_TOLERANCE
from supergat.core.collection import Collection
from supergat.models.readouts.base import Pooling
from supergat.nn import SupervisedPooling
from supergat.nn.selection import SelectByScore
from supergat.recording.layers import is_pygs, with_names

SCORE, WEIGHT, PLACE = range(3)  # the table's columns
_FOLLOWED = (nn.SAGPooling, nn.TopKPooling, nn.aggr.AttentionalAggregation, SupervisedPooling)
PoolingTap = Callable[
    [Tensor, Tensor], Tensor
]  # from a table and its edges, to the table to go on with


def is_followed(module: Any) -> bool:
    """Say whether a module is pooling whose weights can be read and replaced."""
    if hasattr(module, "select") and type(module.select) not in (SelectTopK, SelectByScore):
        return False
    # A subclass's own `forward` may do anything with the weights.
    return any(type(module).forward is known.forward for known in _FOLLOWED)


def is_pooling(module: Any) -> bool:
    return is_pygs(module, "nn.pool") or is_followed(module)


def selects(module: Any) -> bool:
    """Say whether a module is followed pooling that drops nodes."""
    return is_followed(module) and hasattr(module, "select")


def kept_rows(table: Any) -> Any:
    """Return the rows of a table that are kept, in the order of the output."""
    dropped = int((table[:, PLACE] < 0).sum())
    return table[:, PLACE].argsort()[dropped:]


def intercept(module: Any, tap: PoolingTap) -> None:
    """Send the layer's table through `tap`. Only this instance changes, until `borrowed` ends."""
    if selects(module):
        vars(module.select)["forward"] = partial(_tapped_selection, tap, module.select)
    else:
        stand_ins = {"softmax": partial(_tapped_softmax, tap)}
        vars(module)["forward"] = with_names(type(module).forward, module, stand_ins)


def _table(s: Tensor, weight: Tensor, place: Tensor) -> Tensor:
    # Single precision holds the place of any node within the limits. Apple's GPUs lack double.
    precision = torch.promote_types(s.dtype, torch.float32)
    return torch.column_stack([column.to(precision) for column in (s, weight, place)])


def _tapped_softmax(
    tap: PoolingTap, s: Tensor, index: Any, ptr: Any = None, *others: Any
) -> Tensor:
    """Return PyG's softmax over each graph's nodes, after it has passed the tap."""
    weight = softmax(s, index, ptr, *others)
    if s.ndim != 2:
        return weight
    rows = torch.arange(len(s), device=s.device)
    batch = torch.repeat_interleave(ptr.diff()) if index is None else index
    table = tap(_table(s, weight, rows), torch.stack([rows, batch]))
    return table[:, s.shape[1] : -1].to(s)


def _tapped_selection(
    tap: PoolingTap, select: SelectTopK, x: Tensor, batch: Tensor
) -> SelectOutput:
    """Return a layer's choice of nodes, after it has passed the tap."""
    chosen = type(select).forward(select, x, batch)
    # The layer returns the weights of the kept nodes alone, so the others' are worked out here.
    s = (x.reshape(len(x), -1) * select.weight).sum(-1)
    if select.min_score is None:
        s = s / select.weight.norm()
        weight = select.act(s.clone())
    else:
        weight = softmax(s, batch)
    weight[chosen.node_index] = chosen.weight
    rows = torch.arange(len(x), device=x.device)
    place = torch.full_like(rows, -1).index_put([chosen.node_index], chosen.cluster_index)

    table = tap(_table(s, weight, place), torch.stack([rows, batch]))
    kept = kept_rows(table)
    return SelectOutput(kept, len(x), rows[: len(kept)], len(kept), table[kept, WEIGHT].to(weight))


def _table_of_alpha(alpha: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Return the table of a layer whose α reads graphs out. It keeps every node."""
    score = alpha
    if alpha.min() >= 0:  # the logarithm gives a softmax's scores back, up to a constant
        score = np.log(alpha.clip(np.finfo(np.float32).tiny))
    return np.column_stack([score, alpha, nodes])


def step_of(
    module: Any, values: np.ndarray, nodes: np.ndarray, graphs: Collection
) -> Pooling | str:
    """Return a step of pooling in the graph's numbering, or why the values are none.

    `values` are a table, or the α of a layer that reads graphs out. `nodes` number their rows.
    """
    table = values.reshape(len(nodes), -1)
    if not is_followed(module):
        table = _table_of_alpha(table, nodes)
    if table.shape[1] != 3:
        return "it gives each node several weights"
    if abs(table[:, WEIGHT]).max() > 1 + SUM_TOLERANCE:
        return "its weights are neither shares nor gates from -1 to 1"

    by_node = np.full((3, len(graphs.graph_of)), np.nan, np.float32)
    by_node[:, nodes] = table.T
    score, weight, place = by_node
    if selects(module):
        gated = module.select.min_score is None
    else:
        sums_to_one = np.allclose(graphs.sum(np.nan_to_num(weight)), 1, 0.01)
        gated = not (table[:, WEIGHT].min() >= 0 and sums_to_one)
    return Pooling(score, weight, place >= 0, gated)
