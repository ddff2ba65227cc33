"""A user's file, checked and unpacked before anything parses it."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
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
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_COMPRESSED: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}
_CUT_OFF = re.compile("unclosed|no element found|not a zip file|magic bytes not found|Truncated")


@contextmanager
def parsing(file: str, kind: str) -> Iterator[None]:
    """Parsers raise and warn in their own words; the user gets one message that names the file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except SuperGATError:
        raise
    except Exception as error:
        detail = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        if isinstance(error, EOFError) or _CUT_OFF.search(detail):
            detail = "it is cut off before its end. Download or export it again"
        raise DataError(f"{file} is not readable as {kind}: {detail[:200]}.") from error


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes

    def __post_init__(self) -> None:
        if len(self.content) > limits.FILE_BYTES:
            raise limits.passed(self.name, limits.FILE_BYTES >> 20, "MB")

    @classmethod
    def of(cls, path: str | Path) -> "Upload":
        try:
            with Path(path).open("rb") as file:
                return cls(Path(path).name, file.read(limits.FILE_BYTES + 1))
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}.") from error

    @property
    def suffix(self) -> str:
        """Of the file inside, for a compressed one."""
        return Path(re.sub(r"\.(gz|bz2|xz)$", "", self.name.lower())).suffix

    def unpacked(self) -> "Upload":
        for start, module in _COMPRESSED.items():
            if re.match(start, self.content):
                with parsing(self.name, "a compressed file"):
                    content = module.open(io.BytesIO(self.content)).read(limits.FILE_BYTES + 1)
                if len(content) > limits.FILE_BYTES:
                    limit = f"the limit of {limits.FILE_BYTES >> 20} MB"
                    raise DataError(f"{self.name} unpacks to more than {limit}. Use a subgraph.")
                return Upload(self.name, content)
        return self

    def text(self, encoding: str | None) -> str:
        encoding = encoding or ("UTF-16" if self.content.startswith(UTF16_MARKS) else "UTF-8")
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
        """It offers the usual encodings that do decode the file, each with words that differ."""
        question = OpenQuestion(cause, "Save it as UTF-8, or name its encoding", "encoding")
        for encoding in () if b"\0" in self.content else ENCODINGS:
            with suppress(UnicodeError):
                text = self.content.decode(encoding)
                first = next((x.start() for x in re.finditer("[^\0-\x7f]", text)), 0)
                words = re.findall(r'[^\s,;"<>]+', text[max(first - 20, 0) : first + 2000])
                unusual = dict.fromkeys(word for word in words if not word.isascii())
                question.offers[encoding] = " ".join(unusual)[:30]
        readings = (f"{encoding} gives {words!r}" for encoding, words in question.offers.items())
        question.evidence = f"{', '.join(readings)}." if question.offers else ""
        return question
