"""What a user should be told about a dataset or a run, and of which kind each sentence is."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import Self


class NoteKind(Enum):
    """The kinds of note that some code has to pick out from the others."""

    MADE_UNDIRECTED = auto()
    STANDARDISED = auto()
    COMPUTED_CLASSES = auto()
    FROM_STRUCTURE = auto()
    LEFT_OUT = auto()  # rows or structures of a file that are not in its dataset
    WITHOUT_ATTENTION = auto()  # a recorded model has further layers, which are known to have none
    BELOW_BASELINE = auto()
    STILL_IMPROVING = auto()


class Note(str):
    """A sentence with its kind. It is a string, so users read it as they read any other note."""

    kind: NoteKind

    def __new__(cls, kind: NoteKind, text: str) -> Self:
        note = super().__new__(cls, text)
        note.kind = kind
        return note

    def __getnewargs__(self) -> tuple[NoteKind, str]:  # type: ignore[override]
        """Let `copy` and `pickle` rebuild the note."""
        return self.kind, str(self)


# What an import did to a graph that bears on the meaning of every run on it.
CHANGES = (
    NoteKind.MADE_UNDIRECTED,
    NoteKind.STANDARDISED,
    NoteKind.COMPUTED_CLASSES,
    NoteKind.FROM_STRUCTURE,
)


def of_kind(notes: Iterable[str], *kinds: NoteKind) -> tuple[Note, ...]:
    """Return the notes of these kinds, in their order."""
    return tuple(note for note in notes if isinstance(note, Note) and note.kind in kinds)
