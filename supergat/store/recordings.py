"""A run's recordings as entries of its header, and as named arrays."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from supergat.analysis.snapshot import NUMPY
from supergat.core.graph import Edges, Graph
from supergat.models.readouts.base import Pooling
from supergat.models.scores.base import Score
from supergat.models.scores.registry import score_named
from supergat.runs.listed import Listed
from supergat.runs.model import Model
from supergat.runs.replica import Control, Effects, History, RecordedLayer, Recording, Replica

Arrays = dict[str, np.ndarray]
_LISTED = ("keys", "values", "random", "matched")
_POOLING = ("score", "weight", "kept")


def _entry(replica: Replica, recording: Recording) -> dict[str, Any]:
    model = replica.model
    return {
        "arm": {
            "model": model.name,
            "layer_heads": model.heads,
            "colour": model.colour,
            "lacking": model.missing,
            "probed": model.probed,
            "scale_features": model.scale_features,
        },
        "seed": replica.seed,
        "kept_epoch": replica.kept_epoch,
        "layers": [
            {
                "name": layer.name,
                "score": layer.score and type(layer.score).__name__,
                "edge_values": [name for name, _ in layer.edge_values],
            }
            for layer in recording.layers
        ],
        "poolings": [
            {"name": name, "gated": step.gated}
            for name, step in zip(model.poolings, recording.poolings, strict=True)
        ],
        "accuracies": recording.accuracies,
        "controls": [control._asdict() for control in recording.controls],
    }


def migrated(entry: dict[str, Any], seed: int) -> dict[str, Any]:
    """In format 2, each recording was one pass under the run's first seed."""
    lacking = [(x, "a recording is one pass") for x in ("seeds", "curves", "stability")]
    lacking += [("effects", "an earlier version recorded it"), *entry["arm"]["lacking"]]
    arm = entry["arm"] | {"lacking": lacking, "scale_features": None}
    layers = [layer | {"edge_values": []} for layer in entry["layers"]]
    return entry | {"arm": arm, "layers": layers, "seed": seed, "kept_epoch": 0}


def entries(replicas: Sequence[Replica]) -> list[dict[str, Any]]:
    return [_entry(x, x.recording) for x in replicas if x.recording]


def _arrays(replica: Replica, recording: Recording) -> Arrays:
    own = {"logits": recording.logits, "embeddings": recording.embeddings}
    own |= {"history": replica.history.values} if replica.model.has("curves") else {}
    own |= recording.effects._asdict() if recording.effects else {}
    for number, (_, edges, alpha, score, values) in enumerate(recording.layers, start=1):
        parts = {"source": edges.source, "starts": edges.starts, "alpha": alpha}
        parts |= {f"edge/{name}": x for name, x in values}
        if isinstance(score, Listed):
            parts |= {name: getattr(score, name) for name in (*_LISTED, "f_e")}
        elif score:
            parts |= {"z": np.stack(score.z), "a": score.a, "f_e": score.f_e}
        own |= {f"{number}/{name}": x for name, x in parts.items() if x is not None}
    for number, step in enumerate(recording.poolings, start=1):
        own |= {f"pooling/{number}/{name}": getattr(step, name) for name in _POOLING}
    return own


def arrays(replicas: Sequence[Replica]) -> Arrays:
    each = enumerate(_arrays(x, x.recording) for x in replicas if x.recording)
    return {f"recorded/{place}/{name}": x for place, own in each for name, x in own.items()}


def take(listed: Iterable[dict[str, Any]], named: Arrays, graph: Graph) -> list[Replica]:
    """The reverse. Their arrays are removed from `named`."""
    return [_replica(entry, f"recorded/{n}", named, graph) for n, entry in enumerate(listed)]


def _model(entry: dict[str, Any]) -> Model:
    stored = entry["arm"]
    if not re.fullmatch("#[0-9a-f]{6}", stored["colour"]):
        raise ValueError("a model's colour is not a colour")
    return Model(
        name=str(stored["model"]),
        title=str(stored["model"]),
        colour=stored["colour"],
        heads=tuple(map(int, stored["layer_heads"])),
        missing=tuple((ability, str(cause)) for ability, cause in stored["lacking"]),
        probed=tuple(map(int, stored["probed"])),
        layer_names=tuple(str(layer["name"]) for layer in entry["layers"]),
        poolings=tuple(str(step["name"]) for step in entry.get("poolings", ())),
        scale_features=None if stored["scale_features"] is None else bool(stored["scale_features"]),
    )


def _score(name: str, path: str, named: Arrays, alpha: np.ndarray, nodes: int) -> Score:
    a, f_e = named.pop(f"{path}/a", None), named.pop(f"{path}/f_e", None)
    if name == Listed.__name__:
        score: Score = Listed((), a, f_e, NUMPY, *(named.pop(f"{path}/{x}") for x in _LISTED))
    else:
        score = score_named(name)(list(named.pop(f"{path}/z")), a, f_e, NUMPY)
    last = np.array([nodes - 1])
    if any(len(z) != nodes for z in score.z) or score.e(last, last).shape != alpha[:1].shape:
        raise ValueError(f"{path} has a score of the wrong shape")
    return score


def _layer(entry: dict[str, Any], path: str, named: Arrays, nodes: int) -> RecordedLayer:
    source, starts, alpha = (named.pop(f"{path}/{part}") for part in ("source", "starts", "alpha"))
    edges = Edges(source, starts)
    edges.matrix(alpha[:, 0]).check_format(full_check=True)  # scipy indexes without checks
    values = tuple((str(x), named.pop(f"{path}/edge/{x}")) for x in entry["edge_values"])
    if len(edges.sizes) != nodes or any(x.shape != source.shape for _, x in values):
        raise ValueError(f"{path} has the wrong shape")
    score = _score(entry["score"], path, named, alpha, nodes) if entry["score"] else None
    return RecordedLayer(str(entry["name"]), edges, alpha, score, values)


def _replica(entry: dict[str, Any], path: str, named: Arrays, graph: Graph) -> Replica:
    model, nodes, training = _model(entry), graph.num_nodes, {}
    layers = tuple(_layer(x, f"{path}/{n}", named, nodes) for n, x in enumerate(entry["layers"], 1))
    logits, embeddings = named.pop(f"{path}/logits"), named.pop(f"{path}/embeddings")
    heads = [(count,) for count in model.heads] if model.has("attention") else []
    poolings = tuple(
        Pooling._make(
            [*(named.pop(f"{path}/pooling/{n}/{x}") for x in _POOLING), bool(step["gated"])]
        )
        for n, step in enumerate(entry.get("poolings", ()), start=1)
    )
    rows = {embeddings.shape[:1], *(x.shape for step in poolings for x in step[:3])}
    fitting = rows == {(nodes,)} and len(logits) == len(graph.task.labels)
    if [x.alpha.shape[1:] for x in layers] != heads or not fitting:
        raise ValueError(f"{model.name} has arrays of the wrong shape")
    effects = None
    if model.has("effects"):
        effects = Effects(*(named.pop(f"{path}/{part}") for part in Effects._fields))
    if model.has("curves"):
        columns = graph.task.history_columns
        history = History(columns, named.pop(f"{path}/history").reshape(-1, len(columns)))
        training = {"history": history, "kept_epoch": int(entry["kept_epoch"])}
    accuracies = {name: float(value) for name, value in entry["accuracies"].items()}
    controls = tuple(Control(**control) for control in entry["controls"])
    recording = Recording(layers, logits, embeddings, accuracies, controls, effects, poolings)
    return Replica.recorded(model, int(entry["seed"]), recording, **training)
