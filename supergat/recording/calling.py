"""How a user's module is called, if the user does not say."""

import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch_geometric.nn import GATv2Conv, MessagePassing, TransformerConv

from supergat.nn import AttentionTap
from supergat.recording.layers import is_pygs

_PARTS = ("x", "pos", "edge_attr", "edge_weight", "edge_type", "batch")


def _fails_on_edge_features(model: Any) -> bool:
    """Say whether edge features would stop a layer of the model, and no other could want them."""
    # GATv2Conv and TransformerConv raise an error if they get them without an edge_dim.
    passing = [x for x in model.modules() if isinstance(x, MessagePassing | AttentionTap)]
    none_wants_them = all(is_pygs(x) and getattr(x, "lin_edge", None) is None for x in passing)
    return none_wants_them and any(isinstance(x, GATv2Conv | TransformerConv) for x in passing)


def _takes_whole_data(names: list[str], count: int) -> bool:
    """Say whether a module wants the Data itself. `count` includes *args and **kwargs."""
    if not names:
        return False
    if count == 1:
        return names[0] not in ("pos", "edge_index", "adj_t")
    return names[0] in ("data", "batch", "graph")


def _inputs(model: Any, data: Any, required: set[str]) -> dict[str, Any]:
    """Return the parts of `data` by the names that parameters have for them. Some are None."""
    inputs = {name: getattr(data, name, None) for name in _PARTS}
    edges = getattr(data, "edge_index", None)
    if edges is None:
        edges = getattr(data, "adj_t", None)
    inputs |= {"edge_index": edges, "adj_t": edges, "adj": getattr(data, "adj", edges)}
    if "batch" in required and inputs["batch"] is None:  # one graph
        device = next((value.device for _, value in data if torch.is_tensor(value)), None)
        inputs["batch"] = torch.zeros(data.num_nodes, dtype=torch.long, device=device)
    if "edge_attr" not in required and _fails_on_edge_features(model):
        inputs["edge_attr"] = None
    return inputs


def usual_call(model: Any, data: Any) -> Callable[[], Any]:
    """Return a function that runs a module on `data`.

    Parameters get the inputs that they are named after. Of other names, a lone one stands for
    `data`, and the first two for x and the edges.
    """
    uncompiled = getattr(model, "_orig_mod", model)
    parameters = inspect.signature(uncompiled.forward).parameters.values()
    named = [x for x in parameters if x.kind not in (x.VAR_POSITIONAL, x.VAR_KEYWORD)]
    names = [parameter.name for parameter in named]
    if not parameters:
        return lambda: model()
    if _takes_whole_data(names, len(parameters)):
        return lambda: model(data)

    inputs = _inputs(model, data, {x.name for x in named if x.default is x.empty})
    leading = [data.x, inputs["edge_index"]]
    if names:
        leading = [inputs.get(name, usual) for name, usual in zip(names, leading, strict=False)]
    further = {name: inputs[name] for name in names[2:] if inputs.get(name) is not None}
    return lambda: model(*leading, **further)
