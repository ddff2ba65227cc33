"""What a running job tells its watcher."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from supergat.models.arm import Arm
from supergat.runs.replica import History

PREPARING = "Preparing"
CHECKING = "Checking the GPU (first time only)"
COMPILING = "Compiling the CPU kernels (first time only)"
TRAINING = "Training"
MEASURING = "Measuring attention"


@dataclass(frozen=True)
class Progress:
    """How far a job is, and what it can show already."""

    phase: str
    fraction: float = 0.0
    seconds_left: float | None = None  # if nothing stops early
    device: str = ""
    histories: dict[Arm, list[History]] = field(default_factory=dict)  # one per seed so far
    weights: dict[Arm, np.ndarray] = field(default_factory=dict)  # of the first seed in training


Watcher = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """Do nothing, for a job that nobody watches."""


class Clock:
    """Time left at the pace since the first report, which for resumed work is not at zero."""

    def __init__(self) -> None:
        self._start: tuple[float, float] | None = None

    def seconds_left(self, fraction: float) -> float | None:
        """Estimate the time to the end, or return None before any progress was seen."""
        if self._start is None:
            self._start = (time.monotonic(), fraction)
        start_time, start_fraction = self._start
        gained = fraction - start_fraction
        if gained <= 0:
            return None
        return (time.monotonic() - start_time) * (1 - fraction) / gained


def duration(seconds: float) -> str:
    """Write a time in the unit that suits it, as in "40 s", "12 min" or "1.5 h"."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"
