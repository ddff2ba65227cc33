"""Opening a run that an experiment kept on the Compare page."""

from collections.abc import Callable

from supergat.app import state
from supergat.app.jobs import JOBS, read_only
from supergat.core.errors import StoreError
from supergat.experiments.catalogue import Experiment
from supergat.experiments.gathering import save_once
from supergat.runs.run import Run


def compare(experiment: Experiment, gather: Callable[[], Run], **view: str) -> None:
    """Go to the run that `gather` makes from an experiment's weights, with a view's choices."""
    try:
        run = gather()
    except StoreError as error:
        if not experiment.folder.damaged(thorough=True):
            raise
        button = "Resume" if experiment.status == "unfinished" else "Start"
        raise StoreError(
            f"A run of this experiment is damaged. {button} trains it again."
        ) from error
    if read_only():
        JOBS.keep_unsaved(run, "")
    else:
        save_once(run)
    state.open_run(run.id, **view)
    state.leave_for("compare")
