import csv
import io
import pickle
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from scipy import sparse

import supergat
from supergat.core import limits
from supergat.core.errors import SuperGATError
from supergat.data.importing.choices import Columns, ReadOptions
from supergat.data.importing.pipeline import read_any
from supergat.data.importing.read.upload import Upload

FIXTURES = Path(__file__).parents[1] / "fixtures"
TIES = (FIXTURES / "ties.csv").read_text("utf-8")
PEOPLE = (FIXTURES / "people.csv").read_text("utf-8").replace("group", "class")


def read(edges=TIES, nodes=PEOPLE, names=("ties.csv", "people.csv"), **columns):
    files = [
        content and Upload(name, content.encode() if isinstance(content, str) else content)
        for name, content in zip(names, (edges, nodes), strict=True)
    ]
    return read_any("g", *files, Columns(**columns), ReadOptions())


def counts(graph):
    return graph.num_nodes, graph.num_edges, graph.num_classes


def rows(text):
    return list(csv.reader(io.StringIO(text)))


def written(table, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(table)
    return buffer.getvalue()


def workbook(**sheets):
    book, buffer = Workbook(), io.BytesIO()
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        for row in table:
            sheet.append([float(x) if x[:1] in "23456" and x else x or None for x in row])
    book.save(buffer)
    return buffer.getvalue()


def npz(**arrays):
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def test_the_clean_files():
    graph = read()
    assert counts(graph) == (10, 8, 2) and graph.node_ids[:3] == ("007", "7", "NA")
    assert graph.node_names[1] == "Lee, Ann" and graph.class_names == ("blue", "green")
    assert graph.labels.tolist() == [1, 0, 1, 0, 1, 0, 1, 0, -1, -1]
    ages = np.array([31.5, 45, 28.25, 52, 39, 61.75, 24, 47])
    features = graph.features.toarray()
    np.testing.assert_allclose(
        features[:9, 0], np.insert((ages - ages.mean()) / ages.std(), 4, 0), atol=1e-6
    )
    assert features.shape == (10, 4) and features[0, 1:].tolist() == [1, 0, 0]
    for note in (
        *("1 self-loop", "1 duplicate", "1 reversed", "1 missing number", "11 edge rows: weight"),
        *(
            "1 node(s) appear only in the edges",
            "1 node(s) have no edges",
            "2 node(s) have no class",
        ),
        "2 class(es) have fewer",
    ):
        assert note in " ".join(graph.notes)


SAVED_AS = {
    "semicolons": lambda x: written(
        [[c.replace(".", ",") for c in r] for r in rows(x)], delimiter=";"
    ),
    "sep line": lambda x: "sep=;\n" + written(rows(x), delimiter=";"),
    "tabs": lambda x: written(rows(x), delimiter="\t"),
    "spaces": lambda x: written(rows(x), delimiter=" ", quoting=csv.QUOTE_ALL),
    "byte-order mark": lambda x: x.encode("utf-8-sig"),
    "utf-16": lambda x: x.encode("utf-16"),
    "crlf": lambda x: x.replace("\n", "\r\n"),
    "cr": lambda x: x.replace("\n", "\r"),
    "header case": lambda x: written([[f" {c.upper()} " for c in rows(x)[0]], *rows(x)[1:]]),
    "blank rows": lambda x: "\n" + x.replace("\n", "\n\n,,\n"),
    "title": lambda x: f"Our survey\nExported on 3 May, 2024\n\n{x}",
    "comment": lambda x: f"# made by hand, twice\n{x}",
    "pandas index": lambda x: written([[n - 1 if n else "", *r] for n, r in enumerate(rows(x))]),
    "no-break spaces": lambda x: x.replace(" ", "\xa0"),
    "total row": lambda x: f"{x}Total,,9\n",
    "closing comment": lambda x: f"{x}# end\n",
    "r's write.table": lambda x: written(
        [rows(x)[0], *([n, *r] for n, r in enumerate(rows(x)[1:], 1))],
        delimiter=" ",
        quoting=csv.QUOTE_ALL,
    ),
    "trailing separators": lambda x: x.replace("\n", ",\n"),
}


@pytest.mark.parametrize("variant", SAVED_AS)
def test_files_as_people_save_them_give_the_same_graph(variant):
    assert read(*map(SAVED_AS[variant], (TIES, PEOPLE))).fingerprint == read().fingerprint


def test_a_windows_1252_file_needs_its_encoding():
    files = Upload("ties.csv", TIES.encode()), Upload("people.csv", PEOPLE.encode("cp1252"))
    with pytest.raises(SuperGATError, match=r"not text in UTF-8.*encoding=\. cp1252 gives 'Zoë"):
        read_any("g", *files, Columns(), ReadOptions())
    graph = read_any("g", *files, Columns(), ReadOptions("cp1252"))
    assert graph.fingerprint == read().fingerprint


def test_workbooks():
    one = workbook(Edges=[["A title"], [], *rows(TIES)], Nodes=rows(PEOPLE))
    assert read(one, None, ("g.xlsx", "")).fingerprint == read().fingerprint
    assert (
        read(TIES, workbook(Data=rows(PEOPLE)), ("e.csv", "n.xlsx")).fingerprint
        == read().fingerprint
    )


@pytest.mark.parametrize(
    "header", ["", "person,friend,strength\n", "A title\n", "A title\nu,v,w\n"]
)
def test_edge_lists_with_other_headers_or_none(header):
    assert read(header + TIES.partition("\n")[2]).fingerprint == read().fingerprint


@pytest.mark.parametrize(
    ("edges", "nodes", "message"),
    [
        (TIES + "p4,\n", PEOPLE, "ties.csv, row 13: the target"),
        (TIES + "P4,p5,1\n", PEOPLE, "ties.csv, row 13: 'P4' is not in people.csv, but 'p4' is"),
        (TIES + 'p4,"p5\np6,p7\n', PEOPLE, "ties.csv, row 13: a quotation mark"),
        (TIES, PEOPLE + "p4,Other,1,Oslo,green\n", "people.csv, row 11: the id 'p4'"),
        (TIES, PEOPLE.replace('"Lee, Ann"', "Lee, Ann"), "people.csv, row 3: it has 6 cells"),
        (TIES, PEOPLE.replace("52", "fifty"), "row 5: 'fifty' in age"),
        (TIES, PEOPLE.replace("52", '"1,234"'), "row 5: '1,234' in age"),
        ("source,target\nx,y\n", PEOPLE, "No id in ties.csv"),
        (TIES, PEOPLE.replace("class", "side"), "Several columns.*'town', 'side'"),
        ("source,weight\n7,1\n", PEOPLE, "a source and a target column"),
        ("year,a,b\n2001,7,p4\n2002,p5,p6\n", PEOPLE, "unclear which columns"),
        ("7 p4 p5\np6 p7 p8\nNA p4\n", PEOPLE, "may be an adjacency list"),
        (TIES, "id;size2;class\n7;950;a\np4;1.200;b\np5;3;b\n", "row 3: '1.200' in size2"),
        (TIES, None, "needs a node table"),
        (" \n", PEOPLE, "ties.csv is empty"),
        (pickle.dumps([1]), PEOPLE, "pickle.*import_graph"),
        (bytes(range(256)), PEOPLE, "not text"),
    ],
)
def test_bad_files_name_the_cause(edges, nodes, message):
    with pytest.raises(SuperGATError, match=message):
        read(edges, nodes)


@given(st.binary(min_size=1, max_size=30), st.integers(0, len(PEOPLE)))
def test_a_damaged_table_gives_a_graph_or_a_message(junk, place):
    try:
        assert read(TIES, PEOPLE.encode()[:place] + junk + PEOPLE.encode()[place:]).num_edges == 8
    except SuperGATError as error:
        assert "people.csv" in str(error) or "class" in str(error)


def test_ids_names_and_copies_of_the_class_never_become_features():
    header, *body = rows(PEOPLE)
    table = [[*header, "voter_id", "row", "code"]]
    table += [[*row, 1000 + 7 * n, n, int(row[-1] == "blue")] for n, row in enumerate(body)]
    assert read(nodes=written(table), label="Class").fingerprint == read().fingerprint
    with pytest.raises(SuperGATError, match="cannot be a feature"):
        read(features={"class": None})


def test_mask_columns_are_the_split_and_one_hots_of_the_class_are_left_out():
    header, *body = rows(PEOPLE.replace("class", "label").replace("Lyon,\n", "Lyon,?\n"))
    table = [[*header, "is_blue", "train_mask", "val_mask", "test_mask"]]
    table += [
        [*row, int(row[-1] == "blue"), *(n % 3 == k for k in range(3))]
        for n, row in enumerate(body)
    ]
    graph = read(nodes=written(table))
    assert graph.fingerprint == read().fingerprint and graph.split[:6].tolist() == [1, 2, 3] * 2


def test_corrected_columns_text_features_and_the_users_split():
    parts = ["split", *["Train", "val", "test"] * 3]
    nodes = written([*row, part] for row, part in zip(rows(PEOPLE), parts, strict=True))
    graph = read(nodes=nodes, label="town", features={"name": "text"})
    assert (graph.num_classes, graph.num_features) == (3, 18)
    assert graph.split.tolist() == [1, 2, 3] * 3 + [0]


def test_linqs_files_give_the_bundled_graph():
    cora = supergat.load_dataset("cora-linqs").subgraph(np.arange(300))
    table = zip(cora.node_ids, cora.features.toarray().astype(int), cora.labels, strict=True)
    content = written(([node, *words, f"c{label}"] for node, words, label in table), delimiter="\t")
    cites = written(np.array(cora.node_ids)[cora.edges], delimiter="\t")
    graph = read(cites, content, ("cora.cites", "cora.content"))
    assert graph.bag_of_words and (graph.features != cora.features).nnz == 0
    assert np.array_equal(graph.edges, cora.edges) and np.array_equal(graph.labels, cora.labels)


@pytest.mark.parametrize("kind", ["graphml", "gml", "gexf"])
def test_graph_formats(kind, tmp_path):
    getattr(nx, f"write_{kind}")(nx.karate_club_graph(), tmp_path / f"k.{kind}")
    graph = supergat.import_graph("k", tmp_path / f"k.{kind}")
    assert counts(graph) == (34, 78, 2) and graph.class_names == ("Mr. Hi", "Officer")
    with pytest.raises(SuperGATError, match="not readable"):
        read((tmp_path / f"k.{kind}").read_bytes()[:500], None, (f"k.{kind}", ""))


def test_python_objects_and_default_settings_that_learn():
    from torch_geometric.datasets import KarateClub

    assert counts(supergat.import_graph("pyg", KarateClub()[0])) == (34, 78, 4)
    run = supergat.compare(nx.karate_club_graph(), seeds=2, epochs=150, save=False)
    assert supergat.summary(run)["test_accuracy"].min() > 0.8


def test_both_npz_layouts():
    labels, edges = np.arange(9) % 3, np.array([[0, 1], [1, 0], [2, 5]])
    masks = {
        f"{part}_masks": np.stack([np.arange(9) // 3 == (n + k) % 3 for k in range(2)])
        for n, part in enumerate(["train", "val", "test"])
    }
    graph = read(
        npz(node_features=np.eye(9), node_labels=labels, edges=edges, **masks), None, ("a.npz", "")
    )
    assert counts(graph) == (9, 2, 3) and graph.splits[:, 0].tolist() == [1, 3]
    adjacency = sparse.csr_array((np.ones(3), tuple(edges.T)), shape=(9, 9))
    parts = {
        f"adj_{part}": getattr(adjacency, part) for part in ("data", "indices", "indptr", "shape")
    }
    graph = read(
        npz(labels=labels, class_names=np.array([{}, {}, {}]), **parts), None, ("b.npz", "")
    )
    assert counts(graph) == (9, 2, 3) and "class_names was left unread" in graph.notes[0]
    with pytest.raises(SuperGATError, match="labels is pickled"):
        read(npz(labels=labels.astype(object), **parts), None, ("c.npz", ""))


@pytest.mark.parametrize("name", ["big.npz", "big.xlsx"])
def test_size_limits(name, monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 2**20)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("edges.npy", bytes(2**22))
    with pytest.raises(SuperGATError, match="expands to 4 MB"):
        read(buffer.getvalue(), None, (name, ""))
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(SuperGATError, match="past the limit"):
        read()


def test_names_stay_in_the_store_and_replace_nothing_silently(home):
    files = (FIXTURES / "ties.csv", FIXTURES / "people.csv")
    for name, options in [("../out", {}), ("cora", {}), ("", {}), ("fine", {"label": "nope"})]:
        with pytest.raises(SuperGATError):
            supergat.import_graph(name, *files, **options)
    assert not home.exists()
    supergat.import_graph("Mine", *files, label="group")
    run = supergat.compare("mine", seeds=1, epochs=2)
    with pytest.raises(SuperGATError, match="exists"):
        supergat.import_graph("MINE", *files)
    supergat.import_graph("mine", nx.karate_club_graph(), replace=True)
    assert (supergat.load_dataset("mine").num_nodes, supergat.open_run(run.id).graph.num_nodes) == (
        34,
        10,
    )


@pytest.mark.parametrize(
    ("source", "nodes", "expected"),
    [
        ("political-books-edges.csv", "political-books-nodes.csv", (105, 441, 3)),
        ("political-books-network.graphml", "political-books-nodes.csv", (105, 441, 3)),
        ("polbooks.gml", None, (105, 441, 3)),
        ("europe-airports.edgelist", "labels-europe-airports.txt", (399, 5993, 4)),
        ("texas.npz", None, (183, 279, 5)),
        ("cora_ml.npz", None, (2995, 8158, 7)),
    ],
)
def test_public_graphs(reference, source, nodes, expected):
    if not (folder := reference / "graphs").is_dir():
        pytest.skip("needs the public example graphs in SUPERGAT_DATA/graphs")
    assert counts(supergat.import_graph("g", folder / source, nodes and folder / nodes)) == expected
