"""What a running job tells its watcher."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from supergat.models.arm import Arm

PREPARING = "Preparing"
CHECKING = "Checking the GPU (first time only)"
COMPILING = "Compiling the CPU kernels (first time only)"
TRAINING = "Training"
MEASURING = "Measuring attention"


@dataclass(frozen=True)
class Progress:
    phase: str
    fraction: float = 0.0
    seconds_left: float | None = None  # if nothing stops early
    device: str = ""
    histories: dict[Arm, list[np.ndarray]] = field(default_factory=dict)  # one per seed so far
    weights: dict[Arm, np.ndarray] = field(default_factory=dict)  # of the first seed in training


Watcher = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """The watcher of a job that nobody watches."""


class Clock:
    """Time left at the pace since the first report, which for resumed work is not at zero."""

    def __init__(self) -> None:
        self._start: tuple[float, float] | None = None

    def seconds_left(self, fraction: float) -> float | None:
        self._start = self._start or (time.monotonic(), fraction)
        elapsed, gained = time.monotonic() - self._start[0], fraction - self._start[1]
        return elapsed * (1 - fraction) / gained if gained > 0 else None


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
