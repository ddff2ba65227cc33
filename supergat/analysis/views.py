"""What is being looked at. One View is the URL, a bookmark, an export's selection and the source
of every caption."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from typing import Any

from supergat.analysis import finder
from supergat.analysis.inspect import Edits, inspect, replay_epochs
from supergat.analysis.snapshot import Snapshot
from supergat.core.errors import SpecError, SuperGATError
from supergat.core.graph import Graph
from supergat.core.words import seed_words
from supergat.runs.model import Ability, Model, having, left_out
from supergat.runs.presets import presets_of
from supergat.runs.run import Run

COLOURINGS = {"alpha": "α", "phi": "φ", "both": "Both", "difference": "Difference"}
PAINTS = {
    "class": "Class",
    "predicted": "Prediction",
    "correct": "Right or wrong",
    "disagree": "Disagreement",
    "received": "Attention received",
}
ARRANGEMENTS = {"links": "Links", "pca": "PCA", "tsne": "t-SNE"}
SHOWN = {"all": "All", "right": "Right", "wrong": "Wrong", "differing": "Disagreeing"}
EXPLORER_TABS = ("neighbours", "heads", "prediction", "edge", "what-if", "find", "map")
MOST_SEEDS = 5  # for figures that cost a forward pass a seed
MOST_EDITS = 50
FIXED_OPTIONS: dict[str, Sequence[Any]] = {
    "magnify": (False, True),
    "quantity": ("e", "alpha", "phi"),
    "accuracy": ("val_accuracy", "test_accuracy", "train_accuracy"),
    "hops": (1, 2),
    "colour": tuple(COLOURINGS),
    "neighbours": range(5, 201),
    "likely": range(6),
    "ranking": tuple(finder.RANKINGS),
    "paint": tuple(PAINTS),
    "arrangement": tuple(ARRANGEMENTS),
    "strongest": (0, 30, 100, 300, 1000),
    "show": tuple(SHOWN),
}
# Options that need more than α of both models.
_NEEDS: dict[str, tuple[Ability, tuple[str, ...]]] = {
    "paint": ("predictions", ("predicted", "correct", "disagree")),
    "arrangement": ("embeddings", ("pca", "tsne")),
    "show": ("predictions", ("right", "wrong", "differing")),
}
# Fields whose default is the first option that the models allow.
_FIRST_BY_DEFAULT = ("seed", "layer", "quantity", "colour", "ranking", *_NEEDS)
# Fields that another's change can rule out, each after those that limit it.
_LIMITED = ("right", "seed", "pool", "layer", "head", "epoch", *_FIRST_BY_DEFAULT[2:])
_NODES_IN_AN_ENTRY = {"named": 1, "edge": 2, "edits": 2}


@dataclass(frozen=True)
class View:
    """Fields stand in the order in which they limit one another. Layers and heads count from 1."""

    run: Run
    left: Model
    right: Model
    seed: int
    graph: int | None = None  # of a collection; None leaves it to `subject`
    pool: int = 1  # which step, in a model that pools more than once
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
    ranking: str = "fixes"  # in the list of nodes
    paint: str = "class"  # what colours the map's nodes
    arrangement: str = "links"  # what places them
    strongest: int = 100  # how many of each model's links the map picks out
    show: str = "all"  # which graphs the gallery lists
    tab: str = ""  # each page has its own, and checks them
    chart: str = ""

    @classmethod
    def of(cls, run: Run, **choices: Any) -> "View":
        """From names and numbers as a user gives them. None is unset; a bad value is an error."""
        # Formatting gives "7" for a tensor, where str gives "tensor(7)".
        given = {name: f"{value}" for name, value in choices.items() if value is not None}
        if unknown := sorted(set(given) - set(NAMES)):
            raise SpecError(f"There is no choice {unknown[0]!r}. Use {', '.join(NAMES)}.")
        view, problems = cls.nearest(run, given)
        if problems:
            raise SpecError(problems[0])
        return view

    @classmethod
    def nearest(cls, run: Run, query: Mapping[str, str]) -> tuple["View", list[str]]:
        """The valid view that is closest to a link's, and what had to be ignored."""
        view, problems = cls(run, *run.default_pair(), seed=0), []
        for name in NAMES:
            if name == "seed":
                view = view.changed(seed=-1)  # to the first that this pair has
            if name in query:
                value, problem = view._read(name, query[name])
                view = replace(view, **{name: value})
                problems += [problem] if problem else []
        return view.changed(), problems

    def _read(self, name: str, text: str) -> tuple[Any, str]:
        """A field's value, and what was wrong with its text."""
        current, quoted = getattr(self, name), repr(text[:40])
        if name in ("tab", "chart"):
            return text[:40], ""
        if (graphs := self.run.graph.collection) and name in ("node", *_NODES_IN_AN_ENTRY):
            return current, f"This run classifies whole {graphs.unit}s. Choose one with graph."
        if name in ("node", "graph"):
            find = finder.find_node if name == "node" else finder.find_graph
            try:
                return find(self.run.graph, text), ""
            except SuperGATError as error:
                return None, str(error)
        if name == "edits" and (reason := left_out("weights", self.pair, "changed edges")):
            return current, reason
        if name in _NODES_IN_AN_ENTRY:
            return self._read_nodes(name, text)
        options = self.options(name)
        by_text = {_text(option).lower(): option for option in options}
        if (wanted := text.strip().lower()) in by_text:
            return by_text[wanted], ""
        if options and re.fullmatch(r"-?\d+", wanted, re.ASCII) and type(options[0]) is int:
            number = max(min(float(wanted), max(options)), min(options))
            current, quoted = min(options, key=lambda option: abs(option - number)), text[:40]
        if name == "right" and wanted in (model.name.lower() for model in self.run.models):
            return current, f"Those models have no seed in common. {self.run.divergence_note()}"
        if name in ("colour", "quantity") and wanted in FIXED_OPTIONS[name]:
            return current, left_out("scores", self.models)
        what = "model" if name in ("left", "right") else name
        return current, f"This run has no {what} {quoted}. {_offer(options)}"

    def _read_nodes(self, name: str, text: str) -> tuple[Any, str]:
        """Node numbers, as in 5,9 for single nodes and 0-3,0-59 for pairs."""
        entry = "-".join([r"(\d{1,9})"] * _NODES_IN_AN_ENTRY[name])
        matches = [re.fullmatch(entry, part, re.ASCII) for part in text.split(",")]
        entries = [tuple(map(int, match.groups())) for match in matches[:MOST_EDITS] if match]
        entries = [x for x in entries if max(x) < self.run.graph.num_nodes]
        if name == "edits":
            entries = [(min(x), max(x)) for x in entries if x[0] != x[1]]
        elif name == "edge":
            entries = entries[:1]
        value = {
            "named": tuple(x[0] for x in entries),
            "edits": frozenset(entries),
            "edge": next(iter(entries), None),
        }[name]
        lost = len(matches) - len(entries)
        return (
            value,
            f"{lost:,} of the {len(matches):,} entries in {name} cannot be used." if lost else "",
        )

    def options(self, name: str) -> Sequence[Any]:
        """The values that a field can have, given the fields before it."""
        run, models = self.run, having("attention", self.pair)
        match name:
            case "left":
                return run.models
            case "right":
                return [model for model in run.models if run.shared_seeds(self.left, model)]
            case "seed":
                return run.shared_seeds(self.left, self.right)
            case "pool":
                return range(1, max(1, *(len(model.poolings) for model in self.pair)) + 1)
            case "layer":
                return range(1, max(1, *(model.layers for model in models or [self.right])) + 1)
            case "head":
                heads = (
                    model.heads_in(self.layer) for model in models if self.layer <= model.layers
                )
                return range(1, max(heads, default=1) + 1)
            case "epoch":
                return replay_epochs(run, self.pair if run.graph.collection else models, self.seed)
            case "quantity" if self.models and not self.scored_models:
                return ("alpha",)
            case "colour" if self.models != self.scored_models:
                return ("alpha", "difference")
            case "paint" if not run.graph.num_classes:
                return ("received",)
            case "ranking" if not self.has("weights"):
                compared = len(having("predictions", self.pair)) > 1
                possible = {"fixes": compared, "breaks": compared, "attention": len(models) > 1}
                possible["boundaries"] = run.graph.num_classes > 1
                return [x for x in finder.RANKINGS if possible.get(x, True)]
        if name in _NEEDS and not self.has(_NEEDS[name][0]):
            return [x for x in FIXED_OPTIONS[name] if x not in _NEEDS[name][1]]
        return FIXED_OPTIONS[name]

    def query(self) -> dict[str, str]:
        """The fields that are not at their default, as `nearest` reads them."""
        defaults = dict(zip(("left", "right"), self.run.default_pair(), strict=True))
        defaults |= {x.name: x.default for x in fields(self) if x.default is not MISSING}
        defaults |= {name: self.options(name)[0] for name in _FIRST_BY_DEFAULT}
        chosen = {
            name: getattr(self, name) for name in NAMES if getattr(self, name) != defaults[name]
        }
        if "node" in chosen:
            chosen["node"] = self.run.graph.node_ids[chosen["node"]]
        if "graph" in chosen:
            chosen["graph"] = self.run.graph.graphs.names[chosen["graph"]]
        if "named" in chosen:
            chosen["named"] = ",".join(map(str, self.named))
        return {name: _text(value) for name, value in chosen.items()}

    def full_query(self) -> dict[str, str]:
        """With the models and the seed, for a shared file, whose defaults are its own."""
        return {
            name: _text(getattr(self, name)) for name in ("left", "right", "seed")
        } | self.query()

    def first_look(self) -> "View":
        """In the layer where a shipped graph's models differ, unless one was chosen."""
        layer = presets_of(self.run.graph).get("show", {}).get("layer", 1)
        return self if self.layer > 1 or self.head else self.changed(layer=layer)

    def pinned(self) -> "View":
        """With its centre chosen, or its graph."""
        if self.run.graph.collection:
            return replace(self, graph=self.subject)
        return replace(self, node=self.centre)

    def changed(self, **changes: Any) -> "View":
        """Choices that the change rules out, such as a head in another layer, go back to their
        default. A new centre leaves what belonged to the old one behind."""
        if changes.get("node", self.node) != self.node:
            changes = {"named": (), "edge": None} | changes
        view = replace(self, **changes)
        for name in _LIMITED:
            if getattr(view, name) not in (None, *view.options(name)):
                usual: Any = None if name in ("head", "epoch") else view.options(name)[0]
                view = replace(view, **{name: usual})
        return replace(view, edits=frozenset()) if not view.has("weights") else view

    @property
    def pair(self) -> list[Model]:
        """Left and right, or one if they are the same."""
        return list(dict.fromkeys((self.left, self.right)))

    @property
    def models(self) -> list[Model]:
        """Those of the two that have attention in this layer and head."""
        deep = (model for model in having("attention", self.pair) if self.layer <= model.layers)
        return [model for model in deep if (self.head or 1) <= model.heads_in(self.layer)]

    @property
    def scored_models(self) -> list[Model]:
        return having("scores", self.models)

    @property
    def shows_map(self) -> bool:
        """Large, in the place of the neighbourhoods."""
        return not self.run.graph.collection and (self.tab == "map" or not self.models)

    @property
    def absent(self) -> str:
        """Why one of the pair is not among `models`, if one is not."""
        lines = []
        for model in (model for model in self.pair if model not in self.models):
            what = f"head {self.head} in layer {self.layer}"
            what = f"layer {self.layer}" if self.layer > model.layers else what
            what = what if model.has("attention") else "attention"
            lines.append(f"{model.title} has no {what}, so it is left out here.")
        return " ".join(lines)

    def has(self, ability: Ability) -> bool:
        """Whether both models have it."""
        return self.left.has(ability) and self.right.has(ability)

    @property
    def sample_seeds(self) -> tuple[int, ...]:
        if not self.has("seeds"):  # one pass is set against one seed
            return (self.seed,)
        return tuple(self.options("seed")[:MOST_SEEDS])

    def passes(self, seeds: Iterable[int]) -> str:
        """What figures of these seeds come from, in words."""
        return passes(self.pair, seeds)

    @property
    def sample_replicas(self) -> list[tuple[Model, int]]:
        return [(model, seed) for model in self.models for seed in self.sample_seeds]

    @property
    def centre(self) -> int:
        """Unless one is chosen: the node that a shipped graph is known by, or a telling one."""
        node = self.node
        if node is None and self.has("weights"):  # whose edges may never reach that node
            node = known_node(self.run.graph)
        if node is None:
            return finder.telling_node(self.run, self.left, self.right, self.seed)
        return node

    @property
    def subject(self) -> int:
        """The same among the graphs of a collection."""
        graph = known_graph(self.run.graph) if self.graph is None else self.graph
        return (
            finder.telling_graph(self.run, self.left, self.right, self.seed)
            if graph is None
            else graph
        )

    def snapshot(self, model: Model) -> Snapshot:
        """At the kept epoch, on the graph as it was trained."""
        return inspect(self.run, model, self.seed)


NAMES = tuple(field.name for field in fields(View) if field.name != "run")


def passes(models: Iterable[Model], seeds: Iterable[int]) -> str:
    kinds = {not model.has("seeds") for model in models}
    words = [seed_words(seeds)] if False in kinds else []
    return " and ".join([*words, "one recorded pass"] if True in kinds else words)


def known_node(graph: Graph) -> int | None:
    node_id = presets_of(graph).get("show", {}).get("node")
    return graph.node_ids.index(node_id) if node_id in graph.node_ids else None


def known_graph(graph: Graph) -> int | None:
    name = presets_of(graph).get("show", {}).get("graph")
    return graph.graphs.names.index(name) if name in graph.graphs.names else None


def _text(value: Any) -> str:
    if isinstance(value, frozenset):
        return ",".join(map(_text, sorted(value)))
    if isinstance(value, tuple):
        return "-".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


def _offer(options: Sequence[Any]) -> str:
    if not options:
        return "There is none to choose from."
    if len(options) == 1:
        return f"There is only {_text(options[0])}."
    if len(options) > 12 or (isinstance(options, range) and len(options) > 2):
        return f"Choose from {_text(options[0])} to {_text(options[-1])}."
    return f"Choose from {', '.join(map(_text, options))}."
