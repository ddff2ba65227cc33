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
from supergat.core.split import TEST, TRAIN, VALIDATION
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
TIMED_DATASET = "cora-linqs"
WARM_UP_EPOCHS = 5
TIMED_EPOCHS = 40
_LOSSES = ("loss_v", "loss_e", "val_loss")


class CheckResult(NamedTuple):
    fault: str = ""  # empty if the route works
    epoch_seconds: float | None = None


def check(route: Route, timed: bool = False) -> CheckResult:
    """Run `trial` in a new process, and report a crash or a hang as the route's fault."""
    command = [*COMMAND, route.name]
    if timed:
        command.append("timed")
    try:
        ended = subprocess.run(
            command,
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
    """Return what must agree between two routes: every loss, and the weights' mean size."""
    # Accuracies are left out, as rounding can tip a prediction. So are single weights, as Adam
    # magnifies the rounding of a gradient near zero.
    weights = [weight for name, weight in replica.weights.items() if name != _WITHOUT_GRADIENT]
    size = np.mean([np.abs(weight).mean() for weight in weights])
    return np.append([replica.history[name] for name in _LOSSES], size)


def _few_molecules() -> Graph:
    """Return four drugs from each part of the split, with noise for features."""
    drugs = load_built_in("drugs")
    firsts = [drugs.task.examples_in(part)[:4] for part in (TRAIN, VALIDATION, TEST)]
    chosen = np.sort(np.concatenate(firsts))
    few = drugs.subgraph(drugs.graphs.nodes_in(chosen))
    # Symmetric atoms would tie, and rounding would then decide which of them SAGPool keeps.
    noise = np.random.RandomState(0).normal(size=few.features.shape).astype(np.float32)
    return replace(few, features=sparse.csr_array(noise))


def _trials() -> Iterator[tuple[Graph, RunSpec]]:
    """Yield a run of every model on one graph, and one of the pair under each readout."""
    settings: dict[str, Any] = {
        "heads": 2,
        "hidden": 4,
        "learning_rate": 0.02,
        "stopping": "loss",
        "seeds": 2,
        "epochs": EPOCHS,
        "checkpoints": (),
    }
    graph = synthetic_graph(nodes=60, classes=3, features=8)
    yield graph, make_spec(graph, list(MODELS), **settings)
    molecules = _few_molecules()
    for readout in READOUTS:
        yield molecules, make_spec(molecules, readout=readout, lambda_e=1, **settings)


def disagreement(route: Route) -> str:
    """Say where a route first differs from the reference, or return nothing if it never does."""
    for graph, spec in _trials():
        fault = _disagreement(route, graph, spec)
        if fault:
            return fault
    return ""


def _disagreement(route: Route, graph: Graph, spec: RunSpec) -> str:
    """Train one run by the route and by plain torch on the CPU, and say how they differ."""
    trained = Trainer(graph, spec, route.device, capture=route.capture).train()
    by_route = {(replica.arm, replica.seed): _numbers(replica) for replica in trained}
    for reference in Trainer(graph, spec, torch.device("cpu"), plain).train():
        expected = _numbers(reference)
        actual = by_route.get((reference.arm, reference.seed))
        if actual is None or actual.shape != expected.shape:
            return f"{reference.arm.title} did not train to its end"
        gap = np.abs(actual - expected).max()
        if np.isnan(gap) or gap > TOLERANCE:
            return f"{reference.arm.title}'s results are {gap:.2g} away from the reference"
    return ""


def epoch_seconds(route: Route) -> float:
    """Time a step and an evaluation of one GAT and SuperGAT pair."""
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
    """Compare a route with the reference in this process, and time it if asked."""
    try:
        fault = disagreement(route)
        if fault or not timed:
            return CheckResult(fault)
        return CheckResult(epoch_seconds=epoch_seconds(route))
    except Exception as error:  # any failure is the answer
        return CheckResult(cause_of(error))


if __name__ == "__main__":
    result = trial(Route[sys.argv[1]], timed="timed" in sys.argv)
    print(json.dumps(result._asdict()), flush=True)
