"""PyG's layers: where α passes in each that has attention, and which have none."""

import re
from collections.abc import Callable
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any, Literal, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric import nn
from torch_geometric.nn.models.attentive_fp import GATEConv
from torch_geometric.utils import softmax

from supergat.models.scores.additive import Additive
from supergat.models.scores.base import Score
from supergat.models.scores.cosine import Cosine
from supergat.models.scores.mixed import Mixed
from supergat.models.scores.query_key import QueryKey
from supergat.models.scores.scaled_dot import ScaledDot
from supergat.models.scores.v2 import V2
from supergat.nn import AttentionTap, SupervisedGATConv

_WITHOUT_ATTENTION = re.compile(
    "APPNP|LabelPropagation|(Dense)?(GCN|GIN|Graph|SAGE)Conv|(ARMA|CG|Cheb|ClusterGCN|DynamicEdge"
    "|Edge|EG|FastRGCN|FiLM|GatedGraph|GCN2|GEN|General|GINE|GMM|LE|LG|MF|MixHop|NN|PNA|PointGNN"
    "|PointNet|PPF|RGCN|SG|Signed|Simple|Spline|SSG|TAG|WL)Conv|WLConvContinuous"
)


class Parts(NamedTuple):
    """Of a Score, in PyG's shapes."""

    score: type[Score]
    z: list[Tensor]
    vectors: list[Tensor]
    f_e: Tensor | None = None


class LayerType(NamedTuple):
    """Within `method`, α is the argument "alpha", what "softmax" returns, what "dropout" is given,
    or what is left in "_alpha", where it cannot be replaced."""

    layer: type[torch.nn.Module]
    point: Literal["alpha", "softmax", "dropout", "_alpha"]
    score: Callable[[Any, dict[str, Any]], Parts] | None = None  # from `propagate`'s arguments
    method: str = "message"
    when: Callable[[Any], bool] = lambda _: True

    def why_fixed(self, module: Any) -> str:
        """Why its α cannot be replaced, if so."""
        if getattr(type(module), "message", None) is not getattr(self.layer, "message", None):
            return "has a `message` of its own"  # which may send anything
        return "does not let its α be replaced" if self.point == "_alpha" else ""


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
    LayerType(nn.GATConv, "alpha", _gat_score),
    LayerType(nn.GATv2Conv, "alpha", _gatv2_score),
    LayerType(nn.TransformerConv, "softmax", _transformer_score),
    LayerType(nn.SuperGATConv, "softmax", _supergat_score, "get_attention"),
    LayerType(nn.AGNNConv, "softmax", _agnn_score),
    LayerType(SupervisedGATConv, "alpha", _supervised_score),
    LayerType(GATEConv, "alpha"),
    LayerType(nn.RGATConv, "_alpha", when=lambda x: x.attention_mechanism == "within-relation"),
    LayerType(nn.RGATConv, "softmax"),
    LayerType(nn.GeneralConv, "softmax", when=lambda x: x.attention),
    LayerType(nn.HEATConv, "softmax"),
    LayerType(nn.PointTransformerConv, "softmax"),
    LayerType(nn.FAConv, "dropout"),
    LayerType(nn.DenseGATConv, "dropout", method="forward"),
)


def kind_of(module: torch.nn.Module) -> LayerType | None:
    """None also for a subclass with a tap, which says better where its α is."""
    kind = next((x for x in KINDS if isinstance(module, x.layer) and x.when(module)), None)
    return None if kind and any(isinstance(x, AttentionTap) for x in module.modules()) else kind


def is_pygs(module: torch.nn.Module, package: str = "") -> bool:
    return type(module).__module__.startswith(f"torch_geometric.{package}")


def has_no_attention(module: torch.nn.Module) -> bool:
    """Known to have none. An aggregation or an inner network may bring some."""
    parts = " ".join(type(x).__name__ for x in module.modules())
    listed = is_pygs(module) and _WITHOUT_ATTENTION.fullmatch(type(module).__name__)
    attends = kind_of(module) or re.search("Softmax|Attention|Transformer", parts)
    return bool(listed) and not attends


def with_names(method: Any, module: Any, stand_ins: dict[str, Any]) -> MethodType:
    """Where a layer offers no hook, its own code runs with a global name replaced."""
    names = method.__globals__ | stand_ins
    copy = FunctionType(method.__code__, names, None, method.__defaults__, method.__closure__)
    return MethodType(copy, module)


def intercept(kind: LayerType, module: Any, tap: Callable[[Tensor], Tensor]) -> None:
    """Send the layer's α through `tap`. Only this instance changes, and `borrowed` undoes that."""
    own, method = getattr(module, kind.method), getattr(kind.layer, kind.method)

    def message(**given: Any) -> Tensor:
        if kind.point == "alpha" and "alpha" in given:
            given["alpha"] = tap(given["alpha"])
        sent = own(**given)
        if kind.point == "_alpha":
            tap(module._alpha)
        return sent

    if kind.point in ("alpha", "_alpha"):
        vars(module)["message"] = message
    elif getattr(type(module), kind.method) is method:
        stand_ins: dict[str, Any] = {
            "softmax": {"softmax": lambda *args, **options: tap(softmax(*args, **options))},
            "dropout": {"F": SimpleNamespace(**vars(F) | {"dropout": lambda x, **_: tap(x)})},
        }
        vars(module)[kind.method] = with_names(method, module, stand_ins[kind.point])
