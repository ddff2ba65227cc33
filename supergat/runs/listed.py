"""The score of a user's own class, which outlives their code as a table."""

from dataclasses import dataclass

import numpy as np

from supergat.models.scores.base import Score


def pair_keys(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return one number for each pair, which sorts by target and then by source."""
    return target.astype(np.int64) << 32 | source


@dataclass(frozen=True, eq=False)
class Listed(Score):
    """e of a layer's edges and of two samples of non-edges. Any other pair's is NaN."""

    equation = r"\mathrm{score}(z_j, z_i)"

    keys: np.ndarray  # [pair], ascending
    values: np.ndarray  # [pair, head]
    random: np.ndarray  # [non-edge, 2], listed in both directions
    matched: np.ndarray

    def e(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        wanted = pair_keys(source, target)
        places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        return np.where((self.keys[places] == wanted)[:, None], self.values[places], np.nan)
