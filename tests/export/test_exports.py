import io
import shlex
import xml.etree.ElementTree as ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from safetensors.torch import load

import supergat
from supergat.errors import SpecError
from supergat.export import recipe
from supergat.export.files import Selection, content
from supergat.export.tables import latex
from supergat.figures.of_run import CHARTS
from supergat.models import MODELS
from tests import oracles
from tests.graphs import hostile_graph


def exported(run, what, kind="", **selection):
    return b"".join(content(run, what, kind, Selection(**selection)))


@pytest.fixture(scope="module")
def hostile():
    return supergat.compare(hostile_graph(), seeds=2, epochs=3, save=False)


@pytest.mark.parametrize("model", MODELS)
def test_weights_load_into_pygs_layers_and_predict_the_same(run, model):
    network = oracles.PyGNetwork(run.graph, run.spec.arm(model))
    network.load_state_dict(load(exported(run, "weights", model=model, seed=1)))
    table = pd.read_csv(io.BytesIO(exported(run, "predictions", model=model, seed=1)))
    np.testing.assert_allclose(
        table.filter(like="p("), network(run.graph).softmax(1).detach(), atol=1e-5
    )


def test_the_attention_file_covers_every_model_with_attention(run):
    table = pd.read_csv(io.BytesIO(exported(run, "attention")))
    assert " ".join(table) == "model seed layer head source target e alpha phi"
    assert len(table) == len(oracles.ATTENTIVE) * 3 * (3 + 2) * run.graph.looped.nnz


@pytest.mark.parametrize("what", [*CHARTS, "neighbourhood"])
def test_pictures(hostile, what):
    assert np.asarray(Image.open(io.BytesIO(exported(hostile, what, "png")))).std() > 5
    words = " ".join(ElementTree.fromstring(exported(hostile, what, "svg")).itertext())
    assert "SuperGAT" in words
    if what in ("classes", "neighbourhood"):
        assert "<b>bold</b>" in words and r"$\alpha^$" in words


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


def test_latex_is_escaped():
    table = pd.DataFrame({"a_b": [r"[1] 5% & \input{x}"], "λ": [-0.12345]})
    assert r"a\_b & $\lambda$ \\" in latex(table)
    assert r"{[}1{]} 5\% \& \textbackslash{}input\{x\} & $-0.1235$ \\" in latex(table)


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
            [x.history for x in again.replicas], [x.history for x in run.replicas]
        )


def test_a_failed_export_leaves_no_file(run, tmp_path):
    for what, name, selection in [
        ("attention", "a.csv", {"seed": 9}),
        ("boxes", "a.pdf", {}),
        ("x", "a", {}),
    ]:
        with pytest.raises(SpecError):
            supergat.export_run(run, what, tmp_path / name, **selection)
    assert not list(tmp_path.iterdir())
