"""A Run as two files: run.json and arrays.safetensors."""

import hashlib
from collections import defaultdict
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from supergat.core.errors import StoreError
from supergat.core.graph import Graph
from supergat.models.parameters import Weights
from supergat.models.table import MODELS
from supergat.runs.model import Model
from supergat.runs.replica import History
from supergat.runs.run import Divergence, Replica, Run
from supergat.runs.spec import RunSpec
from supergat.store import recordings
from supergat.store.documents import document_bytes, reading

HEADER, ARRAYS = "run.json", "arrays.safetensors"
UNANALYSED = "unanalysed.safetensors"  # a name of its own lets the header switch over in one step
_PLAIN_FIELDS = ("name", "created", "device", "train_seconds", "stopped", "versions")


def encode(run: Run) -> dict[str, bytes]:
    """File contents by name."""
    arrays = {"split": run.graph.split} | ({} if run.truth is None else {"truth": run.truth})
    for number, replica in enumerate(run.trained):
        arrays[f"{number}/results/history"] = replica.history.values
        arrays[f"{number}/results/predictions"] = replica.predictions
        for stage, weights in [("kept", replica.weights), *replica.checkpoints.items()]:
            arrays |= {f"{number}/{stage}/{name}": value for name, value in weights.items()}
    arrays |= recordings.arrays(run.replicas)
    content = save({name: np.ascontiguousarray(value) for name, value in arrays.items()})
    graph = run.graph
    header = {name: getattr(run, name) for name in _PLAIN_FIELDS} | {
        "graph": {"name": graph.name, "title": graph.title, "fingerprint": graph.fingerprint}
        | ({"kind": graph.kind} if graph.collection else {}),
        "analysed": run.analysed,
        "split_note": graph.split_note,
        "spec": run.spec and run.spec.model_dump(),
        "history_columns": graph.task.history_columns,
        "arrays": {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()},
        "replicas": [
            {
                "arm": replica.arm.name,
                "seed": replica.seed,
                "kept_epoch": replica.kept_epoch,
                "test_accuracy": replica.kept("test_accuracy"),
                "measures": replica.measures,
            }
            | ({"aucs": replica.aucs} if replica.aucs else {})
            for replica in run.trained
        ],
        "diverged": divergence_entries(run.diverged),
        "recordings": recordings.entries(run.replicas),
        "notes": run.notes,
    }
    return {HEADER: document_bytes(header), arrays_name(header): content}


def arrays_name(header: dict[str, Any]) -> str:
    return ARRAYS if header.get("analysed", True) else UNANALYSED


def divergence_entries(diverged: tuple[Divergence, ...]) -> list[dict[str, Any]]:
    return [{"arm": x.arm.name, "seed": x.seed, "epoch": x.epoch} for x in diverged]


def divergences(header: dict[str, Any]) -> tuple[Divergence, ...]:
    return tuple(
        Divergence(RunSpec(**header["spec"]).arm(x["arm"]), int(x["seed"]), int(x["epoch"]))
        for x in header.get("diverged", ())
    )


def migrated(header: dict[str, Any]) -> dict[str, Any]:
    """In today's format. Format 1 had two layers, with measures under names such as auc_1."""
    if header["format"] < 3:
        seed = header["spec"]["seeds"][0] if header["spec"] else 0
        entries = [recordings.migrated(entry, seed) for entry in header.get("recordings", ())]
        header = header | {"recordings": entries}
    if header["format"] > 1:
        return header
    replicas = []
    for entry in header["replicas"]:
        layers: dict[str, dict[str, float]] = defaultdict(dict)
        for key, value in entry["measures"].items():
            name, layer = key.split("_")
            layers[layer][name] = value
        replicas.append(entry | {"measures": [layers[layer] for layer in sorted(layers)]})
    return header | {"replicas": replicas}


def decode(run_id: str, header: dict[str, Any], content: bytes, graph: Graph, what: str) -> Run:
    with reading(what):
        header = migrated(header)
        for arm in header["spec"]["arms"] if header["spec"] else ():
            if arm["model"] not in MODELS:
                raise StoreError(
                    f"{what} has the model {arm['model']!r}, which this version of SuperGAT "
                    "Explorer does not know. Upgrade to open it."
                )
        if hashlib.sha256(content).hexdigest() != header["arrays"]["sha256"]:
            raise ValueError(f"{arrays_name(header)} does not match its checksum")
        if graph.fingerprint != header["graph"]["fingerprint"]:
            raise ValueError("its graph is not the one that it was trained on")
        arrays = load(content)
        graph = graph.with_split(arrays.pop("split"), header["split_note"])
        spec = header["spec"] and RunSpec(**header["spec"])
        recorded = recordings.take(header["recordings"], arrays, graph)
        truth = arrays.pop("truth", None)
        stages: dict[int, dict[str, Weights]] = defaultdict(lambda: defaultdict(dict))
        for key, value in arrays.items():
            number, stage, name = key.split("/")
            stages[int(number)][stage][name] = value
        replicas = tuple(
            _replica(graph, spec, entry, dict(stages[number]))
            for number, entry in enumerate(header["replicas"])
        )
        if not replicas and not recorded:
            raise ValueError("it lists no trained model")
        plain = {name: header[name] for name in _PLAIN_FIELDS}
        plain |= {"diverged": divergences(header), "truth": truth}
        plain["notes"] = tuple(map(str, header.get("notes", ())))
        return Run(id=run_id, graph=graph, spec=spec, replicas=(*replicas, *recorded), **plain)


def _replica(
    graph: Graph, spec: RunSpec, entry: dict[str, Any], stages: dict[str, Weights]
) -> Replica:
    results, weights = stages.pop("results"), stages.pop("kept")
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
        measures=tuple({name: float(x[name]) for name in x} for x in entry["measures"]),
        aucs={name: float(x) for name, x in entry.get("aucs", {}).items()},
    )
