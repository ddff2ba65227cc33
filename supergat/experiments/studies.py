"""An Optuna study that several workers fill in batches, up to an exact budget."""

import sqlite3
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import wraps
from itertools import count, islice
from pathlib import Path
from threading import Event, Thread
from typing import Any, TypeVar, cast

import optuna
from optuna.exceptions import StorageInternalError, UpdateFinishedTrialError
from optuna.samplers import PartialFixedSampler, RandomSampler, TPESampler
from optuna.trial import FrozenTrial, Trial, TrialState
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from supergat.core.errors import StoreError
from supergat.core.files import writing
from supergat.store.experiments import DIVERGED

HEARTBEAT_SECONDS = 2
GRACE_SECONDS = 15  # of silence, after which a worker's trials go back into the budget
OUTAGE_SECONDS = 60  # how long a worker waits for its database to come back
_DATABASE_ERRORS = (SQLAlchemyError, StorageInternalError)
F = TypeVar("F", bound=Callable[..., Any])


def local_url(path: Path) -> str:
    """Return the URL of an experiment's own database, setting a damaged file aside."""
    with writing(path):
        try:
            with closing(sqlite3.connect(path)) as database:
                sound = database.execute("PRAGMA quick_check").fetchone() == ("ok",)
        except sqlite3.DatabaseError as error:
            sound = isinstance(error, sqlite3.OperationalError)  # such as locked or read-only
        if not sound:  # the experiment's parts can fill a new one
            path.replace(path.with_suffix(".damaged"))
    return URL.create("sqlite", database=str(path)).render_as_string()


@contextmanager
def open_storage(url: str) -> Iterator[optuna.storages.RDBStorage]:
    """Connect to a database of studies, and turn its failures into a `StoreError`."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            # Optuna beats only inside `optimize`; `SharedStudy.holding` does it for batches.
            warnings.filterwarnings("ignore", "Heartbeat of storage")
            storage = _connect(url)
            try:
                yield storage
            finally:
                storage.engine.dispose()
    except _DATABASE_ERRORS as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise StoreError(f"The tuning database cannot be used: {cause}") from error


def _connect(url: str) -> optuna.storages.RDBStorage:
    """Connect to a database, trying once more after a failure."""

    def connect() -> optuna.storages.RDBStorage:
        return optuna.storages.RDBStorage(
            url,
            engine_kwargs={"pool_pre_ping": True},
            heartbeat_interval=HEARTBEAT_SECONDS,
            grace_period=GRACE_SECONDS,
        )

    try:
        return connect()
    except ImportError as error:
        raise StoreError(
            'The driver for that database is missing. For PostgreSQL: pip install ".[postgres]" '
            "in the project's folder, and start the URL with postgresql+psycopg://"
        ) from error
    except _DATABASE_ERRORS:
        Event().wait(2)  # workers that start together race to create the tables
        return connect()


def _retried(method: F) -> F:
    """Try again through a short outage. The method must be safe to repeat."""

    @wraps(method)
    def call(self: "SharedStudy", *arguments: Any) -> Any:
        while True:
            try:
                result = method(self, *arguments)
            except _DATABASE_ERRORS:
                self.down_since = self.down_since or time.monotonic()
                is_too_long = time.monotonic() - self.down_since > OUTAGE_SECONDS
                if is_too_long or self.stop.wait(0.5):
                    raise
            else:
                self.down_since = None
                return result

    return cast(F, call)


def _is_finished(trial: FrozenTrial) -> bool:
    """Tell whether a trial has used its place in the budget, as one that diverged also has."""
    return trial.state == TrialState.COMPLETE or DIVERGED in trial.user_attrs


class SharedStudy:
    """One worker's hold on a study, of whose `budget` trials the first few are drawn at random."""

    def __init__(
        self,
        storage: optuna.storages.RDBStorage,
        name: str,
        split: str,
        budget: int,
        random_trials: int,
        stop: Event,
        direction: int = 1,
    ) -> None:
        """Create or join the study. `split` is a fingerprint, and `direction` the metric's."""
        self.storage = storage
        self.budget = budget
        self.random_trials = random_trials
        self.stop = stop
        self.down_since: float | None = None
        self._adopted: set[int] = set()
        # The first split to be scored owns the plain name, which older studies have without one.
        for study_name in (name, f"{name}-{split[:8]}"):
            self.study = optuna.create_study(
                storage=storage,
                study_name=study_name,
                direction="maximize" if direction > 0 else "minimize",
                load_if_exists=True,
            )
            if "split" not in self.study.user_attrs:
                self.study.set_user_attr("split", split)
            if self.study.user_attrs["split"] == split:
                break
        self._study_id = storage.get_study_id_from_name(study_name)

    @_retried
    def _trials(self) -> list[FrozenTrial]:
        return self.study.get_trials(deepcopy=False)

    def _running(self) -> list[FrozenTrial]:
        return [trial for trial in self._trials() if trial.state == TrialState.RUNNING]

    def _counted(self) -> list[FrozenTrial]:
        """Return the trials that hold a place in the budget."""
        trials = self._trials()
        return [
            trial for trial in trials if trial.state == TrialState.RUNNING or _is_finished(trial)
        ]

    def finished(self) -> list[FrozenTrial]:
        return [trial for trial in self._trials() if _is_finished(trial)]

    @_retried
    def tell(self, trial: Trial, score: float, other_results: dict[str, float]) -> None:
        """Record a trial's results, unless another worker has taken its place."""
        with suppress(UpdateFinishedTrialError):
            for name, value in other_results.items():
                trial.set_user_attr(name, value)
            self.study.tell(trial.number, score, TrialState.COMPLETE, skip_if_finished=True)

    @_retried
    def tell_diverged(self, trial: Trial, epoch: int) -> None:
        """Record that a trial diverged, unless another worker has taken its place."""
        with suppress(UpdateFinishedTrialError):
            trial.set_user_attr(DIVERGED, epoch)
            self.study.tell(trial.number, state=TrialState.FAIL, skip_if_finished=True)

    @_retried
    def abandon(self, trials: list[Trial] | list[FrozenTrial]) -> None:
        """Give unfinished trials' places back to the budget."""
        for trial in trials:
            self.study.tell(trial.number, state=TrialState.FAIL, skip_if_finished=True)

    def abandon_running(self) -> None:
        self.abandon(self._running())

    def replay(self, values: dict[str, Any], random: bool) -> Trial:
        """Return a new trial that will suggest these values."""
        self.study.enqueue_trial(values, {"random": random, "place": self._free_place()})
        return self.study.ask()

    def _free_place(self, before: int = 0) -> int:
        """Return a place in the budget that no trial has, such as an abandoned one's.

        Trials with a number below `before` that are just being taken get the earlier places.
        """
        counted = self._counted()
        taken = {trial.user_attrs.get("place") for trial in counted}
        ahead = sum(
            trial.number < before and not _is_finished(trial) and "place" not in trial.user_attrs
            for trial in counted
        )
        return next(islice((place for place in count() if place not in taken), ahead, None))

    def claim(self, most: int) -> list[Trial]:
        """Return up to `most` new trials, or none if the budget is used or in others' hands."""
        self._free_stale()
        claimed: list[Trial] = []
        while len(claimed) < most and len(self._counted()) < self.budget:
            trial = self._ask()
            if not self._take(trial):
                break
            claimed.append(trial)
        return claimed

    @_retried
    def _free_stale(self) -> None:
        """Give back the places of trials whose workers have fallen silent."""
        # A trial that lost its worker before its first beat gets one, or it would never go stale.
        without_beat = [
            trial
            for trial in self._running()
            if not trial.user_attrs and trial.number not in self._adopted
        ]
        self._beat(without_beat)
        self._adopted |= {trial.number for trial in without_beat}
        optuna.storages.fail_stale_trials(self.study)

    @_retried
    def _ask(self) -> Trial:
        return self.study.ask()

    @_retried
    def _take(self, trial: Trial) -> bool:
        """Give a new trial its place in the budget, or abandon it and return False."""
        with suppress(UpdateFinishedTrialError):
            self._beat([trial])
            rank = sum(other.number < trial.number for other in self._counted())
            if rank < self.budget:  # or another worker took the last place at the same moment
                trial.set_user_attr("random", rank < self.random_trials)
                trial.set_user_attr("place", self._free_place(trial.number))
                return True
        self.abandon([trial])
        return False

    @_retried
    def suggest(
        self,
        trial: Trial,
        ask_for_values: Callable[[Trial], Any],
        even_values: Callable[[int], dict[str, Any]] | None,
    ) -> Any:
        """Call `ask_for_values` on a trial, with the random or the Bayesian sampler in place.

        If `even_values` is given, it replaces the random draws with values for the trial's place.
        """
        # Seeding by trial keeps workers from proposing the same values.
        if trial.user_attrs["random"] and even_values:
            values = even_values(trial.user_attrs["place"])
            self.study.sampler = PartialFixedSampler(values, RandomSampler())
        elif trial.user_attrs["random"]:
            self.study.sampler = RandomSampler(seed=trial.number)
        else:
            self.study.sampler = TPESampler(
                n_startup_trials=1, constant_liar=True, seed=trial.number
            )
        return ask_for_values(trial)

    def _beat(self, trials: list[Trial] | list[FrozenTrial]) -> None:
        """Record that these trials are alive."""
        for trial in trials:
            trial_id = self.storage.get_trial_id_from_study_id_trial_number(
                self._study_id, trial.number
            )
            self.storage.record_heartbeat(trial_id)

    @contextmanager
    def holding(self, trials: list[Trial]) -> Iterator[None]:
        """Show others that these trials are alive, and give back any left without a result."""
        over = Event()

        def keep_beating() -> None:
            while not over.wait(HEARTBEAT_SECONDS):
                with suppress(*_DATABASE_ERRORS):  # the next beat may get through
                    self._beat(trials)

        heart = Thread(target=keep_beating, daemon=True)
        heart.start()
        try:
            with suppress(UpdateFinishedTrialError):  # others took them during a long outage
                yield
        finally:
            over.set()
            heart.join()
            self.abandon(trials)
