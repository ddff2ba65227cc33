"""The models of an experiment, whether they are built in or a user's own."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.settings import Spec
from supergat.experiments.ranges import SearchRange, Value
from supergat.models.arm import SUPERVISION, Arm, variant_words
from supergat.models.table import MODELS
from supergat.runs.model import Model

Makers = Mapping[str, Callable[..., Any]]  # a user's models by name, as `compare` takes them
# It starts the name of a user's keyword among tuned values, to tell that from a setting.
KEYWORD = "own_"
ANY_KEYWORD = "**"
# These settings reach a user's model through its training. Any other is a keyword of its function.
OF_TRAINING = (
    *SUPERVISION,
    "lambda_2",
    "learning_rate",
    "inductive",
    "batch_size",
    "scale_features",
)
WITHOUT_SUPERVISION = dict.fromkeys(SUPERVISION, 0.0)


class OwnModel(Spec):
    """What a saved experiment knows of a user's model. Its code is never saved."""

    name: str
    supervised: bool  # whether it has an edge loss or a pooling loss
    search: dict[str, SearchRange]  # the keywords that it declares for tuning
    keywords: tuple[str, ...] = ()  # all that its function takes, with ANY_KEYWORD for **kwargs

    def is_called(self, name: str) -> bool:
        """Tell whether a row's name is this model's, which may go on with a variant in brackets."""
        return name == self.name or name.startswith(f"{self.name} (")

    def takes(self, keyword: str) -> bool:
        return keyword in self.keywords or ANY_KEYWORD in self.keywords


def _keywords(make: Callable[..., Any]) -> tuple[str, ...]:
    """Name the parameters of a user's class or function."""
    parameters = inspect.signature(make).parameters.values()
    return tuple(ANY_KEYWORD if each.kind is each.VAR_KEYWORD else each.name for each in parameters)


def _declared_search(name: str, make: Any) -> dict[str, SearchRange]:
    """Read the attribute `search` of a user's class or function."""
    declared = getattr(make, "search", {})
    if not isinstance(declared, Mapping) or not all(isinstance(key, str) for key in declared):
        raise SpecError(
            f'The search of {name} must map keywords to ranges, as in {{"heads": [2, 4, 8]}}.'
        )
    return {
        keyword: SearchRange.declared(f"In the search of {name}, {keyword}", given)
        for keyword, given in declared.items()
    }


def describe_own(makers: Makers, graphs: Sequence[Graph]) -> tuple[OwnModel, ...]:
    """Check a user's models, and return what a plan keeps of them."""
    # torch loads only when something trains.
    from supergat.training.own.alone import is_supervised
    from supergat.training.own.models import require_makers

    require_makers(makers, [Model.of(Arm(model=name)) for name in MODELS])
    described = []
    for name, make in makers.items():
        search = _declared_search(name, make)
        # A keyword that it declares need not have a default.
        typical = {keyword: values.at(0.5) for keyword, values in search.items()}
        supervised = is_supervised(partial(make, **typical), graphs)
        own = OwnModel(name=name, supervised=supervised, search=search, keywords=_keywords(make))
        for keyword in search:
            if not own.takes(keyword):
                raise SpecError(
                    f"The search of {name} has {keyword}, but it takes no such keyword."
                )
        described.append(own)
    return tuple(described)


@dataclass(frozen=True)
class Entrant:
    """One model of an experiment, with its settings.

    A user's model takes from its arm only the optimiser's settings, the weights of the losses and
    how the data is given to it.
    """

    arm: Arm
    supervised: bool
    own: OwnModel | None = None
    keywords: dict[str, Value] = field(default_factory=dict)  # for the function of a user's model

    @classmethod
    def built_in(cls, arm: Arm) -> "Entrant":
        return cls(arm, arm.model_type.supervised)

    @classmethod
    def of_user(cls, own: OwnModel, arm: Arm) -> "Entrant":
        """Return a user's model, which trains with the settings of SuperGAT's `arm`."""
        if not own.supervised:
            arm = arm.changed(**WITHOUT_SUPERVISION)
        return cls(arm, own.supervised, own)

    @property
    def name(self) -> str:
        """What rows and tables call it."""
        if self.own:
            return f"{self.own.name} {self.arm.variant}".strip()
        return self.arm.name

    @property
    def title(self) -> str:
        if self.own:
            return f"{self.own.name} {variant_words(self.arm.variant)}".strip()
        return self.arm.title

    def name_of(self, setting: str) -> str:
        """Return what `changed` calls one of an arm's settings, or "" if this model lacks it."""
        if self.own is None or setting in OF_TRAINING:
            return setting
        return KEYWORD + setting if setting in self.own.keywords else ""

    def changed(self, **values: Any) -> "Entrant":
        """Return it with other settings. A name that starts with `KEYWORD` is a user's keyword."""
        settings = {}
        keywords = dict(self.keywords)
        for name, value in values.items():
            if name.startswith(KEYWORD):
                keywords[name.removeprefix(KEYWORD)] = value
            else:
                settings[name] = value
        return replace(self, arm=self.arm.changed(**settings), keywords=keywords)
