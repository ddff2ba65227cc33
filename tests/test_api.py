"""What all public functions have in common."""

import inspect
import re
import warnings
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.nn import GATConv

import supergat
from supergat.analysis.results.notices import notices
from supergat.core.errors import SpecError
from supergat.models.table import MODELS
from supergat.runs.spec import SETTINGS
from tests.graphs import random_graph
from tests.recorded import directed_data, record, two_layers


def test_an_id_or_a_file_stands_for_a_run(tmp_path):
    run, path = supergat.compare(random_graph(), seeds=1, epochs=2), tmp_path / "a.supergat"
    supergat.export_run(run.id, "bundle", path)
    for given in (run.id, path, str(path)):
        for function in (supergat.summary, supergat.controls, supergat.attention):
            assert function(given).equals(function(run))
        assert supergat.verdict(given) == supergat.verdict(run)
        assert supergat.plot(given) == supergat.plot(run)
    assert len(record({"mine": two_layers(11)}, run.to_pyg(), beside=run.id).models) == 3
    with pytest.raises(SpecError, match="not int"):
        supergat.summary(3)


def test_numpys_error_state_changes_nothing():
    data, model = directed_data(), two_layers()
    data.x *= 1000  # so that probabilities underflow
    usual = record({"mine": model}, data, save=False)
    with np.errstate(all="raise"):
        strict = record({"mine": model}, data, save=False)
        assert supergat.plot(strict, "entropy") == supergat.plot(usual, "entropy")
        assert set(np.geterr().values()) == {"raise"}


def test_a_run_carries_what_a_conversion_changed(command):
    data = directed_data(edge_attr=None)
    graph = supergat.import_graph("mine", data)
    assert len(graph.changes) == 2
    for given in (data, "mine"):
        run = supergat.open_run(supergat.compare(given, seeds=1, epochs=2).id)
        assert run.notes == graph.changes and set(run.notes) <= set(notices(run, run.models))
        assert ". " not in supergat.verdict(run)
    run = record({"mine": two_layers()}, data)
    assert run.notes[0] in notices(run, run.models) and ". " not in supergat.verdict(run)
    printed = command("train", "mine", "--seeds=1", "--epochs=2").out
    assert all(change in printed for change in graph.changes)


def test_notices_reach_python_a_notebook_and_latex(tmp_path):
    class Constant(torch.nn.Linear):
        def forward(self, x, edge_index):
            return 0 * super().forward(x)

    own = {"first": GATConv, "constant": Constant}
    with pytest.warns(UserWarning) as warned:
        run = supergat.compare("karate", own=own, seeds=1, epochs=3)
    below, cut_off = (str(warning.message) for warning in warned)
    assert "constant" in below and "is below" in below and "still improved" in cut_off
    assert {warning.filename for warning in warned} == {__file__}
    assert below in run._repr_html_() and cut_off in run._repr_html_()
    for title in (True, False):
        supergat.export_run(run, "summary", tmp_path / "a.tex", title=title)
        under_table = (tmp_path / "a.tex").read_text().partition("bottomrule")[2]
        words = " ".join(re.findall(r"\{l\}\{(.*)\} ", under_table))
        assert below.replace("%", r"\%") in words and cut_off in words
    with warnings.catch_warnings(action="error"):
        supergat.verdict(run.id)  # each notice is given once
    for function in (supergat.summary, supergat.verdict):
        with pytest.warns(UserWarning) as warned:
            function(replace(run, id=function.__name__))  # as in a later program
        assert [str(warning.message) for warning in warned] == [below, cut_off]


@pytest.mark.parametrize(
    ("models", "names"),
    [("gat", ["gat"]), ("gcn, gat", ["gcn", "gat"]), (iter(["mlp"]), ["mlp"])],
)
def test_models_may_be_one_name(models, names):
    run = supergat.compare(random_graph(), models=models, seeds=np.int64(2), epochs=1, save=False)
    assert [model.name for model in run.models] == names and run.seeds == (0, 1)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (
            lambda: supergat.import_graph("a", "a.csv", label=["x"]),
            "label must be one name, not list",
        ),
        (lambda: supergat.import_graph("a", "a.csv", features=[["x"]]), "Each of features"),
        (lambda: supergat.import_graph(None, "a.csv"), "name must be text, not NoneType"),
        (lambda: supergat.compare("karate", seeds=2.5), "seeds must be a whole number"),
        (lambda: supergat.compare("karate", save="False"), "save must be True or False"),
        (lambda: supergat.compare("karate", spec=[1]), "spec must be a dictionary"),
        (lambda: supergat.compare("karate", readout=["sag"]), "readout must be one of"),
        (lambda: supergat.record({}, "karate", forward="x"), "forward must be a function"),
        (lambda: supergat.attention("example", ["gat"]), "model must be text"),
        (lambda: supergat.plot("example", layer=[1]), "layer must be a whole number"),
        (lambda: supergat.export_run("example", "boxes", 3), "path must be a file's path"),
        (lambda: supergat.experiment(["sweep"], "karate"), "kind must be text"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(call, words):
    with pytest.raises(SpecError, match=words):
        call()


@pytest.mark.parametrize("name", [name for name in supergat.__all__ if name.islower()])
def test_help_explains_every_argument(name):
    function = getattr(supergat, name)
    listed = re.findall(r"^    \**(\w+): ", inspect.getdoc(function).partition("Raises")[0], re.M)
    assert listed == list(inspect.signature(function).parameters)


def test_compare_names_every_setting_and_model():
    assert set(SETTINGS) <= set(inspect.signature(supergat.compare).parameters)
    assert set(MODELS) <= set(re.findall(r"[\w-]+", supergat.compare.__doc__))
