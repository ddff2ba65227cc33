"""Recordings of several models on one graph, alone or beside a run."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, cycle
from typing import Any

import numpy as np

from supergat.core.errors import RecordingError
from supergat.core.graph import Graph
from supergat.core.words import joined
from supergat.models.table import RECORDED_COLOURS
from supergat.recording import graphs, recordings
from supergat.runs.model import Model
from supergat.runs.run import Replica, Run, new_id, now
from supergat.store.runs import LONGEST_NAME, checked_name

LONGEST_MODEL_NAME = 40


def _require_names(models: Any, others: tuple[Model, ...]) -> None:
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


def _colours(others: tuple[Model, ...]) -> Iterator[str]:
    taken = {other.colour for other in others}
    return chain((x for x in RECORDED_COLOURS if x not in taken), cycle(RECORDED_COLOURS))


def record_run(models: Any, data: Any, forward: Any, beside: Run | None, name: str | None) -> Run:
    """`data` is a PyG Data or a Graph."""
    if beside is not None and not isinstance(beside, Run):
        raise RecordingError(f"`beside` must be a Run, not {type(beside).__name__}.")
    others = beside.models if beside else ()
    _require_names(models, others)
    usual = f"{joined(models)}, recorded" + (f" beside {beside.name}" if beside else "")
    name = checked_name(usual[:LONGEST_NAME] if name is None else str(name))
    graph, notes = graphs.graph_for(data, beside)

    made, device = [], ""
    for (title, model), colour in zip(models.items(), _colours(others), strict=False):
        if isinstance(model, type):
            raise RecordingError(
                f"{title!r} is the class {model.__name__}. Give an instance of it."
            )
        if hasattr(model, "named_modules"):
            from supergat.recording.passes import Subject, as_data  # arrays need no torch

            module = getattr(model, "_orig_mod", model)  # compiled code skips hooks
            own = as_data(data) if isinstance(data, Graph) else data
            subject = Subject(title, module, own, graph.num_nodes, forward)
            described, recording, remarks = recordings.from_module(subject, colour, graph)
            device = subject.device.type
        else:
            described, recording, remarks = recordings.from_arrays(title, colour, model, graph)
        made.append(Replica.recorded(described, beside.seeds[0] if beside else 0, recording))
        notes += remarks

    if not graph.num_edges and not beside:  # as for a point cloud, whose edges the model makes
        layers = (layer for x in made if x.recording for layer in x.recording.layers)
        ends = [np.stack([x.edges.source, x.edges.target], 1) for x in layers]
        graph = graph.with_edges(np.concatenate(ends))
    run = beside or Run(name=name, graph=graph, replicas=(), device=device)
    return replace(
        run,
        id=new_id(),
        name=name,
        created=now(),
        replicas=(*run.trained, *made, *run.replicas[len(run.trained) :]),
        notes=tuple(dict.fromkeys([*notes, *graph.changes, *run.notes])),
    )
