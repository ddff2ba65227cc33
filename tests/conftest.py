import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from supergat import cli
from supergat.models.table import MODELS
from supergat.runs.presets import make_spec
from supergat.training.train import train
from tests.graphs import random_collection, random_graph

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--everything",
        action="store_true",
        help="Run the slow tests too, and fail where a program or font is missing.",
    )


@pytest.fixture(scope="session")
def require(pytestconfig):
    """Skip with a reason, unless --everything forbids it."""

    def check(condition, reason):
        if not condition:
            (pytest.fail if pytestconfig.getoption("--everything") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def slow(pytestconfig):
    if not pytestconfig.getoption("--everything"):
        pytest.skip("slow: run with ARGS=--everything")


@pytest.fixture(scope="session")
def reference():
    """The folder with Planetoid's Cora and other public graphs that may not be redistributed."""
    folder = Path(os.environ.get("SUPERGAT_DATA", "missing"))
    if not (folder / "Cora" / "raw").is_dir():
        pytest.skip("needs SUPERGAT_DATA with Cora/raw")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SUPERGAT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def run():
    """Every model on a small graph with a hub, an isolated node and an unlabelled one."""
    settings = {"heads": 3, "hidden": 4, "output_heads": 2, "lambda_e": 2.0, "learning_rate": 0.05}
    spec = make_spec("test", MODELS, seeds=3, epochs=30, lambda_2=1e-4, **settings)
    return train(random_graph(nodes=60), spec, "cpu")


@pytest.fixture(scope="session")
def pooled():
    """The default pair on a collection with marks."""
    graph = random_collection(80)
    return train(graph, make_spec(graph, seeds=3, epochs=40, heads=2, learning_rate=0.03), "cpu")


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs the command line in this process."""

    def call(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["supergat", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        out, err = capsys.readouterr()
        parsed = json.loads(out) if "--json" in arguments and out else None
        return SimpleNamespace(status=ended.value.code or 0, out=out, err=err, json=parsed)

    return call


@pytest.fixture
def diverge(monkeypatch):
    """Call it with a test of (arm, seed). Those replicas' weights turn to NaN after epoch 2."""
    from supergat.training.engine.batch import Batch

    advance = Batch.advance

    def choose(chosen):
        def spoiling(batch, epochs):
            for _ in range(epochs):
                for place, member in enumerate(batch.members):
                    if batch.done == 2 and chosen(*member):
                        batch.weights[place] = float("nan")
                advance(batch, 1)

        monkeypatch.setattr(Batch, "advance", spoiling)

    return choose
