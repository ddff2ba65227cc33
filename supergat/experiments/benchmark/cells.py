"""A benchmark's cells. Each is one model on one dataset, and trains in parts."""

import hashlib
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from supergat.core.graph import Graph
from supergat.core.metrics import Metric
from supergat.data.catalogue import load_dataset
from supergat.experiments.benchmark.design import Design
from supergat.experiments.entrants import Entrant
from supergat.experiments.execution import Part
from supergat.experiments.ranges import SearchRange
from supergat.experiments.search import Search
from supergat.runs.spec import RunSpec

SEEDS_PER_PART = 20
FIRST_TUNING_SEED = 1_000_000  # beyond every seed that a result is reported on


class Budget(NamedTuple):
    """How much tuning a cell gets on each split."""

    trials: int
    seeds: int  # of each trial

    @property
    def even_trials(self) -> int:
        """How many trials are spread evenly before the Bayesian ones, which need a few to learn."""
        return min(self.trials, max(6, self.trials // 3))


class Slot(NamedTuple):
    """The seeds of a cell that train together on one split."""

    split: int
    seeds: range


@dataclass(frozen=True)
class Cell:
    """One model on one dataset."""

    key: str  # starts the names of its saved parts
    design: Design
    entrant: Entrant
    twin: str  # the name of the same model without supervision, or "" if there is none
    metric: Metric
    spec: RunSpec  # the protocol, apart from arms, seeds and the split's number
    first_seed: int
    seeds: int  # on each split
    budget: Budget
    ranges: dict[str, SearchRange]  # what is tuned; empty if nothing is

    @property
    def dataset(self) -> str:
        return self.design.dataset

    @property
    def name(self) -> str:
        return self.entrant.name

    @property
    def runs(self) -> int:
        return self.design.splits * self.seeds

    @property
    def epochs(self) -> int:
        """The most that a run takes, which for some models is fewer than the benchmark's."""
        return self.spec.epochs_for(self.entrant.arm)

    @property
    def tuning_runs(self) -> int:
        if not self.ranges:
            return 0
        return self.design.splits * self.budget.trials * self.budget.seeds

    @property
    def failure_key(self) -> str:
        return f"{self.key}-failed"

    def _load_graph(self) -> Graph:
        return load_dataset(self.dataset)

    def slots(self) -> list[Slot]:
        """Return its work, split by split."""
        slots = []
        for split in range(self.design.splits):
            # Each split has seeds of its own, so that no lucky seed counts in all of them.
            first = self.first_seed + split * self.design.seeds
            seeds = range(first, first + self.seeds)
            starts = range(0, self.seeds, SEEDS_PER_PART)
            slots += [Slot(split, seeds[start : start + SEEDS_PER_PART]) for start in starts]
        return slots

    def first_slot(self, split: int) -> Slot:
        """Return the slot of a split whose run is kept."""
        return next(slot for slot in self.slots() if slot.split == split)

    def part_key(self, slot: Slot) -> str:
        return f"{self.key}-{slot.split}-{slot.seeds[0]}"

    def part(self, slot: Slot, tuned: dict[str, Any]) -> Part:
        """Return the run of a slot, with the values that were tuned on its split."""
        entrant = self.entrant.changed(**tuned)
        spec = self.spec.changed(arms=[entrant.arm], seeds=slot.seeds, split_number=slot.split)
        return Part(
            self.part_key(slot),
            self._load_graph,
            spec,
            shared_columns=partial(dict, dataset=self.dataset, split=slot.split, **tuned),
            keep_run=slot == self.first_slot(slot.split),
            own=entrant if entrant.own else None,
            with_control=True,
        )

    def _study_name(self, spec: RunSpec) -> str:
        """Return a name that is the same on every machine that scores a trial the same way."""
        ranges = {name: values.model_dump_json() for name, values in self.ranges.items()}
        content = f"{self._load_graph().fingerprint} {spec.model_dump_json()} {ranges}"
        digest = hashlib.sha256(content.encode()).hexdigest()[:8]
        return f"{self.dataset}-{self.name}-split-{spec.split_number}-{digest}"

    def searches(self) -> list[Search]:
        """Return a search for each split, or none if nothing is tuned.

        One split's validation examples are another's test examples, so splits share no search.
        """
        if not self.ranges:
            return []
        seeds = range(FIRST_TUNING_SEED, FIRST_TUNING_SEED + self.budget.seeds)
        searches = []
        for split in range(self.design.splits):
            spec = self.spec.changed(arms=[self.entrant.arm], seeds=seeds, split_number=split)
            search = Search(
                key=f"{self.key}-{split}-trials",
                study_name=partial(self._study_name, spec),
                entrant=self.entrant,
                ranges=self.ranges,
                graph=self._load_graph,
                spec=spec,
                metric=self.metric,
                trials=self.budget.trials,
                first_trials=self.budget.even_trials,
                evenly=True,
                shared_columns={"dataset": self.dataset, "split": split},
            )
            searches.append(search)
        return searches
