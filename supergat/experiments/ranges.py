"""The values that a search may try for a setting, or for a keyword of a user's model."""

import math
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from supergat.core.errors import SpecError
from supergat.core.settings import Spec

if TYPE_CHECKING:
    from optuna import Trial

Value = bool | int | float | str | None


class SearchRange(Spec):
    """Either a list of choices, or the numbers from `low` to `high`."""

    choices: tuple[Value, ...] = ()
    low: float = 0
    high: float = 1
    log: bool = False
    whole: bool = False

    @classmethod
    def declared(cls, what: str, given: Any) -> "SearchRange":
        """Read a user's range, which is a list of choices or a tuple (low, high).

        Positive decimals are searched on a log scale. `what` names the keyword in an error.
        """
        if isinstance(given, list) and given and all(isinstance(x, Value) for x in given):
            return cls(choices=given)
        is_pair = isinstance(given, tuple) and len(given) == 2
        if not (is_pair and all(isinstance(end, Real) for end in given) and given[0] < given[1]):
            raise SpecError(
                f"{what} must be a list of numbers or words to choose from, or a rising pair "
                f"(low, high), not {given!r}."
            )
        low, high = given
        whole = isinstance(low, Integral) and isinstance(high, Integral)
        return cls(low=low, high=high, whole=whole, log=bool(low > 0 and not whole))

    def suggest(self, trial: "Trial", name: str) -> Value:
        """Ask a trial for a value."""
        if self.choices:
            return trial.suggest_categorical(name, self.choices)
        if self.whole:
            return trial.suggest_int(name, int(self.low), int(self.high))
        return trial.suggest_float(name, self.low, self.high, log=self.log)

    def at(self, fraction: float) -> Value:
        """Return the value that lies this far along the range, for a fraction below 1."""
        if self.choices:
            return self.choices[int(fraction * len(self.choices))]
        if self.whole:
            return math.floor(self.low + fraction * (self.high - self.low + 1))
        if self.log:
            return float(self.low * (self.high / self.low) ** fraction)
        return self.low + fraction * (self.high - self.low)


LAMBDA_2 = SearchRange(low=1e-5, high=1e-1, log=True)
LAMBDA_2_WITH_MANY_LABELS = SearchRange(low=1e-7, high=1e-3, log=True)
LAMBDA_E = SearchRange(low=1e-2, high=30, log=True)
LAMBDA_P = SearchRange(low=1e-2, high=30, log=True)
# What a search covers too, if it is asked to.
OPTIONAL = {
    "p_e": SearchRange(low=0.1, high=1),
    "scale_features": SearchRange(choices=(True, False)),
    "learning_rate": SearchRange(low=1e-3, high=3e-2, log=True),
    "dropout": SearchRange(low=0, high=0.8),
    "layers": SearchRange(choices=(1, 2, 3, 4, 6)),
    "hidden": SearchRange(choices=(4, 8, 16, 32, 64)),
}
