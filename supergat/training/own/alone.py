"""Training a user's model in a run of its own, as experiments do."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from threading import Event

import torch

from supergat.core.errors import TrainingError
from supergat.core.graph import Graph
from supergat.data.splits import apply_split
from supergat.models.table import RECORDED_COLOURS
from supergat.recording import edges
from supergat.recording.borrowing import same_random_state
from supergat.runs.divergence import DivergedError, Divergence
from supergat.runs.model import Model
from supergat.runs.progress import Watcher
from supergat.runs.run import Run
from supergat.runs.spec import RunSpec
from supergat.training.engine import devices
from supergat.training.own.inputs import module_inputs
from supergat.training.own.models import Contender
from supergat.training.own.trainer import Make, ModuleTrainer, has_supervision


def is_supervised(make: Make, graphs: Sequence[Graph]) -> bool:
    """Tell whether a user's model has an edge loss or a pooling loss, by building it once."""
    for graph in graphs:
        # A model that cannot be built for a dataset fails there later, with its cause.
        with suppress(Exception), same_random_state(set()):
            return has_supervision(make(graph.num_features, graph.task.num_outputs))
    return False


def train_alone(
    graph: Graph,
    spec: RunSpec,
    name: str,
    make: Make,
    device: str,
    watch: Watcher,
    stop: Event,
    measure: bool = True,
) -> Run:
    """Train a user's model with the settings of a spec's one arm, and return it as a run.

    Without `measure`, its replicas have only their learning curves.

    Raises:
        DivergedError: If every seed diverged.
        TrainingError: If the user's code failed.
    """
    (arm,) = spec.arms
    graph = apply_split(graph, spec).judged_by(spec.metric)
    graph.task.require_measurable()
    torch_device = devices.choose_device(device)
    inputs = module_inputs(graph, arm, None, torch_device)
    model = Model(name, name, RECORDED_COLOURS[0], (), scale_features=arm.scale_features)
    contender = Contender(model, make, records=measure)
    with same_random_state({torch_device}), torch.inference_mode(False), torch.enable_grad():
        try:
            contender.train(ModuleTrainer(inputs, graph, arm, spec), watch, stop)
        except KeyboardInterrupt:
            stop.set()

    run = Run(name=name, graph=graph, replicas=(), device=devices.describe(torch_device))
    if not contender.is_done:
        return replace(run, stopped=True)
    replicas = contender.replicas(graph.task)
    if contender.failure:
        raise TrainingError(contender.failure)
    diverged = tuple(Divergence(arm, seed, epoch) for seed, epoch in contender.diverged.items())
    if not replicas:
        raise DivergedError(diverged)
    if measure:
        replicas = edges.with_edge_values(replicas, inputs.whole)
    notes = tuple(dict.fromkeys([*contender.notes, *graph.changes]))
    return replace(run, replicas=tuple(replicas), diverged=diverged, notes=notes)
