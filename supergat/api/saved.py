"""Opening runs, and telling a Python user what a reader of their results must know."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from supergat.analysis.results.notices import notices_on_results
from supergat.api import door
from supergat.present.export.notebook import run_html
from supergat.runs.run import Run
from supergat.store import bundle, runs
from supergat.store.documents import reading

RunLike = Run | str | PathLike[str]
_told: set[tuple[str, str]] = set()  # a run's id, and a notice that was given of it


@door.public()
def _in_a_notebook(run: Run) -> str:
    return run_html(run)


Run._repr_html_ = _in_a_notebook  # type: ignore[attr-defined]  # a notebook asks the object


@door.public(run=door.path)
def open_run(run: str | PathLike[str]) -> Run:
    """Open a saved run, an example or a run file.

    Args:
        run: A run's id, as `supergat runs` lists it, or the path of a run file. "example" is
            always there.

    Returns:
        The run.

    Raises:
        SuperGATError: If there is no such run, or it is damaged or needs a later version.
    """
    path = Path(run)
    if not path.is_file():
        return runs.open_run(str(run))
    with reading(path.name):
        return bundle.read_bundle(path.read_bytes(), path.name)[0]


def as_run(run: RunLike) -> Run:
    return run if isinstance(run, Run) else open_run(run)


def as_runs(given: RunLike | Iterable[RunLike]) -> list[Run]:
    """Open one run or several."""
    if isinstance(given, Run | str | PathLike):
        return [as_run(given)]
    return [as_run(run) for run in given]


def give_notices(run: Run) -> None:
    """Warn of a model that is below a baseline or was cut off, once for each run."""
    new = [
        notice for notice in notices_on_results(run, run.models) if (run.id, notice) not in _told
    ]
    _told.update((run.id, notice) for notice in new)
    door.warn(new)
