import dataclasses
import itertools
import json
from pathlib import Path
from threading import Event

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from supergat.analysis.results.tables import summary_table
from supergat.core.errors import SpecError, TrainingError
from supergat.core.split import TEST, VALIDATION
from supergat.data.catalogue import load_dataset
from supergat.models.table import MODELS
from supergat.runs.presets import make_spec
from supergat.runs.progress import TRAINING
from supergat.training.engine import devices
from supergat.training.engine.batch import Batch
from supergat.training.engine.loop import Trainer
from supergat.training.engine.problem import Problem
from supergat.training.engine.stopping import Tracker
from supergat.training.kernels import plain
from supergat.training.kernels.cpu import tuned
from supergat.training.train import train
from tests.graphs import random_graph

FIXTURES = Path(__file__).parents[1] / "fixtures"
CPU = torch.device("cpu")
GRAPH = random_graph(40)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def quick(graph=GRAPH, **settings):
    return train(graph, make_spec("test", **{"seeds": 2, "epochs": 12} | settings), "cpu")


def test_without_supervision_the_two_models_are_identical():
    gat, supergat = quick(seeds=1, lambda_e=0).replicas
    assert (
        np.array_equal(gat.history.values, supergat.history.values)
        and gat.measures == supergat.measures
    )
    assert not np.array_equal(*(replica.history.values for replica in quick(seeds=1).replicas))


def test_unsupervised_twins_share_their_start_and_their_dropout():
    gatv2, unsupervised = quick(models=["gatv2", "supergat-v2"], seeds=1, lambda_e=0).replicas
    assert np.array_equal(gatv2.history.values, unsupervised.history.values)
    # Without edges every α is 1, so only the start or the masks could set these two apart.
    gat, uniform = quick(random_graph(edges=[]), models=["gat", "uniform"], seeds=1).replicas
    np.testing.assert_allclose(gat.history.values, uniform.history.values, atol=1e-5)


@pytest.mark.parametrize("model", ["gat", "supergat", "supergat-mx", "supergat-sd", "gcn", "mlp"])
def test_a_released_model_trains_as_it_did(model):
    """The first release wrote these histories. Never regenerate them."""
    released = json.loads((FIXTURES / "format-1-histories.json").read_text())[model]
    spec = make_spec("karate", [model], [3], epochs=12, heads=3, output_heads=2)
    (replica,) = train(load_dataset("karate"), spec, "cpu").replicas
    np.testing.assert_allclose(replica.history.values, released, atol=1e-4)


def test_supervision_raises_the_edge_auc():
    run = train(
        load_dataset("cora-linqs"), make_spec("cora-linqs", seeds=1, epochs=400, lambda_e=4)
    )
    probe, supervised = summary_table(run)["edge_auc"]
    assert probe < 0.65 and supervised > 0.75


def test_a_seed_repeats_exactly_whatever_trains_beside_it(monkeypatch):
    alone = quick(models=["supergat"], seeds=[1]).replicas[0]
    torch.manual_seed(5)
    monkeypatch.setattr(devices, "CPU_CHUNK", 2)
    run = quick(seeds=3)
    assert np.array_equal(alone.history.values, run.replica(alone.arm, 1).history.values)
    assert not np.array_equal(alone.history.values, run.replica(alone.arm, 2).history.values)


@pytest.mark.parametrize("ops", [plain, tuned])
def test_replicas_in_one_pass_equal_replicas_alone(ops):
    spec = make_spec("test", epochs=25, patience=3)
    gat, supergat = spec.arms
    members = [(gat, 0), (supergat.changed(p_e=0.3, lambda_2=0.1), 1), (supergat, 2)]
    problem = Problem.of(GRAPH, gat, CPU)
    batches = [Batch(group, problem, spec, ops) for group in [members, *([m] for m in members)]]
    for batch in batches:
        batch.advance(25)
    for together, batch in zip(batches[0].replicas(), batches[1:], strict=True):
        (alone,) = batch.replicas()
        np.testing.assert_allclose(together.history.values, alone.history.values, atol=1e-5)
        assert together.kept_epoch == alone.kept_epoch
        for name, weight in alone.weights.items():
            np.testing.assert_allclose(together.weights[name], weight, atol=1e-5)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("negatives", ["uniform", "degree", "two-hop"])
def test_a_plain_epoch_never_reads_a_value(model, negatives):
    """Meta tensors have no values, so a host read or a data-dependent shape raises, as it would
    while a CUDA graph is captured."""
    spec = make_spec("test", [model], negatives=negatives, checkpoints=())
    problem = Problem.of(GRAPH, spec.arms[0], torch.device("meta"))
    batch = Batch([(spec.arms[0], 0), (spec.arms[0], 1)], problem, spec, plain)
    batch.run_epoch()
    assert batch.tracker.history.is_meta


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=25),
    st.sampled_from(["both", "loss", "accuracy"]),
)
def test_the_stopping_rule(epochs, rule):
    spec = make_spec(GRAPH, epochs=len(epochs), stopping=rule, patience=3)
    tracker = Tracker(torch.zeros(1, 1), GRAPH.task, spec, plain)
    seen, kept, waited = [], 0, 0
    for number, (accuracy, loss) in enumerate(epochs, start=1):
        values = dict.fromkeys(tracker.columns, 0.0) | {"val_accuracy": accuracy, "val_loss": loss}
        tensors = {name: torch.tensor([float(value)]) for name, value in values.items()}
        tracker.record(torch.tensor([number]), tensors, torch.full((1, 1), float(number)))
        if waited < 3:
            now = {"both": (accuracy, -loss), "loss": (-loss,), "accuracy": (accuracy,)}[rule]
            best = np.max(seen, axis=0) if seen else -np.inf
            kept = number if np.all(np.array(now) >= best) else kept
            waited = 0 if np.any(np.array(now) > best) else waited + 1
            seen.append(now)
    assert (tracker.kept_epoch.item(), tracker.kept_weights.item()) == (kept, kept)
    assert tracker.length.item() == len(seen)


@pytest.mark.parametrize("ops", [plain, tuned])
@pytest.mark.parametrize("edges", [list(itertools.combinations(range(6), 2)), [(0, 1)], []])
@pytest.mark.parametrize("p_e", [1e-9, 0.9])
def test_degenerate_graphs_train_to_finite_numbers(edges, p_e, ops, monkeypatch):
    monkeypatch.setattr(devices, "ops_for", lambda _: ops)
    run = quick(random_graph(6, edges=edges), models=MODELS, seeds=1, epochs=3, p_e=p_e)
    for replica in run.replicas:
        assert np.isfinite(replica.history.values).all()
        assert np.isfinite([[*layer.values()] for layer in replica.measures]).all()


def test_test_labels_choose_nothing():
    labels = np.where(GRAPH.split == TEST, (GRAPH.labels + 1) % 3, GRAPH.labels)
    runs = [
        quick(graph, patience=4) for graph in (GRAPH, dataclasses.replace(GRAPH, labels=labels))
    ]
    for first, second in zip(*(run.replicas for run in runs), strict=True):
        assert first.kept_epoch == second.kept_epoch
        assert np.array_equal(first.predictions, second.predictions)


def test_inductive_training_cannot_see_held_out_nodes():
    held_out = np.isin(GRAPH.split, (VALIDATION, TEST))
    changed = dataclasses.replace(
        GRAPH.with_edges(GRAPH.edges[~held_out[GRAPH.edges].any(axis=1)]),
        features=GRAPH.features.multiply(~held_out[:, None]).tocsr().astype(np.float32),
    )
    changed.features.eliminate_zeros()
    for inductive in (True, False):
        losses = [
            quick(x, inductive=inductive).replicas[-1].history.values[:, :2]
            for x in (GRAPH, changed)
        ]
        assert np.array_equal(*losses) == inductive


def test_stop_keeps_every_replica_at_the_same_epoch():
    stop, spec = Event(), make_spec("test", seeds=2, epochs=5000, patience=5000)
    run = train(GRAPH, spec, "cpu", lambda p: stop.set() if p.phase == TRAINING else None, stop)
    assert run.stopped and [len(replica.history) for replica in run.replicas] == [2] * 4


def test_stop_does_not_mix_half_trained_seeds_with_finished_ones(monkeypatch):
    monkeypatch.setattr(devices, "CPU_CHUNK", 2)
    stop, spec = Event(), make_spec("test", seeds=2, epochs=30)
    run = train(GRAPH, spec, "cpu", lambda p: stop.set() if p.fraction > 0.5 else None, stop)
    assert run.stopped and [len(replica.history) for replica in run.replicas] == [30, 30]


def test_divergence_and_lack_of_memory_are_plain_errors(monkeypatch):
    graph = random_graph(dense=True)
    with pytest.raises(TrainingError, match="diverged in 2 seeds, first at epoch"):
        quick(dataclasses.replace(graph, features=graph.features * 1e37), models=["supergat-mx"])
    monkeypatch.setattr(Batch, "run_epoch", lambda _: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(TrainingError, match="ran out of memory"):
        quick()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"heads": 0}, "heads"),
        ({"lambda_e": float("nan")}, "lambda_e"),
        ({"seeds": 0}, "seeds"),
        ({"layers": 13}, "layers must be a whole number from 1 to 12, not 13"),
        ({"models": ["gat", "gat"]}, "twice"),
        ({"models": ["gin"]}, "Unknown model"),
        ({"seeds": range(1500)}, "Lower the seeds"),
        ({"haeds": 2}, "haeds"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(SpecError, match=message):
        make_spec("test", **settings)


def test_too_many_weights_are_refused_before_training():
    spec = make_spec("citeseer", seeds=200, heads=16, hidden=64)
    with pytest.raises(SpecError, match="Lower the seeds"):
        Trainer(load_dataset("citeseer"), spec, CPU)


def test_accuracy_and_edge_separation_on_cora(slow, reference):
    table = summary_table(train(load_dataset("cora"), make_spec("cora", seeds=10, lambda_e=4)))
    assert table["test_accuracy"][0] >= 0.825
    assert table["edge_auc"][0] < 0.65 and table["edge_auc"][1] >= 0.8


@needs_gpu
@pytest.mark.parametrize("model", MODELS)
def test_captured_epochs_match_the_cpu(model):
    spec = make_spec("test", [model], seeds=3, epochs=20)
    on_gpu, on_cpu = (train(GRAPH, spec, device).replicas for device in ("cuda", "cpu"))
    for first, second in zip(on_gpu, on_cpu, strict=True):
        np.testing.assert_allclose(
            first.history.values[:, [0, 1, 5]], second.history.values[:, [0, 1, 5]], atol=1e-3
        )


@needs_gpu
def test_capture_works_twice_from_the_background_job_and_frees_its_memory():
    from supergat.app.jobs import Job, Jobs

    jobs, held, spec = Jobs(), [], make_spec("citeseer", epochs=20)
    for name in "abc":
        job = Job(name, name, lambda job: train(load_dataset("citeseer"), spec, "cuda", job.watch))
        jobs.submit(job)
        assert job.done.wait(120) and not job.error
        held.append(torch.cuda.memory_allocated())
    assert held[2] <= held[1]
