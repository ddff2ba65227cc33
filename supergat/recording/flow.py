"""Following a pass operation by operation, to know what each tensor was computed from."""

from collections.abc import Callable, Collection, Hashable, Iterator
from typing import Any, NamedTuple

from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

ATTENDING = {"scaled_dot_product_attention", "multi_head_attention_forward"}
GATHERING = {"scatter_add", "scatter_reduce", "index_add", "index_reduce", "segment_reduce"}
SOFTMAXES = {"softmax", "sparse_softmax"}
ON_MATRICES = {"matmul", "mm", "bmm", "spmm", "sparse_mm", "einsum", *SOFTMAXES}
RANKING = {"topk", "sort", "argsort"}

# The events of a pass that a tensor depends on, such as a layer's call or a reordering of rows.
Origins = frozenset[Hashable]
NO_ORIGINS: Origins = frozenset()


def tensors_in(value: Any) -> Iterator[Tensor]:
    """Yield the tensors in a value, at any depth of tuples, lists and dictionaries."""
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, dict):
        yield from tensors_in(list(value.values()))
    elif isinstance(value, tuple | list):
        for part in value:
            yield from tensors_in(part)


class Operation(NamedTuple):
    """One call of a torch function."""

    name: str  # without the underscores of an operator or of an in-place form
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    result: Any  # or the tensor that it wrote to

    @property
    def is_on_floats(self) -> bool:
        """Whether its first argument is a tensor of floating-point numbers."""
        first = self.args[0] if self.args else None
        return isinstance(first, Tensor) and first.is_floating_point()

    def is_on_matrix(self, node_counts: Collection[int]) -> bool:
        """Say whether an input has both a row and a column for each node."""
        inputs = tensors_in((self.args, self.kwargs))
        return any(x.shape.count(count) > 1 for x in inputs for count in node_counts)

    def mixes_nodes(self, node_counts: set[int]) -> bool:
        """Say whether it passes values between nodes."""
        if self.name in GATHERING:
            by_node = not node_counts.isdisjoint(self.result.shape[:-1])
            return by_node and self.result.is_floating_point()
        if self.name in ON_MATRICES:
            return self.is_on_matrix(node_counts)
        return self.name in ATTENDING


class Flow(TorchFunctionMode):
    """While this is entered, each tensor inherits the origins of those it is computed from.

    `observe` is given each operation with its inputs' origins, and returns those of its result.
    """

    def __init__(self, observe: Callable[[Operation, Origins], Origins]) -> None:
        super().__init__()
        self._observe = observe
        self._origins = WeakIdKeyDictionary()

    def origins(self, *values: Any) -> Origins:
        """Return the origins of all the tensors in these values."""
        return NO_ORIGINS.union(*(self._origins.get(x, NO_ORIGINS) for x in tensors_in(values)))

    def add(self, value: Any, origins: Origins) -> None:
        """Give further origins to the tensors in a value."""
        if origins:
            for tensor in tensors_in(value):
                self._origins[tensor] = self._origins.get(tensor, NO_ORIGINS) | origins

    def assign(self, tensor: Tensor, origins: Origins) -> None:
        """Replace a tensor's origins."""
        self._origins[tensor] = origins

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        name = getattr(func, "__name__", "").strip("_")
        written = args[0] if name == "setitem" else result
        operation = Operation(name, func, args, kwargs, written)
        self.add(written, self._observe(operation, self.origins(args, kwargs)))
        return result
