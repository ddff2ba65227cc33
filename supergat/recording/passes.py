"""One forward pass of a user's module, watched through hooks."""

import inspect
import traceback
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.parameter import is_lazy
from torch_geometric.data import Data

from supergat.analysis.snapshot import Reweigh
from supergat.analysis.statistics import joined
from supergat.data.importers.from_arrays import as_array
from supergat.errors import RecordingError, cause_of
from supergat.graph import TEST, TRAIN, VALIDATION, Graph
from supergat.recording import layers, scores
from supergat.recording.arrays import by_target, require_attention
from supergat.recording.borrowing import borrowed
from supergat.run import RecordedLayer
from supergat.scores.base import Score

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


@dataclass
class Pass:
    """What the hooks saw."""

    layers: list[RecordedLayer] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # sentences about other attention layers
    unchangeable: list[str] = field(default_factory=list)  # layers whose α cannot be replaced
    unscored: list[str] = field(default_factory=list)  # clauses about layers without e
    hidden: Any = None  # the last layer's input, or a lone layer's output
    output: np.ndarray | None = None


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

    def run(self, reweigh: Reweigh | None = None) -> Pass:
        watcher = _Watcher(self, reweigh)
        with borrowed(self.model), ExitStack() as hooks:
            for path, module in self.model.named_modules():
                for handle in watcher.hook(path, module):
                    hooks.callback(handle.remove)
            try:
                data = self.data.clone().to(self.device)  # a model may write to its input
                watcher.seen.output = _first_array((self.forward or usual_call)(self.model, data))
            except RecordingError:
                raise
            except Exception as error:
                raise RecordingError(self._failure(error)) from error
        if not watcher.seen.layers:
            raise RecordingError(self._nothing_seen(watcher.seen))
        return watcher.seen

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


def _first_array(output: Any) -> np.ndarray | None:
    if isinstance(output, Mapping):
        output = list(output.values())
    if isinstance(output, tuple | list):
        output = next((x for x in output if isinstance(x, Tensor)), None)
    return as_array(output).copy() if isinstance(output, Tensor) else None


class _Watcher:
    def __init__(self, subject: Subject, reweigh: Reweigh | None) -> None:
        self.subject, self.reweigh, self.seen = subject, reweigh, Pass()
        self.call: Any = None  # the arguments of the `propagate` under way

    def hook(self, path: str, module: Any) -> list[Any]:
        title, handles = _title(path, module), []
        if any(map(is_lazy, module.parameters(recurse=False))):
            refuse = partial(self._refuse_lazy, title)
            handles.append(module.register_forward_pre_hook(refuse, prepend=True))
        if kind := layers.kind_of(module):
            handles += [
                module.register_propagate_forward_pre_hook(self._propagating),
                module.register_message_forward_hook(partial(self._sent, title, kind)),
                module.register_forward_hook(self._returned, with_kwargs=True),
            ]
        return handles

    def _refuse_lazy(self, title: str, *_: Any) -> None:
        raise RecordingError(
            f"{title} of {self.subject.name!r} has no weights yet, and a pass would create them. "
            "Run or train the model first."
        )

    def _propagating(self, _: Any, call: Any) -> None:
        self.call = call

    def _returned(self, _: Any, args: Any, kwargs: dict[str, Any], output: Any) -> None:
        found = output if len(self.seen.layers) == 1 else (args or [kwargs.get("x")])[0]
        found = None if self.reweigh else _first_array(found)
        if found is not None and found.ndim == 2 and len(found) == self.subject.nodes:
            self.seen.hidden = found

    def _obstacle(self, alpha: Tensor | None) -> str:
        if alpha is None:
            return "its class computes α in a `message` of its own"
        if counts := layers.node_counts(*self.call[1:]) - {self.subject.nodes}:
            return f"it runs on {min(counts):,} nodes, not on the graph's {self.subject.nodes:,}"
        return "" if len(alpha) else "it has no edges"

    def _score(self, title: str, kind: layers.Kind, module: Any) -> Score | None:
        if self.reweigh or self.seen.unscored:
            return None
        if isinstance(score := scores.score_of(kind, module, self.call[2]), Score):
            return score
        self.seen.unscored.append(f"{title} {score}")
        return None

    def _sent(self, title: str, kind: layers.Kind, module: Any, given: Any, sent: Tensor) -> Any:
        seen, own = self.seen, layers.alpha_of(kind, module, given[0])
        if (obstacle := self._obstacle(own)) or own is None:
            seen.left_out.append(f"{title} of {self.subject.name} is left out: {obstacle}.")
            return None
        source, target = map(as_array, layers.ends_of(module, self.call[0]))
        edges, order = by_target(source, target, self.subject.nodes)
        alpha, number = as_array(own).reshape(len(order), -1)[order], len(seen.layers) + 1
        require_attention(alpha, f"Layer {number} of {self.subject.name!r}, {title},")
        seen.layers.append(RecordedLayer(title, edges, alpha, self._score(title, kind, module)))
        if not kind.is_plain(module):
            seen.unchangeable.append(title)
        if not self.reweigh or (other := self.reweigh(number, edges, alpha)) is alpha:
            return None
        unsorted = np.empty_like(alpha)
        unsorted[order] = other
        weights = torch.from_numpy(unsorted).to(own).view_as(own).unsqueeze(-1)
        return torch.mul(kind.values(module, given[0]), weights, out=sent)
