"""What is being looked at: the one value behind a page, a figure and an export."""

from dataclasses import dataclass

from supergat.analysis.inspect import attention_arms
from supergat.errors import SpecError
from supergat.run import Run
from supergat.spec import Arm


@dataclass(frozen=True)
class View:
    """Two arms of a run, and which seed, layer and head to look at."""

    run: Run
    left: Arm
    right: Arm
    seed: int
    layer: int = 1
    head: int | None = None
    magnify: bool = False  # fit scales to the data, however small its range

    @classmethod
    def of(
        cls,
        run: Run,
        left: str | None = None,
        right: str | None = None,
        seed: int | None = None,
        layer: int = 1,
        head: int | None = None,
    ) -> "View":
        """From names and numbers as a user gives them."""
        names = zip((left, right), run.default_pair(), strict=True)
        first, second = (run.spec.arm(name) if name else default for name, default in names)
        seeds = run.shared_seeds(first, second)
        if not seeds or seed not in (None, *seeds):
            raise SpecError(f"This run has no seed {seed} for both models. It has {seeds}.")
        chosen = cls(run, first, second, seeds[0] if seed is None else seed, layer, head)
        if layer not in chosen.layers:
            raise SpecError(f"This run has no layer {layer}. Its last is {chosen.layers[-1]}.")
        if head not in (None, *range(1, chosen.heads + 1)):
            raise SpecError(f"Layer {layer} has no head {head}. Its last is {chosen.heads}.")
        return chosen

    @property
    def arms(self) -> list[Arm]:
        """Those of the two that have attention."""
        return attention_arms(self.left, self.right)

    @property
    def heads(self) -> int:
        """How many heads both models have in this layer."""
        return min((arm.heads_in(self.layer) for arm in self.arms), default=1)

    @property
    def layers(self) -> range:
        """Those that both models have."""
        return range(1, min(arm.layers for arm in self.arms or [self.right]) + 1)
