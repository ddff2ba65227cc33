"""Forward passes done while the viewer reads, so that tabs and the λ_E slider answer at once."""

from concurrent.futures import ThreadPoolExecutor

from supergat.analysis.inspect import inspect
from supergat.analysis.views import View
from supergat.core.cache import BUDGET, remembered
from supergat.models.arm import Arm
from supergat.present.questions import lesson
from supergat.runs.run import Run

_worker = ThreadPoolExecutor(1, "supergat-prefetch")


def _inspect_seeds(run: Run, wanted: tuple[tuple[Arm, int], ...]) -> None:
    for arm, seed in wanted:
        if inspect(run, arm, seed).nbytes * len(wanted) > BUDGET:
            return  # they would only push each other out
    for rung in run.ladder:  # what a step of the slider needs
        lesson(View.of(run, right=rung.name))


@remembered
def _submit_once(run: Run, wanted: tuple[tuple[Arm, int], ...]) -> None:
    _worker.submit(_inspect_seeds, run, wanted)


def prefetch(view: View) -> None:
    _submit_once(view.run, tuple(view.sample_replicas))
