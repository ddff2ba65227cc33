"""Each example's class, from a column."""

import re
from collections.abc import Sequence

import numpy as np

from supergat.data.importing.cells import ERRORS, MAY_BE_WORDS, MISSING, NUMBER, loosely
from supergat.data.importing.choices import Log, OpenQuestion, examples
from supergat.data.importing.mapping.labels import Classes
from supergat.data.importing.mapping.lists import has_several
from supergat.data.importing.table import Table

_MAY_MEAN_UNKNOWN = ("-1", "na", "none", "unknown", "unlabeled", "unlabelled", "missing")


def named_unlabelled(
    values: Sequence[str], wanted: Sequence[str], log: Log, unit: str = "node", word: str = "class"
) -> list[str]:
    """Return the values that the user says are no label."""
    options = ["", *sorted(filter(None, values))[:100]]
    log.decide("unlabelled", options, wanted[0] if wanted else "")
    spellings = set(map(loosely, values))
    for value in wanted:
        if value and loosely(value) not in spellings:
            cause = f"No {unit} has the {word} {value!r}. There are: {examples(values, 12)}."
            raise OpenQuestion(cause, "Choose one of them", "unlabelled")
    wanted_spellings = set(map(loosely, wanted))
    return [value for value in values if loosely(value) in wanted_spellings]


def _ask_about_minus_one(table: Table, name: str, unit: str, log: Log) -> OpenQuestion:
    """Return the question whether -1, beside 0 and 1, is a class."""
    options, _ = log.decisions["unlabelled"]
    log.decide("unlabelled", options, None)
    cause = f"{name} in {table.file} holds -1, 0 and 1. That may be three classes, or two and "
    cause += f"a -1 for each {unit} without a class."
    question = OpenQuestion(cause, "Say which value means unlabelled", "unlabelled")
    question.offers = {"": "three classes", "-1": "two classes"}
    question.evidence = 'Give "" for three classes, or -1 for two.'
    return question


def _unlabelled_spellings(
    table: Table, name: str, spellings: dict[str, str], declared: Sequence[str], log: Log, unit: str
) -> set[str]:
    """Return the loose spellings that mean no class: those declared, and the usual ones."""
    usual = (ERRORS | MISSING) - MAY_BE_WORDS
    if "+" in spellings:
        usual.remove("-")
    named = named_unlabelled(list(spellings.values()), declared, log, unit)
    unlabelled = usual | set(map(loosely, named))
    classes = spellings.keys() - unlabelled - MAY_BE_WORDS
    are_codes = all(NUMBER.fullmatch(value) or value in ("true", "false") for value in classes)
    if are_codes and len(classes) > 1:
        unlabelled |= MAY_BE_WORDS
    if classes == {"-1", "0", "1"} and not declared:
        raise _ask_about_minus_one(table, name, unit, log)
    others = classes - {"-1"}
    count_from_zero = "0" in others and all(map(str.isdecimal, others))
    if count_from_zero and not others <= {"0", "1"} and "" not in declared:
        unlabelled.add("-1")
    return unlabelled


def _class_order(spelling: str) -> tuple[int, str]:
    """Sort whole numbers by their size, and before words."""
    if spelling.isdecimal():
        return len(spelling), spelling
    return 99, spelling


def column_classes(
    table: Table, name: str, unlabelled: Sequence[str], log: Log, unit: str = "node"
) -> Classes:
    """Return each row's label, or -1, and the classes' names in their most common spelling."""
    codes, values = table.text(name).factorize()
    bracketed = [value for value in values if value.startswith(("[", "(", "{"))]
    if len(set(map(has_several, bracketed))) > 1:
        cause = f"Some {unit}s have several classes in {name}; only one a {unit} is supported."
        raise OpenQuestion(cause, "Keep one for each, or name another class column", "label")
    counts = dict(zip(values, np.bincount(codes).tolist(), strict=True))
    spellings: dict[str, str] = {}  # from the loose spelling to the most common one
    for value in sorted(counts, key=lambda value: -counts[value]):
        spellings.setdefault(loosely(value), value)

    no_class = _unlabelled_spellings(table, name, spellings, unlabelled, log, unit)
    dropped = [value for loose, value in spellings.items() if loose and loose in no_class]
    if dropped:
        log.note(f"{examples(dropped)} in the class column was read as unlabelled.")
    spellings = {loose: value for loose, value in spellings.items() if loose not in no_class}
    merged = sum(counts[value] for value in counts if spellings.get(loosely(value), value) != value)
    if merged:
        log.note(f"{merged:,} class value(s) were merged with another spelling of the class.")
    for kept in filter(None, map(spellings.get, _MAY_MEAN_UNKNOWN)):
        log.note(f"{kept} was kept as a class. If it means unknown, import it as unlabelled.")

    order = sorted(spellings, key=_class_order)
    label_of = {loose: label for label, loose in enumerate(order)}
    labels = np.array([label_of.get(loosely(value), -1) for value in values])[codes]
    # One empty cell makes pandas write the class 1 as 1.0.
    names = [re.sub(r"^(-?\d+)\.0+$", r"\1", spellings[loose]) for loose in order]
    return Classes(labels, names)
