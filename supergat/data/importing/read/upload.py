"""A user's file, checked and unpacked before anything parses it."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from supergat.core import limits
from supergat.core.errors import DataError, SuperGATError
from supergat.data.importing.choices import OpenQuestion

ENCODINGS = {
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "mac_roman": "Mac Roman",
    "shift_jis": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
SMILES_SUFFIXES = (".smi", ".smiles", ".cxsmiles")
_COMPRESSED: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}
_CUT_OFF = re.compile("unclosed|no element found|not a zip file|magic bytes not found|Truncated")


@contextmanager
def parsing(file: str, kind: str) -> Iterator[None]:
    """Turn whatever a parser raises into one message that names the file, and mute its warnings."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except SuperGATError:
        raise
    except Exception as error:
        detail = str(error).rstrip(".")
        if isinstance(error, KeyError):
            detail = f"{error} is missing"
        if isinstance(error, EOFError) or _CUT_OFF.search(detail):
            detail = "it is cut off before its end. Download or export it again"
        raise DataError(f"{file} is not readable as {kind}: {detail[:200]}.") from error


def _unusual_words(text: str) -> str:
    """Return the first few words that are not ASCII, by which a user knows the right encoding."""
    first = re.search("[^\0-\x7f]", text)
    place = first.start() if first else 0
    words = re.findall(r'[^\s,;"<>]+', text[max(place - 20, 0) : place + 2000])
    return " ".join(dict.fromkeys(word for word in words if not word.isascii()))[:30]


@dataclass(frozen=True)
class Upload:
    """A file's name and bytes."""

    name: str
    content: bytes
    encoding: str | None = None  # that the user named for the files that are not Unicode

    def __post_init__(self) -> None:
        if len(self.content) > limits.FILE_BYTES:
            raise limits.passed(self.name, limits.FILE_BYTES >> 20, "MB")

    @classmethod
    def of(cls, path: str | Path) -> "Upload":
        """Read a file, but no more of it than shows that it is too large."""
        try:
            with Path(path).open("rb") as file:
                return cls(Path(path).name, file.read(limits.FILE_BYTES + 1))
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}.") from error

    @property
    def suffix(self) -> str:
        """The ending of the name, or of the name inside for a compressed file."""
        return Path(re.sub(r"\.(gz|bz2|xz)$", "", self.name.lower())).suffix

    def unpacked(self) -> "Upload":
        """Return the file without any gzip, bzip2 or xz compression."""
        for start, module in _COMPRESSED.items():
            if re.match(start, self.content):
                with parsing(self.name, "a compressed file"):
                    content = module.open(io.BytesIO(self.content)).read(limits.FILE_BYTES + 1)
                if len(content) > limits.FILE_BYTES:
                    limit = f"the limit of {limits.FILE_BYTES >> 20} MB"
                    raise DataError(f"{self.name} unpacks to more than {limit}. Use a subgraph.")
                return replace(self, content=content)
        return self

    def text(self, declared: str = "UTF-8") -> str:
        """Decode the file as Unicode, or as it `declared` itself, or else as the user said."""
        own = "UTF-16" if self.content.startswith(UTF16_BOMS) else declared
        try:
            return self._decoded(own)
        except OpenQuestion:
            # The user names one encoding for an import, and it is meant for the file that asked.
            if not self.encoding:
                raise
        return self._decoded(self.encoding)

    def _decoded(self, encoding: str) -> str:
        """Return the text, or ask for another encoding."""
        try:
            text = io.TextIOWrapper(io.BytesIO(self.content), encoding).read()
        except LookupError as error:
            raise self._ask_encoding(f"There is no encoding {encoding!r}.") from error
        except UnicodeError as error:
            raise self._ask_encoding(f"{self.name} is not text in {encoding}.") from error
        if "\0" in text:
            raise self._ask_encoding(f"{self.name} is not text in {encoding}.")
        return text.removeprefix("\ufeff")

    def _ask_encoding(self, cause: str) -> OpenQuestion:
        """Return a question that offers the usual encodings that do decode the file."""
        question = OpenQuestion(cause, "Save it as UTF-8, or name its encoding", "encoding")
        if b"\0" in self.content:
            return question
        for encoding in ENCODINGS:
            try:
                question.offers[encoding] = _unusual_words(self.content.decode(encoding))
            except UnicodeError:
                continue
        readings = [f"{encoding} gives {words!r}" for encoding, words in question.offers.items()]
        if readings:
            question.evidence = f"{', '.join(readings)}."
        return question
