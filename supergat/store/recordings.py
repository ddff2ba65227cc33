"""A run's recordings as entries of its header, and as named arrays."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from supergat.analysis.numpy_operations import NUMPY
from supergat.core.edges import Edges
from supergat.core.graph import Graph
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
    """Return all of a recording that is not an array."""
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
                "score": type(layer.score).__name__ if layer.score else None,
                "edge_values": [name for name, _ in layer.edge_values],
            }
            for layer in recording.layers
        ],
        "poolings": [
            {"name": name, "gated": step.gated}
            for name, step in zip(model.poolings, recording.poolings, strict=True)
        ],
        "accuracies": recording.results,
        "controls": [
            {"layer": each.layer, "control": each.control, **each.scores}
            for each in recording.controls
        ],
    }


def migrated(entry: dict[str, Any], seed: int) -> dict[str, Any]:
    """Return an entry of format 2, where a recording was one pass under `seed`, in today's form."""
    abilities = ("seeds", "curves", "stability")
    lacking = [(ability, "a recording is one pass") for ability in abilities]
    lacking.append(("effects", "an earlier version recorded it"))
    lacking += entry["arm"]["lacking"]
    arm = entry["arm"] | {"lacking": lacking, "scale_features": None}
    layers = [layer | {"edge_values": []} for layer in entry["layers"]]
    return entry | {"arm": arm, "layers": layers, "seed": seed, "kept_epoch": 0}


def _recorded(replicas: Sequence[Replica]) -> list[tuple[Replica, Recording]]:
    return [(replica, replica.recording) for replica in replicas if replica.recording]


def entries(replicas: Sequence[Replica]) -> list[dict[str, Any]]:
    """Return an entry of run.json for each replica that is a recording."""
    return [_entry(replica, recording) for replica, recording in _recorded(replicas)]


def _layer_arrays(layer: RecordedLayer) -> Arrays:
    """Return a layer's edges, α and edge values, and what its score needs."""
    parts = {"source": layer.edges.source, "starts": layer.edges.starts, "alpha": layer.alpha}
    for name, values in layer.edge_values:
        parts[f"edge/{name}"] = values
    score = layer.score
    if isinstance(score, Listed):
        parts |= {name: getattr(score, name) for name in (*_LISTED, "f_e")}
    elif score:
        parts |= {"z": np.stack(score.z), "a": score.a, "f_e": score.f_e}
    return {name: array for name, array in parts.items() if array is not None}


def _arrays(replica: Replica, recording: Recording) -> Arrays:
    """Return one recording's arrays, under the names that docs/format.md lists."""
    named = {"logits": recording.logits, "embeddings": recording.embeddings}
    if replica.model.has("curves"):
        named["history"] = replica.history.values
    if recording.effects:
        named |= recording.effects._asdict()
    for number, layer in enumerate(recording.layers, start=1):
        for name, array in _layer_arrays(layer).items():
            named[f"{number}/{name}"] = array
    for number, step in enumerate(recording.poolings, start=1):
        for name in _POOLING:
            named[f"pooling/{number}/{name}"] = getattr(step, name)
    return named


def arrays(replicas: Sequence[Replica]) -> Arrays:
    """Return the arrays of all recordings, with those of entry n under recorded/n/."""
    named = {}
    for number, (replica, recording) in enumerate(_recorded(replicas)):
        for name, array in _arrays(replica, recording).items():
            named[f"recorded/{number}/{name}"] = array
    return named


def take(listed: Iterable[dict[str, Any]], named: Arrays, graph: Graph) -> list[Replica]:
    """Rebuild the replicas of these entries, and remove their arrays from `named`."""
    return [
        _replica(entry, f"recorded/{number}", named, graph) for number, entry in enumerate(listed)
    ]


def _control(layer: int | None, control: str, **scores: float) -> Control:
    return Control(layer, control, {name: float(value) for name, value in scores.items()})


def _model(entry: dict[str, Any]) -> Model:
    """Rebuild the description of a recorded model."""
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


def _score(name: str, path: str, named: Arrays, alpha: np.ndarray, num_nodes: int) -> Score:
    """Rebuild a layer's score, and check that it fits the graph and the layer's heads."""
    a = named.pop(f"{path}/a", None)
    f_e = named.pop(f"{path}/f_e", None)
    score: Score
    if name == Listed.__name__:
        listed = [named.pop(f"{path}/{part}") for part in _LISTED]
        score = Listed((), a, f_e, NUMPY, *listed)
    else:
        score = score_named(name)(list(named.pop(f"{path}/z")), a, f_e, NUMPY)
    last_node = np.array([num_nodes - 1])
    has_all_nodes = all(len(z) == num_nodes for z in score.z)
    if not has_all_nodes or score.e(last_node, last_node).shape != alpha[:1].shape:
        raise ValueError(f"{path} has a score of the wrong shape")
    return score


def _layer(entry: dict[str, Any], path: str, named: Arrays, num_nodes: int) -> RecordedLayer:
    """Rebuild an attention layer, and check that its arrays fit the graph and each other."""
    edges = Edges(named.pop(f"{path}/source"), named.pop(f"{path}/starts"))
    alpha = named.pop(f"{path}/alpha")
    edges.matrix(alpha[:, 0]).check_format(full_check=True)  # scipy indexes without checks
    edge_values = tuple(
        (str(name), named.pop(f"{path}/edge/{name}")) for name in entry["edge_values"]
    )
    one_for_each_edge = all(values.shape == edges.source.shape for _, values in edge_values)
    if len(edges.sizes) != num_nodes or not one_for_each_edge:
        raise ValueError(f"{path} has the wrong shape")
    score = _score(entry["score"], path, named, alpha, num_nodes) if entry["score"] else None
    return RecordedLayer(str(entry["name"]), edges, alpha, score, edge_values)


def _pooling(entry: dict[str, Any], path: str, named: Arrays) -> Pooling:
    score, weight, kept = (named.pop(f"{path}/{part}") for part in _POOLING)
    return Pooling(score, weight, kept, bool(entry["gated"]))


def _fits(recording: Recording, model: Model, graph: Graph) -> bool:
    """Tell whether a recording's arrays have the shapes that its model and graph call for."""
    head_shapes = [(heads,) for heads in model.heads] if model.has("attention") else []
    if [layer.alpha.shape[1:] for layer in recording.layers] != head_shapes:
        return False
    node_shapes = {recording.embeddings.shape[:1]}
    for step in recording.poolings:
        node_shapes.update(getattr(step, part).shape for part in _POOLING)
    return node_shapes == {(graph.num_nodes,)} and len(recording.logits) == len(graph.task.labels)


def _recording(
    entry: dict[str, Any], path: str, named: Arrays, model: Model, num_nodes: int
) -> Recording:
    """Rebuild what was seen of a model in one seed."""
    layers = tuple(
        _layer(layer, f"{path}/{number}", named, num_nodes)
        for number, layer in enumerate(entry["layers"], start=1)
    )
    poolings = tuple(
        _pooling(step, f"{path}/pooling/{number}", named)
        for number, step in enumerate(entry.get("poolings", ()), start=1)
    )
    effects = None
    if model.has("effects"):
        effects = Effects(*(named.pop(f"{path}/{part}") for part in Effects._fields))
    return Recording(
        layers=layers,
        logits=named.pop(f"{path}/logits"),
        embeddings=named.pop(f"{path}/embeddings"),
        results={name: float(value) for name, value in entry["accuracies"].items()},
        controls=tuple(_control(**control) for control in entry["controls"]),
        effects=effects,
        poolings=poolings,
    )


def _replica(entry: dict[str, Any], path: str, named: Arrays, graph: Graph) -> Replica:
    """Rebuild one seed of a recorded model, with its curves if it was trained here."""
    model = _model(entry)
    seed = int(entry["seed"])
    recording = _recording(entry, path, named, model, graph.num_nodes)
    if not _fits(recording, model, graph):
        raise ValueError(f"{model.name} has arrays of the wrong shape")
    if not model.has("curves"):
        return Replica.recorded(graph.task, model, seed, recording)
    columns = graph.task.history_columns
    history = History(columns, named.pop(f"{path}/history").reshape(-1, len(columns)))
    kept_epoch = int(entry["kept_epoch"])
    return Replica.recorded(
        graph.task, model, seed, recording, history=history, kept_epoch=kept_epoch
    )
