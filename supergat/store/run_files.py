"""A Run as two files: run.json and arrays.safetensors."""

import hashlib
from collections import defaultdict
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from supergat.core.errors import StoreError
from supergat.core.graph import Graph
from supergat.core.notes import restored, stored_kinds
from supergat.core.task import Task
from supergat.models.parameters import Weights
from supergat.models.table import MODELS
from supergat.runs.described import described
from supergat.runs.divergence import Divergence
from supergat.runs.model import Model
from supergat.runs.replica import History, Replica
from supergat.runs.run import Run
from supergat.runs.spec import RunSpec
from supergat.store import recordings
from supergat.store.documents import document_bytes, reading

HEADER = "run.json"
ARRAYS = "arrays.safetensors"
UNANALYSED = "unanalysed.safetensors"  # a name of its own lets the header switch over in one step
_PLAIN_FIELDS = ("name", "created", "device", "train_seconds", "stopped", "versions")


def _arrays(run: Run) -> dict[str, np.ndarray]:
    """Return a run's arrays, under the names that docs/format.md lists."""
    arrays = {"split": run.graph.split}
    if run.truth is not None:
        arrays["truth"] = run.truth
    for number, replica in enumerate(run.trained):
        arrays[f"{number}/results/history"] = replica.history.values
        arrays[f"{number}/results/predictions"] = replica.predictions
        for stage, weights in [("kept", replica.weights), *replica.checkpoints.items()]:
            for name, weight in weights.items():
                arrays[f"{number}/{stage}/{name}"] = weight
    return arrays | recordings.arrays(run.replicas)


def _graph_entry(graph: Graph) -> dict[str, str]:
    """Return what identifies a run's graph, and what its defaults came from."""
    return {"title": graph.title, "fingerprint": graph.fingerprint, **described(graph)._asdict()}


def _replica_entry(replica: Replica, task: Task) -> dict[str, Any]:
    """Return all of a trained replica that is not an array."""
    entry = {
        "arm": replica.arm.name,
        "seed": replica.seed,
        "kept_epoch": replica.kept_epoch,
        **{metric.test_column: replica.kept(metric.test_column) for metric in task.metrics},
        "measures": replica.measures,
    }
    if replica.aucs:
        entry["aucs"] = replica.aucs
    return entry


def encode(run: Run) -> dict[str, bytes]:
    """Return the contents of a run's two files, by name."""
    content = save({name: np.ascontiguousarray(array) for name, array in _arrays(run).items()})
    header = {
        **{name: getattr(run, name) for name in _PLAIN_FIELDS},
        "graph": _graph_entry(run.graph),
        "analysed": run.analysed,
        "split_note": run.graph.split_note,
        "spec": run.spec.model_dump() if run.spec else None,
        "metric": run.metric.name,
        "history_columns": run.graph.task.history_columns,
        "arrays": {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()},
        "replicas": [_replica_entry(replica, run.graph.task) for replica in run.trained],
        "diverged": divergence_entries(run.diverged),
        "recordings": recordings.entries(run.replicas),
        "notes": run.notes,
        "note_kinds": stored_kinds(run.notes),
    }
    return {HEADER: document_bytes(header), arrays_name(header): content}


def arrays_name(header: dict[str, Any]) -> str:
    return ARRAYS if header.get("analysed", True) else UNANALYSED


def divergence_entries(diverged: tuple[Divergence, ...]) -> list[dict[str, Any]]:
    return [{"arm": lost.arm.name, "seed": lost.seed, "epoch": lost.epoch} for lost in diverged]


def divergences(header: dict[str, Any]) -> tuple[Divergence, ...]:
    """Read from a header which replicas diverged."""
    entries = header.get("diverged", ())
    if not entries:
        return ()
    spec = RunSpec(**header["spec"])
    return tuple(
        Divergence(spec.arm(entry["arm"]), int(entry["seed"]), int(entry["epoch"]))
        for entry in entries
    )


def _measures_by_layer(measures: dict[str, float]) -> list[dict[str, float]]:
    """Sort the measures of format 1, which have names such as auc_1, into their layers."""
    layers: dict[str, dict[str, float]] = defaultdict(dict)
    for key, value in measures.items():
        name, layer = key.split("_")
        layers[layer][name] = value
    return [layers[layer] for layer in sorted(layers)]


def migrated(header: dict[str, Any]) -> dict[str, Any]:
    """Return a header of any format in today's form."""
    if header["format"] < 4:
        header = {"notes": [], "note_kinds": None, "metric": "accuracy", **header}
    if header["format"] < 3:
        seed = header["spec"]["seeds"][0] if header["spec"] else 0
        entries = [recordings.migrated(entry, seed) for entry in header.get("recordings", ())]
        header = header | {"recordings": entries}
    if header["format"] < 2:
        replicas = [
            entry | {"measures": _measures_by_layer(entry["measures"])}
            for entry in header["replicas"]
        ]
        header = header | {"replicas": replicas}
    return header


def _require_known_models(header: dict[str, Any], what: str) -> None:
    """Refuse a run with a model that a later version added."""
    if not header["spec"]:
        return
    for arm in header["spec"]["arms"]:
        if arm["model"] not in MODELS:
            raise StoreError(
                f"{what} has the model {arm['model']!r}, which this version of SuperGAT "
                "Explorer does not know. Upgrade to open it."
            )


def _trained(header: dict[str, Any], arrays: dict[str, np.ndarray], graph: Graph) -> list[Replica]:
    """Rebuild the built-in models' replicas from arrays with names such as 0/kept/conv1.bias."""
    by_replica: dict[int, dict[str, Weights]] = defaultdict(dict)
    for key, array in arrays.items():
        number, stage, name = key.split("/")
        by_replica[int(number)].setdefault(stage, {})[name] = array
    if not header["replicas"]:
        return []
    spec = RunSpec(**header["spec"])
    return [
        _replica(graph, spec, entry, by_replica[number])
        for number, entry in enumerate(header["replicas"])
    ]


def decode(run_id: str, header: dict[str, Any], content: bytes, graph: Graph, what: str) -> Run:
    """Rebuild a run from its files, and check them. `what` names the run in an error."""
    with reading(what):
        header = migrated(header)
        _require_known_models(header, what)
        if hashlib.sha256(content).hexdigest() != header["arrays"]["sha256"]:
            raise ValueError(f"{arrays_name(header)} does not match its checksum")
        if graph.fingerprint != header["graph"]["fingerprint"]:
            raise ValueError("its graph is not the one that it was trained on")
        arrays = load(content)
        graph = graph.with_split(arrays.pop("split"), header["split_note"])
        graph = graph.judged_by(header["metric"])
        truth = arrays.pop("truth", None)
        recorded = recordings.take(header["recordings"], arrays, graph)
        trained = _trained(header, arrays, graph)  # from the arrays that are left
        if not trained and not recorded:
            raise ValueError("it lists no trained model")
        return Run(
            id=run_id,
            graph=graph,
            spec=RunSpec(**header["spec"]) if header["spec"] else None,
            replicas=(*trained, *recorded),
            diverged=divergences(header),
            truth=truth,
            notes=restored(header["notes"], header["note_kinds"]),
            **{name: header[name] for name in _PLAIN_FIELDS},
        )


def _floats(measures: dict[str, Any]) -> dict[str, float]:
    return {name: float(value) for name, value in measures.items()}


def _replica(
    graph: Graph, spec: RunSpec, entry: dict[str, Any], stages: dict[str, Weights]
) -> Replica:
    """Rebuild a trained replica. Its `stages` are "results", "kept" and each checkpoint's epoch."""
    results = stages.pop("results")
    weights = stages.pop("kept")
    if not 1 <= entry["kept_epoch"] <= len(results["history"]) or entry["seed"] not in spec.seeds:
        raise ValueError("a kept epoch or a seed is out of range")
    return Replica(
        model=Model.of(spec.arm(entry["arm"])),
        seed=entry["seed"],
        history=History(graph.task.history_columns, results["history"]),
        kept_epoch=entry["kept_epoch"],
        weights=weights,
        checkpoints={int(epoch): saved for epoch, saved in stages.items()},
        predictions=results["predictions"],
        measures=tuple(_floats(layer) for layer in entry["measures"]),
        aucs=_floats(entry.get("aucs", {})),
    )
