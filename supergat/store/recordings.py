"""A run's recordings as entries of its header, and as named arrays."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from supergat.analysis.snapshot import NUMPY
from supergat.core.graph import Edges, Graph
from supergat.models.scores.base import Score
from supergat.models.scores.registry import score_named
from supergat.runs.model import ONE_PASS, Model
from supergat.runs.run import Control, RecordedLayer, Recording, Replica

Arrays = dict[str, np.ndarray]


def _entry(model: Model, recording: Recording) -> dict[str, Any]:
    return {
        "arm": {
            "model": model.name,
            "layers": model.layers,
            "layer_heads": model.heads,
            "colour": model.colour,
            "lacking": [pair for pair in model.missing if pair != ONE_PASS],
            "probed": model.probed,
        },
        "layers": [
            {"name": layer.name, "score": layer.score and type(layer.score).__name__}
            for layer in recording.layers
        ],
        "accuracies": recording.accuracies,
        "controls": [control._asdict() for control in recording.controls],
    }


def entries(replicas: Sequence[Replica]) -> list[dict[str, Any]]:
    return [_entry(x.model, x.recording) for x in replicas if x.recording]


def arrays(replicas: Sequence[Replica]) -> Arrays:
    named: Arrays = {}
    for place, recording in enumerate(x.recording for x in replicas if x.recording):
        own = {"logits": recording.logits, "embeddings": recording.embeddings}
        for number, (_, edges, alpha, score) in enumerate(recording.layers, start=1):
            parts = {"source": edges.source, "starts": edges.starts, "alpha": alpha}
            if score:
                parts |= {"z": np.stack(score.z), "a": score.a, "f_e": score.f_e}
            own |= {f"{number}/{name}": x for name, x in parts.items() if x is not None}
        named |= {f"recorded/{place}/{name}": value for name, value in own.items()}
    return named


def take(listed: Iterable[dict[str, Any]], named: Arrays, graph: Graph, seed: int) -> list[Replica]:
    """The reverse. Their arrays are removed from `named`."""
    return [_replica(entry, f"recorded/{n}", named, graph, seed) for n, entry in enumerate(listed)]


def _model(entry: dict[str, Any]) -> Model:
    stored = entry["arm"]
    if not re.fullmatch("#[0-9a-f]{6}", stored["colour"]):
        raise ValueError("a model's colour is not a colour")
    return Model(
        name=str(stored["model"]),
        title=str(stored["model"]),
        colour=stored["colour"],
        heads=tuple(map(int, stored["layer_heads"])),
        missing=(ONE_PASS, *((ability, str(cause)) for ability, cause in stored["lacking"])),
        probed=tuple(map(int, stored["probed"])),
        layer_names=tuple(str(layer["name"]) for layer in entry["layers"]),
    )


def _score(name: str, path: str, named: Arrays, alpha: np.ndarray, nodes: int) -> Score:
    z, a, f_e = named.pop(f"{path}/z"), named.pop(f"{path}/a", None), named.pop(f"{path}/f_e", None)
    score, last = score_named(name)(list(z), a, f_e, NUMPY), np.array([nodes - 1])
    if z.shape[1] != nodes or score.e(last, last).shape != alpha[:1].shape:
        raise ValueError(f"{path} has a score of the wrong shape")
    return score


def _replica(entry: dict[str, Any], path: str, named: Arrays, graph: Graph, seed: int) -> Replica:
    model, layers = _model(entry), []
    for number, listed in enumerate(entry["layers"], start=1):
        source, starts, alpha = (
            named.pop(f"{path}/{number}/{part}") for part in ("source", "starts", "alpha")
        )
        edges = Edges(source, starts)
        edges.matrix(alpha[:, 0]).check_format(full_check=True)  # scipy indexes without checks
        if len(edges.sizes) != graph.num_nodes or alpha.shape[1:] != (model.heads_in(number),):
            raise ValueError(f"layer {number} of {model.name} has the wrong shape")
        score = None
        if model.has("scores"):
            score = _score(listed["score"], f"{path}/{number}", named, alpha, graph.num_nodes)
        layers.append(RecordedLayer(str(listed["name"]), edges, alpha, score))
    logits, embeddings = named.pop(f"{path}/logits"), named.pop(f"{path}/embeddings")
    if len(layers) != model.layers or not len(logits) == len(embeddings) == graph.num_nodes:
        raise ValueError(f"{model.name} has arrays of the wrong shape")
    accuracies = {name: float(value) for name, value in entry["accuracies"].items()}
    controls = tuple(Control(**control) for control in entry["controls"])
    return Replica.recorded(
        model, seed, Recording(tuple(layers), logits, embeddings, accuracies, controls)
    )
