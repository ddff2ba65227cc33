"""A run's recordings as entries of its header, and as named arrays."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from supergat.analysis.snapshot import NUMPY
from supergat.core.graph import Edges, Graph
from supergat.models.arm import RecordedArm
from supergat.models.scores.additive import Additive
from supergat.models.scores.base import Score
from supergat.models.scores.cosine import Cosine
from supergat.models.scores.mixed import Mixed
from supergat.models.scores.query_key import QueryKey
from supergat.models.scores.scaled_dot import ScaledDot
from supergat.models.scores.v2 import V2
from supergat.runs.run import Control, RecordedLayer, Recording

_ARM_FIELDS = {"model", "layers", "layer_heads", "colour", "lacking", "probed"}
_SCORES = {x.__name__: x for x in (Additive, V2, Mixed, ScaledDot, QueryKey, Cosine)}  # as stored
Arrays = dict[str, np.ndarray]


def entries(recordings: Sequence[Recording]) -> list[dict[str, Any]]:
    return [
        {
            "arm": recording.arm.model_dump(include=_ARM_FIELDS),
            "layers": [
                {"name": layer.name, "score": layer.score and type(layer.score).__name__}
                for layer in recording.layers
            ],
            "accuracies": recording.accuracies,
            "controls": [control._asdict() for control in recording.controls],
        }
        for recording in recordings
    ]


def arrays(recordings: Sequence[Recording]) -> Arrays:
    named: Arrays = {}
    for place, recording in enumerate(recordings):
        own = {"logits": recording.logits, "embeddings": recording.embeddings}
        for number, (_, edges, alpha, score) in enumerate(recording.layers, start=1):
            parts = {"source": edges.source, "starts": edges.starts, "alpha": alpha}
            if score:
                parts |= {"z": np.stack(score.z), "a": score.a, "f_e": score.f_e}
            own |= {f"{number}/{name}": x for name, x in parts.items() if x is not None}
        named |= {f"recorded/{place}/{name}": value for name, value in own.items()}
    return named


def take(listed: Iterable[dict[str, Any]], named: Arrays, graph: Graph) -> tuple[Recording, ...]:
    """The reverse. Their arrays are removed from `named`."""
    return tuple(
        _recording(entry, f"recorded/{place}", named, graph) for place, entry in enumerate(listed)
    )


def _score(name: str, path: str, named: Arrays, alpha: np.ndarray, nodes: int) -> Score:
    z, a, f_e = named.pop(f"{path}/z"), named.pop(f"{path}/a", None), named.pop(f"{path}/f_e", None)
    score, last = _SCORES[name](list(z), a, f_e, NUMPY), np.array([nodes - 1])
    if z.shape[1] != nodes or score.e(last, last).shape != alpha[:1].shape:
        raise ValueError(f"{path} has a score of the wrong shape")
    return score


def _recording(entry: dict[str, Any], path: str, named: Arrays, graph: Graph) -> Recording:
    arm, layers = RecordedArm(**entry["arm"]), []
    for number, listed in enumerate(entry["layers"], start=1):
        source, starts, alpha = (
            named.pop(f"{path}/{number}/{part}") for part in ("source", "starts", "alpha")
        )
        edges = Edges(source, starts)
        edges.matrix(alpha[:, 0]).check_format(full_check=True)  # scipy indexes without checks
        if len(edges.sizes) != graph.num_nodes or alpha.shape[1:] != (arm.heads_in(number),):
            raise ValueError(f"layer {number} of {arm.name} has the wrong shape")
        score = None
        if not arm.lacks("scores"):
            score = _score(listed["score"], f"{path}/{number}", named, alpha, graph.num_nodes)
        layers.append(RecordedLayer(str(listed["name"]), edges, alpha, score))
    logits, embeddings = named.pop(f"{path}/logits"), named.pop(f"{path}/embeddings")
    if len(layers) != arm.layers or not len(logits) == len(embeddings) == graph.num_nodes:
        raise ValueError(f"{arm.name} has arrays of the wrong shape")
    accuracies = {name: float(value) for name, value in entry["accuracies"].items()}
    controls = tuple(Control(**control) for control in entry["controls"])
    return Recording(arm, tuple(layers), logits, embeddings, accuracies, controls)
