"""Running a user's module, with hooks on every part of it."""

import inspect
import random
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from threading import get_ident
from typing import Any

import numpy as np
import torch
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.nn.parameter import is_lazy
from torch_geometric.nn import GATv2Conv, MessagePassing, TransformerConv

from supergat.analysis.snapshot import Reweigh
from supergat.core.errors import RecordingError, cause_of
from supergat.core.graph import Graph
from supergat.core.words import joined
from supergat.nn import AttentionTap
from supergat.recording import layers
from supergat.recording.borrowing import borrowed
from supergat.recording.calls import Pass, Watched, pass_of
from supergat.recording.examples import examples_of
from supergat.recording.hooks import Hooks, title_of
from supergat.recording.outputs import Output, output_of, tensor_parts
from supergat.recording.tamperer import Tamperer, Target
from supergat.recording.watcher import Watcher

Forward = Callable[[Any, Any], Any]
INPUTS = ("x", "pos", "edge_index", "adj_t", "edge_attr", "edge_weight", "edge_type", "batch")
FORWARD = "To say how the model is called, pass forward=lambda model, data: model(…)."
OTHERS = "For another kind of layer, use supergat.nn.AttentionTap, or pass its arrays."


def _fails_on_edge_features(model: Any) -> bool:
    """As PyG's GATv2Conv does without edge_dim, if no other layer could want them."""
    passing = [x for x in model.modules() if isinstance(x, MessagePassing | AttentionTap)]
    unable = all(layers.is_pygs(x) and getattr(x, "lin_edge", None) is None for x in passing)
    return unable and any(isinstance(x, GATv2Conv | TransformerConv) for x in passing)


def usual_call(model: Any, data: Any) -> Callable[[], Any]:
    """Parameters get the inputs that they are named after. Of other names, a lone one stands for
    `data`, and the first two for x and the edges."""
    parameters = list(
        inspect.signature(getattr(model, "_orig_mod", model).forward).parameters.values()
    )
    named = [x for x in parameters if x.kind not in (x.VAR_POSITIONAL, x.VAR_KEYWORD)]
    first = named[0].name if named else ""
    alone = len(named) == len(parameters) == 1 and first not in ("pos", "edge_index", "adj_t")
    if alone or first in ("data", "batch", "graph"):
        return lambda: model(data)
    inputs = {name: getattr(data, name, None) for name in INPUTS}
    edges = inputs["adj_t"] if inputs["edge_index"] is None else inputs["edge_index"]
    inputs |= {"edge_index": edges, "adj_t": edges, "adj": getattr(data, "adj", edges)}
    if not named:
        return lambda: model(data.x, edges) if parameters else model()
    required = {x.name for x in named if x.default is x.empty}
    if "batch" in required and inputs["batch"] is None:  # one graph
        device = next((x.device for _, x in data if torch.is_tensor(x)), None)
        inputs["batch"] = torch.zeros(data.num_nodes, dtype=torch.long, device=device)
    if "edge_attr" not in required and _fails_on_edge_features(model):
        inputs["edge_attr"] = None
    leading = [inputs.get(x.name, usual) for x, usual in zip(named, (data.x, edges), strict=False)]
    further = {x.name: inputs[x.name] for x in named[2:] if inputs.get(x.name) is not None}
    return lambda: model(*leading, **further)


@dataclass(frozen=True)
class Subject:
    """A user's module, and how to run it."""

    name: str
    model: torch.nn.Module
    data: Any
    graph: Graph
    forward: Forward | None
    strays: list[torch.nn.Module] = field(default_factory=list)  # they run, but are no submodules

    @property
    def device(self) -> torch.device:
        tensors = chain(self.model.parameters(), self.model.buffers())
        return next((x.device for x in tensors), torch.device("cpu"))

    def _paths(self) -> dict[torch.nn.Module, str]:
        paths = {module: path for path, module in self.model.named_modules()}
        for stray in self.strays:
            places = (
                f"{path}.{name}[{key!r}]".lstrip(".")
                for owner, path in paths.items()
                for name, held in vars(owner).items()
                if isinstance(held, list | tuple | dict)
                for key, value in (held.items() if isinstance(held, dict) else enumerate(held))
                if value is stray
            )
            paths = {x: path for path, x in stray.named_modules(prefix=next(places, ""))} | paths
        return {
            x: path.replace("._orig_mod", "").removeprefix("_orig_mod.")
            for x, path in paths.items()
        }

    def watch(self) -> Pass:
        """Twice, the second time from another random state, to see what repeats."""
        if any(isinstance(x, torch.jit.ScriptModule) for x in self.model.modules()):
            raise RecordingError(f"{self.name!r} has TorchScript in it. Give it unscripted.")
        known = len(self.strays)
        first = self._watch(second=False)
        if len(self.strays) > known:
            first = self._watch(second=False)
        second = self._watch(second=True)
        watcher = first.watcher
        offered = [x for x in ("edge_attr", "edge_weight") if x in self.data and not self.forward]
        for call in watcher.calls if offered else ():  # its α would be another model's
            if getattr(call.module, "lin_edge", None) not in (
                None,
                *(x.module for x in watcher.finished),
            ):
                raise RecordingError(
                    f"{call.title} of {self.name!r} is built for edge features, but "
                    f"data.{offered[0]} did not reach it. {FORWARD}"
                )
        return pass_of(self.name, first, second)

    def _watch(self, second: bool) -> Watched:
        watcher = Watcher(self.model, examples_of(self.graph), scored=not second)
        with self._hooked(watcher), watcher.flow:
            if second:
                random.random(), np.random.rand(), torch.rand(1), torch.rand(1, device=self.device)
            output = self._call()
        watcher.returned(watcher.stack[0], None)  # what ran outside any module
        origins = [watcher.flow.origins(part) for part in tensor_parts(output)]
        return Watched(watcher, output_of(output), watcher.flow.origins(output), origins)

    def output_with(self, reweigh: Reweigh, targets: list[Target]) -> Output:
        """With another α in the layers that have these numbers, by call."""
        with self._hooked(Tamperer(self.model, examples_of(self.graph), reweigh, targets)):
            return output_of(self._call())

    @contextmanager
    def _hooked(self, hooks: Hooks) -> Iterator[None]:
        paths, thread = self._paths(), get_ident()

        def entering(module: torch.nn.Module, _: Any) -> None:
            if get_ident() == thread and module not in paths:
                self.strays.append(module)
                stack.enter_context(borrowed(module))
                paths.update(dict.fromkeys(module.modules(), ""))
            if get_ident() == thread and any(map(is_lazy, module.parameters(recurse=False))):
                raise RecordingError(
                    f"{title_of(paths[module], module)} of {self.name!r} has no weights yet, and "
                    "a pass would create them. Run or train the model first."
                )

        with ExitStack() as stack:
            for module in (self.model, *self.strays):
                stack.enter_context(borrowed(module))
            for module, path in paths.items():
                hooks.attach(path, module)
            if "torch._dynamo" in sys.modules:  # compiled code would skip the hooks
                stack.enter_context(torch.compiler.set_stance("force_eager"))
                stack.enter_context(warnings.catch_warnings())
                warnings.filterwarnings("ignore", ".*when there are global hooks on modules")
            stack.enter_context(register_module_forward_pre_hook(entering))
            yield

    def _call(self) -> Any:
        try:
            data = self.data.clone().to(self.device)  # a model may write to its input
            return (
                self.forward(self.model, data) if self.forward else usual_call(self.model, data)()
            )
        except RecordingError:
            raise
        except Exception as error:
            raise RecordingError(self._failure(error)) from error

    def _failure(self, error: Exception) -> str:
        titles = {id(module): title_of(path, module) for module, path in self._paths().items()}
        callers = [
            frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)
        ]
        inside: list[Any] = [x for x in callers if id(x) in titles]
        attending = [x for x in inside if isinstance(x, MessagePassing) and layers.kind_of(x)]
        where = f" in {titles[id((attending or inside)[-1])]}" if inside else ""
        words = f"The forward pass of {self.name!r} failed{where}: {cause_of(error)}."
        if self.forward:
            miscalled = len(callers) == 1  # it never began
            return f"{words} `forward` must take (model, data)." if miscalled else words
        if self.data.x is None:
            return f"{words} `data` has no x. {FORWARD}"
        return words if attending else f"{words} {FORWARD}"

    def nothing_seen(self, seen: Pass) -> str:
        if seen.notes:
            return f"No attention layer of {self.name!r} can be recorded. {seen.notes[0]}"
        if idle := [title_of(path, x) for x, path in self._paths().items() if layers.kind_of(x)]:
            return f"No attention layer of {self.name!r} ran: the pass never called {idle[0]}."
        own = list(self.model.modules())
        passing = [x for x in own if hasattr(x, "propagate")] or own[1:] or own
        names = joined(type(x).__name__ for x in passing[:20])
        return f"No attention layer was found in {self.name!r}, which has {names}. {OTHERS}"
