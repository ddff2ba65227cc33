"""The SMARTS patterns that mark atoms. Importing this loads RDKit."""

import re
from typing import Any

from rdkit import Chem, rdBase

from supergat.core.errors import DataError


def _bracket_atoms(smarts: str) -> list[str]:
    """Return what each pair of square brackets holds, apart from any patterns nested in it."""
    atoms = []
    open_parts = [""]
    for character in smarts:
        if character in "[(":
            open_parts.append("")
        elif character == "]":
            atoms.append(open_parts.pop())
        elif character == ")":
            open_parts.pop()
        else:
            open_parts[-1] += character
    return atoms


def _offers_hydrogen(atom: str) -> bool:
    """Return whether a hydrogen atom is one of the alternatives in a bracket atom."""
    for term in atom.split(";"):
        alternatives = term.split(",")
        if len(alternatives) < 2:
            continue
        if re.search(r"(?<!!)#1(?!\d)", term):
            return True
        # [C,H] means "or has one hydrogen" to RDKit. In [N;H,H2] that is meant.
        if "H" in alternatives and not all(re.fullmatch(r"H\d?", one) for one in alternatives):
            return True
    return False


def read_pattern(smarts: str) -> Any:
    """Return a SMARTS pattern as RDKit's query, or raise if it could mark the wrong atoms."""
    with rdBase.BlockLogs():
        pattern = None
        if smarts.isascii():
            pattern = Chem.MolFromSmarts(smarts, mergeHs=True)
    if pattern is None or not pattern.GetNumAtoms() or len(smarts.split()) > 1:
        raise DataError(f"{smarts!r} is not a SMARTS pattern. An amide's is '[CX3](=O)[NX3]'.")
    atoms = _bracket_atoms(smarts)
    # Outside brackets, @ is a bond in a ring.
    if "/" in smarts or "\\" in smarts or any("@" in atom for atom in atoms):
        raise DataError(
            f"{smarts!r} has stereochemistry, which the models do not see. Write the pattern "
            "without its @, / and \\."
        )
    # A lone hydrogen was merged into its neighbour's count. One among alternatives cannot be.
    is_nested_hydrogen = re.search(r"\$\(\[(#1|H)\]", smarts)
    if is_nested_hydrogen or any(map(_offers_hydrogen, atoms)):
        raise DataError(
            f"{smarts!r} has hydrogen among an atom's alternatives, but hydrogens are no atoms "
            "here. Count them on their neighbour, as in '[CX3;H1,$(C[#6])]=O'."
        )
    return pattern
