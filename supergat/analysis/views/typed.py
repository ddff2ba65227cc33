"""A molecule that a viewer types in. It is run through the trained models, and never stored."""

from threading import Lock
from typing import NamedTuple

from supergat.analysis.nearest import training_molecules
from supergat.analysis.snapshot import Snapshot, take_snapshot
from supergat.analysis.views.selection import Selection
from supergat.core.cache import remembered
from supergat.core.graph import Graph
from supergat.runs.model import Model

# The explorer asks for a molecule's records all at once. The first to come reads it for the others.
_reading = Lock()


class Similar(NamedTuple):
    """The training molecule that is most like a typed one."""

    number: int  # its place in the collection
    similarity: float  # Tanimoto's, of their Morgan fingerprints


@remembered
def _read(trained_on: Graph, smiles: str) -> Graph:
    from supergat.data.new_examples import typed_molecule  # the importer is slow to load

    return typed_molecule(trained_on, smiles)


def molecule_of(trained_on: Graph, smiles: str) -> Graph:
    """Return a SMILES as a collection of one molecule, or raise a DataError that says why not."""
    with _reading:
        return _read(trained_on, smiles)


@remembered
def most_similar(trained_on: Graph, smiles: str) -> Similar:
    """Find the training molecule that is most like a SMILES."""
    as_read = molecule_of(trained_on, smiles).graphs.smiles
    numbers, similarities = training_molecules(trained_on).nearest(as_read)
    return Similar(int(numbers[0]), float(similarities[0]))


def typed_snapshot(chosen: Selection, model: Model) -> Snapshot:
    """Return a built-in model's pass over a view's typed molecule, at its seed and epoch."""
    replica = chosen.run.replica(model, chosen.seed)
    weights = replica.weights if chosen.epoch is None else replica.checkpoints[chosen.epoch]
    return take_snapshot(molecule_of(chosen.run.graph, chosen.smiles), model, weights)
