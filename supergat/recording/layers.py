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

Tap = Callable[[Tensor], Tensor]
_WITHOUT_ATTENTION = re.compile(
    "APPNP|LabelPropagation|(Dense)?(GCN|GIN|Graph|SAGE)Conv|(ARMA|CG|Cheb|ClusterGCN|DynamicEdge"
    "|Edge|EG|FastRGCN|FiLM|GatedGraph|GCN2|GEN|General|GINE|GMM|LE|LG|MF|MixHop|NN|PNA|PointGNN"
    "|PointNet|PPF|RGCN|SG|Signed|Simple|Spline|SSG|TAG|WL)Conv|WLConvContinuous"
)


class Parts(NamedTuple):
    """What a Score is made of, in PyG's shapes."""

    score: type[Score]
    z: list[Tensor]
    vectors: list[Tensor]
    f_e: Tensor | None = None


class LayerType(NamedTuple):
    """A kind of attention layer, and the point within its `method` at which α is taken.

    - "alpha": α is the argument of that name.
    - "softmax": α is what that function returns.
    - "dropout": α is what that function is given.
    - "_alpha": α is left in that attribute, where it cannot be replaced.
    """

    layer: type[torch.nn.Module]
    point: Literal["alpha", "softmax", "dropout", "_alpha"]
    score: Callable[[Any, dict[str, Any]], Parts] | None = None  # from `propagate`'s arguments
    method: str = "message"
    when: Callable[[Any], bool] = lambda _: True  # whether a layer's settings make it this kind

    def why_fixed(self, module: Any) -> str:
        """Say why a layer's α cannot be replaced, or return an empty string."""
        if getattr(type(module), "message", None) is not getattr(self.layer, "message", None):
            return "has a `message` of its own"  # which may send anything
        if self.point == "_alpha":
            return "does not let its α be replaced"
        return ""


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
    """Return the kind of attention layer that a module is, or None."""
    for kind in KINDS:
        if isinstance(module, kind.layer) and kind.when(module):
            # A subclass with a tap says better where its α is.
            has_tap = any(isinstance(part, AttentionTap) for part in module.modules())
            if has_tap:
                return None
            return kind
    return None


def is_pygs(module: torch.nn.Module, package: str = "") -> bool:
    """Say whether a module's class is defined in PyG, or in one of its packages."""
    return type(module).__module__.startswith(f"torch_geometric.{package}")


def has_no_attention(module: torch.nn.Module) -> bool:
    """Say whether a module is known to have no attention."""
    if not is_pygs(module) or not _WITHOUT_ATTENTION.fullmatch(type(module).__name__):
        return False
    # A setting, an aggregation or an inner network may bring some.
    parts = " ".join(type(part).__name__ for part in module.modules())
    return not kind_of(module) and not re.search("Softmax|Attention|Transformer", parts)


def with_names(method: Any, module: Any, stand_ins: dict[str, Any]) -> MethodType:
    """Bind a copy of a method that sees other values for some global names, in place of a hook."""
    names = method.__globals__ | stand_ins
    copy = FunctionType(method.__code__, names, None, method.__defaults__, method.__closure__)
    return MethodType(copy, module)


def intercept(kind: LayerType, module: Any, tap: Tap) -> None:
    """Send the layer's α through `tap`. Only this instance changes, and `borrowed` undoes that."""
    if kind.point in ("alpha", "_alpha"):
        vars(module)["message"] = _tapped_message(kind, module, tap)
        return
    method = getattr(kind.layer, kind.method)
    if getattr(type(module), kind.method) is method:  # a subclass's own may have α elsewhere
        vars(module)[kind.method] = with_names(method, module, _stand_ins(kind, tap))


def _tapped_message(kind: LayerType, module: Any, tap: Tap) -> Callable[..., Tensor]:
    """Return the layer's `message`, with a tap on the α that it is given or that it leaves."""
    message = module.message

    def tapped(**arguments: Any) -> Tensor:
        if kind.point == "alpha" and "alpha" in arguments:
            arguments["alpha"] = tap(arguments["alpha"])
        sent = message(**arguments)
        if kind.point == "_alpha":
            tap(module._alpha)
        return sent

    return tapped


def _stand_ins(kind: LayerType, tap: Tap) -> dict[str, Any]:
    """Return the global names that put a tap on a method's softmax or in place of its dropout."""
    if kind.point == "softmax":
        return {"softmax": lambda *args, **options: tap(softmax(*args, **options))}
    functions = vars(F) | {"dropout": lambda alpha, **_: tap(alpha)}
    return {"F": SimpleNamespace(**functions)}
