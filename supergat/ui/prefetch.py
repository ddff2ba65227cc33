"""Forward passes done while the viewer reads, so that the tabs over several seeds open at once."""

from concurrent.futures import ThreadPoolExecutor

from supergat.analysis.inspect import inspect
from supergat.analysis.views import View
from supergat.memory import BUDGET, remembered
from supergat.run import Run
from supergat.spec import Arm

_worker = ThreadPoolExecutor(1, "supergat-prefetch")


def _inspect_seeds(run: Run, wanted: tuple[tuple[Arm, int], ...]) -> None:
    for arm, seed in wanted:
        if inspect(run, arm, seed).nbytes * len(wanted) > BUDGET:
            return  # they would only push each other out


@remembered
def _submit_once(run: Run, wanted: tuple[tuple[Arm, int], ...]) -> None:
    _worker.submit(_inspect_seeds, run, wanted)


def prefetch(view: View) -> None:
    _submit_once(view.run, tuple(view.sample_replicas))
