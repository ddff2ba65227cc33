"""The fields of a view, and which of its two models they leave something to show of."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from supergat.analysis.inspect import Edits
from supergat.core.words import seed_words
from supergat.runs.model import Ability, Model, having
from supergat.runs.run import Run


@dataclass(frozen=True)
class Selection:
    """Fields stand in the order in which they limit one another. Layers and heads count from 1."""

    run: Run
    left: Model
    right: Model
    seed: int
    graph: int | None = None  # of a collection; None leaves it to `subject`
    smiles: str = ""  # a new molecule, which is shown in the place of that graph
    pool: int = 1  # which step, in a model that pools more than once
    shade: str = "weight"  # what colours the nodes of that graph
    layer: int = 1
    head: int | None = None  # None is the mean over heads
    magnify: bool = False  # fit scales to the data, however small its range
    quantity: str = "e"  # in the box plots
    accuracy: str = "val_accuracy"  # in the learning curves
    node: int | None = None  # None leaves it to `centre`
    hops: int = 1
    colour: str = "alpha"
    epoch: int | None = None  # None is the kept one
    neighbours: int = 40  # the most that are drawn
    likely: int = 0  # how many non-edges with the highest φ each model adds
    named: tuple[int, ...] = ()  # nodes to draw, linked or not
    edits: Edits = frozenset()
    edge: tuple[int, int] | None = None  # the selected (source, target)
    ranking: str = ""  # in the list of nodes; a View starts with the first that its run has
    paint: str = "class"  # what colours the map's nodes
    arrangement: str = "links"  # what places them
    strongest: int = 100  # how many of each model's links the map picks out
    show: str = "all"  # which graphs the gallery lists
    tab: str = ""  # each page has its own, and checks them
    chart: str = ""

    @property
    def pair(self) -> list[Model]:
        """Left and right, or one if they are the same."""
        return list(dict.fromkeys((self.left, self.right)))

    @property
    def models(self) -> list[Model]:
        """Those of the two that have attention in this layer and head."""
        return [model for model in self.pair if not self._lack_of(model)]

    @property
    def scored_models(self) -> list[Model]:
        """Those of `models` that have e and φ."""
        return having("scores", self.models)

    @property
    def absent(self) -> str:
        """Why one of the pair is not among `models`, if one is not."""
        return " ".join(
            f"{model.title} has no {self._lack_of(model)}, so it is left out here."
            for model in self.pair
            if model not in self.models
        )

    def _lack_of(self, model: Model) -> str:
        """Name what a model would need to be shown in this layer and head, if anything."""
        if not model.has("attention"):
            return "attention"
        if self.layer > model.layers:
            return f"layer {self.layer}"
        if self.head and self.head > model.heads_in(self.layer):
            return f"head {self.head} in layer {self.layer}"
        return ""

    def has(self, ability: Ability) -> bool:
        """Tell whether both models have an ability."""
        return self.left.has(ability) and self.right.has(ability)

    def passes(self, seeds: Iterable[int]) -> str:
        """Say what the pair's figures for these seeds come from."""
        return passes(self.pair, seeds)


NAMES = tuple(field.name for field in fields(Selection) if field.name != "run")


def passes(models: Iterable[Model], seeds: Iterable[int]) -> str:
    """Say what figures come from, as in "seeds 0 to 4 and one recorded pass"."""
    models = list(models)
    sources = []
    if any(model.has("seeds") for model in models):
        sources.append(seed_words(seeds))
    if not all(model.has("seeds") for model in models):
        sources.append("one recorded pass")
    return " and ".join(sources)
