"""A progress bar in a notebook's cell."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

from supergat.runs.progress import Progress, Watcher, duration, ignore

SECONDS_APART = 0.25


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def watching_in_cell() -> Iterator[Watcher]:
    """Yield a watcher that draws a bar until the work ends. Outside a notebook it is silent."""
    if not _in_notebook():
        yield ignore
        return
    from IPython.display import DisplayHandle

    shown_at = -math.inf
    phase = ""
    handle = DisplayHandle()
    handle.display({"text/plain": ""}, raw=True)

    def watch(progress: Progress) -> None:
        """Update the bar, at most a few times a second."""
        nonlocal shown_at, phase
        if progress.phase == phase and time.monotonic() - shown_at < SECONDS_APART:
            return
        shown_at = time.monotonic()
        phase = progress.phase
        left = f", up to {duration(progress.seconds_left)} left" if progress.seconds_left else ""
        words = f"{phase}: {progress.fraction:.0%}{left}"
        bar = f'<progress value="{progress.fraction:.3f}"></progress> {escape(words)}'
        handle.update({"text/html": bar, "text/plain": words}, raw=True)

    try:
        yield watch
    finally:
        handle.update({"text/html": "", "text/plain": ""}, raw=True)
