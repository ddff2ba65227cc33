"""Files that were once misread: each gives the right graph, or a refusal that names the cause."""

import gzip
import io
import json
import random
import re
import zipfile

import networkx as nx
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import supergat
from supergat.core import limits
from supergat.core.errors import DataError, SpecError
from supergat.data import catalogue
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
EIGHT = range(8)
NODES, NUMBERED = node_table(id=TREES, group=SIDES), node_table(id=EIGHT, group=SIDES)
ALL_PAIRS = [(TREES[a], TREES[b], int((a, b) in PAIRS)) for b in EIGHT for a in range(b)]


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("one-column-classes", {"num_nodes": 18, "num_edges": 30, "num_classes": 3}),
        ("utf8-greek", {"node_ids": tuple(f"β{n}" for n in range(34)), "num_edges": 78}),
        ("zero-weights", {"num_nodes": 8, "num_edges": 9}),
        ("class-giveaway", {"num_features": 1}),
        ("category-spelling", {"num_features": 5}),
        ("r-missing-class", {"class_names": ("1", "2", "3"), "num_edges": 30}),
        ("r-scientific-id", {"num_nodes": 18, "num_edges": 30}),
        ("pajek-two-mode", {"num_nodes": 10, "num_edges": 15}),
    ],
)
def test_right_by_default(folder, expected):
    graph = read(*fixture(folder))
    assert {name: getattr(graph, name) for name in expected} == expected


def test_their_classes_and_sides():
    assert read(*fixture("one-column-classes")).labels.tolist() == [0, 1, 2] * 6
    assert (read(*fixture("r-missing-class")).labels < 0).sum() == 3
    _, edges = by_name(read(*fixture("pajek-two-mode")))
    assert all({end[0] for end in edge} == {"p", "e"} for edge in edges)


@pytest.mark.parametrize(
    ("folder", "message"),
    [
        ("konect-two-mode", r"two kinds of node \(% bip\)"),
        ("metis", "METIS"),
        ("tuple-ids", r"as it was split: \['\(0', '0\) \(0', '1\) 1.5'\]"),
        ("cytoscape-tables", "No two columns of edges.csv hold the ends"),
    ],
)
def test_refusals_name_the_cause_and_recommend_nothing_untried(folder, message):
    with pytest.raises(DataError, match=message) as refused:
        read(*fixture(folder))
    assert not isinstance(refused.value, OpenQuestion)


@pytest.mark.parametrize("folder", ["tuple-ids", "cytoscape-tables", "metis", "konect-two-mode"])
def test_communities_do_not_make_a_graph_of_a_misread_file(folder):
    with pytest.raises(DataError, match=r"its separator|No two columns|METIS|two kinds"):
        read(fixture(folder)[0], label="communities")


def test_quoting_ids_as_the_refusal_advises_gives_the_graph():
    source, nodes = fixture("tuple-ids")
    graph = read(re.sub(r"\(.*?\)", r'"\g<0>"', source.read_text()), nodes)
    assert (graph.num_nodes, graph.num_edges) == (18, 30)


def test_metis_is_never_read_as_an_adjacency_list():
    source, nodes = fixture("metis")
    with pytest.raises(DataError, match="METIS"):
        read(source, nodes, layout="adjacency-list")
    with pytest.raises(DataError, match="no edge list") as refused:
        read(source.read_text().partition("\n")[2], nodes)
    assert not isinstance(refused.value, OpenQuestion)


def weighted(name, write):
    graph = nx.Graph()
    graph.add_weighted_edges_from(ALL_PAIRS)
    return name, lines(*write(graph))


@pytest.mark.parametrize(
    "file",
    [
        lines("From,To,Edge Weight", *ALL_PAIRS),
        lines("a,b,contacts", *ALL_PAIRS),
        lines(*ALL_PAIRS, separator=" "),
        lines("source;target;weight", *(f"{a};{b};{w},00" for a, b, w in ALL_PAIRS)),
        ("e.parquet", pd.DataFrame(ALL_PAIRS, columns=["src", "dst", "weight"]).to_parquet()),
        weighted("g.edgelist", nx.generate_edgelist),
        weighted("g.gml", nx.generate_gml),
        weighted("g.graphml", nx.generate_graphml),
        weighted("g.gexf", nx.generate_gexf),
        weighted("g.net", nx.generate_pajek),
        weighted("g.json", lambda graph: [json.dumps(nx.node_link_data(graph))]),
    ],
    ids=range(11),
)
def test_a_weight_of_zero_is_no_edge(file):
    graph = read(file, NODES)
    assert by_name(graph) == trees() and "19 pair(s) with a weight of 0" in notes(graph)


@pytest.mark.parametrize(
    "file",
    [
        lines(*sorted(ALL_PAIRS, key=lambda row: row[2])),
        lines(*(row for row in ALL_PAIRS if row[2]), "ash,elm,0", "ash,birch,0.5"),
        lines("a,b,year,similarity", *((a, b, 2020, w / 3) for a, b, w in ALL_PAIRS)),
        lines("source,target,weight", *((a, b, w or "") for a, b, w in ALL_PAIRS)),
        lines(*(f"{a} {b} {{'weight': {w}}}" for a, b, w in ALL_PAIRS if w or a == "ash")),
    ],
    ids=["sorted", "fractions", "two columns", "empty cells", "networkx"],
)
def test_other_tables_of_weights(file):
    assert by_name(read(file, NODES)) == trees()


def test_all_pairs_of_two_kinds_of_node():
    rows = [(TREES[a], TREES[b], (a + b) % 2) for a in range(4) for b in range(4, 8)]
    assert read(lines("source,target,attended", *rows), NODES).num_edges == 8


@pytest.mark.parametrize("codes", ["012012012", "000011112"])
@pytest.mark.parametrize("repeats", [1, 9])
def test_zeros_that_may_be_codes_are_asked_about(codes, repeats):
    rows = [(TREES[a], TREES[b], code) for (a, b), code in zip(PAIRS, codes, strict=True)]
    edges = lines(*rows * repeats)
    with pytest.raises(OpenQuestion, match=r"weighted-edge-list if .* edge-list, with layout="):
        read(edges, NODES)
    assert by_name(read(edges, NODES, layout="edge-list")) == trees()
    assert read(edges, NODES, layout="weighted-edge-list").num_edges == 9 - codes.count("0")


def test_a_time_that_starts_at_zero_is_no_weight():
    rows = [(TREES[a], TREES[b], 60 * n) for n, (a, b) in enumerate(PAIRS)]
    assert by_name(read(lines(*rows), NODES)) == trees()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (lambda node, others: (node, "->", *others), "fails too.*'->' does not look like"),
        (lambda node, others: (node, *others, -1), "fails too.*'-1' does not look like"),
        (lambda node, others: (node, len(others), *others), "second cell counts"),
    ],
)
def test_an_adjacency_list_that_would_fail_is_not_advised(row, message):
    network = nx.Graph([*PAIRS, (0, 2), (0, 4), (0, 5), (3, 6), (3, 7)])
    with pytest.raises(DataError, match=message) as refused:
        read(lines(*(row(node, list(network[node])) for node in network)), NUMBERED)
    assert not isinstance(refused.value, OpenQuestion)


def test_two_spellings_of_a_number_in_an_edge_list_alone():
    with pytest.raises(DataError, match=r"both '1e\+05' and '100000'"):
        read(edge_list(EIGHT) + "1,1e+05\n2,100000\n", label="communities")


def test_a_zero_in_another_column_is_an_edge():
    rows = [(TREES[a], TREES[b], a) for a, b in PAIRS]
    assert by_name(read(lines("source,target,hour", *rows), NODES)) == trees()


@pytest.mark.parametrize(
    ("edges", "nodes", "message"),
    [
        ("# Nodes: 8 Edges: 12\n" + lines(*PAIRS), NUMBERED, "declares 12 edges, but has 9"),
        ("# Nodes: 6 Edges: 9\n" + lines(*PAIRS), NUMBERED, "declares 6 nodes, but has 8"),
        ("% sym\n% 12 8 8\n" + lines(*PAIRS), NUMBERED, "declares 12 edges"),
        (lines((8, 12), *PAIRS), NUMBERED, "declares 12 edges"),
        (lines(":START_ID(Person),:END_ID(Film)", *PAIRS), NUMBERED, "two kinds of node"),
        (edge_list(EIGHT), ("c.clu", lines("*Vertices 9", *"11112222")), "declares 9 values"),
        (edge_list() + "ash,{}x\n", NODES, "row 11: '{}x' does not look like a node"),
        (edge_list(EIGHT) + "from,to\n", NUMBERED, "row 11: 'from' does not look like a node"),
        (edge_list() + "ash,Zoe\n", NODES + "Zoë,south\n", "'Zoe' is not in .* 'Zoë' is"),
        (edge_list() + "ash,ZoÃ«\n", NODES + "Zoë,south\n", "but 'Zoë' is"),
        (edge_list() + "ash,red_oak\n", NODES + "Red oak,south\n", "but 'Red oak' is"),
        (edge_list() + "ash,sycamoer\n", NODES + "sycamore,south\n", "but 'sycamore' is"),
        (edge_list(EIGHT) + "1,9\n", NUMBERED + "009,south\n", "but '009' is"),
        (edge_list(EIGHT) + "1,1e+05\n2,100000\n", NUMBERED + "100000,south\n", "'100000' is"),
    ],
    ids=range(14),
)
def test_the_check(edges, nodes, message):
    with pytest.raises(DataError, match=message):
        read(edges, nodes)


def test_rows_that_a_reading_would_lose():
    swallowed = node_table(id=TREES, name=['"a', "b", 'c"', *"defgh"], group=SIDES)
    with pytest.raises(DataError, match="row 2: a quotation mark takes in the rows below"):
        read(edge_list(), swallowed)
    unlike = lines("a,0,tall,north", *((f"r{n}", n, n / 2, SIDES[n]) for n in range(1, 8)))
    with pytest.raises(DataError, match="row 1: it names a node"):
        read(edge_list(EIGHT), unlike.replace("a,0,tall,north", "a,0,tall,North"))


def test_declarations_that_hold():
    for top in (
        "# Nodes: 8 Edges: 9",
        "% sym unweighted\n% 9 8 8",
        "8,9",
        ":START_ID(T),:END_ID(T)",
    ):
        assert by_name(read(lines(top, *PAIRS), NUMBERED)) == trees(EIGHT)
    apart = lines("% bip", *((TREES[a], TREES[4 + b]) for a in range(4) for b in range(2)))
    assert read(apart, NODES).num_edges == 8
    gexf = fixture("gexf-gephi09")[0].read_text()
    assert read(("g.gexf", gexf.replace("<edges>", '<edges count="9">'))).num_edges == 9
    with pytest.raises(DataError, match="declares 10 edges"):
        read(("g.gexf", gexf.replace("<edges>", '<edges count="10">')))


@pytest.mark.parametrize(
    "folder", ["gexf-gephi09", "gml-label-join", "json-node-link", "parquet", "sheets"]
)
@pytest.mark.parametrize("share", [0.4, 0.6, 0.9])
def test_a_cut_off_file_is_called_so(folder, share):
    source, *nodes = fixture(folder)
    content = source.read_bytes()
    for whole in (content, gzip.compress(content)):
        with pytest.raises(DataError, match="cut off"):
            read((source.name, whole[: int(share * len(whole))]), *nodes)


def sheet(change):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [("id", "group"), *zip(TREES, SIDES, strict=True)]:
        book.active.append(row)
    change(book.active)
    book.save(buffer)
    return "nodes.xlsx", buffer.getvalue()


def test_merged_cells_formulas_and_a_far_cell_in_a_workbook():
    merged = sheet(lambda x: [x.merge_cells(cells) for cells in ("B2:B5", "B6:B9")])
    assert by_name(read(edge_list(), merged)) == trees()
    formulas = sheet(lambda x: [x.cell(row, 2, "=LEFT(A2)") for row in range(2, 10)])
    with pytest.raises(DataError, match="row 2: group holds formulas without saved values"):
        read(edge_list(), formulas)
    total = sheet(lambda x: x.append(["Total", "=COUNTA(B2:B9)"]))
    assert by_name(read(edge_list(), total)) == trees()
    with pytest.raises(SpecError, match="past the limit"):
        read(edge_list(), sheet(lambda x: x.cell(1_000_000, 16_000, "x")))


def test_a_formula_with_a_saved_value_is_that_value():
    name, content = sheet(lambda x: x.cell(2, 2, "=B3"))
    source, buffer = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as saved:
        for entry in source.namelist():
            value = b' t="str"><f>B3</f><v>north</v></c>'
            saved.writestr(entry, re.sub(rb"><f>B3</f>.*?</c>", value, source.read(entry)))
    assert by_name(read(edge_list(), (name, buffer.getvalue()))) == trees()


def test_typed_columns_stay_typed():
    ids = [2**60 + n for n in EIGHT]
    table = pd.DataFrame({"id": ids, "zone": pd.Categorical(list("15911591")), "group": SIDES})
    graph = read(edge_list(ids), ("n.parquet", table.to_parquet()), label="group")
    assert by_name(graph) == trees(ids) and "one-hot: zone" in notes(graph)


def test_values_that_mean_unlabelled(command, tmp_path):
    assert "NA" in read(edge_list(), node_table(id=TREES, group=[*SIDES[:7], "NA"])).class_names
    (edges := tmp_path / "e.csv").write_text(edge_list())
    (nodes := tmp_path / "n.csv").write_text(node_table(id=TREES, group=[1, 1, 1, 9, 2, 2, 2, 0]))
    graph = supergat.import_graph("g", edges, nodes, unlabelled=0)
    assert graph.class_names == ("1", "2", "9")
    both = command("import", "h", edges, "--nodes", nodes, "--unlabelled=9", "--unlabelled=0")
    assert "2 classes" in both.out and "2 node(s) have no class" in both.out
    assert (
        "No node has the class '7'"
        in command("import", "i", edges, "--nodes", nodes, "--unlabelled=7").err
    )


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([str, "team {}".format]))
def test_columns_coarser_or_finer_than_the_class_are_left_out(seed, spell):
    chance = random.Random(seed)
    teams = chance.sample(list(range(8)) * 5, 40)
    table = node_table(
        id=range(40),
        team=[spell(x) if n else "" for n, x in enumerate(teams)],
        half=[spell(x // 4) for x in teams],
        age=[chance.randint(20, 60) for _ in teams],
        label=[x // 2 for x in teams],
    )
    edges = lines(*nx.cycle_graph(40).edges)
    graph = read(edges, table)
    assert graph.num_features == 1 and "give away the class: 'team', 'half'" in notes(graph)
    assert read(edges, table, feature_changes={"age": None}).num_features == 40
    assert read(edges, table, feature_changes={"team": "category"}).num_features == 9
    assert read(edges, table, features={"team": "category"}).num_features == 8


def test_pajeks_other_parts_change_nothing():
    names = ["C:\\ash\\", 'say \\"hi\\"', *TREES[2:]]
    network = ["*Vertices 8", *(f'{n} "{x}" 0.1 0.2 ic "Red"' for n, x in enumerate(names, 1))]
    network += ["*Edges", *(f"{a + 1} {b + 1}" for a, b in PAIRS)]
    sides = ["*Partition class", "*Vertices 8", *"1111222", "999999998"]
    order = ["*Permutation order", "*Vertices 8", *"87654321"]
    other = ["*Network other", "*Vertices 8", '1 "oak"', "*Edges", "1 8"]
    other += ["*Partition class", "*Vertices 8", *"12121212"]
    expected = trees(["C:\\ash\\", 'say "hi"', *TREES[2:]], [*"1111222", "unlabelled"])
    first_all_networks = network + other[:5] + sides + order
    sides_first = order + sides + ["*Network a"] + network
    for parts in (network + sides + order + other, first_all_networks, sides_first):
        assert by_name(read(("g.paj", lines(*parts)))) == expected


@pytest.mark.parametrize(
    ("late", "early"),
    [
        ('start="10"', 'start="9" end="10"'),
        ('timestamp="2021-03-01"', 'timestamp="2020-12-31"'),
        ('end="2020"', 'end="2010"'),
    ],
)
def test_a_dynamic_attribute_takes_its_latest_value(late, early):
    text = fixture("gexf-gephi09")[0].read_text()
    both = rf'\1 {late}/><attvalue for="group" value="old" {early}/>'
    assert by_name(read(("g.gexf", re.sub(r'(value="\w+")/>', both, text)))) == trees()


@pytest.mark.parametrize("heading", ["full_name", "username", "Screen Name"])
def test_headings_of_names(heading):
    table = node_table(id=EIGHT, first_name="abcdefgh", **{heading: TREES}, group=SIDES)
    assert by_name(read(edge_list(EIGHT), table)) == trees()


def test_lines_in_a_cell_and_empty_rows_do_not_count_as_nodes(monkeypatch):
    monkeypatch.setattr(limits, "NODES", 8)
    table = node_table(id=TREES, note=['"' + "a line\n" * 30 + '"'] * 8, group=SIDES)
    assert by_name(read(edge_list(), table + ",,\n" * 200)) == trees()


def test_a_hub_does_not_make_an_adjacency_list_too_large():
    network = nx.star_graph(1500)
    graph = read(
        ("g.adjlist", lines(*nx.generate_adjlist(network))),
        node_table(id=range(1501), group=["a", "b"] * 750 + ["a"]),
    )
    assert graph.num_edges == graph.degrees[0] == 1500 and "duplicate" not in notes(graph)


def test_communities_are_offered_and_then_named_everywhere(command, tmp_path):
    (edges := tmp_path / "e.csv").write_text(edge_list())
    assert "choosing 'communities' with --label" in command("import", "g", edges).err
    assert command("import", "g", edges, "--label", "communities").status == 0
    graph, title = supergat.load_dataset("g"), "g (classes computed from edges)"
    assert by_name(graph) == trees(sides=["Community 1"] * 4 + ["Community 2"] * 4)
    assert graph.title == catalogue.dataset_title("g") == title and title in command("datasets").out
    assert supergat.import_graph("h", graph).title == "h (classes computed from edges)"
    own = read(edge_list(), node_table(id=TREES, communities=SIDES), label="communities")
    assert by_name(own) == trees() and own.title == "g"


@pytest.mark.parametrize("nodes", [5, 210])
def test_communities_that_would_fail_are_not_offered(nodes):
    with pytest.raises(OpenQuestion, match="needs a node table") as asked:
        read(lines(*nx.complete_graph(nodes).edges))
    assert "communities" not in str(asked.value)


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_communities_do_not_depend_on_the_order_of_rows(seed):
    rows = list(nx.gnm_random_graph(40, 70, seed).edges)
    shuffled = [row[::-1] for row in random.Random(seed).sample(rows, len(rows))]
    first, second = (read(lines(*x), label="communities") for x in (rows, shuffled))
    assert by_name(first) == by_name(second)
