import io
import json
import re
import shlex
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from safetensors.torch import load
from scipy.special import expit

import supergat
from supergat.core.errors import SpecError
from supergat.models.table import MODELS
from supergat.present.export import recipe
from supergat.runs.spec import RunSpec
from tests import oracles
from tests.present.export.files import dense_attention, exported


@pytest.mark.parametrize("model", MODELS)
def test_weights_load_into_pygs_layers_and_predict_the_same(run, model):
    network = oracles.PyGNetwork(run.graph, run.spec.arm(model))
    network.load_state_dict(load(exported(run, "weights", model=model, seed=1)))
    table = pd.read_csv(io.BytesIO(exported(run, "predictions", model=model, seed=1)))
    np.testing.assert_allclose(
        table.filter(like="p("), network(run.graph).softmax(1).detach(), atol=1e-5
    )


def test_the_attention_file_holds_the_dense_equations_values(run):
    table = pd.read_csv(io.BytesIO(exported(run, "attention")))
    assert " ".join(table) == "model seed layer head source target e alpha phi"
    assert len(table) == len(oracles.ATTENTIVE) * 3 * (3 + 2) * run.graph.looped.nnz
    for (model, seed, layer), rows in table.groupby(["model", "seed", "layer"]):
        e, alpha, logits = dense_attention(run, model, seed, layer)
        at = (rows["target"], rows["source"], rows["head"] - 1)
        assert len(set(zip(*at, strict=True))) == np.count_nonzero(alpha) == len(rows)
        np.testing.assert_allclose(rows["e"], e[at], atol=1e-4)
        np.testing.assert_allclose(rows["alpha"], alpha[at], atol=1e-5)
        if not run.model(model).probed:  # a probe is fitted afterwards, by the analysis
            np.testing.assert_allclose(rows["phi"], expit(logits[at[:2]]), atol=1e-4)


def test_graphml_holds_both_models_attention(hostile):
    centre = hostile.graph.node_ids[1]
    network = nx.read_graphml(
        io.BytesIO(exported(hostile, "neighbourhood", "graphml", node=centre))
    )
    for model in ("gat", "supergat"):
        assert network.in_degree(centre, weight=f"{model} alpha") == pytest.approx(1)


@pytest.mark.parametrize("what", ["attention", "predictions"])
def test_no_csv_cell_is_a_formula(hostile, what):
    cells = pd.read_csv(io.BytesIO(exported(hostile, what)), dtype=str, header=None).stack()
    assert not cells.str.startswith("=").any() and (cells == "'=SUM(A1:A2)").any()


@pytest.mark.parametrize(
    "settings", [{"heads": 3}, {"models": ["mlp", "supergat-mx", "supergat"], "seeds": [4, 2]}]
)
def test_the_exported_command_and_python_repeat_the_run(settings, command):
    run = supergat.compare("karate", **{"seeds": 2, "epochs": 4} | settings)
    assert ("--spec" in recipe.command(run)) == ("models" in settings)
    names = {}
    exec(recipe.python(run), names)
    by_command = supergat.open_run(
        command(*shlex.split(recipe.command(run))[1:], "--json").json["run"]
    )
    for again in (names["run"], by_command):
        np.testing.assert_equal(
            [x.history.values for x in again.replicas], [x.history.values for x in run.replicas]
        )


def test_the_command_holds_nothing_that_a_shell_would_read_its_own_way(run):
    arm = run.spec.arms[0].changed(variant="λ=1 \"a\" 'b' $c `d` %e! \\")
    odd = replace(run, spec=run.spec.changed(arms=[*run.spec.arms, arm]))
    line = recipe.command(replace(odd, graph=replace(run.graph, name="$(x)")))
    assert re.fullmatch(r'supergat train __x_ --spec "[^"$`!%]+"', line) and line.isascii()
    assert RunSpec(**json.loads(shlex.split(line)[-1].replace("'", '"'))) == odd.spec


@pytest.mark.parametrize("what", ["command", "python"])
def test_what_repeats_a_stopped_run_says_that_it_cannot(run, what):
    assert b"stopped" not in exported(run, what)
    assert exported(replace(run, stopped=True), what).startswith(b"# This run was stopped early")


def test_a_failed_export_leaves_no_file(run, tmp_path):
    for what, name, selection in [
        ("attention", "a.csv", {"seed": 9}),
        ("boxes", "a.gif", {}),
        ("boxes", "a.pdf", {"width": 0}),
        ("x", "a", {}),
    ]:
        with pytest.raises(SpecError):
            supergat.export_run(run, what, tmp_path / name, **selection)
    assert not list(tmp_path.iterdir())
