"""Each format gives back the graph that was written, or says what the file is."""

import bz2
import gzip
import io
import json
import lzma
import random
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from supergat.analysis.structure import edge_homophily
from supergat.core import limits
from supergat.core.errors import SuperGATError
from supergat.data.importing.choices import OpenQuestion
from tests.imports import (
    PAIRS,
    SIDES,
    TREES,
    by_name,
    edge_list,
    fixture,
    lines,
    node_table,
    notes,
    read,
    trees,
)

pytestmark = pytest.mark.filterwarnings("error")
NODES = node_table(id=TREES, group=SIDES)
AWKWARD = ["007", "7", "NA", "nan", "None", "1e3", "1.50", "-1", "#tag", "a b", "x,y", "u;v", "Zoë"]
AWKWARD += [
    "北京",
    "O'Neil",
    'say "hi"',
    "<b>&amp;",
    "[0]",
    "true",
    "0",
    "1",
    "2",
    "a|b",
    "%d",
    "*",
]


def written(write, *arguments, **options):
    write(*arguments, buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def workbook(**sheets):
    with pd.ExcelWriter(buffer := io.BytesIO()) as book:
        for title, table in sheets.items():
            table.to_excel(book, sheet_name=title, index=False)
    return "book.xlsx", buffer.getvalue()


def node_frame(graph):
    records = [{"id": node, **data} for node, data in graph.nodes(data=True)]
    return pd.DataFrame(records).sample(frac=1, random_state=0)


def tables(graph, name, write):
    return [(name, write(frame)) for frame in (nx.to_pandas_edgelist(graph), node_frame(graph))]


def bare(name, write):
    """The structure alone, beside a node table."""

    def files(graph):
        structure = graph.copy()
        for node in structure:
            structure.nodes[node].clear()
        return [(name, write(structure)), node_frame(graph).to_csv(index=False)]

    return files


def pajek(graph):
    """networkx leaves a quotation mark in a label unescaped."""
    return lines(*nx.generate_pajek(nx.relabel_nodes(graph, lambda x: x.replace('"', '\\"'))))


WRITERS = {
    "csv": lambda g: tables(g, "t.csv", lambda x: x.to_csv(index=False)),
    "csv with an index": lambda g: tables(g, "t.csv", lambda x: x.to_csv(sep=";")),
    "gzip": lambda g: tables(
        g, "t.tsv.gz", lambda x: gzip.compress(x.to_csv(sep="\t", index=False).encode())
    ),
    "parquet": lambda g: tables(g, "t.parquet", lambda x: x.to_parquet()),
    "xlsx": lambda g: [workbook(People=node_frame(g), Ties=nx.to_pandas_edgelist(g))],
    "graphml": lambda g: [("g.graphml", written(nx.write_graphml, g))],
    "gexf": lambda g: [("g.gexf", written(nx.write_gexf, g))],
    "gml": lambda g: [("g.gml", written(nx.write_gml, g))],
    "json": lambda g: [("g.json", json.dumps(nx.node_link_data(g)))],
    "json of adjacency": lambda g: [("g.json", json.dumps(nx.adjacency_data(g)))],
    "gml and a table": bare("g.gml", lambda g: written(nx.write_gml, g)),
    "graphml and a table": bare("g.xml", lambda g: written(nx.write_graphml, g)),
    "pajek and a table": bare("g.net", pajek),
    "adjacency matrix": bare("m.csv", lambda g: nx.to_pandas_adjacency(g).to_csv()),
}


def random_network(seed, ids=None):
    chance = random.Random(seed)
    size = chance.randint(8, 20)
    ids = ids or chance.choice(
        [AWKWARD, [str(x) for x in range(size)], [f"n{x}" for x in range(99)]]
    )
    graph = chance.choice([nx.Graph, nx.DiGraph, nx.MultiGraph])()
    for number, node in enumerate(ids := chance.sample(ids, size)):
        graph.add_node(
            node, group="AB"[number % 2], score=chance.random() * 10.0 ** chance.randint(-9, 2)
        )
    graph.add_edges_from(chance.choices(ids, k=2) for _ in range(2 * size))
    return graph


def expected(graph):
    edges = {frozenset(edge) for edge in graph.edges() if edge[0] != edge[1]}
    return dict(graph.nodes(data="group")), edges


@pytest.mark.parametrize("writer", WRITERS)
@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_random_graphs_come_back(writer, seed):
    network = random_network(seed)
    files = WRITERS[writer](network)
    try:
        graph = read(*files)
    except OpenQuestion as question:  # numbers as ids fit the file's own numbering too
        assert question.settings == ("join_on",) and writer.startswith(("gml and", "pajek and"))
        graph = read(*files, join_on="label")
    assert by_name(graph) == expected(network)
    scores = np.array([network.nodes[name]["score"] for name in graph.node_names])
    np.testing.assert_allclose(
        graph.features.toarray().T, [(scores - scores.mean()) / scores.std()], atol=1e-5
    )


@pytest.mark.parametrize("write", [nx.write_edgelist, nx.write_adjlist])
@given(st.integers(0, 10**6))
def test_networkxs_own_text_files_come_back(write, seed):
    network = nx.Graph(random_network(seed, [f"n{x}" for x in range(99)]))
    nx.set_edge_attributes(network, 0.5, "weight")
    nx.set_edge_attributes(network, "a, b", "kind")
    file = "g." + write.__name__.removeprefix("write_"), written(write, network)
    assert by_name(read(file, node_frame(network).to_csv(index=False))) == expected(network)


@pytest.mark.parametrize("first", [0, 1])
@settings(max_examples=10)
@given(st.integers(0, 10**6), st.sampled_from(["sparse", "dense", "text"]))
def test_matrices_without_names_come_back(first, seed, form):
    network = nx.Graph(random_network(seed))
    network.remove_edges_from(list(nx.selfloop_edges(network)))
    network = nx.relabel_nodes(network, {x: str(n) for n, x in enumerate(network, first)})
    matrix, buffer = nx.to_scipy_sparse_array(network), io.BytesIO()
    if form == "text":
        np.savetxt(buffer, matrix.toarray())
    else:
        scipy.io.mmwrite(buffer, matrix if form == "sparse" else matrix.toarray())
    assert by_name(
        read(("m", buffer.getvalue()), node_frame(network).to_csv(index=False))
    ) == expected(network)


@pytest.mark.parametrize(
    ("folder", "features"),
    [
        *(
            (x, 8)
            for x in ("adjacency-matrix", "gexf-gephi09", "graphml-neo4j-keys", "gzip", "sif")
        ),
        *((x, 8) for x in ("graphml-yed-folder", "json-node-link", "labels-by-row", "pajek")),
        *((x, 8) for x in ("matrix-market", "parquet", "sheets")),
        *(("geom-gcn", 5), ("gml-exponent", 1), ("h-index", 2), ("three-files", 2)),
    ],
)
def test_files_from_other_programs(folder, features):
    graph = read(*fixture(folder))
    assert graph.labels.tolist() == [0] * 4 + [1] * 4 and graph.num_features == features
    assert graph.edges.tolist() == sorted(map(list, PAIRS)) and edge_homophily(graph) == 8 / 9


def test_exponents_and_empty_defaults():
    assert sorted(read(*fixture("gml-exponent")).features.toarray().ravel().argsort()[:3]) == [
        0,
        2,
        5,
    ]
    assert read(*fixture("yed-default")).labels.tolist() == [-1, 0, 0, 0, 1, 1, 1, -1]


def test_gml_with_nan_lists_groups_and_repeated_edges():
    text = lines(
        'Creator "someone" # graph [',
        'graph [ node [ id 99 label "box" isGroup 1 ]',
        *(
            f'node [ id {n} label "{TREES[n]}" group "{SIDES[n]}" score {n / 2 if n else "NaN"} '
            + 'tag "a" tag "b" ' * (n % 2)
            + f'tag "c{n % 3}" graphics [ x {n} ] ]'
            for n in range(8)
        ),
        *(f"edge [ source {a} target {b} key 0 ]" for a, b in PAIRS * 2),
        "]",
    )
    graph = read(("g.txt", text))
    assert by_name(graph) == trees() and graph.num_features == 1 + 5
    assert "9 duplicate" in notes(graph) and "1 missing number" in notes(graph)


def test_nested_gexf_with_lists_and_yeds_labels():
    def gexf_node(n):
        values = {"0": SIDES[n], "1": "a|b" if n % 2 else "b"}
        inside = "".join(f'<attvalue for="{key}" value="{x}"/>' for key, x in values.items())
        return f'<node id="{n}" label="{TREES[n]}"><attvalues>{inside}</attvalues></node>'

    edges = "".join(f'<edge source="{a}" target="{b}"/>' for a, b in PAIRS)
    gexf = (
        '<gexf xmlns="http://www.gexf.net/1.1draft"><graph><attributes class="node">'
        '<attribute id="0" title="group" type="string"/><attribute id="1" title="tags" '
        f'type="liststring"/></attributes><nodes><node id="all"><nodes><node id="inner"><nodes>'
        f"{''.join(map(gexf_node, range(8)))}</nodes></node></nodes></node></nodes>"
        f"<edges>{edges}</edges></graph></gexf>"
    )
    graph = read(("g.gexf", gexf))
    assert by_name(graph) == trees() and graph.features.toarray()[:2].tolist() == [[0, 1], [1, 1]]
    drawn = "".join(
        f'<node id="{n}"><data key="c">{SIDES[n]}</data><data key="d"><y:ShapeNode><y:Geometry '
        f'x="{n}" y="{-n}"/><y:NodeLabel>{TREES[n]}</y:NodeLabel></y:ShapeNode></data></node>'
        for n in range(8)
    )
    yed = (
        '<graphml xmlns:y="http://www.yworks.com/xml/graphml"><key id="d" for="node" '
        'yfiles.type="nodegraphics"/><key id="c" for="node" attr.name="group"/><key id="n" '
        'for="node" attr.name="size" attr.type="int"><default/></key><graph><node id="g" '
        f'yfiles.foldertype="group"><graph>{drawn}</graph></node>{edges}</graph></graphml>'
    )
    assert by_name(read(("g.graphml", yed))) == trees()


def test_json_of_d3_and_cytoscape_and_as_a_node_table():
    nodes = [{"name": name, "group": side} for name, side in zip(TREES, SIDES, strict=True)]
    links = [{"source": a, "target": b} for a, b in PAIRS]
    assert by_name(read(("g.json", json.dumps({"nodes": nodes, "links": links})))) == trees()
    network = nx.Graph((TREES[a], TREES[b]) for a, b in PAIRS)
    cytoscape = "g.cyjs", json.dumps(nx.cytoscape_data(network))
    classes = "class.json", json.dumps(dict(zip(TREES, SIDES, strict=True)))
    assert by_name(read(cytoscape, classes)) == trees()
    assert by_name(read(edge_list(), ("n.jsonl", lines(*map(json.dumps, nodes))))) == trees()


def test_pajek_with_lists_namesakes_and_its_own_partition():
    names = [f'{n + 1} "{name}"' for n, name in enumerate(["ash", *TREES[:7]])]
    arcs = ["1 2 4", "2 3", "3 4", "4 5", "5 6 8", "6 7", "7 8"]
    graph = read(
        (
            "g.paj",
            lines(
                "*Network trees",
                "*Vertices 8",
                *names,
                "*Arcslist",
                *arcs,
                "*Partition side",
                "*Vertices 8",
                *"11112222",
            ),
        )
    )
    assert by_name(graph, graph.node_ids) == trees(range(1, 9), "11112222")


def test_parquet_keeps_a_counting_index_and_vectors():
    nodes = pd.DataFrame({"x": [[n, n % 3, 0.5] for n in range(8)], "group": pd.Categorical(SIDES)})
    nodes.index = pd.RangeIndex(10, 18, name="tree")
    graph = read(edge_list(range(10, 18)), ("n.parquet", nodes.to_parquet()))
    assert by_name(graph) == trees(range(10, 18)) and graph.num_features == 3


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_compressed_files(module):
    packed = module.compress(fixture("gexf-gephi09")[0].read_bytes())
    assert by_name(read(("g.gz", packed))) == trees()


def test_sheets_that_nothing_tells_apart_are_asked_for():
    ties = pd.DataFrame([(TREES[a], TREES[b]) for a, b in PAIRS], columns=["a", "b"])
    book = workbook(
        About=pd.DataFrame({"Notes": ["A survey"]}),
        One=ties,
        Two=pd.DataFrame({"tree": TREES, "side": SIDES}),
    )
    with pytest.raises(OpenQuestion, match=r"3 filled sheets.*edge_sheet="):
        read(book)
    with pytest.raises(OpenQuestion, match="node_sheet="):
        read(book, edge_sheet="one")
    assert by_name(read(book, edge_sheet="one", node_sheet="Two")) == trees()


def zipped(name, content=b""):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (fixture("matlab")[0], "MATLAB file. Write"),
        (("g.csv", zipped("edges.csv")), "an archive. Unpack"),
        (("g.csv.gz", gzip.compress(b"\x80\x04K\x01.")), "pickle"),
        (("g.gz", gzip.compress(b"1,2\n" * 99)[:-12]), "not readable as a compressed file"),
        (("g.txt", "digraph G {\n a -> b\n}"), "Graphviz DOT"),
        (("g.csv", "<!DOCTYPE html><html></html>"), "web page"),
        (("g.xgmml", '<?xml version="1.0"?><graph/>'), "neither GraphML nor GEXF"),
        (("g.npz", written(scipy.sparse.save_npz, matrix=scipy.sparse.eye(3))), "SciPy sparse"),
        (("g.h5", b"\x89HDF\r\n"), "HDF5"),
        (("g.json", '{"type": "FeatureCollection"}'), "not a node-link graph.*'type'"),
        (("g.json", '{"nodes": [}'), "not readable as JSON.*line 1"),
        (("g.net", "*Vertices 2\n*Edges\n1 3\n"), "line 3 names a vertex outside 1 to 2"),
        (("g.mtx", "%%MatrixMarket matrix array real general\n2 3\n"), "2 by 3"),
        (("g.graphml", '<!DOCTYPE a [<!ENTITY b "c">]><graphml/>'), "entities"),
    ],
)
def test_other_files_are_named_for_what_they_are(file, message):
    with pytest.raises(SuperGATError, match=message):
        read(file, NODES)


@pytest.mark.parametrize(
    "folder",
    [
        "gexf-gephi09",
        "gml-exponent",
        "graphml-yed-folder",
        "json-node-link",
        "matrix-market",
        "pajek",
        "parquet",
        "sheets",
        "geom-gcn",
        "adjacency-matrix",
    ],
)
@given(st.binary(max_size=3), st.floats(0, 1), st.integers(0, 40))
def test_a_damaged_file_gives_a_graph_or_a_message(folder, junk, place, cut):
    source, *nodes = fixture(folder)
    content = source.read_bytes()
    start = int(place * len(content))
    try:
        assert (
            read((source.name, content[:start] + junk + content[start + cut :]), *nodes).num_classes
            > 1
        )
    except SuperGATError as error:
        assert str(error).endswith(".") and "Error" not in str(error)


def declared(shape):
    header = {"descr": "<i8", "fortran_order": False, "shape": shape}
    return written(lambda file: np.lib.format.write_array_header_1_0(file, header))


@pytest.mark.parametrize(
    "file",
    [
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n9 9 99999999999\n"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n900000000 900000000 1\n"),
        ("g.net", "*Vertices 9000000000\n"),
        ("g.npz", zipped("edges.npy", declared((10**10, 2)))),
        ("g.npz", zipped("labels.npy", declared((10**10,)))),
    ],
)
def test_declared_sizes_are_refused_before_anything_is_allocated(file):
    with pytest.raises(SuperGATError, match="past the limit"):
        read(file, *[NODES] * (file[0] != "g.npz"))


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("limit", ["NODES", "EDGES"])
def test_every_format_keeps_to_the_limits(writer, limit, monkeypatch):
    files = WRITERS[writer](random_network(0))
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(SuperGATError, match="past the limit of 5"):
        read(*files)


def test_a_compressed_file_is_unpacked_no_further_than_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    cut_short = gzip.compress(bytes(2**23))[:-100]  # reading to its end would fail otherwise
    with pytest.raises(SuperGATError, match="unpacks to more than the limit of 1 MB"):
        read(("g.gz", cut_short))


@given(st.integers(60, 200), st.sampled_from([",", "\t", " "]))
def test_a_file_read_in_blocks_is_the_same_file(block, separator):
    names = ['"two\nlines"', '"a,\tb"', "Zoë", '"x"', '"say ""hi"""', "f", "g", "h"]
    nodes = lines(
        ["id", "name", "group"], *zip(TREES, names, SIDES, strict=True), separator=separator
    )
    files = edge_list().replace("\nelm", "\n\n# more\nelm"), nodes
    whole = read(*files)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "ROW_BYTES", block)
        assert read(*files).fingerprint == whole.fingerprint
        with pytest.raises(SuperGATError, match="row 11: the id 'ash'"):
            read(files[0], nodes + lines(["ash", "Ash", "south"], separator=separator))
    assert by_name(whole, whole.node_ids) == trees()


@pytest.mark.parametrize("name", ["g.adjlist", "g.txt"])
@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("attributes", [{}, {"weight": 3}, {"kind": "a b"}])
def test_a_multi_line_adjacency_list(name, delimiter, attributes):
    network = nx.gnm_random_graph(12, 20, seed=1)
    nx.set_edge_attributes(network, dict.fromkeys(network.edges, attributes))
    content = written(lambda *x: nx.write_multiline_adjlist(*x, delimiter=delimiter), network)
    nodes = node_table(id=range(12), group="ab" * 6)
    expected = {frozenset(map(str, edge)) for edge in network.edges}
    assert by_name(read((name, content), nodes))[1] == expected
    cut_off = content[: content.rindex(b"{")].rpartition(b"\n")[0]
    with pytest.raises(SuperGATError, match=r"multi-line adjacency list.* cut off"):
        read((name, cut_off), nodes)


def test_a_multi_line_adjacency_list_without_its_dicts():
    edges, nodes = fixture("multi-line")
    for text in (edges.read_text(), edges.read_text().replace(" {}", "")):
        graph = read((edges.name, text), nodes)
        assert (graph.num_nodes, graph.num_edges) == (12, 18)


@pytest.mark.parametrize("companion", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_named_encoding_leaves_a_unicode_companion_alone(companion):
    ids = [f"{tree}é" for tree in TREES]
    nodes = node_table(id=ids, group=SIDES).encode("cp1252")
    graph = read(edge_list(ids).encode(companion), nodes, encoding="cp1252")
    assert by_name(graph) == trees(ids)
