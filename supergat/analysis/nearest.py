"""The training molecule that is most like a new one, which shows how far a model is from home."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.core.split import TRAIN

_AT_ONCE = 250  # new molecules, which bounds the table of similarities


class TrainingMolecules(NamedTuple):
    """The Morgan fingerprints of the molecules that a run trained on."""

    numbers: np.ndarray  # [molecule]: its place in the collection
    bits: sparse.csr_array  # [molecule, column]: 1 where a surrounding occurs
    surroundings: np.ndarray  # [molecule]: how many it has, with repeats

    def nearest(self, smiles: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return each SMILES's most similar molecule, by its place, and the Tanimoto similarity."""
        starts = range(0, len(smiles), _AT_ONCE)
        parts = [self._nearest(smiles[start : start + _AT_ONCE]) for start in starts]
        numbers, similarities = zip(*parts, strict=True)
        return np.concatenate(numbers), np.concatenate(similarities)

    def _nearest(self, smiles: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Compare a few new molecules with all of these at once."""
        from supergat.data.fingerprints import morgan_counts  # RDKit loads only for molecules

        counts = morgan_counts(smiles)
        new_bits = counts.sign()
        shared = self.bits @ new_bits.T.toarray(order="C")  # [training molecule, new molecule]
        either = self.bits.sum(axis=1)[:, None] + new_bits.sum(axis=1) - shared
        similarity = shared / either
        best = similarity.argmax(axis=0)
        new = np.arange(len(smiles))
        # Chains of different lengths have the same bits. Among those, the size decides.
        for place in new[similarity[best, new] == 1]:
            alike = np.flatnonzero(similarity[:, place] == 1)
            best[place] = alike[abs(self.surroundings[alike] - counts[[place]].sum()).argmin()]
        return self.numbers[best], shared[best, new].astype(float) / either[best, new]


@remembered
def training_molecules(graph: Graph) -> TrainingMolecules:
    """Return the fingerprints of a collection's training molecules."""
    from supergat.data.fingerprints import morgan_counts

    numbers = graph.task.examples_in(TRAIN)
    counts = morgan_counts(graph.graphs.smiles[number] for number in numbers)
    return TrainingMolecules(numbers, counts.sign(), counts.sum(axis=1))
