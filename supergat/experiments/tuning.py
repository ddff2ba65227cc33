"""Bayesian optimisation on the validation metric, with an equal budget for every model."""

import hashlib
from collections import Counter
from functools import partial
from typing import Any, Self

import pandas as pd
from pydantic import Field, model_validator

from supergat.core.errors import SpecError
from supergat.core.words import counted
from supergat.data.catalogue import dataset_title
from supergat.experiments.entrants import Entrant
from supergat.experiments.execution import Execution
from supergat.experiments.plan import OneDatasetPlan, Outcome
from supergat.experiments.ranges import LAMBDA_E
from supergat.experiments.search import (
    Search,
    Searcher,
    ranges_for,
    require_searchable,
    storage_of,
    values_words,
)
from supergat.models.arm import Arm, AttentionModel
from supergat.models.table import BASELINE, PAIR
from supergat.runs.described import Described
from supergat.runs.presets import make_spec
from supergat.runs.progress import Progress, Watcher
from supergat.runs.spec import RunSpec
from supergat.store.experiments import Rows

FIRST_SEED = 1000  # apart from the seeds that results are reported on


class TuningPlan(OneDatasetPlan):
    """A search for each model, on one dataset."""

    kind = "tuning"
    takes_own = True
    models: tuple[AttentionModel, ...] = Field(PAIR, min_length=1)
    trials: int = Field(12, ge=1, le=10_000)  # for each model
    random_trials: int = Field(4, ge=0)
    batch: int = Field(4, ge=1, le=64)
    least_lambda_e: float = Field(LAMBDA_E.low, gt=0, lt=LAMBDA_E.high)
    tune_p_e: bool = False
    tune_features: bool = False  # raw against row-scaled bag-of-words features
    search: tuple[str, ...] = ()  # further settings to tune
    shared: bool = False  # the study lives in a database that the user names

    @model_validator(mode="after")
    def _search_is_possible(self) -> Self:
        """Refuse too many random trials, an unknown setting, and a batch that no run can hold."""
        if self.random_trials > self.trials:
            raise ValueError("There cannot be more random trials than trials.")
        require_searchable(self.search)
        arms = [Arm(model=BASELINE, variant=str(number)) for number in range(self.batch)]
        RunSpec(arms=tuple(arms), seeds=tuple(range(self.seeds)))
        return self

    @property
    def title(self) -> str:
        return f"Tuning on {dataset_title(self.dataset)}"

    @property
    def entrants(self) -> list[Entrant]:
        built_in = [Entrant.built_in(self.default_arm(name)) for name in dict.fromkeys(self.models)]
        return built_in + self.own_entrants

    @property
    def replicas(self) -> int:
        return len(self.entrants) * self.trials * self.seeds

    def _study_name(self, entrant: Entrant) -> str:
        """Return a name that is the same on every machine that scores a trial the same way."""
        scoring = (self.seeds, self.epochs, self.least_lambda_e, self.tune_p_e, self.tune_features)
        content = f"{self.load_graph().fingerprint} {scoring}"
        described = self.described._replace(metric=self.main_metric.name)
        # Studies that began before the rest could vary must keep their names.
        if described != Described(described.name, described.kind):
            content += f" {described.recipe} {described.metric}"
        if self.search:
            content += f" {sorted(self.search)}"
        if entrant.own:
            content += f" {entrant.own.model_dump_json()}"
        return f"{self.dataset}-{entrant.name}-{hashlib.sha256(content.encode()).hexdigest()[:8]}"

    def searches(self) -> list[Search]:
        """Return each model's search."""
        also = list(self.search)
        if self.tune_p_e:
            also.append("p_e")
        if self.tune_features:
            also.append("scale_features")
        spec = self.spec(self.dataset, seeds=range(FIRST_SEED, FIRST_SEED + self.seeds))
        return [
            Search(
                key=f"own-{self.own.index(entrant.own)}" if entrant.own else entrant.name,
                study_name=partial(self._study_name, entrant),
                entrant=entrant,
                ranges=ranges_for(entrant, also, self.least_lambda_e),
                graph=self.load_graph,
                spec=spec,
                metric=self.main_metric,
                trials=self.trials,
                first_trials=self.random_trials,
                batch=self.batch,
                other_columns=[metric.validation_column for metric in self.other_metrics],
            )
            for entrant in self.entrants
        ]

    def _unfinished(self, saved: dict[str, Rows]) -> list[Search]:
        return [each for each in self.searches() if len(saved.get(each.key, [])) < self.trials]

    def is_complete(self, saved: dict[str, Rows]) -> bool:
        return not self._unfinished(saved)

    def execute(self, execution: Execution) -> None:
        """Train trials in batches, until each model has used its budget over all workers."""
        unfinished = self._unfinished(execution.folder.parts())
        execution.require_own([search.entrant for search in unfinished])
        with storage_of(execution, self.shared) as storage:
            searchers = [
                Searcher(each, storage, execution, self.shared) for each in self.searches()
            ]
            while not (execution.stop.is_set() or all(each.is_finished for each in searchers)):
                self._next_batch(searchers, execution)

    def _next_batch(self, searchers: list[Searcher], execution: Execution) -> None:
        """Train one batch of trials, or wait a moment if other workers hold all that are left."""
        whole = self.trials * len(searchers)
        done = sum(searcher.done for searcher in searchers) / whole

        def watch_for(searcher: Searcher, trials: int) -> Watcher:
            label = f"{searcher.search.entrant.title}, {searcher.done} of {self.trials} trials done"
            return partial(execution.report, label, done, trials / whole)

        # The model that is behind goes first, so that budgets stay level after a Stop.
        for searcher in sorted(searchers, key=lambda each: each.done):
            if searcher.train_batch(partial(watch_for, searcher)):
                return
        execution.report("Waiting for other workers", done, 0, Progress(""))
        execution.stop.wait(1)

    @property
    def titles(self) -> dict[str, str]:
        return {entrant.name: entrant.title for entrant in self.entrants}

    def divergence_note(self, lost: Rows) -> str:
        counts = Counter(self.titles[row["model"]] for row in lost)
        phrases = [f"{counted(count, 'trial')} of {title}" for title, count in counts.items()]
        return f"Failed by diverging: {' and '.join(phrases)}."

    def _best_so_far(self, rows: pd.DataFrame) -> pd.Series:
        """Return, for each trial, its model's best validation result up to that trial."""
        metric = self.main_metric
        merit = metric.direction * rows[metric.validation_column]
        return metric.direction * merit.groupby(rows["model"]).cummax()

    def best_values(self, rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
        """Return the tuned values of each model's best trial. The earliest wins a tie."""
        by_model = {}
        for search in self.searches():
            trials = rows[rows["model"] == search.entrant.name].to_dict("records")
            best = search.best_values(trials)
            if best is not None:
                by_model[search.entrant.name] = best
        return by_model

    def best_spec(self, rows: pd.DataFrame) -> RunSpec:
        """Return a run of each built-in model with its best values, on the usual seeds."""
        best = self.best_values(rows)
        arms = [
            self.default_arm(name).changed(**best[name]) for name in best if name in self.models
        ]
        if not arms:
            raise SpecError("No built-in model has a finished trial.")
        spec = make_spec(self.described, epochs=self.epochs, metric=self.main_metric.name)
        return spec.changed(arms=arms)

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        """Return a line for each trial, and a sentence on each model's best."""
        metric = self.main_metric
        table = rows.assign(best_so_far=self._best_so_far(rows))
        phrases = []
        for model, values in self.best_values(rows).items():
            trials = table[table["model"] == model]
            best = metric.format(trials["best_so_far"].iloc[-1])
            details = f"{values_words(values)}; {len(trials)} trials"
            phrases.append(f"{best} for {self.titles[model]} ({details})")
        superlative = "best" if metric.direction > 0 else "lowest"
        opening = f"The {superlative} validation {metric.title} is"
        return Outcome(f"{opening} {' and '.join(phrases)}.", table)
