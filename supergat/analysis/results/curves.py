"""Learning curves over seeds."""

import numpy as np
import pandas as pd

from supergat.runs.model import Model
from supergat.runs.run import HISTORY, Run


def curve(histories: list[np.ndarray], column: str, most_points: int = 250) -> pd.DataFrame:
    """Mean and standard deviation by epoch, over the seeds that were still training. It ends when
    most have stopped, since the mean of the last few would jump as if the model had changed."""
    longest = sorted(map(len, histories))[len(histories) // 2]
    values = np.full((len(histories), longest), np.nan)
    for row, history in zip(values, histories, strict=True):
        row[: len(history)] = history[:longest, HISTORY.index(column)]
    shown = np.union1d(np.arange(0, longest, -(-longest // most_points)), [longest - 1])
    values = values[:, shown]
    seeds, mean = np.isfinite(values).sum(axis=0), np.nanmean(values, axis=0)
    sd = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / np.maximum(seeds - 1, 1))
    return pd.DataFrame({"x": shown + 1, "mean": mean, "sd": sd, "seeds": seeds})


def histories_of(run: Run, models: list[Model]) -> dict[Model, list[np.ndarray]]:
    return {model: [replica.history for replica in run.replicas_of(model)] for model in models}
