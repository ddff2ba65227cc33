"""Where things are kept, and writing that leaves either the whole result or nothing."""

import os
import secrets
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from supergat import limits
from supergat.errors import DataError, StoreError


def home() -> Path:
    return Path(os.environ.get("SUPERGAT_HOME") or user_data_path("supergat")).expanduser()


def dataset_file(name: str) -> Path:
    """Where an imported dataset of this name is, or would be."""
    return home() / "datasets" / f"{name}.npz"


def app_folder() -> Path:
    """The folder with app.py and assets/: inside the package in a wheel, else the checkout."""
    package = Path(__file__).parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a full or read-only disk into a message that names the place."""
    try:
        yield
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden sibling of `path` to make a file or folder at; move it in on success."""
    draft = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            for file in draft.iterdir() if draft.is_dir() else [draft]:
                with file.open("rb+") as written:
                    os.fsync(written.fileno())
            draft.replace(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as draft:
        draft.write_bytes(content)


def require_modest_archive(archive: zipfile.ZipFile, name: str) -> None:
    """Refuse from the directory alone; zipfile never reads past an entry's declared size."""
    expanded = sum(entry.file_size for entry in archive.infolist())
    if expanded > limits.EXPANDED_BYTES:
        raise DataError(
            f"{name} expands to {expanded >> 20:,} MB, "
            f"past the limit of {limits.EXPANDED_BYTES >> 20:,} MB."
        )
