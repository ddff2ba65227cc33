"""The exported command and Python give the run's own spec, whatever the defaults now are."""

import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import supergat
from supergat.core.errors import SpecError
from supergat.present.export import recipe
from supergat.runs.names import default_name
from supergat.runs.presets import make_spec
from supergat.runs.spec import RunSpec
from supergat.store import runs
from supergat.training import train
from tests.graphs import measured, random_collection, random_graph

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture
def specs_asked_for(command, monkeypatch):
    """Runs a run's command and script up to the training, and returns the spec of each."""

    def read(run):
        asked = []

        def instead_of_training(graph, spec, *_):
            asked.append(spec)
            raise SpecError("That is enough.")

        monkeypatch.setattr(train, "train_and_save", instead_of_training)
        monkeypatch.setattr(supergat, "compare", lambda _, spec: asked.append(RunSpec(**spec)))
        monkeypatch.setattr(supergat, "summary", str)
        assert "enough" in command(*shlex.split(recipe.command(run), comments=True)[1:]).err
        exec(recipe.python(run), {})
        return asked

    return read


@pytest.mark.parametrize(
    ("graph", "settings", "flag"),
    [
        (random_graph(60), {"residual": False}, "--no-residual"),
        (random_graph(60), {"scale_features": True, "models": ["gcn", "gat"]}, "--scale-features"),
        (measured(random_graph(60)), {"scale_features": False}, "--no-scale-features"),
        (random_collection(), {"metric": "accuracy", "batch_size": 0}, "--batch-size 0"),
        (random_collection(), {"readout": "sum", "residual": False}, "--readout sum"),
    ],
)
def test_the_new_settings_are_repeated(graph, settings, flag, specs_asked_for):
    supergat.import_graph("mine", graph)
    run = supergat.compare("mine", seeds=1, epochs=1, **settings)
    assert flag in recipe.command(run) and "#" not in recipe.command(run)
    assert specs_asked_for(run) == [run.spec, run.spec]


@pytest.mark.parametrize("store", ["format-1", "format-2"])
def test_an_older_run_keeps_its_settings_under_new_defaults(store, home, specs_asked_for):
    shutil.copytree(FIXTURES / store, home)
    run = runs.open_run("stored")
    assert make_spec(run.graph.name).arms[0].residual != run.spec.arms[0].residual
    by_command, by_script = specs_asked_for(run)
    assert by_script == run.spec
    assert by_command.changed(checkpoints=run.spec.checkpoints) == run.spec


def test_it_says_when_the_settings_now_give_another_split():
    run = supergat.open_run("example-karate")
    moved = run.graph.with_split(np.roll(run.graph.split, 1), "")
    assert "another split" in recipe.command(replace(run, graph=moved))
    assert "another split" not in recipe.command(run)


def test_a_name_has_words_for_the_new_settings():
    graph = supergat.load_dataset("drugs")
    settings = {"residual": False, "scale_features": False, "batch_size": 64, "metric": "roc_auc"}
    assert default_name(graph, make_spec(graph, **settings)).endswith(
        "no skip connections · unscaled features · batches of 64 · judged by ROC AUC"
    )
