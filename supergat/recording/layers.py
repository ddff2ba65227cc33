"""The attention layers that can be recorded, a row each.

In all of them, `message` returns values × α. A hook there sees α after whatever the layer did to
its edges, and can send the same values with another α.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch_geometric import nn
from torch_geometric.utils import is_torch_sparse_tensor, softmax, to_edge_index

from supergat.models.scores.additive import Additive
from supergat.models.scores.base import Score
from supergat.models.scores.cosine import Cosine
from supergat.models.scores.mixed import Mixed
from supergat.models.scores.query_key import QueryKey
from supergat.models.scores.scaled_dot import ScaledDot
from supergat.models.scores.v2 import V2
from supergat.nn import SupervisedGATConv

Read = Callable[[Any, dict[str, Any]], Tensor]  # from a layer and the arguments of its `message`


class Parts(NamedTuple):
    """Of a Score, in PyG's shapes."""

    score: type[Score]
    z: list[Tensor]
    vectors: list[Tensor]
    f_e: Tensor | None = None


class LayerType(NamedTuple):
    layer: type[nn.MessagePassing]
    alpha: Read
    values: Read
    score: Callable[[Any, dict[str, Any]], Parts]  # from the arguments of its `propagate`

    def is_plain(self, module: Any) -> bool:
        """A subclass with a `message` of its own may send anything."""
        return type(module).message is self.layer.message


def _given_alpha(_: Any, given: dict[str, Any]) -> Tensor:
    return given["alpha"]


def _sources(_: Any, given: dict[str, Any]) -> Tensor:
    return given["x_j"]


def _transformer_values(layer: Any, given: dict[str, Any]) -> Tensor:
    values, features = given["value_j"], given["edge_attr"]
    if layer.lin_edge is not None:
        features = layer.lin_edge(features).view_as(values)
    return values if features is None else values + features


def _supergat_alpha(layer: Any, given: dict[str, Any]) -> Tensor:
    return layer.get_attention(given["edge_index_i"], given["x_i"], given["x_j"], given["size_i"])


def _agnn_alpha(layer: Any, given: dict[str, Any]) -> Tensor:
    cosine = (given["x_norm_i"] * given["x_norm_j"]).sum(dim=-1)
    return softmax(layer.beta * cosine, given["index"], given["ptr"], given["size_i"])


def _gat_score(layer: Any, given: dict[str, Any]) -> Parts:
    return Parts(Additive, [given["x"][0]], [layer.att_dst, layer.att_src])


def _gatv2_score(layer: Any, given: dict[str, Any]) -> Parts:
    return Parts(V2, list(given["x"]), [layer.att])


def _transformer_score(_: Any, given: dict[str, Any]) -> Parts:
    return Parts(QueryKey, [given["key"], given["query"]], [])


def _supergat_score(layer: Any, given: dict[str, Any]) -> Parts:
    if layer.attention_type == "SD":
        return Parts(ScaledDot, [given["x"]], [])
    return Parts(Mixed, [given["x"]], [layer.att_r, layer.att_l])


def _agnn_score(layer: Any, given: dict[str, Any]) -> Parts:
    return Parts(Cosine, [given["x_norm"]], [layer.beta.view(1, 1)])


def _supervised_score(layer: Any, given: dict[str, Any]) -> Parts:
    return Parts(Additive, [given["z"]], [layer.att_dst, layer.att_src], layer.f_e)


KINDS = (
    LayerType(nn.GATConv, _given_alpha, _sources, _gat_score),
    LayerType(nn.GATv2Conv, _given_alpha, _sources, _gatv2_score),
    LayerType(nn.TransformerConv, lambda x, _: x._alpha, _transformer_values, _transformer_score),
    LayerType(nn.SuperGATConv, _supergat_alpha, _sources, _supergat_score),
    LayerType(nn.AGNNConv, _agnn_alpha, _sources, _agnn_score),
    LayerType(SupervisedGATConv, _given_alpha, lambda _, given: given["z_j"], _supervised_score),
)


def kind_of(module: torch.nn.Module) -> LayerType | None:
    return next((kind for kind in KINDS if isinstance(module, kind.layer)), None)


def alpha_of(kind: LayerType, module: Any, given: dict[str, Any]) -> Tensor | None:
    """None if a subclass works it out in a way of its own."""
    return kind.alpha(module, given) if kind.is_plain(module) else given.get("alpha")


def ends_of(module: Any, edge_index: Any) -> tuple[Tensor, Tensor]:
    """(source, target), in the order of the messages. A sparse adjacency's rows are targets."""
    if is_torch_sparse_tensor(edge_index):
        target, source = to_edge_index(edge_index)[0]
    elif not isinstance(edge_index, Tensor):  # torch_sparse's
        target, source, _ = edge_index.coo()
    elif module.flow == "source_to_target":
        source, target = edge_index[0], edge_index[1]
    else:
        target, source = edge_index[0], edge_index[1]
    return source, target


def node_counts(size: Any, given: dict[str, Any]) -> set[int]:
    """How many sources and targets there are, from the arguments of `propagate`."""
    parts = [given.get(name) for name in ("x", "query", "value")]
    rows = [x for part in parts for x in (part if isinstance(part, tuple | list) else [part])]
    return {len(x) for x in rows if x is not None} | {n for n in size or () if n is not None}
