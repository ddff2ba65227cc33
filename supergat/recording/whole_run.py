"""Recordings of several models on one graph, alone or beside a run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, cycle, islice
from typing import Any, NamedTuple

import numpy as np

from supergat.core.errors import RecordingError
from supergat.core.graph import Graph
from supergat.core.words import joined
from supergat.models.table import RECORDED_COLOURS
from supergat.recording import edges, graphs, recordings
from supergat.recording.outputs import readings_of
from supergat.runs.model import Model
from supergat.runs.pyg import as_data, as_one, scaling_matters
from supergat.runs.run import Replica, Run, new_id, now
from supergat.store.runs import LONGEST_NAME, checked_name

LONGEST_MODEL_NAME = 40


def require_names(models: Any, others: Sequence[Model]) -> None:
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


def colours(others: Sequence[Model]) -> Iterator[str]:
    taken = {other.colour for other in others}
    return chain((x for x in RECORDED_COLOURS if x not in taken), cycle(RECORDED_COLOURS))


def with_replicas(run: Run, replicas: Sequence[Replica], notes: Sequence[str]) -> Run:
    """They come before any earlier recordings, and so are shown first."""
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
    """A model's seeds; none if it is given as arrays."""
    listed = list(given) if isinstance(given, list | tuple) else [given]
    if classes := [x for x in listed if isinstance(x, type)]:
        raise RecordingError(
            f"{name!r} is the class {classes[0].__name__}. Give an instance of it."
        )
    modules = [getattr(x, "_orig_mod", x) for x in listed if hasattr(x, "named_modules")]
    if len(set(modules)) not in (0, len(listed)):
        raise RecordingError(f"The list of {name!r} must hold a different module for each seed.")
    return modules


def _input(data: Any, graph: Graph, scale: bool | None) -> tuple[Any, bool | None]:
    """The Data for a module, and whether it has the graph's features scaled."""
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
    own = as_one(as_data(data.with_split(graph.split, graph.split_note), bool(scale)))
    return own, bool(scale) if data.fingerprint == graph.fingerprint else None


def _from_modules(
    name: str, modules: dict[int, Any], data: Any, graph: Graph, options: Options
) -> tuple[dict[int, recordings.Recorded], str]:
    """By seed, and the device."""
    from supergat.recording.passes import Subject  # arrays need no torch

    subjects = [Subject(name, module, data, graph, options.forward) for module in modules.values()]
    passes = [subject.watch() for subject in subjects]
    for subject, seen in zip(subjects, passes, strict=True):
        if not (seen.layers or seen.poolings):
            raise RecordingError(subject.nothing_seen(seen))
    readings = readings_of([seen.output for seen in passes], graph, options.class_scores)
    each = map(recordings.from_module, subjects, passes, readings, modules)
    return dict(zip(modules, each, strict=True)), subjects[0].device.type


def record_run(
    models: Any, data: Any, beside: Run | None, name: str | None, options: Options
) -> Run:
    """`data` is a Graph, or one or many of PyG's."""
    others, known = (beside.models, beside.seeds) if beside else ((), ())
    require_names(models, others)
    usual = f"{joined(models)}, recorded" + (f" beside {beside.name}" if beside else "")
    name = checked_name(usual[:LONGEST_NAME] if name is None else str(name))
    data, source, unused = graphs.read(data)
    graph, scored, notes = graphs.graph_for(source, beside, options.split_number)
    notes += [] if beside else unused
    truth = beside.truth if beside else None
    if options.truth is not None:
        truth = edges.marked_edges(options.truth, data)

    made, device = [], ""
    for (title, given), colour in zip(models.items(), colours(others), strict=False):
        missing: recordings.Missing = {"curves": "it was not trained here"}
        modules, scale = _modules(title, given), None
        numbers = chain(known, (n for n in count() if n not in known))
        if not modules or not isinstance(given, list | tuple):
            missing |= dict.fromkeys(("seeds", "stability"), "a recording is one pass")
        if scored is not graph:
            missing["comparison"] = f"it was trained on some of this run's test {graph.task.unit}s"
        if modules:
            own, scale = _input(data, graph, options.scale_features)
            seeds = dict(zip(islice(numbers, len(modules)), modules, strict=True))
            by_seed, device = _from_modules(title, seeds, own, scored, options)
        else:
            by_seed = {next(numbers): recordings.from_arrays(title, given, graph)}
        model = Model(title, title, colour, (), tuple(missing.items()), scale_features=scale)
        made += edges.with_edge_values(recordings.replicas_of(model, by_seed), data)
        notes += [note for recorded in by_seed.values() for note in recorded.notes]

    if not graph.num_edges and not beside:  # as for a point cloud, whose edges the model makes
        layers = (layer for x in made if x.recording for layer in x.recording.layers)
        ends = [np.stack([x.edges.source, x.edges.target], 1) for x in layers]
        graph = graph.with_edges(np.concatenate(ends))
    run = beside or Run(name=name, graph=graph, replicas=(), device=device)
    return replace(
        with_replicas(run, made, notes), id=new_id(), name=name, created=now(), truth=truth
    )
