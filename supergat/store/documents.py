"""Versioned JSON, ids that are safe as folder names, and locks that die with a process."""

import json
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from safetensors import SafetensorError

from supergat.core.errors import StoreError, cause_of
from supergat.core.files import move, store_locked, write_bytes, writing
from supergat.data.graph_file import DAMAGE, require_known_format

FORMAT = 4
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}")


def is_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


def folders_in(parent: Path) -> list[Path]:
    """List the folders that are named by an id, newest first. Drafts are hidden, so none counts."""
    folders = [path for path in parent.glob("*/") if is_id(path.name)]
    return sorted(folders, reverse=True)


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Turn whatever a damaged file raises into a StoreError that names `what`."""
    try:
        yield
    except (*DAMAGE, SafetensorError) as error:
        raise StoreError(f"{what} is damaged ({cause_of(error)}).") from error


def document_bytes(content: dict[str, Any]) -> bytes:
    return json.dumps({**content, "format": FORMAT}, indent=1, ensure_ascii=False).encode()


def write_document(path: Path, content: dict[str, Any]) -> None:
    write_bytes(path, document_bytes(content))


def parse_document(content: bytes, what: str) -> dict[str, Any]:
    """Parse JSON, and refuse a format that is newer than this version's."""
    with reading(what):
        document = json.loads(content)
        require_known_format(document["format"], FORMAT, what)
        return dict(document)


def read_document(path: Path, what: str) -> dict[str, Any]:
    with reading(what):
        return parse_document(path.read_bytes(), what)


@contextmanager
def editing(folder: Path, kind: str) -> Iterator[None]:
    """Lock the store for a change to the folder of a saved run or experiment.

    Writing makes any missing folder, so without the lock and the test, a change that met a
    deletion would bring part of the folder back.
    """
    with store_locked():
        if not folder.is_dir():
            raise StoreError(f"There is no {kind} {folder.name!r}. It may have been deleted.")
        yield


def remove_folder(folder: Path) -> None:
    """Delete a folder, while `editing` it."""
    # It is hidden first, so that an interruption never leaves half of it in sight.
    hidden = folder.with_name(f".{secrets.token_hex(4)}-{folder.name}")
    with writing(folder):
        move(folder, hidden)
        shutil.rmtree(hidden)


def is_locked(path: Path) -> bool:
    """Tell whether a living process holds the lock on this file."""
    if not path.exists():
        return False
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # nothing can be working in a read-only store
        return False
