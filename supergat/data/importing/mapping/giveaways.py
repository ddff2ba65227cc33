"""Columns that restate what is predicted, and so must not be features."""

import numpy as np
import pandas as pd
from scipy.special import gammaln

from supergat.data.importing.cells import Cells
from supergat.data.importing.mapping.encoding import category_spellings
from supergat.data.importing.mapping.labels import Labels, Measurements


def _category_codes(cells: Cells) -> np.ndarray:
    """Return each row's category, or -1 if it is empty."""
    spellings = pd.Series([spelling or None for spelling in category_spellings(cells)])
    return spellings.factorize()[0][cells.codes]


def _restates_classes(cells: Cells, labels: np.ndarray) -> bool:
    """Return whether a column is coarser or finer than the class, with or without its gaps."""
    if 5 * len(cells.present) > 3 * len(labels):  # values that hardly repeat prove nothing
        return False
    codes = cells.codes
    if cells.numbers is None:
        codes = _category_codes(cells) + 1
    labelled = labels >= 0
    selections = [labelled]
    if not cells.filled.all():
        selections.append(labelled & cells.filled)
    for rows in selections:
        values = codes[rows]
        classes = labels[rows]
        if 2 * len(values) < max(labelled.sum(), 1) or values.min() == values.max():
            continue
        sizes = np.bincount(classes)
        combinations = len(pd.unique(values.astype(int) * len(sizes) + classes))
        if combinations == np.count_nonzero(sizes):  # each class has one value
            return True
        if combinations == len(pd.unique(values)):  # each value has one class
            repeats = pd.Index(values).duplicated()
            chance_of_that = (sizes[classes] / len(classes))[repeats].prod()
            return bool(chance_of_that < 0.1)
    return False


def _restates_measurement(cells: Cells, measured: np.ndarray) -> bool:
    """Return whether each of a column's values stands for its own stretch of the measurement.

    That holds for a copy in other units, a logarithm, a rounding and a division into classes.
    """
    is_known = ~np.isnan(measured)
    rows = is_known & cells.filled
    if 2 * rows.sum() < max(is_known.sum(), 1):
        return False
    values = _category_codes(cells) if cells.numbers is None else cells.numbers
    _, group_of, sizes = np.unique(values[rows], return_inverse=True, return_counts=True)
    lows = np.full(len(sizes), np.inf)
    highs = np.full(len(sizes), -np.inf)
    np.minimum.at(lows, group_of, measured[rows])
    np.maximum.at(highs, group_of, measured[rows])
    if cells.numbers is None:  # words have no order of their own, so any will do
        order = np.lexsort((highs, lows))
        log_orders = gammaln(len(sizes) + 1)
    else:
        rising = np.arange(len(sizes))
        order = rising if highs[0] <= lows[-1] else rising[::-1]
        log_orders = np.log(2)
    gaps = lows[order][1:] - highs[order][:-1]
    if len(sizes) < 2 or gaps.min() < 0:
        return False
    # Where a measurement is mostly one number, a rare word's stretch may only touch the rest.
    if not gaps.any() and len(sizes) == 2:
        return False
    log_chance = log_orders + gammaln(sizes + 1).sum() - gammaln(sizes.sum() + 1)
    return bool(log_chance < np.log(0.05))


def gives_away(cells: Cells, labels: Labels) -> bool:
    """Return whether a column is the class or the measurement over again."""
    if isinstance(labels, Measurements):
        return _restates_measurement(cells, labels.values)
    return _restates_classes(cells, labels.values)
