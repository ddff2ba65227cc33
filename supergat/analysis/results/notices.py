"""What a reader must know before trusting a verdict."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from supergat.analysis.baselines import floors
from supergat.analysis.results.verdict import cautions
from supergat.core.baselines import FOREST
from supergat.core.metrics import Metric
from supergat.core.notes import Note, NoteKind
from supergat.core.words import joined
from supergat.runs.model import Model
from supergat.runs.replica import History
from supergat.runs.run import Run

_LEVEL = 0.005  # of a metric's least range: closer values are written alike, and count as equal


def _set_records_at_its_end(history: History, metric: Metric) -> bool:
    """Tell whether validation still improved in the last tenth of the epochs.

    That takes a noticeable gain in the metric, or a fiftieth of the loss's whole fall.
    """
    before_the_end = len(history) - max(len(history) // 10, 1)
    score = metric.direction * history[metric.validation_column]
    gain = score.max() - score[:before_the_end].max(initial=-np.inf)
    loss = history["val_loss"]
    fall = loss[:before_the_end].min(initial=np.inf) - loss.min()
    return gain >= metric.noticeable or fall > 0.02 * (loss[0] - loss.min())


def still_improving(run: Run, model: Model) -> bool:
    """Tell whether, in most seeds, training was cut off while validation was setting records."""
    histories = [replica.history for replica in run.replicas_of(model) if len(replica.history)]
    cut_off = [
        history
        for history in histories
        # Otherwise patience, or the model's own recipe, ended it.
        if run.stopped or len(history) == run.trained_spec.epochs
    ]
    improving = [history for history in cut_off if _set_records_at_its_end(history, run.metric)]
    return 2 * len(improving) > len(histories)


def below_floors(run: Run, results: dict[Model, float]) -> str:
    """Say which models do worse than a baseline, or only as well as the one that never looks."""
    metric = run.metric
    level = _LEVEL * metric.least_range
    baselines = list(floors(run.graph).items())
    simple = [(baseline, floor) for baseline, floor in baselines if baseline != FOREST]
    tests = [(metric.behind, -level, baseline) for baseline in simple]
    tests += [("no better than", level, baseline) for baseline in simple[:1]]
    tests += [(metric.behind, -level, baseline) for baseline in baselines if baseline not in simple]
    unnamed = dict(results)  # each model is named once, beside the lowest bar that it misses
    lines = []
    for relation, least_lead, (baseline, floor) in tests:
        missing = [
            model
            for model, result in unnamed.items()
            if metric.direction * (result - floor) < least_lead
        ]
        if not missing:
            continue
        titles = joined(model.title for model in missing)
        verb = "is" if len(missing) == 1 else "are"
        lines.append(f"{titles} {verb} {relation} {baseline.method} ({metric.format(floor)}).")
        unnamed = {model: result for model, result in unnamed.items() if model not in missing}
    return " ".join(lines)


def notices_on_results(run: Run, models: Sequence[Model]) -> list[Note]:
    """Return the notices that follow from these models' numbers."""
    shared_seeds = run.shared_seeds(*models)
    results = {}
    for model in models:
        replicas = [run.replica(model, seed) for seed in shared_seeds or run.shared_seeds(model)]
        results[model] = fmean(replica.kept(run.metric.test_column) for replica in replicas)
    found = []
    below = below_floors(run, results)
    if below:
        found.append(Note(NoteKind.BELOW_BASELINE, below))
    cut_off = [model.title for model in models if still_improving(run, model)]
    if cut_off:
        words = f"Training ended while {joined(cut_off)} still improved on validation."
        found.append(Note(NoteKind.STILL_IMPROVING, words))
    return found


def notices(run: Run, models: Sequence[Model]) -> list[str]:
    """Return all that a reader of these models' results must know, beside their verdict."""
    in_verdict = cautions(run, models)
    other_notes = [note for note in run.notes if note not in in_verdict]
    return [*notices_on_results(run, models), *other_notes]


def warnings_on_results(run: Run) -> list[str]:
    """Return what must stand under a table of all of a run's models, which has no verdict."""
    lines = [*notices_on_results(run, run.models), run.divergence_note(), *run.cautions]
    return [line for line in lines if line]
