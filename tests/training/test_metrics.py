"""ROC AUC and a measured number, from the curves to the verdict, against scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from torch_geometric.nn import GATConv

import supergat
from supergat.analysis.baselines import floors
from supergat.analysis.inspect import inspect
from supergat.analysis.results.notices import below_floors
from supergat.analysis.results.verdict import compare_words
from supergat.analysis.statistics import estimate
from supergat.core.errors import SpecError
from supergat.core.graph import build_graph
from supergat.core.metrics import ROC_AUC, Rmse
from supergat.core.split import TEST, TRAIN, VALIDATION
from supergat.runs.presets import make_spec
from supergat.training.engine.batch import Batch
from supergat.training.engine.problem import Problem
from supergat.training.kernels import plain
from tests import oracles
from tests.graphs import measured, random_collection, random_graph

THREE_CLASSES = random_graph(90)
TWO_CLASSES = build_graph(
    "test",
    THREE_CLASSES.features,
    THREE_CLASSES.edges,
    np.minimum(THREE_CLASSES.labels, 1),
    THREE_CLASSES.splits,
)
MEASURED = {
    "nodes": measured(random_graph(90, dense=True)),
    "graphs": measured(random_collection(80)),
}
QUICK = {"seeds": 3, "epochs": 25, "learning_rate": 0.03, "heads": 2, "stopping": "accuracy"}


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3), st.integers(0, 1)), max_size=30))
def test_roc_auc_is_scikit_learns_with_ties_on_every_device(rows):
    *scores, labels = np.array([(0, 1, 0), (1, 0, 1), *rows]).T
    outputs = np.stack([np.ones_like(scores), scores], axis=-1).astype(np.float32)
    expected = [metrics.roc_auc_score(labels, row) for row in scores]
    assert ROC_AUC.measure(np, outputs, labels) == pytest.approx(expected)
    in_torch = ROC_AUC.measure(torch, torch.tensor(outputs), torch.tensor(labels))
    assert in_torch.tolist() == pytest.approx(expected)


@pytest.mark.parametrize("graph", [TWO_CLASSES, *MEASURED.values()])
def test_an_epoch_with_any_metric_never_waits_for_the_device(graph):
    batches = {"batch_size": 16} if graph.collection else {}
    spec = make_spec(graph, ["supergat"], 2, residual=True, checkpoints=(), **batches)
    arm = spec.arms[0]
    problem = Problem.of(graph.judged_by(spec.metric), arm, torch.device("meta"))
    batch = Batch([(arm, 0), (arm, 1)], problem, spec, plain)
    batch.run_epoch()  # a meta tensor has no values, so reading one back would raise
    assert spec.metric != "accuracy" and batch.tracker.history.is_meta


def test_two_classes_are_judged_by_roc_auc_and_accuracy_stays():
    run = supergat.open_run(supergat.compare(TWO_CLASSES, own={"mine": GATConv}, **QUICK).id)
    labels, split = run.graph.labels, run.graph.split
    for model in run.models:
        aucs = []
        for replica in run.replicas_of(model):
            chance = inspect(run, model, replica.seed).probabilities[:, 1]
            aucs.append(metrics.roc_auc_score(labels[split == TEST], chance[split == TEST]))
            on_validation = metrics.roc_auc_score(
                *(x[split == VALIDATION] for x in (labels, chance))
            )
            assert on_validation == pytest.approx(replica.history["val_roc_auc"].max(), abs=1e-6)
        row = supergat.summary(run).set_index("model").loc[model.name]
        assert row["roc_auc"] == pytest.approx(np.mean(aucs)) and 0 < row["test_accuracy"] < 1
    assert "ROC AUC" in supergat.verdict(run) or "cannot rank" in supergat.verdict(run)
    assert next(iter(floors(run.graph).values())) == 0.5
    learned = supergat.controls(run).query("control == 'learned'").groupby("model", sort=False)
    for column in ("roc_auc", "test_accuracy"):
        np.testing.assert_allclose(learned[column].mean(), supergat.summary(run)[column], atol=1e-6)
    by_accuracy = supergat.compare(TWO_CLASSES, metric="accuracy", **QUICK)
    assert by_accuracy.metric.name == "accuracy"
    assert supergat.summary(by_accuracy)["roc_auc"].notna().all()


def test_a_metric_that_does_not_suit_is_refused():
    with pytest.raises(SpecError, match="has 3 classes, so its metric is accuracy, not roc_auc"):
        supergat.compare(THREE_CLASSES, metric="roc_auc")
    with pytest.raises(SpecError, match="has a measurement, so its metric is rmse"):
        supergat.compare(MEASURED["nodes"], metric="accuracy")
    split = np.where(
        (TWO_CLASSES.split == VALIDATION) & (TWO_CLASSES.labels == 0), 0, TWO_CLASSES.split
    )
    lopsided = TWO_CLASSES.with_split(split, "")
    assert make_spec(lopsided).metric == "accuracy"
    with pytest.raises(SpecError, match="this split's validation nodes all have one"):
        supergat.compare(lopsided, metric="roc_auc")


@pytest.mark.parametrize("graph", MEASURED.values(), ids=MEASURED)
def test_a_measurement_is_learned_and_shown_in_its_own_units(graph, tmp_path):
    settings = QUICK | {"epochs": 100, "layers": 2, "dropout": 0}
    if graph.collection:  # whose measurement is a sum over its nodes
        settings["readout"] = "sum"
    run = supergat.open_run(supergat.compare(graph, **settings).id)
    supergat.export_run(run, "predictions", tmp_path / "a.csv")
    tested = pd.read_csv(tmp_path / "a.csv").query("split == 'test' and model == 'gat'")
    oracles_by_column = {
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    summary = supergat.summary(run).iloc[0]
    for column, oracle in oracles_by_column.items():
        by_seed = [
            oracle(rows["measured"], rows["predicted"]) for _, rows in tested.groupby("seed")
        ]
        assert summary[column] == pytest.approx(np.mean(by_seed), rel=1e-4)
    assert summary["r2"] > 0.5 and "test_accuracy" not in summary
    replica = run.replicas[0]
    assert replica.kept_epoch == replica.history["val_rmse"].argmin() + 1
    task = run.graph.task
    errors = task.labels[task.split == TEST] - task.labels[task.split == TRAIN].mean()
    assert list(floors(run.graph).values()) == pytest.approx([np.mean(errors**2) ** 0.5])
    learned = supergat.controls(run).query("control == 'learned' and model == 'gat'")
    assert learned["rmse"].mean() == pytest.approx(summary["rmse"], rel=1e-4)


def test_only_training_measurements_reach_the_weights_and_units_do_not():
    def losses(graph):
        run = supergat.compare(graph, models="gat", seeds=1, epochs=5, save=False)
        return run.replicas[0].history["loss_v"]

    graph = MEASURED["nodes"]
    held_out = replace(graph, measurements=graph.measurements + 50 * (graph.split != TRAIN))
    assert np.array_equal(losses(graph), losses(held_out.standardised()))
    other_units = measured(random_graph(90, dense=True), offset=-3e6, factor=4000)
    np.testing.assert_allclose(losses(graph), losses(other_units), rtol=1e-4)


def test_exported_weights_give_the_measurements_with_the_metadatas_scale(tmp_path):
    from safetensors import safe_open

    run = supergat.compare(MEASURED["nodes"], models="gat", residual=True, **QUICK)
    supergat.export_run(run, "weights", tmp_path / "a.safetensors")
    network = oracles.PyGNetwork(run.graph, run.spec.arms[0])
    with safe_open(tmp_path / "a.safetensors", "pt") as file:
        network.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        mean, sd = (float(file.metadata()[name]) for name in ("mean", "sd"))
    predicted = network(run.graph).detach()[:, 0] * sd + mean
    np.testing.assert_allclose(run.replicas[0].predictions, predicted, rtol=1e-5)


def test_a_users_module_learns_a_measurement_and_is_recorded_only_in_its_units():
    made = []

    def make(features, outputs):
        made.append(GATConv(features, outputs, residual=True))
        return made[-1]

    run = supergat.compare(
        MEASURED["nodes"], own={"mine": make}, **QUICK | {"seeds": 1, "epochs": 80}
    )
    data, scale = run.to_pyg(), run.graph.scale
    predicted = made[0](data.x, data.edge_index)[:, 0].detach() * scale.sd + scale.mean
    expected = metrics.root_mean_squared_error(data.y[data.test_mask], predicted[data.test_mask])
    replica = run.replica(run.model("mine"), 0)
    on_its_curve = replica.history["rmse"][replica.kept_epoch - 1]
    assert [replica.kept("rmse"), on_its_curve] == pytest.approx([expected] * 2, rel=1e-4)

    options = {"data": run.graph, "scale_features": False, "save": False}
    with pytest.warns(UserWarning, match="if it is standardised"):
        assert not supergat.record({"raw": made[0]}, **options).models[0].has("predictions")
    in_units = supergat.record(
        {"mine": made[0]},
        forward=lambda model, data: model(data.x, data.edge_index) * scale.sd + scale.mean,
        **options,
    )
    assert supergat.summary(in_units)["rmse"][0] == pytest.approx(expected, rel=1e-4)


def test_where_lower_is_better_the_words_say_so():
    rmse = Rmse(spread=2)
    lower = compare_words("B", "A", estimate([-0.1, -0.11, -0.12]), metric=rmse)
    assert lower.startswith("B has a lower RMSE than A: −0.110 (95% interval −0.135 to −0.085)")
    higher = compare_words("B", "A", estimate([0.1, 0.11, 0.12]), metric=rmse)
    assert higher.startswith("B has a higher RMSE than A: +0.110")
    run = supergat.compare(MEASURED["nodes"], seeds=1, epochs=1, save=False)
    (floor,) = floors(run.graph).values()
    good, bad = run.models
    words = below_floors(run, {good: floor / 2, bad: floor * 2})
    assert words == f"SuperGAT is worse than always guessing the mean ({floor:.2f})."
