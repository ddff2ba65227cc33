"""Forward passes done while the viewer reads, so that tabs and the λ_E slider answer at once."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain

from supergat.analysis.inspect import inspect
from supergat.analysis.views import View
from supergat.core.cache import BUDGET, remembered
from supergat.core.errors import StoreError
from supergat.present.story import lesson
from supergat.runs.model import Model
from supergat.runs.run import Run
from supergat.store import runs

FIRST_PAGE_SECONDS = 3
_worker = ThreadPoolExecutor(1, "supergat-prefetch")


def _inspect_seeds(run: Run, wanted: tuple[tuple[Model, int], ...]) -> None:
    """Fill the cache with these replicas' passes, and with what the slider's stops need."""
    for model, seed in wanted:
        if inspect(run, model, seed).nbytes * len(wanted) > BUDGET:
            return  # they would only push each other out
    for model in chain(*run.series.values()):  # what a step of the slider needs
        lesson(View.of(run, right=model.name))


@remembered
def _submit_once(run: Run, wanted: tuple[tuple[Model, int], ...]) -> None:
    _worker.submit(_inspect_seeds, run, wanted)


def first_example() -> None:
    """Fill the cache with the run that the first screen shows, and hold back all other work."""
    # On a small machine, the browser needs both cores to draw that screen.
    _worker.submit(time.sleep, FIRST_PAGE_SECONDS)
    with suppress(StoreError):  # the page says why
        runs.open_run(runs.EXAMPLES[0])


def prefetch(view: View) -> None:
    """Start on what the viewer is likely to ask for next, in the background."""
    _submit_once(view.run, tuple(view.sample_replicas))
