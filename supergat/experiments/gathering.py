"""Joining models from the runs that an experiment kept into one run, which can be opened."""

from dataclasses import replace

from supergat.models.table import own_colours
from supergat.runs.model import arms_of
from supergat.runs.run import Run
from supergat.store import runs


def gathered(sources: dict[str, Run]) -> Run:
    """Return one run with the models that `sources` names, each from its own run."""
    by_model = {run.model(name): run for name, run in sources.items()}
    arms = arms_of(by_model)
    trained = [replica for arm in arms for replica in sources[arm.name].replicas_of(arm)]
    diverged = [lost for arm in arms for lost in sources[arm.name].diverged if lost.arm == arm]

    colours = own_colours(model.colour for model in by_model if model.arm)
    recorded = []
    for model, source in by_model.items():
        if not model.arm:
            recoloured = replace(model, colour=next(colours))
            recorded += [replace(each, model=recoloured) for each in source.replicas_of(model)]

    first = sources[arms[0].name] if arms else next(iter(sources.values()))
    spec = first.spec
    if spec:  # a model may have had fewer seeds than another
        seeds = sorted({seed for source in sources.values() for seed in source.seeds})
        spec = spec.changed(arms=arms, seeds=seeds)
    notes = dict.fromkeys(note for source in sources.values() for note in source.notes)
    return replace(
        first,
        spec=spec,
        replicas=(*trained, *recorded),
        diverged=tuple(diverged),
        notes=tuple(notes),
    )


def save_once(run: Run) -> Run:
    """Add a run to the saved ones unless it is among them already, and return it."""
    if not runs.run_folder(run.id).exists():
        runs.save_run(run)
    return run
