"""A run's recordings as entries of its header, and as named arrays."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from supergat.graph import Edges, Graph
from supergat.run import Control, RecordedLayer, Recording
from supergat.spec import RecordedArm

_ARM_FIELDS = {"model", "layers", "layer_heads", "colour", "lacking"}
Arrays = dict[str, np.ndarray]


def entries(recordings: Sequence[Recording]) -> list[dict[str, Any]]:
    return [
        {
            "arm": recording.arm.model_dump(include=_ARM_FIELDS),
            "layers": [layer.name for layer in recording.layers],
            "accuracies": recording.accuracies,
            "controls": [control._asdict() for control in recording.controls],
        }
        for recording in recordings
    ]


def arrays(recordings: Sequence[Recording]) -> Arrays:
    named: Arrays = {}
    for place, recording in enumerate(recordings):
        own = {"logits": recording.logits, "embeddings": recording.embeddings}
        for number, (_, edges, alpha) in enumerate(recording.layers, start=1):
            parts = {"source": edges.source, "starts": edges.starts, "alpha": alpha}
            own |= {f"{number}/{name}": value for name, value in parts.items()}
        named |= {f"recorded/{place}/{name}": value for name, value in own.items()}
    return named


def take(listed: Iterable[dict[str, Any]], named: Arrays, graph: Graph) -> tuple[Recording, ...]:
    """The reverse. Their arrays are removed from `named`."""
    return tuple(
        _recording(entry, f"recorded/{place}", named, graph) for place, entry in enumerate(listed)
    )


def _recording(entry: dict[str, Any], path: str, named: Arrays, graph: Graph) -> Recording:
    arm, layers = RecordedArm(**entry["arm"]), []
    for number, name in enumerate(entry["layers"], start=1):
        source, starts, alpha = (
            named.pop(f"{path}/{number}/{part}") for part in ("source", "starts", "alpha")
        )
        edges = Edges(source, starts)
        edges.matrix(alpha[:, 0]).check_format(full_check=True)  # scipy indexes without checks
        if len(edges.sizes) != graph.num_nodes or alpha.shape[1:] != (arm.heads_in(number),):
            raise ValueError(f"layer {number} of {arm.name} has the wrong shape")
        layers.append(RecordedLayer(str(name), edges, alpha))
    logits, embeddings = named.pop(f"{path}/logits"), named.pop(f"{path}/embeddings")
    if len(layers) != arm.layers or not len(logits) == len(embeddings) == graph.num_nodes:
        raise ValueError(f"{arm.name} has arrays of the wrong shape")
    accuracies = {name: float(value) for name, value in entry["accuracies"].items()}
    controls = tuple(Control(**control) for control in entry["controls"])
    return Recording(arm, tuple(layers), logits, embeddings, accuracies, controls)
