"""Where things are kept, and writing that leaves either the whole result or nothing."""

import os
import secrets
import shutil
import sys
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from supergat.core import limits
from supergat.core.errors import DataError, StoreError

MOVE_ATTEMPTS = 40
MOVE_PAUSE_SECONDS = 0.05


def home() -> Path:
    """Return the folder of the store."""
    return Path(os.environ.get("SUPERGAT_HOME") or user_data_path("supergat")).expanduser()


def dataset_file(name: str) -> Path:
    """Return where an imported dataset of this name is, or would be."""
    return home() / "datasets" / f"{name}.npz"


def app_folder() -> Path:
    """Return the folder with app.py and assets/: in the package of a wheel, else the checkout."""
    package = Path(__file__).parents[1]
    return package / "_app" if (package / "_app").is_dir() else package.parent


def is_read_only() -> bool:
    """Tell whether this process may not write. The app's server replaces this function."""
    # Commands and Python may write to a store that a read-only app only shows.
    return False


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Guard a change to `path`, and turn a full or read-only disk into a message that names it."""
    if is_read_only():
        raise StoreError(f"This app is read-only, so it does not write {path.name}.")
    try:
        yield
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror or error}.") from error


def move(source: Path, target: Path) -> None:
    """Rename a file or folder in one step, in the place of any file at `target`."""
    if sys.platform == "win32":
        # Windows refuses while a reader has either one open, which is seldom for long.
        for _ in range(MOVE_ATTEMPTS - 1):
            try:
                source.replace(target)
                return
            except PermissionError:
                time.sleep(MOVE_PAUSE_SECONDS)
    source.replace(target)


def _flush(draft: Path) -> None:
    """Wait until a file, or each file in a folder, is on the disk."""
    files = draft.iterdir() if draft.is_dir() else [draft]
    for file in files:
        with file.open("rb+") as written:
            os.fsync(written.fileno())


def _copy_owner_and_mode(original: os.stat_result, draft: Path) -> None:
    with suppress(OSError, AttributeError):  # it is not allowed, or this is Windows
        os.chown(draft, original.st_uid, original.st_gid)
    draft.chmod(original.st_mode)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden sibling of `path` to make a file or folder at, and move it in on success.

    A link is followed, a file keeps its mode and owner, and a pipe or device is written directly.
    """
    with writing(path):
        original = None
        with suppress(FileNotFoundError):
            original = path.stat()
        if original and not (path.is_file() or path.is_dir()):
            yield path
            return
        path = path.resolve()
        draft = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            replaces_a_file = path.is_file()
            if replaces_a_file:
                draft.touch(0o600)  # private, until it has the original's mode
            yield draft
            _flush(draft)
            if original and replaces_a_file:
                _copy_owner_and_mode(original, draft)
            move(draft, path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            with suppress(OSError):
                draft.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as draft:
        draft.write_bytes(content)


@contextmanager
def store_locked() -> Iterator[None]:
    """Keep other threads and processes from saving, changing or deleting runs and their graphs.

    It cannot be nested.
    """
    with writing(home()), FileLock(home() / "graphs.lock"):
        yield


def remove_unused_graphs() -> None:
    """Delete the graphs that no run names, with their layouts and forests.

    If any run's header cannot be read, all graphs stay.
    """
    with suppress(StoreError), store_locked():
        unused = {path.stem for path in home().glob("graphs/[!.]*.npz")}
        saved_runs = home().glob("runs/[!.]*/")
        runs_of_sweeps = home().glob("experiments/[!.]*/runs/[!.]*/")
        for folder in (*saved_runs, *runs_of_sweeps):
            with suppress(FileNotFoundError):
                # Searched and not parsed, so that a damaged or newer run keeps its graph.
                header = (folder / "run.json").read_bytes()
                unused = {name for name in unused if name.encode() not in header}
        for name in unused:
            for file in (f"layouts/{name}.safetensors", f"graphs/{name}.npz"):
                (home() / file).unlink(missing_ok=True)
            for forest in home().glob(f"forests/{name}-*"):
                forest.unlink(missing_ok=True)


def require_modest_archive(archive: zipfile.ZipFile, name: str) -> None:
    """Refuse an archive that expands past both the limit and its own size."""
    # The directory is enough, since zipfile never reads past an entry's declared size.
    expanded = sum(entry.file_size for entry in archive.infolist())
    if expanded > max(limits.EXPANDED_BYTES, archive.start_dir):
        raise DataError(
            f"{name} expands to {expanded >> 20:,} MB, "
            f"past the limit of {limits.EXPANDED_BYTES >> 20:,} MB."
        )
