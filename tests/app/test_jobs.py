from threading import Event

import pytest

from supergat.app.jobs import Job, Jobs
from supergat.core.errors import SpecError, TrainingError


def test_jobs_queue_and_a_failure_does_not_stop_the_next():
    jobs, gate, order = Jobs(), Event(), []

    def fail(_):
        gate.wait(10)
        raise TrainingError("It diverged.")

    works = [fail, lambda _: 1 / 0, order.append, order.append]
    queued = [Job(str(number), "", work) for number, work in enumerate(works)]
    for job in queued:
        jobs.submit(job)
    assert jobs.ahead_of(queued[3]) == 3
    jobs.request_stop(queued[2])
    gate.set()
    assert queued[3].done.wait(10) and order == [queued[3]]
    assert queued[0].error == "It diverged." and "ZeroDivisionError" in queued[1].error


def test_read_only_mode_takes_no_job(monkeypatch):
    monkeypatch.setenv("SUPERGAT_READ_ONLY", "1")
    with pytest.raises(SpecError, match="read-only"):
        Jobs().submit(Job("a", "", print))
