"""A user's file, checked and unpacked before anything parses it."""

import bz2
import codecs
import gzip
import io
import lzma
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from supergat.core import limits
from supergat.core.errors import DataError, SuperGATError
from supergat.data.importers.choices import Log, Question

_COMPRESSED: dict[tuple[bytes, ...], Any] = {
    (b"\x1f\x8b",): gzip,
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2,
    (b"\xfd7zXZ",): lzma,
}
_ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_32": "UTF-32",
    "cp1252": "Windows-1252 (cp1252)",
}
BLOCK = 2**22


def _require_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise DataError(
            f"{name} is {size >> 20:,} MB, past the limit of {limits.FILE_BYTES >> 20} MB."
        )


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
        raise DataError(f"{file} is not readable as {kind}: {detail[:200]}.") from error


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes

    def __post_init__(self) -> None:
        _require_size(self.name, len(self.content))

    @classmethod
    def of(cls, path: str | Path) -> "Upload":
        path = Path(path)
        try:
            _require_size(path.name, path.stat().st_size)
            with path.open("rb") as file:  # a pipe declares no size
                return cls(path.name, file.read(limits.FILE_BYTES + 1))
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}.") from error

    @property
    def suffix(self) -> str:
        """Of the file inside, for a compressed one."""
        path = Path(self.name.lower())
        return (path.with_suffix("") if path.suffix in (".gz", ".bz2", ".xz") else path).suffix

    def unpacked(self) -> "Upload":
        for starts, module in _COMPRESSED.items():
            if self.content.startswith(starts):
                with parsing(self.name, "a compressed file"):
                    content = module.open(io.BytesIO(self.content)).read(limits.FILE_BYTES + 1)
                if len(content) > limits.FILE_BYTES:
                    raise DataError(
                        f"{self.name} unpacks to more than the limit of "
                        f"{limits.FILE_BYTES >> 20} MB. Use a subgraph."
                    )
                return Upload(self.name, content)
        return self

    def open_text(self, encoding: str | None, log: Log) -> IO[str]:
        from charset_normalizer import from_bytes

        try:
            allowed = [codecs.lookup(encoding).name] if encoding else list(_ENCODINGS)
        except LookupError as error:
            cause = f"There is no encoding {encoding!r}."
            raise Question(cause, "Name one such as cp1251", "encoding") from error
        allowed = [name.removesuffix("-sig") for name in allowed]
        match = from_bytes(self.content, cp_isolation=allowed, threshold=10).best()
        if match is None or "\0" in self.content[:BLOCK].decode(match.encoding, "ignore"):
            raise Question(
                f"{self.name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}.",
                "If it is text, save it as UTF-8 or name its encoding",
                "encoding",
            )
        if not self.content.isascii():
            read_as = f"{self.name} was read as {encoding or _ENCODINGS.get(match.encoding)}."
            log.note(
                read_as
                if encoding or match.encoding != "cp1252"
                else f"{read_as} That is assumed: if names look garbled, import it again with the "
                "encoding option set to the right one, such as cp1251."
            )
        codec = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
        return io.TextIOWrapper(io.BytesIO(self.content), codec)

    def progress(self, log: Log) -> Callable[[int], None]:
        """Takes how many bytes have been read."""
        return lambda done: log.report(f"Reading {self.name}", min(done / len(self.content), 1))

    def require_few_values(self) -> None:
        """A digit from 1 to 9 before a separator ends a number that is not zero."""
        most = limits.FEATURE_VALUES + 4 * limits.NODES  # ids and classes are no features
        if len(self.content) > 2 * most:
            kinds = np.zeros(256, np.int8)
            kinds[list(b"123456789")], kinds[list(b",;|\t ")] = 1, 2
            content, count = np.frombuffer(self.content, np.uint8), 0
            for start in range(0, len(content), BLOCK):
                block = kinds[content[start : start + BLOCK]]
                count += int(np.count_nonzero((block[:-1] == 1) & (block[1:] == 2)))
            if count > most:
                limits.require_graph_size(0, values=count)
