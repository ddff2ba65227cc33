"""Recordings of several models on one graph, alone or beside a run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from supergat.core.errors import RecordingError
from supergat.core.graph import Graph
from supergat.core.words import joined
from supergat.models.table import own_colours
from supergat.recording import edges, graphs, recordings
from supergat.recording.outputs import readings_of
from supergat.runs.model import Model
from supergat.runs.pyg import as_data, as_one, scaling_matters
from supergat.runs.replica import Replica
from supergat.runs.run import Run, new_id, now
from supergat.store.runs import LONGEST_NAME, checked_name

LONGEST_MODEL_NAME = 40


def require_names(models: Any, others: Sequence[Model]) -> None:
    """Refuse models that are not given by name, or whose names are unfit or taken by `others`."""
    if not isinstance(models, Mapping) or not models:
        raise RecordingError('Give the models with their names, as in {"mine": model}.')
    taken = {text.lower() for other in others for text in (other.name, other.title)}
    for name in models:
        is_text = isinstance(name, str) and name.isprintable() and name == name.strip()
        if not is_text or not 0 < len(name) <= LONGEST_MODEL_NAME:
            raise RecordingError(
                f"A model's name must be 1 to {LONGEST_MODEL_NAME} characters of text, without "
                f"spaces around it, not {name!r}."
            )
        if name.lower() in taken:
            raise RecordingError(f"This run already has a model called {name!r}. Rename yours.")
        taken.add(name.lower())


def with_replicas(run: Run, replicas: Sequence[Replica], notes: Sequence[str]) -> Run:
    """Add recorded replicas to a run. They come before earlier ones, and so are shown first."""
    ordered = (*run.trained, *replicas, *run.replicas[len(run.trained) :])
    return replace(run, replicas=ordered, notes=tuple(dict.fromkeys([*notes, *run.notes])))


class Options(NamedTuple):
    """The keywords of `supergat.record` that say how to read models and data."""

    forward: Any
    class_scores: bool | None
    scale_features: bool | None
    split_number: int | None
    truth: Any


def _modules(name: str, given: Any) -> list[Any]:
    """Return a model's module for each seed, or none if it is given as arrays."""
    listed = list(given) if isinstance(given, list | tuple) else [given]
    for item in listed:
        if isinstance(item, type):
            raise RecordingError(f"{name!r} is the class {item.__name__}. Give an instance of it.")
    modules = [getattr(x, "_orig_mod", x) for x in listed if hasattr(x, "named_modules")]
    if modules and len(set(modules)) != len(listed):
        raise RecordingError(f"The list of {name!r} must hold a different module for each seed.")
    return modules


def _input(data: Any, graph: Graph, scale: bool | None) -> tuple[Any, bool | None]:
    """Return the Data for a module, and whether it has the run's features scaled.

    The latter is None if its features are not those of the run's graph.
    """
    if not isinstance(data, Graph):
        if scale is not None:
            raise RecordingError(
                "scale_features is for a Graph or a name. A Data is used as it is."
            )
        return data, None
    if scale is None and scaling_matters(data):
        raise RecordingError(
            f"Training here can scale each row of {data.title}'s features to sum to 1. Say what "
            "your model was trained on: scale_features=True, or False for the features as stored. "
            "For weights that were exported from a run, give run.to_pyg() as the data."
        )
    with_runs_split = data.with_split(graph.split, graph.split_note)
    module_input = as_one(as_data(with_runs_split, bool(scale)))
    if data.fingerprint != graph.fingerprint:
        return module_input, None
    return module_input, bool(scale)


def _from_modules(
    name: str, modules: dict[int, Any], data: Any, graph: Graph, options: Options
) -> tuple[dict[int, recordings.Recorded], str]:
    """Record a model's module for each seed. Return them by seed, and the device they ran on."""
    from supergat.recording.passes import Subject  # arrays need no torch

    subjects = [Subject(name, module, data, graph, options.forward) for module in modules.values()]
    passes = [subject.watch() for subject in subjects]
    for subject, seen in zip(subjects, passes, strict=True):
        if not (seen.layers or seen.poolings):
            raise RecordingError(subject.why_nothing_seen(seen))
    readings = readings_of([seen.output for seen in passes], graph, options.class_scores)
    by_seed = {
        seed: recordings.from_module(subject, seen, reading, seed)
        for seed, subject, seen, reading in zip(modules, subjects, passes, readings, strict=True)
    }
    return by_seed, subjects[0].device.type


@dataclass
class _Recorder:
    """The replicas and notes of one call of `record`, as its models are added."""

    data: Any
    run_graphs: graphs.RunGraphs
    known_seeds: Sequence[int]  # of the run beside
    options: Options
    replicas: list[Replica] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    device: str = ""

    def _seeds(self) -> Iterator[int]:
        """Yield the seeds of the run beside, so that they pair up, and then unused numbers."""
        yield from self.known_seeds
        yield from (seed for seed in count() if seed not in self.known_seeds)

    def add(self, name: str, given: Any, colour: str) -> None:
        """Record one model, given as a module, a list of modules or arrays."""
        graph, scored, _ = self.run_graphs
        modules = _modules(name, given)
        # What the model cannot show, each with its reason.
        missing: recordings.Missing = {"curves": "it was not trained here"}
        if not modules or not isinstance(given, list | tuple):
            missing |= dict.fromkeys(("seeds", "stability"), "a recording is one pass")
        if scored is not graph:  # `scored` then lacks the test examples that the model has seen
            missing["comparison"] = f"it was trained on some of this run's test {graph.task.unit}s"

        if modules:
            data, scale = _input(self.data, graph, self.options.scale_features)
            seeded = dict(zip(self._seeds(), modules, strict=False))
            by_seed, self.device = _from_modules(name, seeded, data, scored, self.options)
        else:
            scale = None
            by_seed = {next(self._seeds()): recordings.from_arrays(name, given, graph)}
        model = Model(name, name, colour, (), tuple(missing.items()), scale_features=scale)
        replicas = recordings.replicas_of(graph.task, model, by_seed)
        self.replicas += edges.with_edge_values(replicas, self.data)
        for recorded in by_seed.values():
            self.notes += recorded.notes

    def new_run(self, name: str) -> Run:
        """Return a run on the recorded graph that has no replicas yet."""
        graph = self.run_graphs.graph
        if not graph.num_edges:  # as for a point cloud, whose edges the model makes
            layers = (layer for x in self.replicas if x.recording for layer in x.recording.layers)
            pairs = [np.stack([x.edges.source, x.edges.target], axis=1) for x in layers]
            graph = graph.with_edges(np.concatenate(pairs))
        return Run(name=name, graph=graph, replicas=(), device=self.device)


def _run_name(name: str | None, models: Mapping[str, Any], beside: Run | None) -> str:
    if name is not None:
        return checked_name(str(name))
    usual = f"{joined(models)}, recorded"
    if beside:
        usual += f" beside {beside.name}"
    return checked_name(usual[:LONGEST_NAME])


def record_run(
    models: Any, data: Any, beside: Run | None, name: str | None, options: Options
) -> Run:
    """Record models on a Graph, or on one or many of PyG's, as a new run that is not yet saved."""
    other_models: Sequence[Model] = ()
    other_seeds: Sequence[int] = ()
    truth = None
    if beside:
        other_models = beside.models
        other_seeds = beside.seeds
        truth = beside.truth
    require_names(models, other_models)
    name = _run_name(name, models, beside)
    given = graphs.read(data)
    run_graphs = graphs.graphs_for(given.source, beside, options.split_number)
    if options.truth is not None:
        truth = edges.truth_edges(options.truth, given.data)

    recorder = _Recorder(given.data, run_graphs, other_seeds, options)
    recorder.notes += run_graphs.notes
    if not beside:  # whose labels and split are used instead
        recorder.notes += given.notes
    colours = own_colours(other.colour for other in other_models)
    for (title, model), colour in zip(models.items(), colours, strict=False):
        recorder.add(title, model, colour)
    run = with_replicas(beside or recorder.new_run(name), recorder.replicas, recorder.notes)
    return replace(run, id=new_id(), name=name, created=now(), truth=truth)
