"""Learning curves over seeds."""

import math

import numpy as np
import pandas as pd

from supergat.runs.model import Model
from supergat.runs.replica import History
from supergat.runs.run import Run


def curve(histories: list[History], column: str, most_points: int = 250) -> pd.DataFrame:
    """Return the mean and standard deviation by epoch, over the seeds that were still training."""
    # It ends when most have stopped. The mean of the last few would jump as if the model changed.
    epochs = sorted(map(len, histories))[len(histories) // 2]
    values = np.full((len(histories), epochs), np.nan)
    for row, history in zip(values, histories, strict=True):
        row[: len(history)] = history[column][:epochs]
    step = math.ceil(epochs / most_points)
    shown = np.union1d(np.arange(0, epochs, step), [epochs - 1])
    values = values[:, shown]
    seeds = np.isfinite(values).sum(axis=0)
    mean = np.nanmean(values, axis=0)
    variance = np.nansum((values - mean) ** 2, axis=0) / np.maximum(seeds - 1, 1)
    return pd.DataFrame({"x": shown + 1, "mean": mean, "sd": np.sqrt(variance), "seeds": seeds})


def histories_of(run: Run, models: list[Model]) -> dict[Model, list[History]]:
    return {model: [replica.history for replica in run.replicas_of(model)] for model in models}
