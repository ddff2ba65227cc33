"""What a benchmark trains, checked against the same runs made one by one."""

import shutil
from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from scipy import stats

import supergat
from supergat.core.errors import SpecError, StoreError, TrainingError
from supergat.core.words import points
from supergat.data.catalogue import BUILT_IN, save_dataset
from supergat.experiments import execution
from supergat.experiments.catalogue import Experiment
from supergat.experiments.kinds import make_plan
from supergat.models.table import MODELS
from supergat.present.charts.elements import Box
from supergat.present.charts.of_lineup import boxes_by_dataset
from supergat.present.export.experiments import benchmark_boxes
from supergat.runs.presets import default_arm
from tests.experiments.own import Linear, Net
from tests.graphs import measured, random_collection


def benchmark(datasets="karate", **settings):
    return supergat.experiment("benchmark", datasets, **{"seeds": 2, "epochs": 4} | settings)


def alone(dataset, model, column="test_accuracy", **settings):
    """Return each seed's result of one model that is trained by itself."""
    run = supergat.compare(dataset, models=[model], save=False, **settings)
    return np.array([replica.kept(column) for replica in run.replicas])


def names_of(plan):
    return [(cell.name, cell.twin) for cell in plan.cells]


def test_each_supervised_model_has_a_twin_and_none_is_trained_twice():
    models = ["supergat", "supergat-v2", "supergat-dc", "supergat-mx", "gcn"]
    plan = make_plan("benchmark", datasets=["karate"], models=models, own={"a": Net, "b": Linear})
    assert names_of(plan) == [
        ("gat", ""),
        ("supergat", "gat"),
        ("gatv2", ""),
        ("supergat-v2", "gatv2"),
        ("supergat-dc", "gatv2"),
        ("supergat-mx (λ_E 0)", ""),
        ("supergat-mx", "supergat-mx (λ_E 0)"),
        ("gcn", ""),
        ("a (λ_E 0)", ""),
        ("a", "a (λ_E 0)"),
        ("b", ""),
    ]


@pytest.mark.parametrize("dataset", BUILT_IN)
def test_a_twin_in_the_table_of_models_differs_in_nothing_but_supervision(dataset):
    for model in MODELS.values():
        if model.twin:
            twin = default_arm(dataset, model.twin)
            off = {"lambda_e": 0, "lambda_p": 0, "negatives": twin.negatives}
            assert default_arm(dataset, model.name).changed(model=twin.model, **off) == twin
            assert twin.model_type.score is model.score


def test_differences_from_the_twin_and_the_baseline_are_paired_by_seed():
    quick = {"seeds": 4, "epochs": 8, "learning_rate": 0.05, "lambda_e": 8}
    result = benchmark(models=["supergat-sd"], baseline="MLP", details=True, **quick)
    supervised = alone("karate", "supergat-sd", **quick)
    row = result.table.set_index("model").loc["supergat-sd"]
    assert [row["mean"], row["sd"]] == pytest.approx([supervised.mean(), supervised.std(ddof=1)])
    for column, other in (
        ("minus_twin", alone("karate", "supergat-sd", **quick | {"lambda_e": 0})),
        ("minus_baseline", alone("karate", "mlp", **quick)),
    ):
        interval = stats.ttest_rel(supervised, other).confidence_interval()
        figures = row[[column, f"{column}_low", f"{column}_high"]].tolist()
        assert figures == pytest.approx([(supervised - other).mean(), *interval])

    run = result.open_run("Karate Club", "SuperGAT-SD")
    assert [model.name for model in run.models] == ["mlp", "supergat-sd", "supergat-sd (λ_E 0)"]
    controls = supergat.controls(supergat.open_run(run.id)).groupby(["model", "control"])
    uniform = controls["test_accuracy"].mean()["supergat-sd", "uniform"]
    assert row["with_uniform_alpha"] == pytest.approx(uniform)


def test_stored_splits_are_used_and_their_interval_is_widened(folds):
    result = supergat.experiment("splits", "folds", models=["mlp", "gat"], seeds=2, epochs=6)
    before, after = (
        np.array(
            [
                alone("folds", model, seeds=[2 * n, 2 * n + 1], epochs=6, split_number=n).mean()
                for n in range(4)
            ]
        )
        for model in ("mlp", "gat")
    )
    row = result.table.iloc[1]
    assert (row["over"], row["runs"]) == ("stored splits", 8)
    assert [row["mean"], row["sd"]] == pytest.approx([after.mean(), after.std(ddof=1)])
    # Nadeau and Bengio's variance, with 30 test nodes against 90 others.
    error = np.sqrt((after - before).var(ddof=1) * (1 / 4 + 30 / 90))
    low, high = stats.t.interval(0.95, 3, (after - before).mean(), error)
    assert [row["minus_baseline_low"], row["minus_baseline_high"]] == pytest.approx([low, high])
    assert f"{points(low)} to {points(high)}) over 4 stored splits" in result.sentence
    third = result.open_run("folds", "gat", split=2)
    assert np.array_equal(third.graph.split, folds.splits[2]) and third.seeds == (4, 5)


@pytest.mark.parametrize(
    ("kind", "settings", "karate", "of_folds"),
    [
        ("benchmark", {}, "3 seeds on the dataset's own split", "4 stored splits"),
        ("benchmark", {"splits": 3}, "3 random splits", "3 stored splits"),
        ("benchmark", {"split": "random"}, "10 random splits", "10 random splits"),
        ("splits", {}, "10 random splits", "4 stored splits"),
        ("splits", {"splits": 2, "seeds": 5}, "2 random splits with 5 seeds each", None),
    ],
)
def test_what_is_repeated(folds, kind, settings, karate, of_folds):
    designs = make_plan(kind, datasets=["karate", "folds"], **settings).designs
    assert designs[0].words == karate
    assert designs[1].words == (of_folds or karate.replace("random", "stored"))


def test_each_dataset_has_its_own_metric_and_a_setting_reaches_where_it_applies():
    save_dataset(measured(random_collection(marks=False, name="yields")))
    result = benchmark(["karate", "yields"], models=["gat"], readout="mean")
    assert result.table["metric"].tolist() == ["accuracy", "rmse"]
    errors = alone("yields", "gat", "rmse", seeds=2, epochs=4, readout="mean")
    assert result.table["mean"][1] == pytest.approx(errors.mean())


def test_reproduce_gives_the_papers_pair_all_seeds_and_gat_its_own_decay():
    models = ["gcn", "gat", "supergat"]
    plan = make_plan("reproduce", datasets=["citeseer"], models=models, seeds=50, other_seeds=20)
    seeds = {cell.name: [x for slot in cell.slots() for x in slot.seeds] for cell in plan.cells}
    counts = {"gcn": 20, "gat": 50, "gat (same λ_2)": 20, "supergat": 50}
    assert seeds == {name: list(range(count)) for name, count in counts.items()}
    _, gat, twin, supervised = (cell.entrant.arm for cell in plan.cells)
    assert twin.lambda_2 == supervised.lambda_2 != gat.lambda_2


def test_an_own_model_scores_as_it_does_in_compare_and_opens_without_its_code():
    result = benchmark(models=["gat"], own={"mine": Net}, lambda_e=5)
    for name, lambda_e in (("mine", 5), ("mine (λ_E 0)", 0)):
        run = supergat.compare("karate", lambda_e, own={"x": Net}, seeds=2, epochs=4, save=False)
        opened = supergat.open_run(result.open_run("karate", "mine").id)
        histories = [replica.history for replica in opened.replicas_of(opened.model(name))]
        assert histories == [replica.history for replica in run.replicas_of(run.model("x"))]
    assert len({model.colour for model in opened.models}) == 3


def test_a_cell_that_fails_is_named_and_blank_and_is_tried_again_on_resuming(folds):
    def only_for_karate(in_channels, out_channels):
        assert in_channels == 34, "too few features"
        return Linear(in_channels, out_channels)

    with pytest.warns(UserWarning, match="mine on folds .*too few features"):
        result = benchmark(["folds", "karate"], models=["mlp"], own={"mine": only_for_karate})
    assert result.table["mean"].isna().tolist() == [False, True, False, False]
    assert result.table["runs"].tolist() == [8, 0, 2, 2]
    assert "Failed, and left blank: mine on folds" in result.sentence
    with pytest.raises(StoreError, match="too few features"):
        result.open_run("folds", "mine")

    with pytest.warns(UserWarning, match="too few features"):  # it opens without the code
        supergat.experiment("benchmark", resume=result.id)
    with pytest.raises(SpecError, match="mine has other losses"):
        supergat.experiment("benchmark", resume=result.id, own={"mine": Net})
    mended = supergat.experiment("benchmark", resume=result.id, own={"mine": Linear})
    assert mended.table["runs"].tolist() == [8, 8, 2, 2] and "Failed" not in mended.sentence


def test_a_model_that_could_not_be_built_gets_its_supervision_and_twin_once_mended():
    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        result = benchmark(models=["mlp"], own={"mine": lambda *_: 1 / 0, "other": Linear})
    both = {"mine": Net, "other": Linear}
    mended = supergat.experiment("benchmark", resume=result.id, own=both)
    assert "other" in result.sentence
    assert mended.table.equals(benchmark(models=["mlp"], own=both).table)
    assert len(mended.open_run("karate", "other").models) == 2


def test_figures_outlast_their_lost_weights_until_those_are_trained_again():
    result = benchmark(models=["mlp"], own={"mine": Linear})
    saved = Experiment.open(result.id)
    shutil.rmtree(saved.folder.path / "runs")
    with pytest.raises(SpecError, match=f"give mine again.*{result.id}"):
        supergat.experiment("benchmark", resume=result.id)
    assert saved.outcome().table.equals(result.table)
    with pytest.raises(StoreError, match="recording of mine is lost"):
        result.open_run("karate", "mine")
    supergat.experiment("benchmark", resume=result.id, own={"mine": Linear})
    assert saved.status == "finished" and len(result.open_run("karate", "mine").models) == 2


def test_diverged_runs_are_counted_and_a_benchmark_without_any_result_is_an_error(diverge):
    diverge(lambda arm, seed: arm.model == "supergat" and seed == 1)
    with pytest.warns(UserWarning, match="diverging: 1 run of SuperGAT on Karate"):
        assert benchmark().table["runs"].tolist() == [2, 1]
    with pytest.raises(TrainingError, match=r"nothing to compare.*ZeroDivisionError"):
        benchmark(models=[], own={"mine": lambda *_: 1 / 0})


def test_resuming_repeats_no_finished_cell_and_redoes_a_damaged_one(monkeypatch):
    plan = make_plan(
        "benchmark", datasets=["karate"], models=["mlp", "supergat"], seeds=2, epochs=4
    )
    whole, stopped, stop = Experiment.create(plan), Experiment.create(plan), Event()
    whole.execute()
    stopped.execute(watch=lambda x: "SuperGAT" in x.phase and stop.set(), stop=stop)
    assert stopped.status == "unfinished"
    assert stopped.outcome().cautions[0] == "Not yet finished: 1 of 3 cells."
    (stopped.folder.path / "parts" / "cell-0-0-0-0.json").write_text("{")

    trained, train = [], execution.train

    def listing(graph, spec, *given, **keywords):
        trained.append(spec.arms[0].name)
        return train(graph, spec, *given, **keywords)

    monkeypatch.setattr(execution, "train", listing)
    stopped.execute()
    assert trained == ["mlp", "supergat"] and stopped.status == "finished"
    assert stopped.outcome().table.equals(whole.outcome().table)


def test_a_replaced_dataset_stops_the_benchmark_and_fails_no_cell(folds):
    experiment = Experiment.create(make_plan("benchmark", datasets=["folds"], epochs=2))

    def replace_it(_):
        save_dataset(replace(folds, splits=folds.splits[::-1]), replace=True)

    with pytest.raises(StoreError, match="replaced"):
        experiment.execute(watch=replace_it)
    assert not any("failed" in row for row in experiment.folder.rows())


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"baseline": "best"}, "baseline must be one of the models, gat and supergat"),
        ({"split": "stored", "splits": 2}, "stores 1 split, and not 2"),
        ({"split": "scaffold"}, "needs molecules"),
        ({"readout": "sum"}, "Readout does nothing on these datasets"),
        ({"heads": [2, 4]}, "from 1 to 16"),
        ({"epoch": 3}, "no setting 'epoch'. Did you mean epochs"),
        ({"tune": True}, "tune must be a whole number"),
        ({"tune": 1, "search": {"dropout": (0, 0.1)}}, "takes a list of names"),
        ({"models": {"mine": Net}}, "go in `own`"),
        ({"heads": 99}, "from 1 to 16"),
        ({"search": "dropout"}, "Give tune"),
        ({"search": "depth", "tune": 2}, "'depth' cannot be added.*layers"),
        ({"search": "dropout", "tune": 2, "dropout": 0.1}, "cannot be searched too"),
        ({"own": {"GAT": Net}}, "already has a model called 'GAT'"),
        ({"own": {"a": Net, "a (λ_E 0)": Linear}}, "is a twin's"),
        ({"models": []}, "at least one model"),
        ({"resume": "example"}, "keeps its settings, so leave out dataset, seeds, epochs"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_saved(home, settings, cause):
    with pytest.raises(supergat.SuperGATError, match=cause):
        benchmark(**settings)
    assert not (home / "experiments").exists()


def test_the_box_plots_have_a_panel_for_each_dataset(folds, tmp_path):
    result = benchmark(["karate", "folds"], seeds=1)
    result.export("boxes", tmp_path / "boxes.pdf")
    saved = Experiment.open(result.id)
    runs = [supergat.compare(name, seeds=1, epochs=4, save=False) for name in ("karate", "folds")]
    drawn, expected = (
        [[box.summary for box in panel.elements if isinstance(box, Box)] for panel in chart.panels]
        for chart in (benchmark_boxes(saved, saved.outcome(), False), boxes_by_dataset(runs))
    )
    assert np.shape(drawn) == (2, 4, 5) and np.allclose(drawn, expected)
    with pytest.raises(StoreError, match="need the weights of supergat"):
        supergat.experiment("reproduce", resume="example").export("boxes", tmp_path / "x.svg")
