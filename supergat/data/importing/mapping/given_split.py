"""The split that a table comes with: a column of words, or a column of true and false a part."""

from collections.abc import Callable

import numpy as np

from supergat.core.split import TEST, TRAIN, UNUSED, VALIDATION
from supergat.data.importing.cells import loosely
from supergat.data.importing.choices import OpenQuestion
from supergat.data.importing.table import Table, key
from supergat.data.splits import split_from_masks

_PARTS = {
    **dict.fromkeys(("", "unused", "none"), UNUSED),
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing"), TEST),
}
_TRUTH = {"": 0, "0": 0, "false": 0, "1": 1, "true": 1}


def part_named(word: str) -> int | None:
    """Return the part of a split that a word such as "val" or "Training set" stands for."""
    return _PARTS.get(key(loosely(word)).removesuffix("set"))


def mask_columns(table: Table) -> dict[int, str]:
    """Return train_mask, test_mask and perhaps val_mask, by their part of the split."""
    masks = {}
    for name in table.columns:
        part = key(name).endswith("mask") and part_named(key(name).removesuffix("mask"))
        if part:
            masks[part] = name
    if {TRAIN, TEST} <= set(masks):
        return masks
    return {}


def _decoded(
    table: Table, name: str, meaning: Callable[[str], int | None], expected: str
) -> np.ndarray:
    """Return the number that each cell of a column stands for."""
    codes, values = table.text(name).factorize()
    numbers = [meaning(value) for value in values]
    if None in numbers:
        value = values[numbers.index(None)]
        cause = table.fail_at(name, value, f"{value!r} in {name} is not {expected}.")
        raise OpenQuestion(str(cause), "Correct it, or choose another column or none", "split")
    return np.array(numbers, int)[codes]


def read_split(table: Table, column: str) -> np.ndarray | None:
    """Return each row's part, from the column or else from any masks."""
    if column:
        return _decoded(table, column, part_named, "train, validation or test")
    masks = {
        part: _decoded(table, name, lambda value: _TRUTH.get(value.lower()), "true or false")
        for part, name in mask_columns(table).items()
    }
    if not masks:
        return None
    validation = masks.get(VALIDATION, np.zeros(len(table), int))
    return split_from_masks(masks[TRAIN], validation, masks[TEST])
