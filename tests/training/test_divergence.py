from dataclasses import replace

import numpy as np
import pytest
import torch

import supergat
from supergat.core.errors import SpecError
from supergat.runs.presets import make_spec
from supergat.store import bundle, runs
from supergat.training.engine.batch import Batch
from supergat.training.engine.problem import Problem
from supergat.training.kernels import plain
from tests.graphs import random_graph


def compare(**settings):
    return supergat.compare("karate", **{"seeds": 3, "epochs": 8, "device": "cpu"} | settings)


def test_the_other_replicas_are_kept_unchanged_and_the_loss_is_stored(diverge):
    sound = compare(save=False)
    diverge(lambda arm, seed: (arm.model, seed) == ("supergat", 1))
    run = compare()
    supervised = run.spec.arm("supergat")
    assert run.diverged == ((supervised, 1, 3),) and len(run.replicas) == 5
    assert run.shared_seeds(*run.models) == [0, 2]
    for replica in run.replicas:
        assert np.array_equal(
            replica.history.values, sound.replica(replica.arm, replica.seed).history.values
        )
    with pytest.raises(SpecError, match="diverged at epoch 3 of seed 1"):
        run.replica(supervised, 1)
    assert runs.open_run(run.id).diverged == run.diverged
    assert bundle.read_bundle(bundle.bundle_bytes(run), "file")[0].diverged == run.diverged
    assert runs.list_runs()[0].diverged == "SuperGAT diverged at epoch 3 of seed 1"


def test_in_one_pass_a_diverged_replica_spoils_no_other_and_ends():
    spec = make_spec("test", epochs=6)
    members = [(arm, seed) for seed in (0, 1) for arm in spec.arms]
    problem = Problem.of(random_graph(), spec.arms[0], torch.device("cpu"))
    sound, spoilt = (Batch(members, problem, spec, plain) for _ in range(2))
    spoilt.weights[1] = torch.nan
    for batch in (sound, spoilt):
        batch.advance(6)
    histories = spoilt.histories()
    np.testing.assert_equal(histories, {r: sound.histories()[r] for r in (0, 2, 3)})
    assert spoilt.diverged == {1: (*members[1], 1)}
    assert spoilt.tracker.active.tolist() == [True, False, True, True]


def test_a_real_overflow_in_one_model_leaves_the_other():
    graph = random_graph(dense=True)
    huge = replace(graph, features=graph.features * 1e25)
    run = supergat.compare(huge, models=["mlp", "supergat-mx"], seeds=2, epochs=5, device="cpu")
    assert [x.name for x in run.models] == ["mlp"] and len(run.diverged) == 2
    assert run.divergence_note(*run.default_pair()).endswith("model is left out of the verdict.")


def test_models_with_no_seed_in_common_are_not_paired(diverge):
    diverge(lambda arm, seed: (arm.model, seed) in [("gat", 0), ("supergat", 1)])
    run = compare(seeds=2)
    assert run.default_pair() == (run.model("supergat"),) * 2


def test_the_command_line_says_so(diverge, command):
    diverge(lambda arm, seed: arm.model == "supergat" and seed > 0)
    result = command("train", "karate", "--seeds", 3, "--epochs", 5, "--json").json
    assert result["diverged"] == [{"arm": "supergat", "seed": seed, "epoch": 3} for seed in (1, 2)]
    assert [model["seeds"] for model in result["models"].values()] == [[0, 1, 2], [0]]
    assert "SuperGAT diverged in 2 seeds, first at epoch 3 of seed 1" in command("runs").out
    diverge(lambda *_: True)
    failed = command("train", "karate", "--seeds", 1, "--epochs", 5)
    assert failed.status == 1 and "No model is left" in failed.err and len(runs.list_runs()) == 8
