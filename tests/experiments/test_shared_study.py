import json
import os
import secrets
import subprocess
import sys
import time

import optuna
import pytest
from optuna.trial import TrialState
from sqlalchemy import create_engine, make_url, text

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
        studies = storage.get_all_studies()
        return storage.get_all_trials(studies[0]._study_id, states=[state]) if studies else []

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
