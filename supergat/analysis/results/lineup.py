"""Several runs sorted by dataset, so that their scores e can be compared."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from supergat.analysis.attention.pairs import sampled_non_edges
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.words import clipped, sentences
from supergat.runs.model import Model, left_out
from supergat.runs.run import Run


class Entry(NamedTuple):
    """One dataset of a lineup."""

    graph: Graph
    views: dict[str, View]  # each of one model, by that model's title

    @property
    def title(self) -> str:
        return clipped(self.graph.title)


class Lineup(NamedTuple):
    """The datasets that have scores to show, in the order in which their runs were given."""

    entries: list[Entry]
    layer: int
    head: int | None
    absent: str  # what was asked for and is not among them, and why

    @property
    def models(self) -> list[Model]:
        """The models of all datasets, one for each title."""
        views = (view for entry in self.entries for view in entry.views.values())
        return list({view.right.title: view.right for view in views}.values())


def _by_dataset(runs: Iterable[Run]) -> list[list[Run]]:
    """Group the runs that are on one dataset, whatever their splits."""
    groups: dict[Hashable, list[Run]] = {}
    for run in {run.id: run for run in runs}.values():
        # Users' own graphs may have the same name and yet differ.
        key = (run.graph.name, run.graph.edges.tobytes())
        groups.setdefault(key, []).append(run)
    return list(groups.values())


def _named(run: Run, name: str) -> list[Model]:
    """Return a run's model of this name in a list, which is empty if it has none."""
    return [model for model in run.models if model.name.lower() == name.strip().lower()]


def _pair_of(run: Run, names: tuple[str | None, str | None]) -> list[Model]:
    """Return a run's left and right model: the named one if it has it, or else none.

    A side without a name has the run's default.
    """
    models = []
    for name, default in zip(names, run.default_pair(), strict=True):
        models += [default] if name is None else _named(run, name)
    return list(dict.fromkeys(models))


def _entry(
    runs: list[Run],
    names: tuple[str | None, str | None],
    seed: int | None,
    layer: int,
    head: int | None,
) -> tuple[Entry, str]:
    """Return one dataset's models that have e in this layer and head, and why others are absent."""
    entry = Entry(runs[0].graph, {})
    if not len(sampled_non_edges(entry.graph)):
        return entry, "It lacks edges or non-edges, so it is left out."
    reasons = [
        f"There is no model {clipped(name)!r}."
        for name in names
        if name is not None and not any(_named(run, name) for run in runs)
    ]
    for run in runs:
        for model in _pair_of(run, names):
            seeds = run.shared_seeds(model)
            shown_seed = seed if seed is not None and seed in seeds else seeds[0]
            view = View(run, model, model, shown_seed, layer=layer, head=head)
            if not view.scored_models:
                reasons.append(view.absent or left_out("scores", [model]))
            elif model.title in entry.views:
                reasons.append(f"{model.title} is in several runs, and only the first is used.")
            else:
                entry.views[model.title] = view
    return entry, sentences(*dict.fromkeys(reasons))


def line_up(
    runs: Iterable[Run],
    *,
    left: str | None = None,
    right: str | None = None,
    seed: int | None = None,
    layer: int = 1,
    head: int | None = None,
) -> Lineup:
    """Sort runs by dataset. Runs on one dataset put their models together.

    Args:
        runs: The runs.
        left: The baseline's name. By default each run has its own.
        right: The challenger's name, likewise.
        seed: The seed to draw. A model that lacks it has its first.
        layer: The layer, from 1.
        head: The head, from 1. By default it is the mean over heads.

    Raises:
        SpecError: If no run has such a model or seed, or none has scores to show.
    """
    runs = list(runs)
    if layer < 1 or (head is not None and head < 1):
        raise SpecError("Layers and heads count from 1.")
    if seed is not None and not any(seed in run.seeds for run in runs):
        raise SpecError(f"None of these runs has seed {seed}.")
    for name in (left, right):
        if name is not None and not any(_named(run, name) for run in runs):
            known = dict.fromkeys(model.name for run in runs for model in run.models)
            raise SpecError(
                f"None of these runs has a model {clipped(name)!r}. Choose from {', '.join(known)}."
            )
    entries = []
    notes = []
    for of_dataset in _by_dataset(runs):
        entry, reasons = _entry(of_dataset, (left, right), seed, layer, head)
        if entry.views:
            entries.append(entry)
        if reasons:
            notes.append(f"{entry.title}: {reasons}")
    if not entries:
        raise SpecError(sentences("None of these runs has scores e to compare.", *notes))
    return Lineup(entries, layer, head, sentences(*notes))
