"""An experiment's folder: its plan, and one file for each finished part."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from supergat.core.errors import NewerFormatError, StoreError
from supergat.core.files import app_folder, home, remove_unused_graphs, writing
from supergat.runs.run import Run, new_id, now
from supergat.store import documents, runs
from supergat.store.documents import editing, read_document, reading, write_document

Rows = list[dict[str, Any]]
DIVERGED = "diverged"  # in the row of a replica or trial that has no result: the epoch


def _checksum(rows: Rows) -> str:
    return hashlib.sha256(json.dumps(rows, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class ExperimentFolder:
    id: str

    @classmethod
    def create(cls, plan: dict[str, Any], datasets: dict[str, Any]) -> "ExperimentFolder":
        """`datasets` holds the fingerprints of their graphs and splits."""
        folder = cls(new_id())
        folder.save_header({"created": now(), "plan": plan, **datasets})
        return folder

    @classmethod
    def all(cls) -> list["ExperimentFolder"]:
        """Newest first, then the example."""
        names = [path.name for path in documents.folders_in(home() / "experiments")]
        return [cls(name) for name in (*names, runs.EXAMPLE)]

    @property
    def path(self) -> Path:
        if not documents.is_id(self.id):
            raise StoreError(f"There is no experiment {self.id[:80]!r}.")
        if self.id == runs.EXAMPLE:
            return app_folder() / "assets" / "example-experiment"
        return home() / "experiments" / self.id

    @property
    def what(self) -> str:
        return f"Experiment {self.id}"

    def header(self) -> dict[str, Any]:
        if not self.path.is_dir():
            raise StoreError(f"There is no experiment {self.id!r}. It may have been deleted.")
        return read_document(self.path / "experiment.json", self.what)

    def save_header(self, header: dict[str, Any]) -> None:
        write_document(self.path / "experiment.json", header)

    def _part(self, path: Path) -> Rows | None:
        """None if it is damaged."""
        try:
            with reading(self.what):
                part = read_document(path, self.what)
                rows = list(part["rows"])
                if "sha256" in part:
                    return rows if part["sha256"] == _checksum(rows) else None
                sound = all(x["model"].strip() and 0 <= x["val_accuracy"] <= 1 for x in rows)
                return rows if sound else None
        except NewerFormatError:
            raise
        except StoreError:
            return None

    def _parts(self) -> dict[str, Rows | None]:
        paths = sorted(p for p in self.path.glob("parts/*.json") if documents.is_id(p.stem))
        return {path.stem: self._part(path) for path in paths}

    def parts(self) -> dict[str, Rows]:
        """The finished parts that can be read, by key."""
        return {key: rows for key, rows in self._parts().items() if rows is not None}

    def damaged(self, thorough: bool = False) -> list[str]:
        """The parts whose rows or kept run cannot be read. `thorough` reads the runs' arrays."""
        keeps_runs, keys = (self.path / "runs").is_dir(), []
        for key, rows in self._parts().items():
            try:
                if keeps_runs and rows and not all(DIVERGED in row for row in rows):
                    (runs.read_run if thorough else runs.checked_header)(self.path / "runs" / key)
            except NewerFormatError:
                raise
            except StoreError:
                rows = None
            keys += [key] if rows is None else []
        return keys

    def save_part(self, key: str, rows: Rows, run: Run | None = None) -> None:
        if run is not None:
            if (self.path / "runs" / key).exists():
                with editing(self.path, "experiment"):
                    documents.remove_folder(self.path / "runs" / key)
            runs.write_run(run, self.path / "runs" / key)
        part = {"rows": rows, "sha256": _checksum(rows)}
        write_document(self.path / "parts" / f"{key}.json", part)

    def run(self, key: str) -> Run:
        try:
            return runs.read_run(self.path / "runs" / key)
        except NewerFormatError:
            raise
        except StoreError as error:
            remedy = f"`supergat experiments {self.id} --resume` trains it again."
            raise StoreError(f"{error} {remedy}") from error

    def kept_runs(self) -> Iterator[Run]:
        """Those that can be read."""
        for folder in documents.folders_in(self.path / "runs"):
            with suppress(StoreError):
                yield runs.read_run(folder)

    @property
    def running(self) -> bool:
        return documents.is_locked(self.path / "lock")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        lock = FileLock(self.path / "lock", timeout=1)
        with editing(self.path, "experiment"), writing(self.path):
            try:
                lock.acquire()
            except Timeout:
                raise StoreError(f"{self.what} is already running.") from None
        try:
            yield
        finally:
            lock.release()

    def delete(self) -> None:
        if self.id == runs.EXAMPLE:
            raise StoreError("The example ships with the app and cannot be deleted.")
        with editing(self.path, "experiment"):
            if self.running:
                raise StoreError(f"{self.what} is running. Stop it first.")
            documents.remove_folder(self.path)
        remove_unused_graphs()
