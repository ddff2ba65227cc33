"""Following a pass operation by operation: what each tensor comes from, and where nodes mix."""

from collections.abc import Callable, Iterator
from typing import Any

from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

_ATTENDING = {"scaled_dot_product_attention", "multi_head_attention_forward"}
_GATHERING = {"scatter_add", "scatter_reduce", "index_add", "index_reduce", "segment_reduce"}
_ON_MATRICES = {"matmul", "mm", "bmm", "spmm", "sparse_mm", "einsum", "softmax", "sparse_softmax"}
_RANKING = {"topk", "sort", "argsort"}


def tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, tuple | list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(part)


class Flow(TorchFunctionMode):
    """Marks are bits. A tensor has those of every marked tensor that it was computed from."""

    def __init__(
        self, nodes: int, on_mixing: Callable[[], None], on_weighing: Callable[[Tensor, bool], int]
    ) -> None:
        """`on_weighing` is told what is ranked or enters a softmax, and gives the result's mark."""
        super().__init__()
        self.on_mixing, self.on_weighing = on_mixing, on_weighing
        self.counts, self._marks = {nodes}, WeakIdKeyDictionary()  # of nodes, also after pooling
        self.ranked = 0  # the marks of whatever was sorted

    def marks(self, *values: Any) -> int:
        found = 0
        for tensor in tensors_in(values):
            found |= self._marks.get(tensor, 0)
        return found

    def mark(self, value: Any, marks: int) -> None:
        for tensor in tensors_in(value) if marks else ():
            self._marks[tensor] = self._marks.get(tensor, 0) | marks

    def _mixes(self, name: str, inputs: Any, result: Any) -> bool:
        """Whether an operation passes values between nodes."""
        if name in _GATHERING:
            return result.is_floating_point() and not self.counts.isdisjoint(result.shape[:-1])
        if name in _ON_MATRICES:
            return any(x.shape.count(n) > 1 for x in tensors_in(inputs) for n in self.counts)
        return name in _ATTENDING

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result, name = func(*args, **kwargs or {}), getattr(func, "__name__", "").strip("_")
        marks = self.marks(args, kwargs)
        if name in (*_RANKING, "exp", "softmax") and args and args[0].is_floating_point():
            marks |= self.on_weighing(args[0], name in _RANKING)
        self.mark(args[0] if name == "setitem" else result, marks)
        self.ranked |= marks if name in _RANKING else 0
        if self._mixes(name, (args, kwargs), result):
            self.on_mixing()
        return result
