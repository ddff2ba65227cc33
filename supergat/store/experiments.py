"""An experiment's folder: its plan, and one file for each finished part."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from supergat.errors import StoreError
from supergat.files import app_folder, home, writing
from supergat.run import Run, new_id, now
from supergat.store import documents, runs
from supergat.store.documents import read_document, reading, write_document

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class ExperimentFolder:
    id: str

    @classmethod
    def create(cls, plan: dict[str, Any], graphs: dict[str, str]) -> "ExperimentFolder":
        """`graphs` are the datasets' fingerprints by name."""
        folder = cls(new_id())
        write_document(
            folder.path / "experiment.json", {"created": now(), "plan": plan, "graphs": graphs}
        )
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

    def parts(self) -> dict[str, Rows]:
        """Finished parts by key."""
        paths = sorted(p for p in self.path.glob("parts/*.json") if documents.is_id(p.stem))
        with reading(self.what):
            return {path.stem: list(read_document(path, self.what)["rows"]) for path in paths}

    def save_part(self, key: str, rows: Rows, run: Run | None = None) -> None:
        if run is not None and not (self.path / "runs" / key).exists():
            runs.write_run(run, self.path / "runs" / key)
        write_document(self.path / "parts" / f"{key}.json", {"rows": rows})

    def run(self, key: str) -> Run:
        return runs.read_run(self.path / "runs" / key)

    @property
    def running(self) -> bool:
        return documents.is_locked(self.path / "lock")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        lock = FileLock(self.path / "lock", timeout=1)
        with writing(self.path):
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
        if self.running:
            raise StoreError(f"{self.what} is running. Stop it first.")
        documents.remove_folder(self.path)
