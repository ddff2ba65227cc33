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
from supergat.core.metrics import ACCURACY
from supergat.runs.run import Run, new_id, now
from supergat.store import documents, runs
from supergat.store.documents import editing, read_document, reading, write_document

Rows = list[dict[str, Any]]
DIVERGED = "diverged"  # in the row of a replica or trial that has no result: the epoch
FAILED = "failed"  # in the row of a benchmark's cell that has no result: the cause
STUDY = "example-supervision"
# The experiments that ship with the app, each with its folder among the assets.
EXAMPLES = {STUDY: STUDY, runs.EXAMPLE: "example-experiment"}


def _checksum(rows: Rows) -> str:
    return hashlib.sha256(json.dumps(rows, sort_keys=True).encode()).hexdigest()


def _part_document(rows: Rows, has_run: bool) -> dict[str, Any]:
    return {"rows": rows, "sha256": _checksum(rows), "has_run": has_run}


def _is_sound(part: dict[str, Any]) -> bool:
    rows = list(part["rows"])
    if "sha256" in part:
        return bool(part["sha256"] == _checksum(rows))
    # An older part has no checksum, so its values must do.
    low, high = ACCURACY.bounds
    validated = ACCURACY.validation_column
    return all(row["model"].strip() and low <= row[validated] <= high for row in rows)


@dataclass(frozen=True)
class ExperimentFolder:
    """The files of one saved experiment."""

    id: str

    @classmethod
    def create(cls, plan: dict[str, Any], datasets: dict[str, Any]) -> "ExperimentFolder":
        """Save a new experiment. `datasets` holds the fingerprints of its graphs and splits."""
        folder = cls(new_id())
        folder.save_header({"created": now(), "plan": plan, **datasets})
        return folder

    @classmethod
    def all(cls) -> list["ExperimentFolder"]:
        """List the user's experiments, newest first, and then the examples."""
        names = [path.name for path in documents.folders_in(home() / "experiments")]
        return [cls(name) for name in (*names, *EXAMPLES)]

    @property
    def path(self) -> Path:
        if not documents.is_id(self.id):
            raise StoreError(f"There is no experiment {self.id[:80]!r}.")
        if self.id in EXAMPLES:
            return app_folder() / "assets" / EXAMPLES[self.id]
        return home() / "experiments" / self.id

    @property
    def what(self) -> str:
        """Its name in a message."""
        return f"Experiment {self.id}"

    def header(self) -> dict[str, Any]:
        if not self.path.is_dir():
            raise StoreError(f"There is no experiment {self.id!r}. It may have been deleted.")
        return read_document(self.path / "experiment.json", self.what)

    def save_header(self, header: dict[str, Any]) -> None:
        write_document(self.path / "experiment.json", header)

    def _part_file(self, key: str) -> Path:
        return self.path / "parts" / f"{key}.json"

    def _document(self, key: str) -> dict[str, Any] | None:
        """Read a part's file, or return None if it is missing or damaged."""
        try:
            with reading(self.what):
                part = read_document(self._part_file(key), self.what)
                return part if _is_sound(part) else None
        except NewerFormatError:
            raise
        except StoreError:
            return None

    def _documents(self) -> dict[str, dict[str, Any] | None]:
        paths = sorted(self.path.glob("parts/*.json"))
        keys = [path.stem for path in paths if documents.is_id(path.stem)]
        return {key: self._document(key) for key in keys}

    def part(self, key: str) -> Rows | None:
        """Return one part's rows, or None if it is missing or damaged."""
        part = self._document(key)
        return None if part is None else list(part["rows"])

    def parts(self) -> dict[str, Rows]:
        """Return the finished parts that can be read, by key."""
        return {key: list(part["rows"]) for key, part in self._documents().items() if part}

    def rows(self) -> Rows:
        """Return the rows of all parts that can be read, with or without a result."""
        return [row for rows in self.parts().values() for row in rows]

    def _run_folder(self, key: str) -> Path:
        return self.path / "runs" / key

    @property
    def keeps_runs(self) -> bool:
        return (self.path / "runs").is_dir()

    def has_run(self, key: str) -> bool:
        return self._run_folder(key).is_dir()

    def _run_opens(self, key: str, thorough: bool) -> bool:
        """Tell whether a part's kept run can be read."""
        read = runs.read_run if thorough else runs.checked_header
        try:
            read(self._run_folder(key))
        except NewerFormatError:
            raise
        except StoreError:
            return False
        return True

    def damaged(self, thorough: bool = False) -> list[str]:
        """List the parts whose rows or kept run cannot be read. `thorough` reads runs' arrays."""
        keys = []
        for key, part in self._documents().items():
            if part is None:
                keys.append(key)
                continue
            # An older part does not say. Only a sweep's, which are named for arms, had runs then.
            has_result = any(DIVERGED not in row for row in part["rows"])
            has_run = part.get("has_run", key.startswith("arms-") and has_result)
            if has_run and not self._run_opens(key, thorough):
                keys.append(key)
        return keys

    def save_part(self, key: str, rows: Rows, run: Run | None = None) -> None:
        """Save a finished part, with the run behind it if that is to be kept."""
        if run is not None:
            folder = self._run_folder(key)
            if folder.exists():
                with editing(self.path, "experiment"):
                    documents.remove_folder(folder)
            runs.write_run(run, folder)
        write_document(self._part_file(key), _part_document(rows, has_run=run is not None))

    def discard_part(self, key: str) -> None:
        """Delete a part that is about to be trained again."""
        with writing(self._part_file(key)):
            self._part_file(key).unlink(missing_ok=True)

    def run(self, key: str) -> Run:
        """Read the run that a part kept."""
        try:
            return runs.read_run(self._run_folder(key))
        except NewerFormatError:
            raise
        except StoreError as error:
            remedy = f"`supergat experiments {self.id} --resume` trains it again."
            raise StoreError(f"{error} {remedy}") from error

    def copy_rows_to(self, path: Path) -> None:
        """Write the plan and the rows into another folder, without any run or study."""
        write_document(path / "experiment.json", self.header())
        for key, rows in self.parts().items():
            write_document(path / "parts" / f"{key}.json", _part_document(rows, has_run=False))

    def kept_runs(self) -> Iterator[Run]:
        """Yield the kept runs that can be read."""
        for folder in documents.folders_in(self.path / "runs"):
            with suppress(StoreError):
                yield runs.read_run(folder)

    @property
    def running(self) -> bool:
        return documents.is_locked(self.path / "lock")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep others from running or deleting the experiment meanwhile."""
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
        """Delete the experiment, and the graphs that only its runs had."""
        if self.id in EXAMPLES:
            raise StoreError("The example ships with the app and cannot be deleted.")
        with editing(self.path, "experiment"):
            if self.running:
                raise StoreError(f"{self.what} is running. Stop it first.")
            documents.remove_folder(self.path)
        remove_unused_graphs()
