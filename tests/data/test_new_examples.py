"""New examples get the features that the trained ones got, and nothing is fitted again."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from supergat.core.errors import DataError
from supergat.core.notes import NoteKind, of_kind
from supergat.data.catalogue import load_dataset
from supergat.data.graph_file import graph_bytes, read_graph
from supergat.data.importing.choices import Log
from supergat.data.importing.read.upload import Upload
from supergat.data.new_examples import new_collection, read_new, typed_molecule
from tests.data.people import people
from tests.imports import read


def imported(edges, table):
    graph = read(edges.to_csv(index=False), table.to_csv(index=False))
    return read_graph(io.BytesIO(graph_bytes(graph)), "The graph")


def test_the_encoder_gives_the_features_that_the_libraries_give():
    edges, table = people()
    graph = imported(edges, table)
    numbers = np.c_[table.age, list(map(json.loads, table.place))]
    expected = np.c_[
        np.nan_to_num((numbers - np.nanmean(numbers, 0)) / np.nanstd(numbers, 0)),
        pd.get_dummies(table.town),
        TfidfVectorizer().fit_transform(table.motto).toarray(),
        [[tag in cell for tag in ("art", "chess", "golf")] for cell in table.hobbies],
    ]
    np.testing.assert_allclose(graph.features.toarray(), expected, atol=1e-6)
    few = table.iloc[[5, 0, 1], ::-1].drop(columns="class")
    new = read_new(graph, edges[:1], few, Log())
    assert new.names == ["Person 5", "Person 0", "Person 1"]
    assert np.array_equal(new.graph.features.toarray(), graph.features.toarray()[[5, 0, 1]])


def test_a_table_in_other_units_is_another_graph_to_the_store():
    edges, table = people()
    first = imported(edges, table)
    second = imported(edges, table.assign(age=table.age * 2))
    assert (first.features != second.features).nnz == 0
    assert first.fingerprint != second.fingerprint


def test_a_typed_molecule_is_like_the_stored_one():
    graph = load_dataset("log-solubility")
    number = graph.graphs.names.index("salicylic acid")
    stored = graph.of_graphs(np.array([number]))
    typed = typed_molecule(graph, f" {graph.graphs.smiles[number]}\n")
    assert (typed.features != stored.features).nnz == 0
    assert np.array_equal(typed.edges, stored.edges)
    assert np.ptp(typed.graphs.points) > 3
    assert (typed.scale, typed.measurement_name) == (graph.scale, "log S")
    assert not typed.task.labelled.any()
    assert typed_molecule(load_dataset("drugs"), "O").class_names == ("no amide", "amide")
    for text in ("", "aspirin", "C1CC", "No data"):
        with pytest.raises(DataError, match="cannot be read as a molecule"):
            typed_molecule(graph, text)


def test_a_new_collection_leaves_out_what_is_no_molecule_and_says_so():
    graph = new_collection(load_dataset("drugs"), ["CCO", "what", "CCO"])
    assert graph.graphs.names == ("CCO", "CCO (2)")
    assert "1 of the 3 molecules, first number 2" in of_kind(graph.notes, NoteKind.LEFT_OUT)[0]


@pytest.mark.parametrize(
    ("file", "content", "texts", "names"),
    [
        ("a.csv", "smiles\nCCO\n", ["CCO"], [""]),
        ("a.csv", "SMILES\nC\nno idea\n\nCC\nCC\n", ["C", "no idea", "", "CC", "CC"], [""] * 5),
        ("a.csv", "Made in May\n\nsmiles\nCCO\nCCN\n", ["CCO", "CCN"], ["", ""]),
        ("a.txt", "CCO\nCCN\n", ["CCO", "CCN"], ["", ""]),
        ("a.csv", "name,structure\nethanol,CCO\n", ["CCO"], ["ethanol"]),
        ("a.csv", "id;smiles\nA1;CCO\nA2;\n", ["CCO", ""], ["A1", "A2"]),
        ("a.smi", "CCO ethanol\nCC(=O)O acetic acid\n", ["CCO", "CC(=O)O"], None),
    ],
)
def test_each_row_of_a_short_file_is_read(file, content, texts, names):
    new = read_new(load_dataset("drugs"), Upload(file, content.encode()), None, Log())
    assert new.texts == texts
    assert new.names == (names or ["ethanol", "acetic acid"])
