"""Hooks on attention layers, which read α as it is sent or send another."""

from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.parameter import is_lazy
from torch_geometric.nn.pool.select import Select

from supergat.analysis.snapshot import Reweigh
from supergat.core.errors import RecordingError
from supergat.core.graph import Edges
from supergat.data.importing.read.arrays import as_array
from supergat.models.scores.base import Score
from supergat.recording import layers, scores
from supergat.recording.arrays import by_target, require_attention
from supergat.recording.outputs import arrays_in
from supergat.runs.run import RecordedLayer


@dataclass
class Pass:
    """What the hooks saw."""

    layers: list[RecordedLayer] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # sentences about other attention layers
    unchangeable: list[str] = field(default_factory=list)  # layers whose α cannot be replaced
    unscored: list[str] = field(default_factory=list)  # clauses about layers without e
    unfed: list[str] = field(default_factory=list)  # layers that got none of their edge features
    hidden: Any = None  # the last layer's input, or a lone layer's output
    output: list[np.ndarray] = field(default_factory=list)


class Hooks:
    """What to do when an attention layer sends its messages."""

    def __init__(self, nodes: int) -> None:
        self.nodes = nodes
        self.call: Any = None  # the arguments of the `propagate` under way

    def attach(self, title: str, module: Any) -> list[Any]:
        if not (kind := layers.kind_of(module)):
            return []
        return [
            module.register_propagate_forward_pre_hook(self._propagating),
            module.register_message_forward_hook(partial(self.sent, title, kind)),
        ]

    def _propagating(self, _: Any, call: Any) -> None:
        self.call = call

    def in_order(self, module: Any, alpha: Tensor) -> tuple[Edges, np.ndarray, np.ndarray]:
        """The edges by target, their α, and the place that each has among the messages."""
        source, target = map(as_array, layers.ends_of(module, self.call[0]))
        edges, order = by_target(source, target, self.nodes)
        return edges, as_array(alpha).reshape(len(order), -1)[order], order

    def sent(
        self, title: str, kind: layers.LayerType, module: Any, given: Any, sent: Tensor
    ) -> Any:
        raise NotImplementedError


class Watcher(Hooks):
    def __init__(self, name: str, nodes: int) -> None:
        super().__init__(nodes)
        self.name, self.seen = name, Pass()
        self.fed: set[torch.nn.Module] = set()  # the projections of edge features that ran
        self.renumbered = False

    def attach(self, title: str, module: Any) -> list[Any]:
        if handles := super().attach(title, module):
            handles.append(module.register_forward_hook(self._returned, with_kwargs=True))
            if (projection := getattr(module, "lin_edge", None)) is not None:
                handles.append(projection.register_forward_hook(lambda x, *_: self.fed.add(x)))
        if isinstance(module, Select):
            handles.append(module.register_forward_hook(self._selected))
        if any(map(is_lazy, module.parameters(recurse=False))):
            refuse = partial(self._refuse_lazy, title)
            handles.append(module.register_forward_pre_hook(refuse, prepend=True))
        return handles

    def _refuse_lazy(self, title: str, *_: Any) -> None:
        raise RecordingError(
            f"{title} of {self.name!r} has no weights yet, and a pass would create them. "
            "Run or train the model first."
        )

    def _returned(self, _: Any, args: Any, kwargs: dict[str, Any], output: Any) -> None:
        found = output if len(self.seen.layers) == 1 else (args or [kwargs.get("x")])[0]
        for hidden in arrays_in(found[:1] if isinstance(found, tuple) else found):
            if hidden.ndim == 2 and len(hidden) == self.nodes and not self.renumbered:
                self.seen.hidden = hidden

    def _selected(self, _: Any, __: Any, kept: Any) -> None:
        """Pooling sorts the nodes by score, which their count does not betray if it keeps all."""
        self.renumbered |= len(kept.node_index) == self.nodes

    def _obstacle(self, alpha: Tensor | None) -> str:
        if alpha is None:
            return "its class computes α in a `message` of its own"
        if counts := layers.node_counts(*self.call[1:]) - {self.nodes}:
            return f"it runs on {min(counts):,} nodes, not on the graph's {self.nodes:,}"
        if self.renumbered:
            return "a pooling layer before it has renumbered the nodes"
        return "" if len(alpha) else "it has no edges"

    def _score(self, title: str, kind: layers.LayerType, module: Any) -> Score | None:
        if self.seen.unscored:
            return None
        if isinstance(score := scores.score_of(kind, module, self.call[2]), Score):
            return score
        self.seen.unscored.append(f"{title} {score}")
        return None

    def sent(
        self, title: str, kind: layers.LayerType, module: Any, given: Any, sent: Tensor
    ) -> None:
        seen, own = self.seen, layers.alpha_of(kind, module, given[0])
        if (obstacle := self._obstacle(own)) or own is None:
            seen.left_out.append(f"{title} of {self.name} is left out: {obstacle}.")
            return
        edges, alpha, _ = self.in_order(module, own)
        number = len(seen.layers) + 1
        require_attention(alpha, f"Layer {number} of {self.name!r}, {title},")
        seen.layers.append(RecordedLayer(title, edges, alpha, self._score(title, kind, module)))
        if not kind.is_plain(module):
            seen.unchangeable.append(title)
        if getattr(module, "lin_edge", None) not in (None, *self.fed):
            seen.unfed.append(title)


class Tamperer(Hooks):
    """For a model whose attention layers were all recorded, and are all plain."""

    def __init__(self, nodes: int, reweigh: Reweigh, layer: int | None) -> None:
        super().__init__(nodes)
        self.reweigh, self.layer, self.numbers = reweigh, layer, count(1)

    def sent(
        self, title: str, kind: layers.LayerType, module: Any, given: Any, sent: Tensor
    ) -> Any:
        if self.layer not in (None, number := next(self.numbers)) or not len(sent):
            return None
        own = kind.alpha(module, given[0])
        edges, alpha, order = self.in_order(module, own)
        alpha[order] = self.reweigh(number, edges, alpha)
        weights = torch.from_numpy(alpha).to(own).view_as(own).unsqueeze(-1)
        return torch.mul(kind.values(module, given[0]), weights, out=sent)
