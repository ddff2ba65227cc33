"""An Optuna study that several workers fill in batches, up to an exact budget."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

import optuna
from optuna.samplers import RandomSampler, TPESampler
from optuna.trial import FrozenTrial, Trial, TrialState
from sqlalchemy.exc import SQLAlchemyError

from supergat.errors import StoreError

HEARTBEAT_SECONDS = 2
GRACE_SECONDS = 15  # of silence, after which a worker's trials go back into the budget
_COUNTED = (TrialState.COMPLETE, TrialState.RUNNING)


@contextmanager
def open_storage(url: str) -> Iterator[optuna.storages.RDBStorage]:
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
    except (SQLAlchemyError, optuna.exceptions.StorageInternalError) as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise StoreError(f"The tuning database cannot be used: {cause}") from error


def _connect(url: str) -> optuna.storages.RDBStorage:
    def connect() -> optuna.storages.RDBStorage:
        return optuna.storages.RDBStorage(
            url, heartbeat_interval=HEARTBEAT_SECONDS, grace_period=GRACE_SECONDS
        )

    try:
        return connect()
    except ImportError as error:
        raise StoreError(
            'The driver for that database is missing. For PostgreSQL: pip install ".[postgres]" '
            "in the project's folder, and start the URL with postgresql+psycopg://"
        ) from error
    except (SQLAlchemyError, optuna.exceptions.StorageInternalError):
        Event().wait(2)  # workers that start together race to create the tables
        return connect()


class SharedStudy:
    def __init__(
        self, storage: optuna.storages.RDBStorage, name: str, budget: int, random_trials: int
    ) -> None:
        self.storage, self.budget, self.random_trials = storage, budget, random_trials
        self.study = optuna.create_study(
            storage=storage, study_name=name, direction="maximize", load_if_exists=True
        )
        self._study_id = storage.get_study_id_from_name(name)

    def _trials(self, *states: TrialState) -> list[FrozenTrial]:
        return self.study.get_trials(deepcopy=False, states=states)

    def complete(self) -> list[FrozenTrial]:
        return self._trials(TrialState.COMPLETE)

    def abandon(self, trials: list[Trial] | list[FrozenTrial]) -> None:
        for trial in trials:
            self.study.tell(trial.number, state=TrialState.FAIL, skip_if_finished=True)

    def abandon_running(self) -> None:
        self.abandon(self._trials(TrialState.RUNNING))

    def claim(self, most: int) -> list[Trial]:
        """Up to `most` new trials; none if the budget is finished or in other workers' hands."""
        optuna.storages.fail_stale_trials(self.study)
        claimed: list[Trial] = []
        while len(claimed) < most and len(self._trials(*_COUNTED)) < self.budget:
            trial = self.study.ask()
            self._beat([trial])
            rank = sum(other.number < trial.number for other in self._trials(*_COUNTED))
            if rank >= self.budget:  # another worker took the last place at the same moment
                self.abandon([trial])
                break
            trial.set_user_attr("random", rank < self.random_trials)
            claimed.append(trial)
        return claimed

    def prepare(self, trial: Trial) -> None:
        """Call before suggesting. Seeding by trial keeps workers from proposing the same values."""
        if trial.user_attrs["random"]:
            self.study.sampler = RandomSampler(seed=trial.number)
        else:
            self.study.sampler = TPESampler(
                n_startup_trials=1, constant_liar=True, seed=trial.number
            )

    def _beat(self, trials: list[Trial]) -> None:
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
                self._beat(trials)

        heart = Thread(target=keep_beating, daemon=True)
        heart.start()
        try:
            yield
        finally:
            over.set()
            heart.join()
            self.abandon(trials)
