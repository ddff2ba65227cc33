"""Forward passes done while the viewer reads, so that the tabs over several seeds open at once."""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from supergat.analysis.inspect import CACHE_BYTES, inspect
from supergat.analysis.profiles import profile_seeds
from supergat.analysis.views import View
from supergat.run import Run
from supergat.spec import Arm

_worker = ThreadPoolExecutor(1, "supergat-prefetch")


def _inspect_seeds(run: Run, arms: list[Arm]) -> None:
    wanted = [(arm, seed) for seed in profile_seeds(run, arms) for arm in arms]
    for arm, seed in wanted:
        if inspect(run, arm, seed).nbytes * len(wanted) > CACHE_BYTES:
            return  # they would only push each other out


@lru_cache(maxsize=2)
def _submit_once(run: Run, arms: tuple[Arm, ...]) -> None:
    _worker.submit(_inspect_seeds, run, list(arms))


def prefetch(view: View) -> None:
    _submit_once(view.run, tuple(view.arms))
