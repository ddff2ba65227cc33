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
    """A training or an experiment, which waits, runs or is over."""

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

    def release(self) -> None:
        """Let go of the graph and the weights, since a finished job is remembered for long."""
        self.work = None
        self.picture = None
        self.training = None


class Jobs:
    """The queue, its one worker thread, and the runs that could not be saved."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._queue: SimpleQueue[Job] = SimpleQueue()
        self._lock = RLock()
        self._worker: Thread | None = None
        self.unsaved: dict[str, tuple[Run, str]] = {}  # with the reason

    def submit(self, job: Job) -> None:
        """Put a job in the queue, unless one with its id is active."""
        require_writable()
        with self._lock:
            active_ids = [other.id for other in self.active()]
            if job.id in active_ids:
                return
            if len(active_ids) >= MOST_WAITING:
                raise SpecError(f"{MOST_WAITING} jobs are already waiting. Try again later.")
            finished_ids = [job_id for job_id in self._jobs if job_id not in active_ids]
            for job_id in finished_ids[:-REMEMBERED_JOBS]:
                del self._jobs[job_id]
            self._jobs.pop(job.id, None)  # a resumed experiment goes to the end of the order
            self._jobs[job.id] = job
            self._queue.put(job)
            if self._worker is None:
                self._worker = Thread(target=self._serve, name="supergat-jobs", daemon=True)
                self._worker.start()

    def submit_once(self, request: object, make: Callable[[], Job]) -> Job:
        """Queue a new job, or return the active one with this request, as after a double click."""
        require_writable()
        with self._lock:
            for job in self.active():
                if job.request == request:
                    return job
            job = replace(make(), request=request)
            self.submit(job)
            return job

    def active(self) -> list[Job]:
        """List the running job, then the waiting ones."""
        with self._lock:
            return [job for job in self._jobs.values() if not job.done.is_set()]

    def get(self, job_id: str | None) -> Job | None:
        return self._jobs.get(job_id or "")

    def ahead_of(self, job: Job) -> int:
        active = self.active()
        return active.index(job) if job in active else 0

    def request_stop(self, job: Job) -> None:
        """Ask a job to stop. One that has not started leaves the queue at once."""
        with self._lock:
            job.stop.set()
            if not job.started:
                job.error = "The job was taken out of the queue before it started."
                job.release()
                job.done.set()

    def keep_unsaved(self, run: "Run", reason: str) -> None:
        """Keep a run in memory, and forget the oldest ones of its kind.

        One without a reason is a sweep's point in read-only mode, of which a room opens many.
        """
        most = REMEMBERED_UNSAVED_RUNS if reason else REMEMBERED_POINTS
        with self._lock:
            self.unsaved[run.id] = (run, reason)
            alike = [kept.id for kept, why in self.unsaved.values() if bool(why) == bool(reason)]
            for run_id in alike[:-most]:
                del self.unsaved[run_id]

    def stop_all(self, seconds: float) -> None:
        """Stop every job, and wait up to `seconds` for the running one to save what it has."""
        for job in reversed(list(self._jobs.values())):
            self.request_stop(job)
            job.done.wait(seconds)

    def _serve(self) -> None:
        while True:
            self._run(self._queue.get())

    def _run(self, job: Job) -> None:
        """Do a job's work, and keep any failure as its error."""
        with self._lock:
            job.started = True
            work = job.work  # None if it was stopped while it waited
        try:
            if work:
                work(job)
        except SuperGATError as error:
            job.error = str(error)
        except Exception as error:  # whatever went wrong, the queue must go on
            logging.getLogger(__name__).exception("Job %s failed", job.id)
            job.error = f"The job failed ({type(error).__name__}: {error})."
        job.release()
        job.progress = _progress(job.progress.phase, 1.0)
        job.done.set()


JOBS = Jobs()
