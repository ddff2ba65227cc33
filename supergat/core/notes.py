"""What a user should be told about a dataset or a run, and of which kind each sentence is."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Self


class NoteKind(StrEnum):
    """The kinds of note that some code has to pick out from the others."""

    MADE_UNDIRECTED = auto()
    STANDARDISED = auto()
    COMPUTED_CLASSES = auto()
    FROM_STRUCTURE = auto()
    LEFT_OUT = auto()  # rows or structures of a file that are not in its dataset
    NUMBERED_NAMES = auto()  # repeated names of graphs were told apart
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
# Formats 1 to 3 stored a note's text alone, which began with these words.
_OPENINGS_BEFORE_FORMAT_4 = {
    "The graph was made undirected": NoteKind.MADE_UNDIRECTED,
    "Features were scaled to zero mean and unit variance": NoteKind.STANDARDISED,
    "The classes were computed from the edges": NoteKind.COMPUTED_CLASSES,
    "The class and the marks are computed from the structure": NoteKind.FROM_STRUCTURE,
    "Left out:": NoteKind.LEFT_OUT,
    "Layers without attention also ran": NoteKind.WITHOUT_ATTENTION,
}


def of_kind(notes: Iterable[str], *kinds: NoteKind) -> tuple[Note, ...]:
    """Return the notes of these kinds, in their order."""
    return tuple(note for note in notes if isinstance(note, Note) and note.kind in kinds)


def stored_kinds(notes: Iterable[str]) -> list[str | None]:
    """Return what a file keeps beside the notes' texts. A plain remark has no kind."""
    return [note.kind.value if isinstance(note, Note) else None for note in notes]


def _kind_before_format_4(text: str) -> str | None:
    for opening, kind in _OPENINGS_BEFORE_FORMAT_4.items():
        if text.startswith(opening):
            return kind.value
    return None


def restored(texts: Iterable[object], kinds: list[str | None] | None) -> tuple[str, ...]:
    """Rebuild notes from a file. `kinds` is None if it is from before format 4."""
    words = [str(text) for text in texts]
    if kinds is None:
        kinds = [_kind_before_format_4(text) for text in words]
    return tuple(
        text if kind is None else Note(NoteKind(kind), text)
        for text, kind in zip(words, kinds, strict=True)
    )
