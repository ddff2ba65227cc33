"""Telling molecular structures from other text."""

import re
from collections.abc import Iterable

# Outside brackets, a SMILES has only the atoms of the organic subset, bonds and ring numbers.
SMILES_SHAPE = re.compile(r"(?:\[[^\]\s]+\]|Cl|Br|[BCNOPSFIbcnops*\d()=#$:/\\.%+<>-])+(?: \|.*\|)?")
SHORTEST = 3  # characters, since codes such as N, S and CO are molecules too
FEWEST = 3  # different structures, since so is a word such as POS


def is_structure(text: str) -> bool:
    """Return whether RDKit reads the text as a SMILES."""
    if not _is_written_like_one(text):
        return False
    from supergat.data.molecules import is_smiles  # RDKit loads only for what may be a molecule

    return is_smiles(text)


def _is_written_like_one(text: str) -> bool:
    return bool(re.match(r"[A-Za-z\[*]", text) and SMILES_SHAPE.fullmatch(text))


def are_structures(sample: Iterable[str]) -> bool:
    """Return whether most of the different values in a sample of a column are SMILES."""
    values = set(sample) - {""}
    needed = max(len(values) // 2 + 1, FEWEST)
    likely = [text for text in values if _is_written_like_one(text)]
    if len(likely) < needed or sum(len(text) >= SHORTEST for text in likely) < FEWEST:
        return False
    return sum(map(is_structure, likely)) >= needed
