import subprocess
import sys
from pathlib import Path

import pytest

import supergat
from supergat.analysis.baselines import floors

FIXTURES = Path(__file__).parents[1] / "fixtures"
QUICK = ("--seeds", 2, "--epochs", 3, "--json")


def test_import_train_export_and_manage(command, tmp_path):
    files = (FIXTURES / "ties.csv", "--nodes", FIXTURES / "people.csv")
    imported = command("import", "mine", *files, "--id", "ID", "--label", "group", "--json").json
    assert [imported[key] for key in ("name", "nodes", "edges", "classes")] == ["mine", 10, 8, 2]
    assert command("datasets", "--json").json[-1]["name"] == "mine"
    trained = command(
        "train", "Mine", "--models", "GAT, supergat,gcn", "--device", "cpu", *QUICK
    ).json
    assert trained["device"] == "cpu" and trained["train_seconds"] > 0
    assert trained["models"]["gcn"]["epochs"] == [3, 3]
    assert len(trained["models"]["gat"]["test_accuracy"]) == 2
    majority, propagation = floors(supergat.open_run(trained["run"]).graph).values()
    assert trained["baselines"] == {"majority": majority, "propagation": propagation}
    assert list(trained["baselines"]) == ["majority", "propagation"]
    exports = ("--bundle", tmp_path / "run.supergat", "--same-class", tmp_path / "chart.svg")
    assert len(command("export", trained["run"], *exports, "--json").json) == 2
    listed = command("runs", "--add", exports[1], "--delete", trained["run"], "--json").json
    assert [line["status"] for line in listed] == ["saved"] * 8 and listed[0]["id"] != trained[
        "run"
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        ("reproduce", "--datasets", "karate", "--models", "gat,supergat"),
        ("tune", "karate", "--trials", 2),
        ("sweep", "karate", "--parameter", "p-e", "--values", "0.5,1"),
        ("sweep", "karate", "--parameter", "heads", "--values", "1,2"),
        ("sweep", "karate", "--parameter", "inductive", "--values", "false,true"),
        ("links", "karate", "--models", "gatv2,supergat-v2"),
        ("sweep", "karate", "--parameter", "layers", "--values", "1,3", "--model", "supergat-v2"),
        ("sweep", "karate", "--parameter", "residual", "--values", "false,true"),
        ("splits", "karate", "--splits", 2),
        ("false-edges", "karate"),
    ],
)
def test_experiments(command, arguments, tmp_path):
    result = command(*arguments, *QUICK).json
    assert result["status"] == "finished" and len(result["table"]) >= 2
    shown = command("experiments", result["experiment"], "--resume", "--table", tmp_path / "t.tex")
    assert result["sentence"] in shown.out and "tabular" in (tmp_path / "t.tex").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train nowhere", "Unknown dataset"),
        ("train karate --heads 99", "heads"),
        ("train karate --heads many", "--heads"),
        ("train karate --device tpu", "Unknown device"),
        ("train karate --nonsense", "--nonsense"),
        ("train karate --spec {", "JSON"),
        ("export gone --attention a.csv", "no run"),
        ("export example", "Say what to export"),
        ("import x missing.csv", "missing.csv"),
        ("sweep karate --parameter colour", "colour"),
        ("sweep karate --metric rmse", "its metric is accuracy"),
        ("tune karate --storage nonsense", "database"),
    ],
)
def test_errors_are_one_line_on_stderr(command, arguments, cause):
    result = command(*arguments.split(), "--json")
    assert result.status and not result.out and result.err.count("\n") == 1 and cause in result.err


def test_looking_at_a_run_imports_no_torch():
    script = """
import supergat, sys
supergat.plot(supergat.open_run("example"), "boxes")
print("torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_a_terminal_without_greek_still_gets_the_output(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    script = "from supergat.cli import main; main()"
    assert rb"\u03bb_E" in subprocess.check_output([sys.executable, "-c", script, "runs"])
