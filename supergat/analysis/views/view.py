"""A selection that is always valid, with its link and the node or graph that it centres on."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from typing import Any

from supergat.analysis import finder
from supergat.analysis.inspect import inspect
from supergat.analysis.snapshot import Snapshot
from supergat.analysis.views import links
from supergat.analysis.views.options import options_of
from supergat.analysis.views.selection import NAMES, Selection
from supergat.analysis.views.typed import most_similar
from supergat.core.errors import SpecError
from supergat.runs.model import Model
from supergat.runs.presets import presets_of
from supergat.runs.run import Run

MOST_SEEDS = 5  # for figures that cost a forward pass a seed
_BY_ABILITY = ("shade", "quantity", "colour", "ranking", "paint", "arrangement", "show")
# Fields whose default is the first option that the models allow.
_FIRST_BY_DEFAULT = ("seed", "layer", *_BY_ABILITY)
# Fields that another's change can rule out, each after those that limit it.
_LIMITED = ("right", "seed", "pool", "layer", "head", "epoch", *_BY_ABILITY)


@dataclass(frozen=True)
class View(Selection):
    """What a page, a bookmark or an export shows of a run."""

    @classmethod
    def of(cls, run: Run, **choices: Any) -> "View":
        """Make a view from names and numbers as a user gives them, and refuse a bad one.

        None leaves a choice at its default.
        """
        # Formatting gives "7" for a tensor, where str gives "tensor(7)".
        given = {name: f"{value}" for name, value in choices.items() if value is not None}
        unknown = sorted(set(given) - set(NAMES))
        if unknown:
            raise SpecError(f"There is no choice {unknown[0]!r}. Use {', '.join(NAMES)}.")
        view, problems = cls.nearest(run, given)
        if problems:
            raise SpecError(problems[0])
        return view

    @classmethod
    def nearest(cls, run: Run, query: Mapping[str, str]) -> tuple["View", list[str]]:
        """Return the valid view that is closest to a link's, and what had to be ignored."""
        view = cls(run, *run.default_pair(), seed=0)
        problems = []
        for name in NAMES:
            if name == "seed":  # the pair is known now, and with it the default
                view = view.changed(seed=-1)
            if name not in query:
                continue
            value, problem = links.read(view, name, query[name])
            view = replace(view, **{name: value})
            if problem:
                problems.append(problem)
        return view.changed(), problems

    def options(self, name: str) -> Sequence[Any]:
        """Return the values that a field can have, given the fields before it."""
        return options_of(self, name)

    def query(self) -> dict[str, str]:
        """Return the fields that are not at their default, as `nearest` reads them."""
        defaults = {each.name: each.default for each in fields(self) if each.default is not MISSING}
        defaults["left"], defaults["right"] = self.run.default_pair()
        for name in _FIRST_BY_DEFAULT:
            defaults[name] = self.options(name)[0]
        chosen = [name for name in NAMES if getattr(self, name) != defaults[name]]
        return {name: links.written(self, name) for name in chosen}

    def full_query(self) -> dict[str, str]:
        """Return the query with the models and the seed, for a file whose defaults are its own."""
        always = {name: links.written(self, name) for name in ("left", "right", "seed")}
        return always | self.query()

    def first_look(self) -> "View":
        """Move to the layer where a shipped graph's models differ, unless one was chosen."""
        if self.layer > 1 or self.head:
            return self
        return self.changed(layer=presets_of(self.run.graph).get("show", {}).get("layer", 1))

    def pinned(self) -> "View":
        """Return the view with its node, or in a collection its graph, written into it."""
        if self.smiles:
            return self
        if self.run.graph.examples.selector == "graph":
            return replace(self, graph=self.subject)
        return replace(self, node=self.centre)

    def changed(self, **changes: Any) -> "View":
        """Return the view with other choices.

        Those that the change rules out, such as a head in another layer, go back to their default.
        """
        if changes.get("node", self.node) != self.node:  # these belonged to the old centre
            changes = {"named": (), "edge": None} | changes
        if changes.get("graph") is not None:
            changes = {"smiles": ""} | changes
        view = replace(self, **changes)
        for name in _LIMITED:
            options = view.options(name)
            if getattr(view, name) not in (None, *options):
                default: Any = None if name in ("head", "epoch") else options[0]
                view = replace(view, **{name: default})
        if not view.has("weights"):
            return replace(view, edits=frozenset(), smiles="")
        if view.smiles:
            return replace(view, graph=None)
        return view

    @property
    def shows_map(self) -> bool:
        """Whether the map is large, in the place of the neighbourhoods."""
        is_one_graph = self.run.graph.kind == "nodes"
        return is_one_graph and (self.tab == "map" or not self.models)

    @property
    def sample_seeds(self) -> tuple[int, ...]:
        """The seeds for figures that cost a forward pass each."""
        if not self.has("seeds"):  # one pass is set against one seed
            return (self.seed,)
        return tuple(self.options("seed")[:MOST_SEEDS])

    @property
    def sample_replicas(self) -> list[tuple[Model, int]]:
        return [(model, seed) for model in self.models for seed in self.sample_seeds]

    @property
    def centre(self) -> int:
        """The chosen node, or else the one that a shipped graph is known by, or a telling one."""
        node = self.node
        if node is None and self.has("weights"):  # a recording's edges may never reach that node
            node = finder.known_node(self.run.graph)
        if node is None:
            return finder.telling_node(self.run, self.left, self.right, self.seed)
        return node

    @property
    def subject(self) -> int:
        """The same among the graphs of a collection. For a new molecule, the most similar one."""
        if self.smiles:
            return most_similar(self.run.graph, self.smiles).number
        graph = self.graph
        if graph is None:
            graph = finder.known_graph(self.run.graph)
        if graph is None:
            return finder.telling_graph(self.run, self.left, self.right, self.seed)
        return graph

    @property
    def subject_name(self) -> str:
        """What a title calls the graph that is shown."""
        if self.smiles:
            return f"the new molecule {self.smiles}"
        return self.run.graph.graphs.names[self.subject]

    def snapshot(self, model: Model) -> Snapshot:
        """Return a model's pass at the kept epoch, on the graph as it was trained."""
        return inspect(self.run, model, self.seed)
