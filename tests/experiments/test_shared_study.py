import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, nullcontext
from threading import Event, Timer

import optuna
import pytest
from optuna.trial import TrialState
from sqlalchemy import create_engine, make_url, text

from supergat.core.errors import StoreError
from supergat.experiments import execution, studies
from supergat.experiments.catalogue import Experiment
from supergat.experiments.kinds import make_plan

TRIALS = 12


@pytest.fixture
def database(require):
    url = os.environ.get("SUPERGAT_TEST_POSTGRES")
    require(url, "needs a PostgreSQL URL in SUPERGAT_TEST_POSTGRES")
    name, engine = f"study_{secrets.token_hex(4)}", create_engine(url, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.execute(text(f"CREATE DATABASE {name}"))
        yield make_url(url).set(database=name).render_as_string(hide_password=False)
        connection.execute(text(f"DROP DATABASE {name} WITH (FORCE)"))


def test_two_workers_share_a_study_and_outlive_a_kill(database, tmp_path):
    storage = optuna.storages.RDBStorage(database)
    flags = f"--models supergat --trials {TRIALS} --batch 2 --seeds 3 --epochs 150 --json".split()
    command = [sys.executable, "-m", "supergat", "tune", "karate", *flags, "--storage", database]
    victim, survivor = workers = [
        subprocess.Popen(
            command,
            env=os.environ | {"SUPERGAT_HOME": str(tmp_path / name)},
            stdout=subprocess.PIPE,
        )
        for name in ("a", "b")
    ]

    def trials(state):
        found = storage.get_all_studies()
        return storage.get_all_trials(found[0]._study_id, states=[state]) if found else []

    try:
        deadline = time.monotonic() + 120
        while not (trials(TrialState.COMPLETE) and len(trials(TrialState.RUNNING)) == 4):
            assert time.monotonic() < deadline and survivor.poll() is None
            time.sleep(0.02)
        victim.kill()
        result = json.loads(survivor.communicate(timeout=180)[0])
    finally:
        for worker in workers:
            worker.kill()
    assert result["status"] == "finished" and len(trials(TrialState.COMPLETE)) == TRIALS
    assert trials(TrialState.FAIL) and not trials(TrialState.RUNNING)
    assert len({row["lambda_e"] for row in result["table"]}) == TRIALS
    assert not any(b"postgres" in path.read_bytes() for path in tmp_path.rglob("*.json"))


@contextmanager
def outage(url):
    """Drop and refuse every connection to this test's own database."""
    name = make_url(url).database
    engine = create_engine(os.environ["SUPERGAT_TEST_POSTGRES"], isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.execute(text(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false"))
        ending = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = :name"
        connection.execute(text(ending), {"name": name})
        try:
            yield
        finally:
            connection.execute(text(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true"))


def test_a_heartbeat_outlives_an_outage(database, monkeypatch):
    monkeypatch.setattr(studies, "HEARTBEAT_SECONDS", 1)
    monkeypatch.setattr(studies, "GRACE_SECONDS", 3)
    with studies.open_storage(database) as first, studies.open_storage(database) as second:
        holder, rival = (studies.SharedStudy(x, "s", "a", 1, 1, Event()) for x in (first, second))
        with holder.holding(trials := holder.claim(1)):
            with outage(database):
                time.sleep(1.5)
            time.sleep(3)  # past the grace, had the beating ended
            assert not rival.claim(1)
            holder.tell(trials[0], 0.5, {})
        assert [trial.value for trial in rival.finished()] == [0.5]


@pytest.mark.parametrize("short", [True, False])
def test_a_worker_waits_to_hand_in_its_results(database, monkeypatch, short):
    monkeypatch.setattr(studies, "OUTAGE_SECONDS", 60 if short else 0.2)
    settings = {"models": ["gat"], "trials": 2, "seeds": 1, "epochs": 2, "shared": True}
    experiment, train = (
        Experiment.create(make_plan("tuning", dataset="karate", **settings)),
        execution.train,
    )
    with ExitStack() as down:

        def train_into_an_outage(*arguments, **keywords):
            run = train(*arguments, **keywords)
            down.enter_context(outage(database))
            if short:
                Timer(1.5, down.close).start()
            return run

        monkeypatch.setattr(execution, "train", train_into_an_outage)
        with nullcontext() if short else pytest.raises(StoreError, match="cannot be used"):
            experiment.execute(storage=database)
    assert len(experiment.rows()) == (2 if short else 0)


def test_a_trial_that_never_beat_goes_back_into_the_budget(database, monkeypatch):
    monkeypatch.setattr(studies, "GRACE_SECONDS", 1)
    with studies.open_storage(database) as storage:
        study = studies.SharedStudy(storage, "s", "a", 1, 1, Event())
        study.study.ask()
        assert not study.claim(1)
        time.sleep(1.2)
        assert len(study.claim(1)) == 1
