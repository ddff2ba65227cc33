"""Background work shared by all viewers: one job at a time, the rest in a queue."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from queue import SimpleQueue
from threading import Event, RLock, Thread
from typing import TYPE_CHECKING, Any

from supergat.core.errors import SpecError, SuperGATError

if TYPE_CHECKING:
    from supergat.core.graph import Graph
    from supergat.runs.progress import Progress
    from supergat.runs.run import Run
    from supergat.runs.spec import RunSpec

MOST_WAITING = 20
REMEMBERED_JOBS = 50
REMEMBERED_UNSAVED_RUNS = 5
REMEMBERED_POINTS = 64


def read_only() -> bool:
    return os.environ.get("SUPERGAT_READ_ONLY", "").lower() not in ("", "0", "false", "no")


def require_writable() -> None:
    if read_only():
        raise SpecError("This app is read-only: it does not train, import or delete.")


def _progress(phase: str = "", fraction: float = 0) -> "Progress":
    from supergat.runs.progress import PREPARING, Progress  # the server starts without NumPy

    return Progress(phase or PREPARING, fraction)


@dataclass(eq=False)
class Job:
    id: str  # of the run or experiment that it makes
    title: str
    work: Callable[["Job"], None] | None
    is_experiment: bool = False
    training: "tuple[Graph, RunSpec] | None" = None
    picture: Callable[[], Any] | None = None  # of the work as it stands
    request: object = None  # who asked for what; see `Jobs.submit_once`
    progress: "Progress" = field(default_factory=_progress)
    stop: Event = field(default_factory=Event)
    done: Event = field(default_factory=Event)
    started: bool = False
    error: str = ""

    def watch(self, progress: "Progress") -> None:
        self.progress = progress


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._queue: SimpleQueue[Job] = SimpleQueue()
        self._lock = RLock()
        self._worker: Thread | None = None
        self.unsaved: dict[str, tuple[Run, str]] = {}  # with the reason

    def submit(self, job: Job) -> None:
        require_writable()
        with self._lock:
            active = [other.id for other in self.active()]
            if job.id in active:
                return
            if len(active) >= MOST_WAITING:
                raise SpecError(f"{MOST_WAITING} jobs are already waiting. Try again later.")
            finished = [name for name in self._jobs if name not in active]
            for name in [*finished[:-REMEMBERED_JOBS], job.id]:
                self._jobs.pop(name, None)
            self._jobs[job.id] = job
            self._queue.put(job)
            if self._worker is None:
                self._worker = Thread(target=self._serve, name="supergat-jobs", daemon=True)
                self._worker.start()

    def submit_once(self, request: object, make: Callable[[], Job]) -> Job:
        """A repeated request, as from a double click, gets the job that is already under way."""
        require_writable()
        with self._lock:
            job = next((job for job in self.active() if job.request == request), None)
            if job is None:
                job = replace(make(), request=request)
                self.submit(job)
            return job

    def active(self) -> list[Job]:
        """The running job, then the waiting ones."""
        with self._lock:
            return [job for job in self._jobs.values() if not job.done.is_set()]

    def get(self, job_id: str | None) -> Job | None:
        return self._jobs.get(job_id or "")

    def ahead_of(self, job: Job) -> int:
        active = self.active()
        return active.index(job) if job in active else 0

    def request_stop(self, job: Job) -> None:
        """A job that has not started leaves the queue at once."""
        with self._lock:
            job.stop.set()
            if not job.started:
                job.error = "The job was taken out of the queue before it started."
                job.work = job.picture = job.training = None
                job.done.set()

    def keep_unsaved(self, run: "Run", reason: str) -> None:
        """Without a reason it is a sweep's point in read-only mode, of which a room opens many."""
        with self._lock:
            self.unsaved[run.id] = (run, reason)
            alike = [name for name, (_, why) in self.unsaved.items() if bool(why) == bool(reason)]
            for name in alike[: -(REMEMBERED_UNSAVED_RUNS if reason else REMEMBERED_POINTS)]:
                del self.unsaved[name]

    def stop_all(self, seconds: float) -> None:
        """At shutdown: let the running job save what it has."""
        for job in reversed(list(self._jobs.values())):
            self.request_stop(job)
            job.done.wait(seconds)

    def _serve(self) -> None:
        while True:
            job = self._queue.get()
            with self._lock:
                job.started, work = True, job.work
            try:
                if work:
                    work(job)
            except SuperGATError as error:
                job.error = str(error)
            except Exception as error:  # whatever went wrong, the queue must go on
                logging.getLogger(__name__).exception("Job %s failed", job.id)
                job.error = f"The job failed ({type(error).__name__}: {error})."
            job.work = job.picture = job.training = work = None
            job.progress = _progress(job.progress.phase, 1.0)
            job.done.set()


JOBS = Jobs()
