"""What the user may choose, what the importer asks, and the record of what it decided.

Settings go by `import_graph`'s keywords. The command and the form put their own words to them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from supergat.core.errors import DataError, SpecError

FeatureKind = Literal["number", "category", "text", "list"]
KINDS: tuple[FeatureKind, ...] = ("number", "category", "text", "list")
EDGE_LIST = "edge-list"
WEIGHTED = "weighted-edge-list"
ADJACENCY_LIST = "adjacency-list"
MATRIX = "adjacency-matrix"
LAYOUTS = (EDGE_LIST, WEIGHTED, ADJACENCY_LIST, MATRIX)
COMMUNITIES = "communities"  # as the label: compute the classes from the edges


@dataclass(frozen=True)
class ReadOptions:
    """How files become tables. None lets the importer decide."""

    encoding: str | None = None  # of the files that are not Unicode
    edge_header: bool | None = None
    node_header: bool | None = None
    edge_sheet: str | None = None
    node_sheet: str | None = None
    layout: str | None = None
    molecules: bool = False  # a table is known to hold molecules, however few

    def __post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise SpecError(f"The layout is one of {', '.join(LAYOUTS)}.")


@dataclass(frozen=True)
class Columns:
    """Which column plays which part. None lets the importer decide; "" says that there is none."""

    source: str | None = None
    target: str | None = None
    # For all node tables, or one for each. Among molecules it is the column of the structures.
    id: str | tuple[str | None, ...] | None = None
    name: str | None = None
    label: str | None = None
    measurement: str | None = None  # a number to predict, in place of a class
    split: str | None = None
    features: Mapping[str, FeatureKind | None] | None = None
    join_on: str | None = None
    unlabelled: tuple[str, ...] = ()
    marks: str | None = None  # a SMARTS pattern
    # Corrections to the proposed features, which outlast a change of class. None leaves one out.
    feature_changes: Mapping[str, FeatureKind | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not set((self.features or {}).values()) <= {None, *KINDS}:
            raise SpecError("A feature column is a number, a category, text or a list.")
        if self.label and self.measurement:
            raise SpecError("A dataset has either a class or a measurement. Name only one of them.")


class OpenQuestion(DataError):
    """The files leave something open that a setting can answer."""

    def __init__(self, cause: str, request: str, *settings: str) -> None:
        super().__init__(cause, request, *settings)
        self.cause = cause
        self.request = request
        self.settings = settings
        self.evidence = ""  # what the files hold, for those who see only the message
        self.offers: dict[str, str] = {}  # values for the first setting, each with a preview
        self.measurements: dict[str, str] = {}  # columns that could be predicted as numbers instead

    def worded(self, control: Callable[[str], str]) -> str:
        """Return the question, with each setting called what `control` calls it."""
        controls = " and ".join(map(control, self.settings))
        words = f"{self.cause} {self.request} with {controls}."
        if self.measurements:
            words += f" To predict a number, name its column with {control('measurement')}."
        return f"{words} {self.evidence}".strip()

    def __str__(self) -> str:
        return self.worded(lambda setting: f"{setting}=")


@dataclass
class Log:
    """The record of an import, filled in as it goes, so that a form can show how far it came."""

    report: Callable[[str, float], None] = lambda phase, fraction: None
    notes: list[str] = field(default_factory=list)
    # A setting's options, and its value or None while that is open.
    decisions: dict[str, tuple[list[str], str | None]] = field(default_factory=dict)
    first_rows: dict[str, list[list[str]]] = field(default_factory=dict)  # of each file, as split
    features: dict[str, FeatureKind | None] = field(default_factory=dict)  # of every free column

    def note(self, words: str) -> None:
        """Add a note, unless it is there already."""
        if words not in self.notes:
            self.notes.append(words)

    def decide(self, setting: str, options: Sequence[str], value: str | None) -> None:
        """Record a setting's options and its value. None leaves it open."""
        offered = list(options)
        if value and value not in offered:
            offered.append(value)
        self.decisions[setting] = offered, value


def examples(names: Sequence[str], most: int = 3) -> str:
    """Quote the first few names for a message."""
    shown = [repr(name[:40]) for name in list(names[:most])]
    if len(names) > most:
        shown.append("…")
    return ", ".join(shown)
