"""A user's file, checked before anything parses it."""

from dataclasses import dataclass
from pathlib import Path

from supergat import limits
from supergat.errors import DataError

_PICKLES = (".pkl", ".pickle", ".gpickle", ".pt", ".pth", ".joblib")
_PICKLE_STARTS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
_ARCHIVES = (".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz", ".7z")


def _require_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise DataError(
            f"{name} is {size >> 20:,} MB, past the limit of {limits.FILE_BYTES >> 20} MB."
        )


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes

    def __post_init__(self) -> None:
        _require_size(self.name, len(self.content))
        if self.suffix in _PICKLES or self.content.startswith(_PICKLE_STARTS):
            raise DataError(
                f"{self.name} is a pickle, which can run code when opened, so it is never read. "
                "If you trust it, load it in Python and pass the result to supergat.import_graph."
            )
        if self.suffix in _ARCHIVES:
            raise DataError(f"{self.name} is an archive. Unpack it and import the files inside.")
        if self.suffix in (".xls", ".ods", ".numbers"):
            raise DataError(
                f"{self.name} is a spreadsheet of another kind. Save it as .xlsx or CSV."
            )

    @classmethod
    def of(cls, path: str | Path) -> "Upload":
        path = Path(path)
        try:
            _require_size(path.name, path.stat().st_size)
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}.") from error

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def text(self, encoding: str | None = None) -> str:
        from charset_normalizer import from_bytes

        allowed = [encoding] if encoding else ["utf_8", "utf_16", "utf_32", "cp1252"]
        match = from_bytes(self.content, cp_isolation=allowed, threshold=10).best()
        if match is None or "\0" in str(match):
            raise DataError(
                f"{self.name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
                "Save it as UTF-8, or name its encoding."
            )
        return str(match)
