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
from supergat.analysis.statistics import joined
from supergat.errors import RecordingError, cause_of
from supergat.graph import TEST, TRAIN, VALIDATION, Graph
from supergat.recording import layers
from supergat.recording.borrowing import borrowed
from supergat.recording.hooks import Hooks, Pass, Tamperer, Watcher, first_array

Forward = Callable[[Any, Any], Any]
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
    """model(data) if it takes one argument. Otherwise model(x, edge_index), with the edge features
    if it is built for them: left out, they would silently give another α."""
    parameters = inspect.signature(model.forward).parameters
    if len(parameters) == 1 and not next(iter(parameters.values())).kind.name.startswith("VAR"):
        return model(data)
    uses_features = any(getattr(x, "lin_edge", None) is not None for x in model.modules())
    if uses_features and "edge_attr" in parameters and data.edge_attr is not None:
        return model(data.x, data.edge_index, edge_attr=data.edge_attr)
    return model(data.x, data.edge_index)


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
        return watcher.seen

    def output_with(self, reweigh: Reweigh, layer: int | None) -> np.ndarray | None:
        """With another α in one layer, or in all."""
        return self._run(Tamperer(self.nodes, reweigh, layer))

    def _run(self, hooks: Hooks) -> np.ndarray | None:
        with borrowed(self.model), ExitStack() as removal:
            for path, module in self.model.named_modules():
                for handle in hooks.attach(_title(path, module), module):
                    removal.callback(handle.remove)
            try:
                data = self.data.clone().to(self.device)  # a model may write to its input
                return first_array((self.forward or usual_call)(self.model, data))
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
        hint = " If it takes more than (x, edge_index), pass forward=lambda model, data: model(…)."
        return f"The forward pass of {self.name!r} failed{where}: {cause_of(error)}." + (
            "" if self.forward or attending else hint
        )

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
