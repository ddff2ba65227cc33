"""A benchmark's settings, and the cells that follow from them."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from supergat.core.errors import SpecError
from supergat.core.words import joined
from supergat.data.catalogue import dataset_title, load_dataset
from supergat.data.splits import apply_split
from supergat.experiments.benchmark.cells import Budget, Cell
from supergat.experiments.benchmark.design import DRAWN_SPLITS, Design, SplitKind, design_for
from supergat.experiments.entrants import KEYWORD, WITHOUT_SUPERVISION, Entrant
from supergat.experiments.plan import Plan
from supergat.experiments.ranges import LAMBDA_2_WITH_MANY_LABELS, LAMBDA_E, SearchRange, Value
from supergat.experiments.search import ranges_for, require_searchable
from supergat.models.arm import SUPERVISION, Arm, ModelName
from supergat.models.table import BASELINE, CHALLENGER, MODELS, PAIR
from supergat.runs.presets import settings_for, settings_of, tuned_arm
from supergat.runs.spec import SETTINGS

TWIN = "(λ_E 0)"  # ends the name of a twin that is no model of the table
SAME_DECAY = "(same λ_2)"  # ends it where that model is there already, with a λ_2 of its own


def reaches(setting: str, entrant: Entrant) -> bool:
    """Tell whether a model takes a fixed setting. GCN and the MLP keep their own recipe."""
    if setting not in Arm.settings():  # it is the protocol's
        return True
    if setting in SUPERVISION and not entrant.supervised:
        return False
    if entrant.own:
        return bool(entrant.name_of(setting))
    return setting in settings_of(entrant.arm.model)


class Setup(Plan):
    """Some models on some datasets, each supervised one beside its twin."""

    kind = "benchmark"
    takes_own = True
    preset: Literal["benchmark", "reproduce", "splits"] = "benchmark"
    datasets: tuple[str, ...] = Field(min_length=1)
    models: tuple[ModelName, ...] = PAIR
    twins: tuple[str, ...] | None = None  # the models whose twins are added; None is all
    baseline: str | None = None  # GAT if it takes part, and otherwise the first model
    fixed: dict[str, Value] = Field(default_factory=dict)  # for all models, and then not tuned
    split: SplitKind | None = None
    splits: int | None = Field(None, ge=1, le=200)
    seeds_per_split: int | None = Field(None, ge=1, le=200)  # in place of `seeds`, if several
    other_seeds: int | None = Field(None, ge=1)  # at most, for models beside GAT and SuperGAT
    first_seed: int = Field(0, ge=0, le=100_000)
    tune: int = Field(0, ge=0, le=10_000)  # trials for each model and split
    tune_seeds: int | None = Field(None, ge=1, le=100)  # of each trial
    search: tuple[str, ...] = ()  # further settings to tune
    least_lambda_e: float = Field(LAMBDA_E.low, gt=0, lt=LAMBDA_E.high)
    shared: bool = False  # the studies live in a database that the user names
    designs: tuple[Design, ...] = ()  # one for each dataset, fixed at the start

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        """Refuse a benchmark without models, and a search without trials."""
        if not self.models and not self.own:
            raise ValueError("Choose at least one model.")
        require_searchable(self.search)
        if not self.tune and (self.search or self.shared or self.tune_seeds):
            raise ValueError(
                "search, tune_seeds and storage are for tuning. Give tune, the number of trials."
            )
        return self

    @property
    def title(self) -> str:
        opening = {"benchmark": "Benchmark on", "reproduce": "Table 2 on", "splits": "Splits of"}
        return f"{opening[self.preset]} {joined(map(dataset_title, self.dataset_names))}"

    @property
    def dataset_names(self) -> list[str]:
        return list(dict.fromkeys(self.datasets))

    def with_bases(self) -> Self:
        """Return the plan with its defaults and designs fixed by the datasets as they are now."""
        designs = []
        for name in self.dataset_names:
            graph = load_dataset(name)
            splits = self.splits
            if self.preset == "splits" and len(graph.splits) == 1:
                splits = splits or DRAWN_SPLITS
            seeds_per_split = self.seeds_per_split or self.seeds
            designs.append(design_for(graph, self.split, splits, self.seeds, seeds_per_split))
        return super().with_bases().changed(designs=designs)

    def check(self) -> None:
        """Raise if a setting, the metric or the baseline suits no model or dataset."""
        for name in self.fixed:
            if not any(name in self._settings_on(dataset) for dataset in self.dataset_names):
                raise SpecError(f"{SETTINGS[name].label} does nothing on these datasets.")
            if name in self.search:
                raise SpecError(f"{name} is given a value, so it cannot be searched too.")
        for design in self.designs:
            names = [cell.name for cell in self.cells if cell.design is design]
            if len(set(names)) < len(names):
                raise SpecError(f"A name that ends in {TWIN} is a twin's. Rename your model.")
            if self.baseline_name not in names:
                raise SpecError(
                    f"The baseline must be one of the models, {joined(names)}, not "
                    f"{self.baseline_name!r}."
                )
            if self.metric:  # a dataset's own always suits it
                spec = self.spec(design.dataset, split=design.split)
                graph = load_dataset(design.dataset).judged_by(self.metric)
                apply_split(graph, spec).task.require_measurable()

    def _settings_on(self, dataset: str) -> dict[str, Any]:
        """Return those of the fixed settings that mean something on a dataset."""
        useful = settings_for(self.basis(dataset).described)
        return {name: value for name, value in self.fixed.items() if name in useful}

    def _arm(self, dataset: str, model: str) -> Arm:
        return self.spec(dataset, models=[model], **self._settings_on(dataset)).arms[0]

    def _listed(self, dataset: str) -> list[Entrant]:
        """Return the models that were asked for."""
        models = dict.fromkeys(self.models)
        if self.preset == "reproduce" and not (self.tune or self.fixed):
            # As in the paper, GAT has the λ_2 that was tuned for it, and not SuperGAT's.
            arms = [tuned_arm(self.basis(dataset).described, model) for model in models]
        else:
            arms = [self._arm(dataset, model) for model in models]
        entrants = [Entrant.built_in(arm) for arm in arms]
        for own in self.own:
            entrant = Entrant.of_user(own, self._arm(dataset, CHALLENGER))
            fixed = self._settings_on(dataset)
            keywords = {
                entrant.name_of(name): value
                for name, value in fixed.items()
                if name in Arm.settings() and entrant.name_of(name).startswith(KEYWORD)
            }
            entrants.append(entrant.changed(**keywords))
        return entrants

    def _twin_of(self, entrant: Entrant, dataset: str, listed: list[Entrant]) -> Entrant:
        """Return the same model without supervision."""
        model = entrant.arm.model_type.twin
        if entrant.own or not model:
            return replace(entrant.changed(variant=TWIN, **WITHOUT_SUPERVISION), supervised=False)
        twin = Entrant.built_in(self._arm(dataset, model))
        if any(other.name == twin.name and other != twin for other in listed):
            return twin.changed(variant=SAME_DECAY)
        return twin

    def _entrants(self, dataset: str) -> list[tuple[Entrant, str]]:
        """Return the models on a dataset, each with its twin's name. An added twin comes first."""
        listed = self._listed(dataset)
        entrants = []
        present = list(listed)
        for entrant in listed:
            twin = self._twin_of(entrant, dataset, listed) if entrant.supervised else None
            if twin and twin not in present and (self.twins is None or entrant.name in self.twins):
                entrants.append((twin, ""))
                present.append(twin)
            entrants.append((entrant, twin.name if twin and twin in present else ""))
        return entrants

    def _ranges(self, entrant: Entrant, dataset: str) -> dict[str, SearchRange]:
        """Return what is tuned of a model on a dataset."""
        if not self.tune:
            return {}
        ranges = ranges_for(entrant, self.search, self.least_lambda_e)
        if self.basis(dataset).recipe == "many labels":
            ranges["lambda_2"] = LAMBDA_2_WITH_MANY_LABELS
        fixed = [entrant.name_of(name) for name in self.fixed if reaches(name, entrant)]
        return {name: values for name, values in ranges.items() if name not in fixed}

    def budget_on(self, design: Design) -> Budget:
        """Return each model's tuning on each split. Over several splits, a trial has one seed."""
        return Budget(self.tune, self.tune_seeds or (2 if design.splits == 1 else 1))

    def _place(self, entrant: Entrant, row: int) -> str:
        """Return what stands for a model in the names of saved files."""
        if entrant.own is None:
            return str(row)
        # A user's model that is mended before resuming may gain a twin, and so shift the rows.
        place = f"own{self.own.index(entrant.own)}"
        return f"{place}twin" if entrant.arm.variant else place

    @cached_property
    def cells(self) -> list[Cell]:
        """Each model on each dataset. Their order names the saved files, so it must not change."""
        cells = []
        for column, design in enumerate(self.designs):
            dataset = design.dataset
            spec = self.spec(dataset, split=design.split, **self._settings_on(dataset))
            for row, (entrant, twin) in enumerate(self._entrants(dataset)):
                seeds = design.seeds
                if self.other_seeds and entrant.name not in PAIR:
                    seeds = min(seeds, self.other_seeds)
                cell = Cell(
                    key=f"cell-{column}-{self._place(entrant, row)}",
                    design=design,
                    entrant=entrant,
                    twin=twin,
                    metric=self.metric_on(dataset),
                    spec=spec,
                    first_seed=self.first_seed,
                    seeds=seeds,
                    budget=self.budget_on(design),
                    ranges=self._ranges(entrant, dataset),
                )
                cells.append(cell)
        return cells

    def cell(self, dataset: str, model: str) -> Cell:
        """Return the cell of a dataset and a model, each by its name or by its title."""
        of_dataset = [
            cell
            for cell in self.cells
            if dataset.lower() in (cell.dataset, dataset_title(cell.dataset).lower())
        ]
        if not of_dataset:
            choices = ", ".join(self.dataset_names)
            raise SpecError(f"There is no dataset {dataset!r} here. Choose from {choices}.")
        for cell in of_dataset:
            if model.lower() in (cell.name.lower(), cell.entrant.title.lower()):
                return cell
        choices = ", ".join(cell.name for cell in of_dataset)
        raise SpecError(f"There is no model {model!r} here. Choose from {choices}.")

    @property
    def baseline_name(self) -> str:
        """The model that every other is compared with."""
        if self.baseline and self.baseline.lower() in MODELS:  # which no user's model is called
            return self.baseline.lower()
        if self.baseline:
            return self.baseline
        if self.preset != "splits" and any(cell.name == BASELINE for cell in self.cells):
            return BASELINE
        return self.models[0] if self.models else self.own[0].name

    @property
    def replicas(self) -> int:
        return sum(cell.runs + cell.tuning_runs for cell in self.cells)
