"""What a reader must know before trusting a verdict."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from supergat.analysis.baselines import floors
from supergat.analysis.results.verdict import cautions
from supergat.core.words import joined, percent
from supergat.runs.model import Model
from supergat.runs.run import HISTORY, Run


def still_improving(run: Run, model: Model) -> bool:
    """Whether, in most seeds, training was cut off while validation was setting records: the last
    tenth of the epochs brought a point of accuracy, or a fiftieth of the loss's whole fall."""

    def cut_short(history: np.ndarray) -> bool:
        if not run.stopped and len(history) < run.trained_spec.epochs:
            return False  # patience, or the model's own recipe, ended it
        accuracy, loss = (history[:, HISTORY.index(x)] for x in ("val_accuracy", "val_loss"))
        before = len(history) - max(len(history) // 10, 1)
        gain = accuracy.max() - accuracy[:before].max(initial=0)
        fall = loss[:before].min(initial=np.inf) - loss.min()
        return gain >= 0.01 or fall > 0.02 * (loss[0] - loss.min())

    cut = [cut_short(replica.history) for replica in run.replicas_of(model) if len(replica.history)]
    return 2 * sum(cut) > len(cut)


def below_floors(run: Run, accuracies: dict[Model, float]) -> str:
    """A sentence if a model does worse than a method that needs no training, or only as well as
    one that never looks."""
    majority, propagation = floors(run.graph)
    guessing = "always guessing the commonest class"
    for floor, margin, method in (
        (majority, -5e-4, f"below {guessing}"),
        (propagation, -5e-4, "below label propagation, which needs no features"),
        (majority, 5e-4, f"no better than {guessing}"),
    ):
        if below := [model.title for model, x in accuracies.items() if x < floor + margin]:
            verb = "is" if len(below) == 1 else "are"
            return f"{joined(below)} {verb} {method} ({percent(floor)})."
    return ""


def notices(run: Run, models: Sequence[Model]) -> list[str]:
    """What a reader of these models' accuracies must know, beside what their verdict says."""
    seeds = run.shared_seeds(*models)

    def accuracy(model: Model) -> float:
        own = seeds or run.shared_seeds(model)
        return fmean(run.replica(model, seed).kept("test_accuracy") for seed in own)

    accuracies = {model: accuracy(model) for model in models}
    lines = [below_floors(run, accuracies)]
    if cut := [model.title for model in models if still_improving(run, model)]:
        lines.append(f"Training ended while {joined(cut)} still improved on validation.")
    lines += [note for note in run.notes if note not in cautions(run, models)]
    return [line for line in lines if line]
