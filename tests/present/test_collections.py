"""A graph of a collection as a picture and a file, and the sentences on pooling."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from scipy.spatial.distance import pdist

import supergat
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.present import story
from supergat.present.explorer.figures import graph_scene
from tests.present.export.files import Svg, exported

CLEAR = "#00000000"


@pytest.fixture(scope="module")
def drugs():
    return supergat.open_run("example-drugs")


def rows_of(view, model):
    table = supergat.pooling(view.run, model.name, view.seed)
    return table[table["graph"] == view.run.graph.graphs.names[view.subject]]


@pytest.mark.parametrize("name", ["paracetamol", "aspirin", "caffeine", "letrozole", "amoxicillin"])
def test_a_molecule_is_drawn_with_rdkits_atoms_and_bonds_and_the_runs_weights(drugs, name):
    view = View.of(drugs, graph=name)
    graphs, made = drugs.graph.graphs, graph_scene(view)
    molecule = Chem.MolFromSmiles(graphs.smiles[view.subject])
    Chem.Kekulize(molecule)
    matches = molecule.GetSubstructMatches(Chem.MolFromSmarts("[CX3](=O)[NX3]"))
    marked = {atom for match in matches for atom in match}
    for model, panel in zip(view.pair, made["panels"], strict=True):
        labels = {x["of"]: re.sub("H[₀-₉]*", "", x["text"]) for x in panel["labels"]}
        assert labels == {
            x.GetIdx(): x.GetSymbol() for x in molecule.GetAtoms() if x.GetSymbol() != "C"
        }
        assert len(panel["strokes"]) == 2 * sum(
            x.GetBondTypeAsDouble() for x in molecule.GetBonds()
        )
        assert {n for n, x in enumerate(panel["discs"]) if x["border"]} == marked
        assert [x["fill"] != CLEAR for x in panel["discs"]] == rows_of(view, model)["kept"].tolist()
        drawn = pdist([(x["x"], x["y"]) for x in panel["discs"]])
        stored = pdist(graphs.points[graphs.nodes_of(view.subject)])
        np.testing.assert_allclose(drawn / drawn.max(), stored / stored.max(), atol=1e-3)
    if marked:
        top = rows_of(view, view.right).nlargest(len(marked), "weight")["marked"].sum()
        assert f"has {top} of the {len(marked)} marked atoms" in made["finding"][0]


@pytest.mark.parametrize(("layer", "head"), [(1, 2), (2, None)])
def test_each_half_of_an_edge_is_as_wide_as_the_alpha_of_its_end(pooled, layer, head):
    view = View.of(pooled, graph="g5", layer=layer, head=head)
    graph, own = pooled.graph, pooled.graph.graphs.nodes_of(5)
    table = supergat.attention(pooled, "supergat", 0).query("layer == @layer and graph == 'g5'")
    table = table[table["head"] == head] if head else table
    alpha = table.groupby(["source", "target"])["alpha"].mean()
    edges = [(a, b) for a, b in graph.edges if own.start <= a < own.stop]
    ratios = np.array(
        [
            alpha[j - own.start, i - own.start] * (graph.degrees[i] + 1)
            for a, b in edges
            for j, i in ((b, a), (a, b))
        ]
    ).clip(0.25, 5)
    widths = np.array([x["width"] for x in graph_scene(view)["panels"][1]["strokes"]])
    assert np.ptp(ratios) > 0.05
    np.testing.assert_allclose(widths / widths.sum(), ratios / ratios.sum(), rtol=1e-3)


def test_a_molecule_exports_as_a_picture_and_a_table(drugs):
    words = Svg(exported(drugs, "neighbourhood", "svg", graph="Aspirin")).words
    assert "aspirin" in words and "Pooling weight" in words and "OH" in words.replace("HO", "OH")
    assert exported(drugs, "neighbourhood", "pdf", graph="aspirin").startswith(b"%PDF")
    assert exported(drugs, "neighbourhood", "png", graph="aspirin").startswith(b"\x89PNG")
    table = pd.read_csv(io.BytesIO(exported(drugs, "neighbourhood", "csv", graph="aspirin")))
    view = View.of(drugs, graph="aspirin")
    np.testing.assert_allclose(
        table.filter(like="weight").iloc[:, 1], rows_of(view, view.right)["weight"], atol=1e-5
    )
    with pytest.raises(SpecError, match="aspirin"):
        exported(drugs, "neighbourhood", "svg", graph="asprin")


def test_the_command_line_trains_reports_and_exports(command, tmp_path):
    flags = ["--readout", "attention", "--lambda-p", 2, "--split", "scaffold", "--seeds", 1]
    result = command("train", "drugs", *flags, "--epochs", 2, "--json").json
    run = supergat.open_run(result["run"])
    assert [(x.readout, x.lambda_p) for x in run.spec.arms] == [("attention", 0), ("attention", 2)]
    summary = supergat.summary(run)
    for name in ("roc_auc", "marks_auc"):
        assert [x[name][0] for x in result["models"].values()] == pytest.approx(
            summary[name].tolist()
        )
    assert not command("export", run.id, "--pooling", tmp_path / "pooling.csv").status
    sums = pd.read_csv(tmp_path / "pooling.csv").groupby(["model", "graph"])["weight"].sum()
    assert len(sums) == 2 * 1487 and np.allclose(sums, 1, atol=1e-4)


def cited(view, chart):
    sentence = story.headline(view, chart).plain
    return [float(x.replace("−", "-")) for x in re.findall(r"[−+]?\d[\d.]*\b", sentence)]


def drawn(view, chart, title, panel=0):
    (mark,) = (x for x in story.chart(view, chart).panels[panel].elements if x.name == title)
    return np.asarray(mark.y)


@pytest.mark.parametrize("pair", [("gat", "supergat"), ("supergat", "gat")])
def test_every_headline_on_pooling_cites_its_picture(pooled, pair):
    view = View.of(pooled, left=pair[0], right=pair[1])
    titles = [view.right.title, view.left.title]
    means = [100 * drawn(view, "agreement", title)[0] for title in titles]
    assert cited(view, "agreement") == pytest.approx(means, abs=0.51)
    means = [drawn(view, "stability", title)[0] for title in titles]
    assert cited(view, "stability") == pytest.approx(means, abs=0.0051)
    assert pooled.metric.name == "roc_auc"  # which is written with three digits
    means = [x for title in titles for x in drawn(view, "controls", title)[:2]]
    assert cited(view, "controls") == pytest.approx(means, abs=0.00051)
    orders = ("At random", "Most attended first")
    means = [drawn(view, "deletion", x, panel)[1] for panel in (1, 0) for x in orders]
    assert cited(view, "deletion") == pytest.approx([means[0], 10, *means[1:]], abs=0.00051)


def test_gates_that_look_alike_are_not_ranked_in_a_headline(drugs):
    view = View.of(drugs, graph="aspirin")
    assert rows_of(view, view.right)["weight"].max() < -0.95
    assert "SuperGAT gives every atom a gate near −1.0" in graph_scene(view)["finding"][0]
