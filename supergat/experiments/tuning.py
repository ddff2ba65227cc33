"""Bayesian optimisation of λ_2, λ_E and λ_P on validation accuracy. GAT gets an equal budget."""

import hashlib
from collections import Counter
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from pydantic import Field, model_validator

from supergat.core.errors import SpecError
from supergat.core.words import counted
from supergat.data.catalogue import dataset_title, load_dataset
from supergat.experiments.plan import Execution, Outcome, Plan
from supergat.models.arm import Arm, AttentionModel
from supergat.models.table import BASELINE, MODELS, PAIR
from supergat.runs.presets import default_arm, make_spec
from supergat.runs.progress import Progress, Watcher
from supergat.runs.run import DivergedError
from supergat.runs.spec import RunSpec
from supergat.store.experiments import DIVERGED, Rows
from supergat.training.train import train

if TYPE_CHECKING:
    from optuna import Trial

    from supergat.experiments.studies import SharedStudy

SEARCH = {
    "lambda_2": (1e-5, 1e-1),
    "lambda_e": (1e-2, 30.0),
    "p_e": (0.1, 1.0),
    "lambda_p": (1e-2, 30.0),
}
TUNED = (*SEARCH, "scale_features")
FIRST_SEED = 1000  # apart from the seeds that results are reported on


class TuningPlan(Plan):
    kind = "tuning"
    dataset: str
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

    def is_complete(self, parts: dict[str, Rows]) -> bool:
        return all(len(parts.get(model, [])) >= self.trials for model in self.models)

    def _study_name(self, model: str) -> str:
        """The same on every machine that scores a trial the same way."""
        scoring = (self.seeds, self.epochs, self.least_lambda_e, self.tune_p_e, self.tune_features)
        content = f"{load_dataset(self.dataset).fingerprint} {scoring}"
        return f"{self.dataset}-{model}-{hashlib.sha256(content.encode()).hexdigest()[:8]}"

    def _suggest(self, trial: "Trial", model: str) -> Arm:
        names = ["lambda_2"]
        if MODELS[model].supervised:
            names += ["lambda_e", "p_e"] if self.tune_p_e else ["lambda_e"]
        names += ["lambda_p"] if default_arm(self.dataset, model).lambda_p else []
        space = SEARCH | {"lambda_e": (self.least_lambda_e, SEARCH["lambda_e"][1])}
        for name in names:
            trial.suggest_float(name, *space[name], log=name != "p_e")
        if self.tune_features:
            trial.suggest_categorical("scale_features", [True, False])
        return default_arm(self.dataset, model).changed(variant=str(trial.number), **trial.params)

    def execute(self, execution: Execution) -> None:
        from supergat.experiments.studies import SharedStudy, local_url, open_storage

        if self.shared and not execution.storage:
            raise SpecError("This study is in a shared database. Resume it with --storage URL.")
        url = execution.storage if self.shared else local_url(execution.folder.path / "study.db")
        split = load_dataset(self.dataset).split_fingerprint
        budget = (self.trials, self.random_trials)
        with open_storage(str(url)) as storage:
            studies: dict[str, SharedStudy] = {
                model: SharedStudy(storage, self._study_name(model), split, *budget, execution.stop)
                for model in self.models
            }
            if not self.shared:  # we hold the folder's lock, so nobody else is running them
                for model, study in studies.items():
                    study.abandon_running()
                    self._restore(study, model, execution.folder.parts().get(model, []))
            while (counts := self._save(studies, execution)) and not execution.stop.is_set():
                if min(counts.values()) >= self.trials:
                    break
                self._next_batch(studies, counts, execution)

    def _restore(self, study: "SharedStudy", model: str, rows: Rows) -> None:
        """Give a study whose file was lost the trials that the folder still has."""
        for row in rows[len(study.finished()) :]:
            trial = study.replay({name: row[name] for name in TUNED if name in row}, row["random"])
            self._suggest(trial, model)
            study.tell(trial, row["val_accuracy"], row.get(DIVERGED))

    def _save(self, studies: dict[str, "SharedStudy"], execution: Execution) -> dict[str, int]:
        """Copy finished trials to the folder, so that results open without the database."""
        counts = {}
        for model, study in studies.items():
            rows = [
                {"model": model, "trial": number, "val_accuracy": trial.value}
                | {x: trial.user_attrs[x] for x in ("random", DIVERGED) if x in trial.user_attrs}
                | trial.params
                for number, trial in enumerate(study.finished()[: self.trials], start=1)
            ]
            execution.folder.save_part(model, rows)
            counts[model] = len(rows)
        return counts

    def _next_batch(
        self, studies: dict[str, "SharedStudy"], counts: dict[str, int], execution: Execution
    ) -> None:
        """The model that is behind goes first, so that budgets stay level after a Stop."""
        whole, done = self.trials * len(studies), sum(counts.values())
        for model in sorted(counts, key=counts.__getitem__):
            if trials := studies[model].claim(self.batch):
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
        """One diverged seed fails its trial: a mean over the others would flatter it."""
        arms = [study.suggest(trial, partial(self._suggest, model=model)) for trial in trials]
        seeds = range(FIRST_SEED, FIRST_SEED + self.seeds)
        spec = self.spec(self.dataset, seeds=seeds).changed(arms=arms)
        graph = load_dataset(self.dataset)
        execution.check_datasets()
        try:
            run = train(graph, spec, execution.device, watch, execution.stop, measure=False)
            replicas, diverged, stopped = run.replicas, run.diverged, run.stopped
        except DivergedError as error:
            replicas, diverged, stopped = (), error.diverged, execution.stop.is_set()
        if stopped:
            return
        for trial, arm in zip(trials, arms, strict=True):
            if epochs := [lost.epoch for lost in diverged if lost.arm == arm]:
                study.tell(trial, None, min(epochs))
            else:
                scores = [x.kept("val_accuracy") for x in replicas if x.arm == arm]
                study.tell(trial, fmean(scores), None)

    def divergence_note(self, lost: Rows) -> str:
        counts = Counter(MODELS[row["model"]].title for row in lost)
        phrases = [f"{counted(count, 'trial')} of {title}" for title, count in counts.items()]
        return f"Failed by diverging: {' and '.join(phrases)}."

    def best_values(self, rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
        """By model; the earliest trial wins a tie."""
        best = rows.loc[rows.groupby("model", sort=False)["val_accuracy"].idxmax()]
        return {
            row["model"]: {name: row[name] for name in TUNED if pd.notna(row.get(name))}
            for row in best.to_dict("records")
        }

    def best_spec(self, rows: pd.DataFrame) -> RunSpec:
        best = self.best_values(rows).items()
        arms = [default_arm(self.dataset, model).changed(**values) for model, values in best]
        return make_spec(self.dataset, epochs=self.epochs).changed(arms=arms)

    def outcome(self, rows: pd.DataFrame) -> Outcome:
        symbols = {"lambda_p": "λ_P", "lambda_e": "λ_E", "lambda_2": "λ_2", "p_e": "p_e"}
        phrases = []
        for model, values in self.best_values(rows).items():
            own = rows[rows["model"] == model]
            settings = [
                f"{sign} {values[name]:.3g}" for name, sign in symbols.items() if name in values
            ]
            settings += [] if values.get("scale_features", True) else ["raw features"]
            phrases.append(
                f"{own['val_accuracy'].max():.1%} for {MODELS[model].title} "
                f"({', '.join(settings)}; {len(own)} trials)"
            )
        table = rows.assign(best_so_far=rows.groupby("model")["val_accuracy"].cummax())
        return Outcome(f"The best validation accuracy is {' and '.join(phrases)}.", table)
