"""One forward pass of a user's module, watched through hooks."""

import inspect
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data

from supergat.analysis.snapshot import Reweigh
from supergat.core.errors import RecordingError, cause_of
from supergat.core.graph import Graph
from supergat.core.task import TEST, TRAIN, VALIDATION
from supergat.core.words import joined
from supergat.recording import layers
from supergat.recording.borrowing import borrowed
from supergat.recording.hooks import Hooks, Pass, Tamperer, Watcher
from supergat.recording.outputs import arrays_in

Forward = Callable[[Any, Any], Any]
INPUTS = ("x", "pos", "edge_index", "adj_t", "edge_attr", "edge_weight", "edge_type", "batch")
FORWARD = "To say how the model is called, pass forward=lambda model, data: model(…)."
ARRAYS = "For another kind of layer, pass its arrays: [(edge_index, alpha), …]."


def as_data(graph: Graph) -> Data:
    edges = torch.from_numpy(graph.edges).long().T
    parts = {"train_mask": TRAIN, "val_mask": VALIDATION, "test_mask": TEST}
    return Data(
        x=torch.from_numpy(graph.features.toarray()),
        edge_index=torch.cat([edges, edges.flip(0)], dim=1),
        y=torch.from_numpy(graph.labels).long(),
        **{name: torch.from_numpy(graph.split == part) for name, part in parts.items()},
    )


def usual_call(model: Any, data: Any) -> Any:
    """Parameters get the inputs that they are named after. Of other names, a lone one stands for
    `data`, and the first two for x and the edges."""
    parameters = list(inspect.signature(model.forward).parameters.values())
    named = [x for x in parameters if x.kind not in (x.VAR_POSITIONAL, x.VAR_KEYWORD)]
    first = named[0].name if named else ""
    alone = len(named) == len(parameters) == 1 and first not in ("pos", "edge_index", "adj_t")
    if alone or first in ("data", "batch", "graph"):
        return model(data)
    inputs = {name: getattr(data, name, None) for name in INPUTS}
    edges = inputs["adj_t"] if inputs["edge_index"] is None else inputs["edge_index"]
    inputs |= {"edge_index": edges, "adj_t": edges}
    if not named:
        return model(data.x, edges) if parameters else model()
    leading = [inputs.get(x.name, usual) for x, usual in zip(named, (data.x, edges), strict=False)]
    further = {x.name: inputs[x.name] for x in named[2:] if inputs.get(x.name) is not None}
    optional = any(x.name == "edge_attr" and x.default is not x.empty for x in named)
    if optional and all(getattr(x, "lin_edge", None) is None for x in model.modules()):
        further.pop("edge_attr", None)  # a GATv2Conv without edge_dim would fail on them
    return model(*leading, **further)


@dataclass(frozen=True)
class Subject:
    """A user's module, and how to run it."""

    name: str
    model: torch.nn.Module
    data: Any
    nodes: int
    forward: Forward | None

    @property
    def device(self) -> torch.device:
        tensors = chain(self.model.parameters(), self.model.buffers())
        return next((x.device for x in tensors), torch.device("cpu"))

    def watch(self) -> Pass:
        watcher = Watcher(self.name, self.nodes)
        watcher.seen.output = self._run(watcher)
        if not watcher.seen.layers:
            raise RecordingError(self._nothing_seen(watcher.seen))
        offered = [x for x in ("edge_attr", "edge_weight") if x in self.data]
        if watcher.seen.unfed and offered and not self.forward:  # its α would be another model's
            raise RecordingError(
                f"{watcher.seen.unfed[0]} of {self.name!r} is built for edge features, but "
                f"data.{offered[0]} did not reach it. {FORWARD}"
            )
        return watcher.seen

    def output_with(self, reweigh: Reweigh, layer: int | None) -> list[np.ndarray]:
        """With another α in one layer, or in all."""
        return self._run(Tamperer(self.nodes, reweigh, layer))

    def _run(self, hooks: Hooks) -> list[np.ndarray]:
        with borrowed(self.model), ExitStack() as removal:
            for path, module in self.model.named_modules():
                for handle in hooks.attach(_title(path, module), module):
                    removal.callback(handle.remove)
            try:
                data = self.data.clone().to(self.device)  # a model may write to its input
                return arrays_in((self.forward or usual_call)(self.model, data))
            except RecordingError:
                raise
            except Exception as error:
                raise RecordingError(self._failure(error)) from error

    def _failure(self, error: Exception) -> str:
        paths = {id(module): _title(path, module) for path, module in self.model.named_modules()}
        callers = [
            frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)
        ]
        inside: list[Any] = [x for x in callers if id(x) in paths]
        attending = [x for x in inside if layers.kind_of(x)]
        where = f" in {paths[id((attending or inside)[-1])]}" if inside else ""
        words = f"The forward pass of {self.name!r} failed{where}: {cause_of(error)}."
        if self.forward:
            miscalled = len(callers) == 1  # it never began
            return f"{words} `forward` must take (model, data)." if miscalled else words
        if self.data.x is None:
            return f"{words} `data` has no x. {FORWARD}"
        return words if attending else f"{words} {FORWARD}"

    def _nothing_seen(self, seen: Pass) -> str:
        if seen.left_out:
            return (
                f"No attention layer of {self.name!r} can be recorded. {seen.left_out[0]} {ARRAYS}"
            )
        if idle := [_title(*x) for x in self.model.named_modules() if layers.kind_of(x[1])]:
            return f"No attention layer of {self.name!r} ran: the pass never called {idle[0]}."
        own = list(self.model.modules())
        passing = [x for x in own if hasattr(x, "propagate")] or own[1:] or own
        return (
            f"No attention layer was found in {self.name!r}, which has "
            f"{joined(type(x).__name__ for x in passing[:20])}. Those that can be recorded are "
            f"{joined(kind.layer.__name__ for kind in layers.KINDS)}. {ARRAYS}"
        )


def _title(path: str, module: torch.nn.Module) -> str:
    return f"{path} ({type(module).__name__})" if path else type(module).__name__
