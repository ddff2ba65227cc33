"""Running a user's module, with hooks on every part of it."""

import random
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from threading import get_ident
from typing import Any

import numpy as np
import torch
from torch.nn import Module
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.nn.parameter import is_lazy
from torch_geometric.nn import MessagePassing

from supergat.analysis.numpy_operations import Reweigh
from supergat.core.errors import RecordingError, cause_of
from supergat.core.graph import Graph
from supergat.core.words import joined
from supergat.recording import layers
from supergat.recording.borrowing import borrowed
from supergat.recording.calling import usual_call
from supergat.recording.calls import Pass, Watched, pass_of
from supergat.recording.hooks import Hooks, title_of
from supergat.recording.levels import Level, level_of
from supergat.recording.outputs import Output, output_of, tensor_parts
from supergat.recording.tamperer import Tamperer, Target
from supergat.recording.watcher import AttentionWatcher

Forward = Callable[[Any, Any], Any]
GIVE_FORWARD = "To say how the model is called, pass forward=lambda model, data: model(…)."
USE_TAP = "For another kind of layer, use supergat.nn.AttentionTap, or pass its arrays."


def _place_of(stray: Module, paths: dict[Module, str]) -> str:
    """Return the path of a module that is kept in a plain list or dictionary, or else ""."""
    for owner, path in paths.items():
        for name, held in vars(owner).items():
            if isinstance(held, list | tuple):
                held = dict(enumerate(held))
            if not isinstance(held, dict):
                continue
            for key, value in held.items():
                if value is stray:
                    return f"{path}.{name}[{key!r}]".lstrip(".")
    return ""


def _uncompiled(path: str) -> str:
    """Return a path without the steps that torch.compile adds to it."""
    return path.replace("._orig_mod", "").removeprefix("_orig_mod.")


@dataclass(frozen=True)
class Subject:
    """A user's module, and how to run it."""

    name: str
    model: Module
    data: Any
    graph: Graph
    forward: Forward | None
    strays: list[Module] = field(default_factory=list)  # they run, but are no submodules

    @cached_property
    def level(self) -> Level:
        return level_of(self.graph)

    @property
    def device(self) -> torch.device:
        tensors = chain(self.model.parameters(), self.model.buffers())
        return next((tensor.device for tensor in tensors), torch.device("cpu"))

    def watch(self) -> Pass:
        """Run the module twice, the second time from another random state, to see what repeats."""
        if any(isinstance(module, torch.jit.ScriptModule) for module in self.model.modules()):
            raise RecordingError(f"{self.name!r} has TorchScript in it. Give it unscripted.")
        known_strays = len(self.strays)
        first = self._watch(is_second=False)
        if len(self.strays) > known_strays:  # the new ones had no hooks yet
            first = self._watch(is_second=False)
        second = self._watch(is_second=True)
        if not self.forward:
            self._require_edge_features_used(first.watcher)
        return pass_of(self.name, first, second)

    def output_with(self, reweigh: Reweigh, targets: list[Target]) -> Output:
        """Run the module with another α in some of its calls."""
        with self._hooked(Tamperer(self.model, self.level, reweigh, targets)):
            return output_of(self._call())

    def why_nothing_seen(self, seen: Pass) -> str:
        """Return the error message for a pass that showed neither attention nor pooling."""
        if seen.notes:
            return f"No attention layer of {self.name!r} can be recorded. {seen.notes[0]}"
        idle = [title_of(path, x) for x, path in self._paths().items() if layers.kind_of(x)]
        if idle:
            return f"No attention layer of {self.name!r} ran: the pass never called {idle[0]}."
        whole, *parts = self.model.modules()
        passing = [module for module in (whole, *parts) if hasattr(module, "propagate")]
        worth_naming = passing or parts or [whole]
        names = joined(type(module).__name__ for module in worth_naming[:20])
        return f"No attention layer was found in {self.name!r}, which has {names}. {USE_TAP}"

    def _paths(self) -> dict[Module, str]:
        """Return the path in the model of every module that is known to be a part of it."""
        paths = {module: path for path, module in self.model.named_modules()}
        for stray in self.strays:
            parts = stray.named_modules(prefix=_place_of(stray, paths))
            paths = {module: path for path, module in parts} | paths
        return {module: _uncompiled(path) for module, path in paths.items()}

    def _watch(self, is_second: bool) -> Watched:
        """Run the module once, and keep what passes."""
        watcher = AttentionWatcher(self.model, self.level, scored=not is_second)
        with self._hooked(watcher), watcher.flow:
            if is_second:
                self._advance_random_state()
            output = self._call()
        watcher.returned(watcher.stack[0], None)  # what ran outside any module
        origins = [watcher.flow.origins(part) for part in tensor_parts(output)]
        return Watched(watcher, output_of(output), watcher.flow.origins(output), origins)

    def _advance_random_state(self) -> None:
        random.random()
        np.random.rand()
        torch.rand(1)
        torch.rand(1, device=self.device)

    def _require_edge_features_used(self, watcher: AttentionWatcher) -> None:
        """Refuse a layer that ran without its edge features, since its α is another model's."""
        offered = [name for name in ("edge_attr", "edge_weight") if name in self.data]
        ran = {frame.module for frame in watcher.finished}
        for call in watcher.calls:
            projection = getattr(call.module, "lin_edge", None)
            if offered and projection is not None and projection not in ran:
                raise RecordingError(
                    f"{call.title} of {self.name!r} is built for edge features, but "
                    f"data.{offered[0]} did not reach it. {GIVE_FORWARD}"
                )

    @contextmanager
    def _hooked(self, hooks: Hooks) -> Iterator[None]:
        """Borrow the model with hooks on every known part, and look out for further parts."""
        paths = self._paths()
        thread = get_ident()

        def entering(module: Module, _: Any) -> None:
            """Take note of a module that is about to run."""
            if get_ident() != thread:  # torch calls this for every module in the process
                return
            if module not in paths:
                self.strays.append(module)
                stack.enter_context(borrowed(module))
                paths.update(dict.fromkeys(module.modules(), ""))
            if any(map(is_lazy, module.parameters(recurse=False))):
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
        """Run the module. Any error becomes a RecordingError that names the layer."""
        try:
            data = self.data.clone().to(self.device)  # a model may write to its input
            if self.forward:
                return self.forward(self.model, data)
            return usual_call(self.model, data)()
        except RecordingError:
            raise
        except Exception as error:
            raise RecordingError(self._failure(error)) from error

    def _failure(self, error: Exception) -> str:
        """Return the message for an error in a pass: where it arose, and what may mend it."""
        titles = {id(module): title_of(path, module) for module, path in self._paths().items()}
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        owners: list[Any] = [frame.f_locals.get("self") for frame in frames]
        running = [owner for owner in owners if id(owner) in titles]
        attending = [x for x in running if isinstance(x, MessagePassing) and layers.kind_of(x)]
        where = ""
        if running:
            innermost = (attending or running)[-1]
            where = f" in {titles[id(innermost)]}"
        message = f"The forward pass of {self.name!r} failed{where}: {cause_of(error)}."
        if self.forward:
            never_began = len(frames) == 1
            if never_began:
                return f"{message} `forward` must take (model, data)."
            return message
        if self.data.x is None:
            return f"{message} `data` has no x. {GIVE_FORWARD}"
        if attending:
            return message
        return f"{message} {GIVE_FORWARD}"
