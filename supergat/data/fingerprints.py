"""Morgan fingerprints: how often each small surrounding of an atom occurs in a molecule."""

from collections.abc import Iterable

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator
from scipy import sparse

RADIUS = 2  # in bonds
COLUMNS = 2048


def morgan_counts(smiles: Iterable[str]) -> sparse.csr_array:
    """Return counts, [molecule, column]. Text that RDKit cannot read gives an empty row."""
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=RADIUS, fpSize=COLUMNS)
    columns: list[int] = []
    counts: list[int] = []
    starts = [0]
    with rdBase.BlockLogs():
        for text in smiles:
            molecule = Chem.MolFromSmiles(text)
            if molecule is not None:
                by_column = generator.GetCountFingerprint(molecule).GetNonzeroElements()
                columns += by_column.keys()
                counts += by_column.values()
            starts.append(len(columns))
    layout = (np.array(counts, np.float32), np.array(columns, np.int32), np.array(starts, np.int32))
    return sparse.csr_array(layout, shape=(len(starts) - 1, COLUMNS))
