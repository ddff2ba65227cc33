"""A molecule that is typed into the explorer, against the run's own molecules and RDKit."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

import supergat
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.split import TRAIN
from supergat.present.explorer.figures import call, graph_scene
from supergat.present.explorer.records import run_record

NEW = "Oc1ccc(Cl)cc1C(=O)NC#N"


@pytest.fixture(scope="module")
def drugs():
    return supergat.open_run("example-drugs")


@pytest.mark.parametrize("replayed", [False, True])
def test_a_typed_molecule_of_the_run_gets_the_runs_own_numbers(drugs, replayed):
    stored = View.of(drugs, graph="paracetamol", shade="contribution", layer=2)
    if replayed:
        stored = stored.changed(epoch=stored.options("epoch")[1])
    typed = stored.changed(smiles=drugs.graph.graphs.smiles[stored.subject])
    expected, scene = graph_scene(stored), graph_scene(typed)
    tables = [pd.DataFrame(each["nodes"]).drop(columns="marked") for each in (scene, expected)]
    pd.testing.assert_frame_equal(*tables, atol=1e-4)
    for panel, stored_panel in zip(scene["panels"], expected["panels"], strict=True):
        verdict = re.sub(", (right|wrong)", "", stored_panel["subtitle"])
        assert panel["subtitle"] == f"{verdict} · new molecule"
        widths = [[line["width"] for line in each["strokes"]] for each in (panel, stored_panel)]
        np.testing.assert_allclose(*widths, rtol=1e-3)


def test_the_most_similar_training_molecule_is_rdkits(drugs):
    graphs = drugs.graph.graphs
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    training = drugs.graph.task.examples_in(TRAIN)
    texts = [NEW, *(graphs.smiles[number] for number in training)]
    new, *known = (generator.GetFingerprint(Chem.MolFromSmiles(text)) for text in texts)
    similarities = DataStructs.BulkTanimotoSimilarity(new, known)
    plain, detail = graph_scene(View.of(drugs, smiles=NEW))["finding"]
    assert plain.startswith(f"For the new molecule {NEW}, ")
    assert f"“{graphs.names[training[np.argmax(similarities)]]}”" in detail
    assert f"Tanimoto similarity {max(similarities):.2f}" in detail


def test_it_takes_the_place_of_the_graph_in_a_link_on_both_sides(drugs):
    query = {"graph": "paracetamol", "smiles": f" {NEW} "}
    view, problems = View.nearest(drugs, query)
    assert not problems and view.pinned().query() == {"smiles": NEW}
    assert call("rewritten", run_record(view), query) == {"smiles": NEW}
    assert view.changed(graph=3).query() == {"graph": drugs.graph.graphs.names[3]}


def test_what_is_no_molecule_is_refused_with_its_cause(drugs, run):
    with pytest.raises(SpecError, match="'C1CC' cannot be read as a molecule"):
        View.of(drugs, smiles="C1CC")
    with pytest.raises(SpecError, match="do not take molecules"):
        View.of(run, smiles="CCO")


def test_a_picture_says_that_it_is_new(drugs, tmp_path):
    path = tmp_path / "new.svg"
    supergat.export_run(drugs, "neighbourhood", path, smiles=NEW, shade="contribution")
    text = html.unescape(path.read_text("utf-8"))
    assert f"contributions in the new molecule {NEW}" in text and "Tanimoto" in text
