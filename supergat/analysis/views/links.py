"""A view's fields as the text of a link, and back. A link may hold anything."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from supergat.analysis import finder
from supergat.analysis.views.options import FIXED_OPTIONS, MOST_EDITS, options_of
from supergat.analysis.views.selection import Selection
from supergat.analysis.views.typed import molecule_of
from supergat.core.errors import SuperGATError
from supergat.runs.model import left_out

_LONGEST_QUOTE = 40
_NODES_IN_AN_ENTRY = {"named": 1, "edge": 2, "edits": 2}


class FieldReading(NamedTuple):
    """The value that a field takes from its text, and what was wrong with that text."""

    value: Any
    problem: str = ""


def _text(value: Any) -> str:
    """Write a value that needs no graph to be named."""
    if isinstance(value, frozenset):
        return ",".join(map(_text, sorted(value)))
    if isinstance(value, tuple):
        return "-".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


def written(chosen: Selection, name: str) -> str:
    """Return a field's text, as `read` takes it."""
    value = getattr(chosen, name)
    if name == "node":
        return chosen.run.graph.node_ids[value]
    if name == "graph":
        return chosen.run.graph.graphs.names[value]
    if name == "named":
        return ",".join(map(str, value))
    return _text(value)


def read(chosen: Selection, name: str, text: str) -> FieldReading:
    """Read a field's text, given the fields before it."""
    current = getattr(chosen, name)
    examples = chosen.run.graph.examples
    if name in ("tab", "chart"):  # each page checks its own
        return FieldReading(text[:_LONGEST_QUOTE])
    if name in ("node", *_NODES_IN_AN_ENTRY) and examples.selector != "node":
        problem = f"This run predicts for whole {examples.unit}s. Choose one with graph."
        return FieldReading(current, problem)
    if name in ("node", "graph"):
        find = finder.find_node if name == "node" else finder.find_graph
        try:
            return FieldReading(find(chosen.run.graph, text))
        except SuperGATError as error:
            return FieldReading(None, str(error))
    if name == "smiles":
        return _read_smiles(chosen, text.strip())
    if name == "edits" and not chosen.has("weights"):
        return FieldReading(current, left_out("weights", chosen.pair, "changed edges"))
    if name in _NODES_IN_AN_ENTRY:
        return _read_nodes(name, text, chosen.run.graph.num_nodes)
    return _read_option(chosen, name, text)


def _read_smiles(chosen: Selection, text: str) -> FieldReading:
    """Read a new molecule, which both models must be able to run on."""
    if not text:
        return FieldReading("")
    if not chosen.has("weights"):
        return FieldReading("", left_out("weights", chosen.pair, "new molecules"))
    try:
        molecule_of(chosen.run.graph, text)
    except SuperGATError as error:
        return FieldReading("", str(error))
    return FieldReading(text)


def _read_nodes(name: str, text: str, num_nodes: int) -> FieldReading:
    """Read node numbers, as in 5,9 for single nodes and 0-3,0-59 for pairs."""
    pattern = "-".join([r"(\d{1,9})"] * _NODES_IN_AN_ENTRY[name])
    parts = text.split(",")
    matches = [re.fullmatch(pattern, part, re.ASCII) for part in parts[:MOST_EDITS]]
    entries = [tuple(map(int, match.groups())) for match in matches if match]
    entries = [entry for entry in entries if max(entry) < num_nodes]
    value: Any
    if name == "named":
        value = tuple(node for (node,) in entries)
    elif name == "edits":
        entries = [(min(pair), max(pair)) for pair in entries if pair[0] != pair[1]]
        value = frozenset(entries)
    else:
        entries = entries[:1]
        value = entries[0] if entries else None
    lost = len(parts) - len(entries)
    if lost:
        return FieldReading(
            value, f"{lost:,} of the {len(parts):,} entries in {name} cannot be used."
        )
    return FieldReading(value)


def _read_option(chosen: Selection, name: str, text: str) -> FieldReading:
    """Read one of a field's options. A number that is none of them gives the nearest."""
    options = options_of(chosen, name)
    wanted = text.strip().lower()
    by_text = {_text(option).lower(): option for option in options}
    if wanted in by_text:
        return FieldReading(by_text[wanted])

    current = getattr(chosen, name)
    run = chosen.run
    if name == "right" and wanted in (model.name.lower() for model in run.models):
        return FieldReading(
            current, f"Those models have no seed in common. {run.divergence_note()}"
        )
    if name in ("colour", "quantity") and wanted in FIXED_OPTIONS[name]:
        return FieldReading(current, left_out("scores", chosen.models))
    if name == "shade" and wanted == "contribution":
        return FieldReading(current, left_out("weights", chosen.pair, "contributions"))
    quoted = text[:_LONGEST_QUOTE]
    takes_numbers = bool(options) and type(options[0]) is int
    if takes_numbers and re.fullmatch(r"-?\d+", wanted, re.ASCII):
        number = min(max(float(wanted), min(options)), max(options))  # it may even be infinite
        nearest = min(options, key=lambda option: abs(option - number))
        return FieldReading(nearest, f"This run has no {name} {quoted}. {_offer(options)}")
    what = "model" if name in ("left", "right") else name
    return FieldReading(current, f"This run has no {what} {quoted!r}. {_offer(options)}")


def _offer(options: Sequence[Any]) -> str:
    """Say what could have been chosen."""
    if not options:
        return "There is none to choose from."
    if len(options) == 1:
        return f"There is only {_text(options[0])}."
    if len(options) > 12 or (isinstance(options, range) and len(options) > 2):
        return f"Choose from {_text(options[0])} to {_text(options[-1])}."
    return f"Choose from {', '.join(map(_text, options))}."
