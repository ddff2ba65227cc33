"""Finding a softmax over edges whose result goes past every tap.

On a list of edges a softmax is three steps: an exponential, its total at each node, and a division
by that total. Each step is an origin that later tensors inherit. A tap removes these origins from
the α that it returns, so a finished softmax that still reaches the output was not recorded.
"""

from typing import Literal, NamedTuple

from torch.nn import Parameter

from supergat.recording.flow import (
    ATTENDING,
    GATHERING,
    ON_MATRICES,
    SOFTMAXES,
    Flow,
    Operation,
    Origins,
)
from supergat.recording.hooks import Frame

_DIVIDING = {"div", "divide", "truediv", "itruediv", "true_divide"}


class Step(NamedTuple):
    """How far a softmax has come, in one run of a module."""

    stage: Literal["exponential", "total", "finished"]
    frame: Frame


def without_steps(origins: Origins) -> Origins:
    return frozenset(origin for origin in origins if not isinstance(origin, Step))


def finished_in(origins: Origins) -> set[Frame]:
    """Return the frames of the finished softmaxes among these origins."""
    return {x.frame for x in origins if isinstance(x, Step) and x.stage == "finished"}


def with_step(
    operation: Operation, origins: Origins, frame: Frame, flow: Flow, node_counts: set[int]
) -> Origins:
    """Return the origins of an operation's result, with any step of a softmax that it takes."""
    name = operation.name
    if name.startswith("new_") or name.endswith("_like"):  # they take a shape, and no values
        return without_steps(origins)
    if name == "to" or name.endswith("_as"):  # likewise, from their second argument
        return without_steps(origins) | flow.origins(operation.args[:1])
    if name in ATTENDING or (name in SOFTMAXES and operation.is_on_matrix(node_counts)):
        return origins | {Step("finished", frame)}
    if name == "exp" and operation.is_on_floats and not isinstance(operation.args[0], Parameter):
        return origins | {Step("exponential", frame)}
    if Step("exponential", frame) in origins and _adds_up_by_node(operation, node_counts):
        return origins | {Step("total", frame)}
    if name in _DIVIDING and Step("total", frame) in flow.origins(operation.args[1:]):
        return origins | {Step("finished", frame)}
    return origins


def _adds_up_by_node(operation: Operation, node_counts: set[int]) -> bool:
    if operation.name in GATHERING:
        return not node_counts.isdisjoint(operation.result.shape)
    return operation.name in ("sum", *ON_MATRICES) and operation.is_on_matrix(node_counts)
