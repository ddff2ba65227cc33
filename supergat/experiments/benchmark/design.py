"""What a benchmark repeats its models over on one dataset: seeds, or stored or drawn splits."""

from typing import Literal

import numpy as np
from pydantic import Field

from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.settings import Spec
from supergat.core.split import TEST
from supergat.core.words import counted
from supergat.data.splits import apply_split
from supergat.runs.presets import make_spec

SplitKind = Literal["stored", "random", "scaffold"]
DRAWN_SPLITS = 10  # unless another number is asked for


class Design(Spec):
    """The splits and seeds that every model gets on one dataset."""

    dataset: str
    split: SplitKind = "stored"
    splits: int = Field(1, ge=1)
    seeds: int = Field(ge=1)  # on each split
    # Of the labelled examples, for the interval over splits. Older experiments did not keep it.
    test_share: float | None = Field(None, ge=0, lt=1)

    @property
    def runs(self) -> int:
        return self.splits * self.seeds

    @property
    def unit(self) -> str:
        """What the deviations and intervals are over."""
        return "seed" if self.splits == 1 else f"{self.split} split"

    @property
    def words(self) -> str:
        """The design as a phrase, such as "10 stored splits"."""
        if self.splits == 1:
            which = "the dataset's own" if self.split == "stored" else f"one {self.split}"
            return f"{counted(self.seeds, 'seed')} on {which} split"
        splits = counted(self.splits, self.unit)
        return splits if self.seeds == 1 else f"{splits} with {self.seeds} seeds each"


def _test_share(graph: Graph) -> float:
    """Return the share of the labelled examples that the graph's split tests."""
    task = graph.task
    return np.count_nonzero(task.split == TEST) / np.count_nonzero(task.strata >= 0)


def design_for(
    graph: Graph, split: SplitKind | None, splits: int | None, seeds: int, seeds_per_split: int
) -> Design:
    """Choose a dataset's design: its stored splits if it has several, and otherwise seeds.

    Splits are drawn if `split` says so, or if `splits` are asked of a dataset that stores one.
    """
    stored = len(graph.splits)
    if split is None:
        split = "random" if stored == 1 and splits not in (None, 1) else "stored"
    if split != "stored":
        splits = splits or DRAWN_SPLITS
    elif splits is None:
        splits = stored
    elif splits > stored:
        raise SpecError(
            f"{graph.title} stores {counted(stored, 'split')}, and not {splits}. Ask for fewer, or "
            'for split="random" to draw them.'
        )
    if splits == 1:
        return Design(dataset=graph.name, split=split, seeds=seeds)
    first_split = apply_split(graph, make_spec(graph, split=split))
    return Design(
        dataset=graph.name,
        split=split,
        splits=splits,
        seeds=seeds_per_split,
        test_share=_test_share(first_split),
    )
