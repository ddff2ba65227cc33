"""Trying one way to train on a tiny run, against plain torch on the CPU.

The trial has a process of its own, because a failed capture or an illegal memory access leaves CUDA
unusable for the rest of a process, and a bad driver can crash or hang it.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse

from supergat.core.errors import cause_of
from supergat.core.graph import Graph
from supergat.core.task import TEST, TRAIN, VALIDATION
from supergat.data.catalogue import load_built_in, load_dataset
from supergat.data.synthetic import synthetic_graph
from supergat.models.readouts.registry import READOUTS
from supergat.models.table import MODELS
from supergat.runs.presets import make_spec
from supergat.runs.replica import Replica
from supergat.runs.spec import RunSpec
from supergat.training.engine import devices
from supergat.training.engine.batch import Batch
from supergat.training.engine.devices import Route
from supergat.training.engine.loop import Trainer
from supergat.training.kernels import plain

COMMAND = [sys.executable, "-m", "supergat.training.engine.selfcheck"]
PATIENCE_SECONDS = 120  # loading CUDA's libraries from a cold network disk can take a minute
EPOCHS = 7  # the eager ones, and then replays
TOLERANCE = 1e-3
# A softmax ignores what is added to all its scores. This bias therefore has no true gradient, and
# Adam turns its rounding errors into full steps, which differ from one device to the next.
_WITHOUT_GRADIENT = "pool.gate_nn.bias"
TIMED_DATASET, WARM_UP_EPOCHS, TIMED_EPOCHS = "cora-linqs", 5, 40
_LOSSES = ("loss_v", "loss_e", "val_loss")


class CheckResult(NamedTuple):
    fault: str = ""  # empty if the route works
    epoch_seconds: float | None = None


def check(route: Route, timed: bool = False) -> CheckResult:
    try:
        ended = subprocess.run(
            [*COMMAND, route.name, *(["timed"] if timed else [])],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PATIENCE_SECONDS,
            cwd=Path(__file__).parents[3],  # so that it imports this copy
            start_new_session=True,  # or a Ctrl-C would read as a fault of the GPU
        )
    except subprocess.TimeoutExpired:
        return CheckResult(f"no answer in {PATIENCE_SECONDS} s")
    except OSError as error:
        return CheckResult(cause_of(error))
    for line in ended.stdout.splitlines():
        if line.startswith('{"fault"'):
            return CheckResult(**json.loads(line))
    last_words = ended.stderr.strip().rpartition("\n")[2][:200]
    return CheckResult(f"it crashed with status {ended.returncode} {last_words}".strip())


def _numbers(replica: Replica) -> np.ndarray:
    """Accuracies are left out, as rounding can tip a prediction. The kept weights count only by
    their mean size, as Adam magnifies the rounding of a gradient near zero."""
    weights = [weight for name, weight in replica.weights.items() if name != _WITHOUT_GRADIENT]
    size = np.mean([np.abs(weight).mean() for weight in weights])
    return np.append([replica.history[name] for name in _LOSSES], size)


def _trials() -> Iterator[tuple[Graph, RunSpec]]:
    """Every model on one graph, and the pair under each readout on a few molecules."""
    settings: dict[str, Any] = {"heads": 2, "hidden": 4, "learning_rate": 0.02, "stopping": "loss"}
    settings |= {"seeds": 2, "epochs": EPOCHS, "checkpoints": ()}
    graph = synthetic_graph(nodes=60, classes=3, features=8)
    yield graph, make_spec(graph, list(MODELS), **settings)
    drugs = load_built_in("drugs")
    firsts = [drugs.task.examples_in(part)[:4] for part in (TRAIN, VALIDATION, TEST)]
    few = drugs.subgraph(drugs.graphs.nodes_in(np.sort(np.concatenate(firsts))))
    # Symmetric atoms would tie, and rounding would then decide which of them SAGPool keeps.
    noise = np.random.RandomState(0).normal(size=few.features.shape).astype(np.float32)
    few = replace(few, features=sparse.csr_array(noise))
    for readout in READOUTS:
        yield few, make_spec(few, readout=readout, lambda_e=1, **settings)


def disagreement(route: Route) -> str:
    """Empty if the route gives the reference's numbers."""
    return next(filter(None, (_disagreement(route, *trial) for trial in _trials())), "")


def _disagreement(route: Route, graph: Graph, spec: RunSpec) -> str:
    trained = Trainer(graph, spec, route.device, capture=route.capture).train()
    found = {(replica.arm, replica.seed): _numbers(replica) for replica in trained}
    for replica in Trainer(graph, spec, torch.device("cpu"), plain).train():
        ours, expected = found.get((replica.arm, replica.seed), np.empty(0)), _numbers(replica)
        if ours.shape != expected.shape:
            return f"{replica.arm.title} did not train to its end"
        if not (gap := np.abs(ours - expected).max()) <= TOLERANCE:
            return f"{replica.arm.title}'s results are {gap:.2g} away from the reference"
    return ""


def epoch_seconds(route: Route) -> float:
    """A step and an evaluation of one GAT and SuperGAT pair."""
    spec = make_spec(TIMED_DATASET, seeds=1, checkpoints=())
    trainer = Trainer(load_dataset(TIMED_DATASET), spec, route.device, capture=route.capture)
    batches = trainer.batches(next(trainer.chunks()))
    with devices.workers(trainer.threads) as pool:
        for epochs in (WARM_UP_EPOCHS, TIMED_EPOCHS):
            started = time.perf_counter()
            list(pool.map(Batch.advance, batches, repeat(epochs)))
            batches[-1].histories()  # waits for a GPU to finish
    return (time.perf_counter() - started) / TIMED_EPOCHS


def trial(route: Route, timed: bool = False) -> CheckResult:
    try:
        fault = disagreement(route)
        return CheckResult(fault, epoch_seconds(route) if timed and not fault else None)
    except Exception as error:  # any failure is the answer
        return CheckResult(cause_of(error))


if __name__ == "__main__":
    print(json.dumps(trial(Route[sys.argv[1]], "timed" in sys.argv)._asdict()), flush=True)
