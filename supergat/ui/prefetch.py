"""Forward passes done while the viewer reads, so that the tabs over several seeds open at once."""

from concurrent.futures import ThreadPoolExecutor

from supergat.analysis.inspect import inspect
from supergat.analysis.profiles import profile_seeds
from supergat.analysis.views import View
from supergat.memory import BUDGET, remembered
from supergat.run import Run
from supergat.spec import Arm

_worker = ThreadPoolExecutor(1, "supergat-prefetch")


def _inspect_seeds(run: Run, arms: list[Arm]) -> None:
    wanted = [(arm, seed) for seed in profile_seeds(run, arms) for arm in arms]
    for arm, seed in wanted:
        if inspect(run, arm, seed).nbytes * len(wanted) > BUDGET:
            return  # they would only push each other out


@remembered
def _submit_once(run: Run, arms: tuple[Arm, ...]) -> None:
    _worker.submit(_inspect_seeds, run, list(arms))


def prefetch(view: View) -> None:
    _submit_once(view.run, tuple(view.arms))
