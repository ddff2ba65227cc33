"""Bayesian optimisation of λ_2, λ_E and λ_P on the validation metric. GAT gets an equal budget."""

import hashlib
from collections import Counter
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from pydantic import Field, model_validator

from supergat.core.errors import SpecError
from supergat.core.words import counted
from supergat.data.catalogue import dataset_title
from supergat.experiments.execution import Execution
from supergat.experiments.plan import OneDatasetPlan, Outcome
from supergat.models.arm import Arm, AttentionModel
from supergat.models.table import BASELINE, MODELS, PAIR
from supergat.runs.described import Described
from supergat.runs.divergence import DivergedError
from supergat.runs.presets import make_spec
from supergat.runs.progress import Progress, Watcher
from supergat.runs.replica import Replica
from supergat.runs.spec import RunSpec
from supergat.store.experiments import DIVERGED, Rows
from supergat.training.train import train

if TYPE_CHECKING:
    from optuna import Trial

    from supergat.experiments.studies import SharedStudy

# The range of each setting that can be tuned.
SEARCH = {
    "lambda_2": (1e-5, 1e-1),
    "lambda_e": (1e-2, 30.0),
    "p_e": (0.1, 1.0),
    "lambda_p": (1e-2, 30.0),
}
TUNED = (*SEARCH, "scale_features")
FIRST_SEED = 1000  # apart from the seeds that results are reported on
_SYMBOLS = {"lambda_p": "λ_P", "lambda_e": "λ_E", "lambda_2": "λ_2", "p_e": "p_e"}


def _mean(replicas: list[Replica], column: str) -> float:
    return fmean(replica.kept(column) for replica in replicas)


def _settings_words(values: dict[str, Any]) -> str:
    """Write a trial's tuned values, as in "λ_E 3.2, λ_2 0.001"."""
    words = [f"{symbol} {values[name]:.3g}" for name, symbol in _SYMBOLS.items() if name in values]
    if not values.get("scale_features", True):
        words.append("raw features")
    return ", ".join(words)


class TuningPlan(OneDatasetPlan):
    """A study for each model. Each model's trials are saved as one part, under its name."""

    kind = "tuning"
    models: tuple[AttentionModel, ...] = Field(PAIR, min_length=1)
    trials: int = Field(12, ge=1, le=10_000)  # for each model
    random_trials: int = Field(4, ge=0)
    batch: int = Field(4, ge=1, le=64)
    least_lambda_e: float = Field(SEARCH["lambda_e"][0], gt=0, lt=SEARCH["lambda_e"][1])
    tune_p_e: bool = False
    tune_features: bool = False  # raw against row-scaled bag-of-words features
    shared: bool = False  # the study lives in a database that the user names

    @model_validator(mode="after")
    def _batches_fit(self) -> Self:
        """Refuse too many random trials, and a batch with more replicas than a run may have."""
        if self.random_trials > self.trials:
            raise ValueError("There cannot be more random trials than trials.")
        arms = [Arm(model=BASELINE, variant=str(number)) for number in range(self.batch)]
        RunSpec(arms=tuple(arms), seeds=tuple(range(self.seeds)))
        return self

    @property
    def title(self) -> str:
        return f"Tuning on {dataset_title(self.dataset)}"

    @property
    def replicas(self) -> int:
        return len(self.models) * self.trials * self.seeds

    def is_complete(self, saved: dict[str, Rows]) -> bool:
        return all(len(saved.get(model, [])) >= self.trials for model in self.models)

    def _study_name(self, model: str) -> str:
        """Return a name that is the same on every machine that scores a trial the same way."""
        scoring = (self.seeds, self.epochs, self.least_lambda_e, self.tune_p_e, self.tune_features)
        content = f"{self.load_graph().fingerprint} {scoring}"
        described = self.described._replace(metric=self.metric_name)
        # Studies that began before these two could vary must keep their names.
        if described != Described(described.name, described.kind):
            content += f" {described.recipe} {described.metric}"
        return f"{self.dataset}-{model}-{hashlib.sha256(content.encode()).hexdigest()[:8]}"

    def _suggest(self, trial: "Trial", model: str) -> Arm:
        """Ask a trial for the values that this model tunes, and return its arm."""
        arm = self.default_arm(model)
        trial.suggest_float("lambda_2", *SEARCH["lambda_2"], log=True)
        if arm.model_type.supervised:
            _, most_lambda_e = SEARCH["lambda_e"]
            trial.suggest_float("lambda_e", self.least_lambda_e, most_lambda_e, log=True)
            if self.tune_p_e:
                trial.suggest_float("p_e", *SEARCH["p_e"])
        if arm.lambda_p:
            trial.suggest_float("lambda_p", *SEARCH["lambda_p"], log=True)
        if self.tune_features:
            trial.suggest_categorical("scale_features", [True, False])
        return arm.changed(variant=str(trial.number), **trial.params)

    def execute(self, execution: Execution) -> None:
        """Train trials in batches, until each model has used its budget over all workers."""
        from supergat.experiments.studies import SharedStudy, local_url, open_storage

        if self.shared and not execution.storage:
            raise SpecError("This study is in a shared database. Resume it with --storage URL.")
        url = execution.storage if self.shared else local_url(execution.folder.path / "study.db")
        split = self.load_graph().split_fingerprint
        with open_storage(str(url)) as storage:
            studies = {
                model: SharedStudy(
                    storage,
                    self._study_name(model),
                    split,
                    self.trials,
                    self.random_trials,
                    execution.stop,
                    self.main_metric.direction,
                )
                for model in self.models
            }
            if not self.shared:  # we hold the folder's lock, so nobody else is running them
                for model, study in studies.items():
                    study.abandon_running()
                    self._restore(study, model, execution.folder.parts().get(model, []))
            counts = self._save(studies, execution)
            while min(counts.values()) < self.trials and not execution.stop.is_set():
                self._next_batch(studies, counts, execution)
                counts = self._save(studies, execution)

    @property
    def _other_columns(self) -> list[str]:
        """The results that a trial keeps beside the one that is optimised."""
        return [metric.validation_column for metric in self.other_metrics]

    def _restore(self, study: "SharedStudy", model: str, rows: Rows) -> None:
        """Give a study whose file was lost the trials that the folder still has."""
        for row in rows[len(study.finished()) :]:
            trial = study.replay({name: row[name] for name in TUNED if name in row}, row["random"])
            self._suggest(trial, model)
            if DIVERGED in row:
                study.tell_diverged(trial, row[DIVERGED])
            else:
                others = {column: row[column] for column in self._other_columns}
                study.tell(trial, row[self.main_metric.validation_column], others)

    def _save(self, studies: dict[str, "SharedStudy"], execution: Execution) -> dict[str, int]:
        """Copy finished trials to the folder, so that results open without the database.

        Return how many each model has.
        """
        optimised = self.main_metric.validation_column
        attributes = [*self._other_columns, "random", DIVERGED]
        counts = {}
        for model, study in studies.items():
            rows = []
            for number, trial in enumerate(study.finished()[: self.trials], start=1):
                row = {"model": model, "trial": number, optimised: trial.value}
                row |= {
                    name: trial.user_attrs[name] for name in attributes if name in trial.user_attrs
                }
                rows.append(row | trial.params)
            execution.folder.save_part(model, rows)
            counts[model] = len(rows)
        return counts

    def _next_batch(
        self, studies: dict[str, "SharedStudy"], counts: dict[str, int], execution: Execution
    ) -> None:
        """Train one batch of trials, or wait a moment if other workers hold all that are left."""
        whole = self.trials * len(studies)
        done = sum(counts.values())
        # The model that is behind goes first, so that budgets stay level after a Stop.
        for model in sorted(counts, key=lambda model: counts[model]):
            trials = studies[model].claim(self.batch)
            if trials:
                label = f"{MODELS[model].title}, {counts[model]} of {self.trials} trials done"
                watch = partial(execution.report, label, done / whole, len(trials) / whole)
                with studies[model].holding(trials):
                    self._score(studies[model], trials, model, execution, watch)
                return
        execution.report("Waiting for other workers", done / whole, 0, Progress(""))
        execution.stop.wait(1)

    def _score(
        self,
        study: "SharedStudy",
        trials: list["Trial"],
        model: str,
        execution: Execution,
        watch: Watcher,
    ) -> None:
        """Train some trials as one run, and tell the study each one's mean on validation."""
        arms = [study.suggest(trial, partial(self._suggest, model=model)) for trial in trials]
        seeds = range(FIRST_SEED, FIRST_SEED + self.seeds)
        spec = self.spec(self.dataset, seeds=seeds).changed(arms=arms)
        graph = self.load_graph()
        execution.check_datasets()
        try:
            run = train(graph, spec, execution.device, watch, execution.stop, measure=False)
        except DivergedError as error:
            if execution.stop.is_set():
                return
            replicas: tuple[Replica, ...] = ()
            diverged = error.diverged
        else:
            if run.stopped:
                return
            replicas = run.replicas
            diverged = run.diverged
        for trial, arm in zip(trials, arms, strict=True):
            epochs = [lost.epoch for lost in diverged if lost.arm == arm]
            if epochs:  # one diverged seed fails its trial: a mean over the others would flatter it
                study.tell_diverged(trial, min(epochs))
                continue
            of_trial = [replica for replica in replicas if replica.arm == arm]
            others = {column: _mean(of_trial, column) for column in self._other_columns}
            study.tell(trial, _mean(of_trial, self.main_metric.validation_column), others)

    def divergence_note(self, lost: Rows) -> str:
        counts = Counter(MODELS[row["model"]].title for row in lost)
        phrases = [f"{counted(count, 'trial')} of {title}" for title, count in counts.items()]
        return f"Failed by diverging: {' and '.join(phrases)}."

    def _best_so_far(self, rows: pd.DataFrame) -> pd.Series:
        """Return, for each trial, its model's best validation result up to that trial."""
        metric = self.main_metric
        merit = metric.direction * rows[metric.validation_column]
        return metric.direction * merit.groupby(rows["model"]).cummax()

    def best_values(self, rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
        """Return the tuned values of each model's best trial. The earliest wins a tie."""
        metric = self.main_metric
        merit = metric.direction * rows[metric.validation_column]
        best = rows.loc[merit.groupby(rows["model"], sort=False).idxmax()]
        return {
            row["model"]: {name: row[name] for name in TUNED if pd.notna(row.get(name))}
            for row in best.to_dict("records")
        }

    def best_spec(self, rows: pd.DataFrame) -> RunSpec:
        """Return a run of each model with its best values, on the usual seeds."""
        best = self.best_values(rows)
        arms = [self.default_arm(model).changed(**values) for model, values in best.items()]
        spec = make_spec(self.described, epochs=self.epochs, metric=self.metric_name)
        return spec.changed(arms=arms)

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        """Return a line for each trial, and a sentence on each model's best."""
        metric = self.main_metric
        table = rows.assign(best_so_far=self._best_so_far(rows))
        phrases = []
        for model, values in self.best_values(rows).items():
            trials = table[table["model"] == model]
            best = metric.format(trials["best_so_far"].iloc[-1])
            details = f"{_settings_words(values)}; {len(trials)} trials"
            phrases.append(f"{best} for {MODELS[model].title} ({details})")
        superlative = "best" if metric.direction > 0 else "lowest"
        opening = f"The {superlative} validation {metric.title} is"
        return Outcome(f"{opening} {' and '.join(phrases)}.", table)
