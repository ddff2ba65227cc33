"""What notebooks get from the Python functions. tests/app/browser has the pictures at work."""

import json
import re
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest
from torch_geometric.data import Data

import supergat
from supergat.core.errors import SpecError
from supergat.experiments.catalogue import Experiment

EXAMPLE = Path(__file__).parents[2] / "examples" / "your_own_model.ipynb"


def test_the_example_notebook_runs(slow, tmp_path):
    notebook = nbformat.read(EXAMPLE, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    for cell in notebook.cells:  # what is checked below does not depend on how well they learn
        cell.source = re.sub(r"epochs=\d+", "epochs=5", cell.source)
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    run, verdict, view, controls, *_ = (str(x.data) for x in outputs if "execution_count" in x)
    assert "<iframe" in view and "shuffled" in controls and "<img" in run
    assert "cosine" in verdict and "over 5 seeds" in verdict
    table = (tmp_path / "results.tex").read_text()
    assert table.count(r"\,$\pm$") == 4 * 3 and r"cosine ($\lambda_E$ 0)" in table
    assert (tmp_path / "differences.pdf").read_bytes().startswith(b"%PDF")


def test_a_large_view_stays_under_5_mb_and_says_what_it_left_out():
    generator, nodes = np.random.default_rng(0), 3000
    edges = np.stack([generator.integers(nodes, size=30 * nodes), np.arange(nodes).repeat(30)])
    alpha = generator.dirichlet(np.ones(30), (nodes, 8)).transpose(0, 2, 1).reshape(-1, 8)
    data = Data(num_nodes=nodes, node_names=[f"{n} '\"<&ü" * 6 for n in range(nodes)])
    view = supergat.view(supergat.record({"mine": [(edges, alpha)] * 2}, data, save=False), 7)
    assert 3e6 < len(json.dumps(view._repr_html_())) < 5e6
    assert "of the 3,000 nodes, the nearest first" in view.note


def test_a_view_gives_up_other_models_before_any_node():
    foldoc = supergat.open_run("example-foldoc")
    assert supergat.view(foldoc).note.endswith("it holds only the two shown.")
    with pytest.raises(SpecError, match=r"needs at least \d.\d megabytes"):
        supergat.view(foldoc, megabytes=1)


def test_a_small_view_leaves_nothing_out(run):
    assert supergat.view(run, node=7).note == "test, seed 0."
    with pytest.raises(SpecError, match="99"):
        supergat.view(run, node=99)
    with pytest.raises(SpecError, match="None of these models has attention"):
        supergat.view(run, left="gcn", right="mlp")


def test_an_experiment_from_python_is_that_of_the_command(command):
    result = supergat.experiment("sweep", "karate", values=[1, 4], seeds=2, epochs=5)
    printed = command("sweep", "karate", "--values=1,4", "--seeds=2", "--epochs=5", "--json").json
    same = Experiment.open(printed["experiment"]).outcome()
    assert result.id != printed["experiment"] and result.sentence == same.sentence
    assert result.table.equals(same.table) and result.chart.data


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("swept", {}, "Unknown experiment 'swept'. Choose from benchmark"),
        ("sweep", {"seed": 2}, "seed"),
        ("links", {"size": "huge"}, "Unknown size"),
    ],
)
def test_a_wrong_experiment_is_refused_before_it_is_saved(kind, settings, message, home):
    with pytest.raises(SpecError, match=message):
        supergat.experiment(kind, "karate", **settings)
    assert not list(home.rglob("experiment.json"))
