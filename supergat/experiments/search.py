"""Searching one model's settings on the validation metric, in trials that workers can share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import fmean
from typing import TYPE_CHECKING, Any

from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.metrics import Metric
from supergat.experiments import ranges
from supergat.experiments.entrants import KEYWORD, Entrant
from supergat.experiments.execution import Execution
from supergat.experiments.ranges import SearchRange, Value
from supergat.runs.divergence import DivergedError, Divergence
from supergat.runs.progress import Watcher
from supergat.runs.replica import Replica
from supergat.runs.spec import SETTINGS, RunSpec
from supergat.store.experiments import DIVERGED, Rows

if TYPE_CHECKING:
    from optuna import Trial
    from optuna.storages import RDBStorage

_SYMBOLS = {"lambda_p": "λ_P", "lambda_e": "λ_E", "lambda_2": "λ_2", "p_e": "p_e"}
_WORDS = {name: each.label.lower() for name, each in SETTINGS.items()} | _SYMBOLS


def require_searchable(names: Sequence[str]) -> None:
    """Raise unless each of these settings can be added to a search."""
    choices = ", ".join(ranges.OPTIONAL)
    for name in names:
        if name not in ranges.OPTIONAL:
            raise SpecError(
                f"{name!r} cannot be added to the search. Choose from {choices}. "
                "A model of your own lists its keywords in its attribute `search`."
            )


def ranges_for(
    entrant: Entrant, also: Sequence[str], least_lambda_e: float
) -> dict[str, SearchRange]:
    """Return what is searched for a model: its loss weights, `also`, and any declared keywords."""
    searched = {"lambda_2": ranges.LAMBDA_2}
    if entrant.supervised:
        searched["lambda_e"] = ranges.LAMBDA_E.changed(low=least_lambda_e)
        if "p_e" in also and entrant.name_of("p_e"):
            searched[entrant.name_of("p_e")] = ranges.OPTIONAL["p_e"]
    if entrant.arm.lambda_p:
        searched["lambda_p"] = ranges.LAMBDA_P
    for name, values in ranges.OPTIONAL.items():
        if name in also and name != "p_e" and entrant.name_of(name):
            searched[entrant.name_of(name)] = values
    if entrant.own:
        searched |= {KEYWORD + name: values for name, values in entrant.own.search.items()}
    return searched


def setting_words(name: str) -> str:
    """Write the name of a searched setting for a reader."""
    plain_name = name.removeprefix(KEYWORD)
    return _WORDS.get(plain_name, plain_name)


def values_words(values: dict[str, Any]) -> str:
    """Write a trial's tuned values, as in "λ_E 3.2, λ_2 0.001"."""
    words = []
    for name in dict.fromkeys([*_SYMBOLS, *values]):
        if name not in values or name == "scale_features":
            continue
        value = values[name]
        shown = f"{value:.3g}" if isinstance(value, float) else str(value)
        words.append(f"{setting_words(name)} {shown}")
    if not values.get("scale_features", True):
        words.append("raw features")
    return ", ".join(words)


@dataclass(frozen=True)
class Search:
    """The trials of one model on one split. They are saved as one part, with a row for each."""

    key: str
    study_name: Callable[[], str]  # the same on every machine that scores a trial the same way
    entrant: Entrant
    ranges: dict[str, SearchRange]
    graph: Callable[[], Graph]
    spec: RunSpec  # of every trial, apart from its arm
    metric: Metric
    trials: int
    first_trials: int  # how many come before the Bayesian ones
    evenly: bool = False  # the first trials are spread evenly over the ranges, and not at random
    batch: int = 4  # trials that train together
    other_columns: Sequence[str] = ()  # the results that a trial keeps beside the optimised one
    shared_columns: dict[str, Any] = field(default_factory=dict)

    def values_of(self, row: dict[str, Any]) -> dict[str, Value]:
        return {name: row[name] for name in self.ranges}

    def best_values(self, rows: Rows) -> dict[str, Value] | None:
        """Return the values of the best trial, or None if all diverged. The earliest wins a tie."""
        scored = [row for row in rows if DIVERGED not in row]
        if not scored:
            return None
        column = self.metric.validation_column
        return self.values_of(max(scored, key=lambda row: self.metric.direction * row[column]))

    def even_values(self, place: int) -> dict[str, Value]:
        """Return the values of one of the first trials, from Sobol's sequence.

        Its first coordinate does not depend on the others, so all models try the same λ_2.
        """
        from scipy.stats import qmc

        # Its first point is the corner in which every value is the least.
        (point,) = qmc.Sobol(len(self.ranges), scramble=False).fast_forward(place + 1).random(1)
        return {
            name: values.at(float(fraction))
            for (name, values), fraction in zip(self.ranges.items(), point, strict=True)
        }


@contextmanager
def storage_of(execution: Execution, shared: bool) -> Iterator["RDBStorage"]:
    """Open the database of an experiment's studies, which is its own unless it is shared."""
    from supergat.experiments.studies import local_url, open_storage  # Optuna loads slowly

    if shared and not execution.storage:
        raise SpecError("This study is in a shared database. Resume it with --storage URL.")
    url = execution.storage if shared else local_url(execution.folder.path / "study.db")
    with open_storage(str(url)) as storage:
        yield storage


def _mean(replicas: Sequence[Replica], column: str) -> float:
    return fmean(replica.kept(column) for replica in replicas)


class Searcher:
    """One worker's share of a search."""

    def __init__(
        self, search: Search, storage: "RDBStorage", execution: Execution, shared: bool
    ) -> None:
        from supergat.experiments.studies import SharedStudy

        self.search = search
        self.execution = execution
        self.study = SharedStudy(
            storage,
            search.study_name(),
            search.graph().split_fingerprint,
            search.trials,
            search.first_trials,
            execution.stop,
            search.metric.direction,
        )
        if not shared:  # we hold the folder's lock, so nobody else is running its trials
            self.study.abandon_running()
            self._restore(execution.folder.part(search.key) or [])
        self.done = 0  # trials, by all workers
        self.save()

    @property
    def is_finished(self) -> bool:
        return self.done >= self.search.trials

    def _suggest(self, trial: "Trial") -> Entrant:
        """Ask a trial for its values, and return the model with them."""
        values = {name: each.suggest(trial, name) for name, each in self.search.ranges.items()}
        return self.search.entrant.changed(variant=str(trial.number), **values)

    def _restore(self, rows: Rows) -> None:
        """Give a study whose file was lost the trials that the folder still has."""
        search = self.search
        for row in rows[len(self.study.finished()) :]:
            trial = self.study.replay(search.values_of(row), row["random"])
            self._suggest(trial)
            if DIVERGED in row:
                self.study.tell_diverged(trial, row[DIVERGED])
            else:
                others = {column: row[column] for column in search.other_columns}
                self.study.tell(trial, row[search.metric.validation_column], others)

    def save(self) -> None:
        """Copy finished trials to the folder, so that results open without the database."""
        search = self.search
        attributes = [*search.other_columns, "random", DIVERGED]
        rows = []
        for number, trial in enumerate(self.study.finished()[: search.trials], start=1):
            row = {"model": search.entrant.name, "trial": number, **search.shared_columns}
            row[search.metric.validation_column] = trial.value
            row |= {name: trial.user_attrs[name] for name in attributes if name in trial.user_attrs}
            rows.append(row | trial.params)
        self.execution.folder.save_part(search.key, rows)
        self.done = len(rows)

    def train_batch(self, watch_for: Callable[[int], Watcher]) -> bool:
        """Train some trials, and return False if other workers hold all that are left.

        `watch_for` is given the number of trials, and returns their watcher.
        """
        search = self.search
        most = search.batch
        if search.evenly and self.done < search.first_trials:  # the rest learn from all of these
            most = min(most, search.first_trials - self.done)
        trials = self.study.claim(most)
        if trials:
            with self.study.holding(trials):
                self._score(trials, watch_for(len(trials)))
        self.save()
        return bool(trials)

    def _score(self, trials: list["Trial"], watch: Watcher) -> None:
        """Train some trials, and tell the study each one's mean on validation."""
        even_values = self.search.even_values if self.search.evenly else None
        entrants = [self.study.suggest(trial, self._suggest, even_values) for trial in trials]
        if self.search.entrant.own:  # the engine cannot train a user's modules together
            for trial, entrant in zip(trials, entrants, strict=True):
                self._train({trial: entrant}, watch, entrant)
        else:
            self._train(dict(zip(trials, entrants, strict=True)), watch, None)

    def _train(self, entrants: dict["Trial", Entrant], watch: Watcher, own: Entrant | None) -> None:
        """Train some trials as one run, and record their results unless it is stopped."""
        execution = self.execution
        spec = self.search.spec.changed(arms=[entrant.arm for entrant in entrants.values()])
        graph = self.search.graph()
        execution.check_datasets()
        replicas: Sequence[Replica] = ()
        try:
            run = execution.train(graph, spec, own, watch, measure=False)
        except DivergedError as error:
            if execution.stop.is_set():
                return
            diverged = error.diverged
        else:
            if run.stopped:
                return
            replicas = run.replicas
            diverged = run.diverged
        for trial, entrant in entrants.items():
            of_trial = [replica for replica in replicas if replica.model.name == entrant.name]
            self._tell(trial, of_trial, [lost for lost in diverged if lost.arm == entrant.arm])

    def _tell(self, trial: "Trial", replicas: list[Replica], diverged: list[Divergence]) -> None:
        if diverged:  # one diverged seed fails its trial: a mean over the others would flatter it
            self.study.tell_diverged(trial, min(lost.epoch for lost in diverged))
            return
        others = {column: _mean(replicas, column) for column in self.search.other_columns}
        self.study.tell(trial, _mean(replicas, self.search.metric.validation_column), others)
