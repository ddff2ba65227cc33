"""What a benchmark says of its rows, and the older experiments that open as benchmarks."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from supergat.core.words import percent, points
from supergat.experiments.catalogue import Experiment
from supergat.experiments.cell_runs import cell_run
from supergat.experiments.kinds import make_plan
from supergat.present.benchmark_tables import paper_table
from supergat.present.charts.of_benchmark import differences_chart
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.export import paper

FIXTURES = Path(__file__).parents[2] / "fixtures"
WOBBLE = np.array([-0.001, 0.001, 0, 0])


def rows_of(accuracies, dataset="karate", uniform=None):
    return [
        {"dataset": dataset, "model": model, "seed": seed, "kept_epoch": 1}
        | {"test_accuracy": accuracy, "val_accuracy": 0.5}
        | ({"with_uniform_alpha": uniform[model][seed]} if uniform else {})
        for model, by_seed in accuracies.items()
        for seed, accuracy in enumerate(by_seed)
    ]


def plan_of(models, datasets=("karate",), seeds=4, kind="benchmark"):
    return make_plan(kind, datasets=datasets, models=models, seeds=seeds)


@pytest.mark.parametrize("seed", range(5))
def test_bold_is_the_best_and_whatever_a_paired_test_cannot_tell_from_it(seed):
    rng = np.random.default_rng(seed)
    models = ["mlp", "gcn", "uniform", "gatv2", "gat"]
    luck = rng.normal(0, 0.05, 6)  # which pairing removes
    accuracies = {name: rng.uniform(0.7, 0.72) + luck + rng.normal(0, 0.005, 6) for name in models}
    report = plan_of(models, seeds=6).summed_up(rows_of(accuracies))
    best = max(accuracies.values(), key=np.mean)
    tied = [x is best or stats.ttest_rel(x, best).pvalue >= 0.05 for x in accuracies.values()]
    assert report.table["best"].tolist() == tied
    rows = [line for line in paper.latex(paper_table(report)).splitlines() if r"\,$\pm$" in line]
    assert [r"\textbf" in line for line in rows] == tied
    for line, values in zip(rows, accuracies.values(), strict=True):
        figures = [f"{100 * x:.1f}" for x in (values.mean(), values.std(ddof=1))]
        assert re.findall(r"\d+\.\d", line) == figures


def test_two_seeds_rank_nothing_and_tie_nothing():
    report = plan_of(["gat", "supergat"], seeds=2).summed_up(
        rows_of({"gat": [0.7, 0.8], "supergat": [0.8, 0.75]})
    )
    assert report.sentence.startswith("Two seeds are too few to rank")
    assert report.table["best"].tolist() == [False, True]
    assert "too few runs to say which others tie" in paper_table(report).protocol[-1]


def test_a_model_that_is_equally_far_behind_in_each_of_a_few_seeds_is_not_bold():
    rows = rows_of({"gat": [1.0] * 3, "supergat": [0.5] * 3})
    report = plan_of(["gat", "supergat"], seeds=3).summed_up(rows)
    assert report.table["best"].tolist() == [True, False]


def test_a_lead_that_the_twin_shares_is_not_put_down_to_supervision():
    plan = plan_of(["gat", "supergat"], ["citeseer"], kind="reproduce")
    accuracies = {"gat": 0.7 + WOBBLE, "gat (same λ_2)": 0.8 + WOBBLE, "supergat": [0.8] * 4}
    report = plan.summed_up(rows_of(accuracies, "citeseer"))
    assert report.cautions[0].startswith("λ_E is below 0.05 for SuperGAT on CiteSeer")
    plain, detail = report.finding
    assert plain.startswith("SuperGAT is more accurate than GAT: +10.00 points")
    assert "without supervision, SuperGAT is not detectably different on CiteSeer" in detail


def test_wins_losses_and_the_uniform_control_are_counted_over_datasets():
    twin = "supergat-mx (λ_E 0)"
    plan = plan_of(["supergat", "supergat-mx"], ["karate", "spam"])
    level = {"gat": 0.7 + WOBBLE, twin: 0.7 + WOBBLE, "supergat": [0.7] * 4}
    gain = level | {"supergat-mx": [0.75] * 4}
    rows = rows_of(gain | {"supergat": [0.6] * 4}, "karate", uniform=gain)
    rows += rows_of(gain, "spam", uniform=level | {"supergat-mx": [0.7] * 4})
    plain, detail = plan.summed_up(rows).finding
    assert plain.endswith(
        "SuperGAT is behind on 1 of 2 datasets; SuperGAT-MX is ahead on 2 of 2 datasets."
    )
    assert "1 of the 2 gains over a twin can still be detected" in detail


@pytest.mark.parametrize(
    "accuracies",
    [
        {"gat": [0.7, 0.8]},
        {"supergat": [0.7, 0.8]},
        {"gat": [0.7], "supergat": [None, 0.8]},
    ],
)
def test_nothing_is_invented_for_cells_without_a_seed_in_common(accuracies):
    rows = [row for row in rows_of(accuracies) if row["test_accuracy"]]
    report = plan_of(["gat", "supergat"]).summed_up(rows)
    assert report.sentence == "No two models can be compared."
    assert report.table["minus_baseline"].isna().all()
    shown = paper.as_lines(paper_table(report, details=True))
    assert not re.search(r"\bnan\b", shown) and "* Over fewer runs than planned." in shown
    assert plotly_json(differences_chart(report))["data"]


def test_the_chart_has_each_interval_and_does_not_spend_its_axis_on_a_model_far_behind():
    accuracies = {"mlp": [0.4] * 4, "gat": 0.7 + WOBBLE, "supergat": [0.71] * 4}
    (panel,) = differences_chart(plan_of(list(accuracies)).summed_up(rows_of(accuracies))).panels
    assert panel.y.names == ["SuperGAT", "MLP"]
    assert panel.x.least == pytest.approx((-2.32, 2))
    mlp, supervised = panel.elements[1:3]
    assert (mlp.symbol, mlp.labels, mlp.y) == ("triangle-left", ["−30.00"], [1])
    low, high = stats.ttest_rel(accuracies["supergat"], accuracies["gat"]).confidence_interval()
    assert [*supervised.x, *supervised.x_error] == pytest.approx([1, 50 * (high - low)])


def test_the_shipped_table_2_opens_with_every_run_and_the_published_figures_apart():
    example = Experiment.open("example")
    report = example.outcome()
    assert example.status == "finished" and report.table["runs"].sum() == len(example.rows())
    ours, as_published = paper_table(report).sections
    assert as_published.heading == "As published (Kim and Oh, 2019)"
    assert [entry.mean for entry in dict(as_published.rows)["GAT"]] == ["83.0", "72.5", "79.0"]
    means = example.rows().groupby(["model", "dataset"])["test_accuracy"].mean()["gat"]
    expected = [f"{100 * means[name]:.1f}" for name in ("cora", "citeseer", "pubmed")]
    assert [entry.mean for entry in dict(ours.rows)["GAT"]] == expected


def test_an_older_experiment_of_splits_resumes_with_the_same_splits_and_seeds(home):
    shutil.copytree(FIXTURES / "format-2", home)
    older = Experiment.open("splits")
    before = older.outcome().runs()
    (older.folder.path / "parts" / "split-1.json").write_text("damaged")
    assert older.status == "unfinished"
    older.execute(device="cpu")
    after = older.outcome().runs()
    assert older.status == "finished" and after[before.columns].equals(before)
    assert "they speak of further splits" in older.outcome().protocol[-1]


def test_a_benchmark_of_format_4_still_opens(home):
    """Never regenerate this folder. It is tuned, has two splits, an own model and a failed cell."""
    shutil.copytree(FIXTURES / "format-4-benchmark", home)
    expected = json.loads((home / "expected.json").read_text("utf-8"))
    saved = Experiment.open(expected["experiment"])
    table = saved.outcome().table.set_index("model")
    assert table["mean"].dropna().to_dict() == pytest.approx(expected["means"])
    assert "ZeroDivisionError" in table["failed"]["bad"] and not saved.folder.damaged(thorough=True)
    assert [model.name for model in cell_run(saved, "karate", "mine", 1).models] == ["mlp", "mine"]


def test_an_older_table_of_datasets_with_different_metrics_stays_in_accuracy(home):
    bases = [
        {"name": name, "kind": "nodes", "recipe": "many labels", "metric": metric, "spread": None}
        for name, metric in (("two", "roc_auc"), ("three", "accuracy"))
    ]
    plan = {"kind": "table", "seeds": 1, "epochs": 3, "metric": None, "bases": bases}
    plan |= {"datasets": ["two", "three"], "models": ["supergat-mx"], "other_seeds": None}
    folder = home / "experiments" / "older"
    folder.mkdir(parents=True)
    (folder / "experiment.json").write_text(json.dumps({"created": "", "plan": plan, "format": 4}))
    cells = Experiment.open("older").plan.cells
    assert [(cell.name, cell.metric.name) for cell in cells] == [("supergat-mx", "accuracy")] * 2


def test_the_manual_has_the_shipped_studys_figures():
    study = Experiment.open("example-supervision")
    report = study.outcome()
    assert study.status == "finished" and set(report.table["runs"]) == {20}
    assert "λ_E (at least 0.5)" in " ".join(report.protocol)
    manual = (FIXTURES.parents[1] / "docs" / "results.md").read_text("utf-8")
    runs = report.runs().set_index(["model", "dataset"]).sort_index()["test"]
    datasets = ("cora", "citeseer", "pubmed", "foldoc")
    for model, twin in dict(report.table[["model", "twin"]].values).items():
        start = f"| {report.titles[model]} | "
        means = [
            f"{percent(runs[model, x].mean())[:-1]} ± {100 * runs[model, x].std():.1f}"
            for x in datasets
        ]
        assert start + " | ".join(means) in manual.replace("**", "")
        if twin:
            cells = []
            for dataset in datasets:
                ours, theirs = runs[model, dataset].to_numpy(), runs[twin, dataset].to_numpy()
                low, high = stats.ttest_rel(ours, theirs).confidence_interval()
                cells.append(f"{points((ours - theirs).mean())} ({points(low)} to {points(high)})")
            assert start + " | ".join(cells) in manual
