"""Joins, ends, classes and values: the right graph or a question, never a guess in silence."""

import networkx as nx
import numpy as np
import pytest

import supergat
from supergat.analysis import preview
from supergat.core.errors import DataError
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

EIGHT, SHUFFLED = range(8), [3, 6, 0, 5, 2, 7, 1, 4]
NODES = node_table(id=TREES, group=SIDES)


def gml(ids):
    """As networkx writes it: its own numbers in id, and the real ids in label."""
    graph = nx.Graph()
    graph.add_nodes_from(ids[x] for x in SHUFFLED)
    graph.add_edges_from((ids[a], ids[b]) for a, b in PAIRS)
    return "g.gml", lines(*nx.generate_gml(graph))


@pytest.mark.parametrize(
    ("folder", "asked", "flags", "keywords"),
    [
        ("gml-label-join", "--join-on", "--join-on label", {"join_on": "label"}),
        ("class-guess", "--label", "--label value", {"label": "value"}),
        (
            "unclear-ends",
            "--source and --target",
            "--source sender --target recipient",
            {"source_column": "sender", "target_column": "recipient"},
        ),
        (
            "ragged-adjacency-list",
            "--layout",
            "--layout adjacency-list",
            {"layout": "adjacency-list"},
        ),
    ],
)
def test_a_question_names_its_answer_on_each_front(folder, asked, flags, keywords, command, home):
    source, *nodes = fixture(folder)
    arguments = ["import", "g", source, *(f"--nodes={table}" for table in nodes)]
    refused = command(*arguments)
    assert refused.status == 1 and f"with {asked}." in refused.err and "=" not in refused.err
    with pytest.raises(DataError, match=" and ".join(f"{name}=" for name in keywords)):
        supergat.import_graph("g", source, nodes)
    assert not home.exists()
    answered = command(*arguments, *flags.split(), "--json").json
    assert (answered["nodes"], answered["edges"], answered["homophily"]) == (8, 9, 8 / 9)
    graph = supergat.import_graph("g", source, nodes, replace=True, **keywords)
    assert answered["preview"] == preview.sample_nodes(graph).to_dict("records")


def test_the_command_joins_every_node_table_and_prints_the_preview(command):
    edges, features, target = fixture("three-files")
    out = command("import", "g", edges, "--nodes", features, "--nodes", target, "--id", "id").out
    assert "8 nodes, 9 edges, 2 classes, 2 features" in out and out.count("8 of 8 nodes") == 2
    assert "89% of edges join nodes of one class; chance would give 50%." in out
    assert "dogwood (north): ash (north), cedar (north), elm (south)" in out


def test_chance_follows_the_classes_shares_of_edge_ends_and_a_wrong_join_shows():
    cora = supergat.load_dataset("cora-linqs")
    shares = np.bincount(cora.labels, cora.degrees) / cora.degrees.sum()
    assert preview.chance_homophily(cora) == pytest.approx((shares**2).sum())
    assert "close to chance" not in preview.homophily_sentence(cora)
    mixed = node_table(id=range(2708), group=np.random.default_rng(0).permutation(cora.labels))
    assert "close to chance" in preview.homophily_sentence(read(lines(*cora.edges), mixed))


@pytest.mark.parametrize("ids", [TREES, range(1, 9), range(100, 108)])
def test_a_gml_file_is_joined_on_the_key_that_fits(ids):
    graph = read(gml(ids), node_table(id=ids, group=SIDES))
    assert by_name(graph, graph.node_ids) == trees(ids)
    assert "to the label in g.gml: 8 of 8 nodes" in notes(graph)


def test_a_row_count_does_not_outvote_names_that_mostly_match():
    table = node_table(id=EIGHT, name=[*TREES[:7], "holly"], group=SIDES)
    with pytest.raises(OpenQuestion, match="two ways that disagree"):
        read(gml(TREES), table)
    assert "7 of 8 nodes" in notes(read(gml(TREES), table, id="name"))
    indexed = node_table(**{"": EIGHT, "tree": TREES, "group": SIDES})
    assert by_name(read(gml(TREES), indexed)) == trees()


def test_an_edge_list_is_joined_on_the_column_that_fits():
    edges = edge_list(SHUFFLED)
    graph = read(edges, node_table(id=range(50, 58), group=SIDES, new_id=SHUFFLED))
    assert by_name(graph) == trees(SHUFFLED)
    with pytest.raises(OpenQuestion, match="'id' matches 8, and its 'code' matches 8"):
        read(edges, node_table(id=EIGHT, group=SIDES, code=SHUFFLED))
    ranked = read(edges, node_table(id=SHUFFLED, group=SIDES, rank=[7, 6, 5, 4, 3, 2, 1, 0]))
    assert by_name(ranked) == trees(SHUFFLED) and ranked.num_features == 1


@pytest.mark.parametrize(("edges", "table", "answer"), [(0, 1, "id minus 1"), (1, 0, "id plus 1")])
def test_files_that_count_from_different_numbers(edges, table, answer):
    ids = range(edges, edges + 8)
    files = edge_list(ids), node_table(id=range(table, table + 8), group=SIDES)
    with pytest.raises(OpenQuestion, match=answer):
        read(*files)
    assert by_name(read(*files, id=answer)) == trees(ids)
    assert read(*files, id="id").num_nodes == 9


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("header", ["", "side\n"])
def test_classes_by_row(first, header):
    ids = range(first, first + 8)
    assert by_name(read(edge_list(ids), header + lines(*SIDES))) == trees(ids)
    longer = edge_list(ids), header + lines(*SIDES, "south", "south")
    with pytest.raises(OpenQuestion, match="10 rows and no column that is clearly an id"):
        read(*longer)
    assert read(*longer, id=f"row number from {first}").num_nodes == 10


def test_a_blank_line_among_classes_by_row_is_a_node_without_one():
    sides = ["north", "", *SIDES[2:]]
    assert by_name(read(edge_list(EIGHT), lines(*sides))) == trees(
        EIGHT, [x or "unlabelled" for x in sides]
    )


@pytest.mark.parametrize("form", ["{:.1f}", "{:.18e}"])
def test_whole_numbers_that_one_file_writes_with_a_point(form):
    pointed = [form.format(node) for node in EIGHT]
    for ends, ids in ((pointed, EIGHT), (EIGHT, pointed)):
        assert by_name(read(edge_list(ends), node_table(id=ids, group=SIDES))) == trees(EIGHT)


def test_a_mark_for_a_missing_end_is_no_node():
    with pytest.raises(DataError, match="row 11: 'NaN' marks a missing node"):
        read(edge_list() + "ash,NaN\n", NODES)


def test_a_table_that_may_bring_another_class_than_the_graph_files():
    with pytest.raises(OpenQuestion, match="'soil', 'group'"):
        read(*fixture("gexf-gephi09"), node_table(id=TREES, soil="ABABABAB"))


def test_a_matrix_as_people_save_it_and_one_that_is_no_square():
    source, nodes = fixture("adjacency-matrix")
    text = source.read_text()
    for saved in (
        text.replace("\n", ",\n"),
        f"Trees,2024\n{text}Total,2,2,2,3,3,2,2,2\n",
        text.replace(",0", ","),
    ):
        assert by_name(read(saved, nodes)) == trees()
    for other in (text.replace("ash,0", "ash,many"), text.replace(",ash,birch", ",May,June")):
        with pytest.raises(OpenQuestion, match="must be a square of numbers"):
            read(other, nodes)


def test_several_tables_merge_by_id_and_keep_columns_that_clash_apart():
    halves = (node_table(id=TREES[x], group=SIDES[x]) for x in (slice(5), slice(3, 8)))
    assert by_name(read(edge_list(), *halves)) == trees()
    sizes = node_table(tree=TREES[::-1], size=[8, 7, 6, 5, 4, 3, 2, 1.5])
    graph = read(edge_list(), NODES, sizes)
    assert by_name(graph) == trees() and (np.diff(graph.features.toarray()[:, 0]) > 0).all()
    with pytest.raises(OpenQuestion, match=r"'group \(table1.csv\)', 'group \(table2.csv\)'"):
        read(edge_list(), NODES, node_table(id=TREES, group=SIDES[::-1]))
    with pytest.raises(DataError, match=r"table2.csv, row 3: 'big' in size"):
        read(edge_list(), NODES, sizes.replace("7", "big"))


@pytest.mark.parametrize("header", ["", "a,rating,b\n"])
@pytest.mark.parametrize(("ids", "between"), [(EIGHT, [1, 2]), (TREES, ["knows", "likes"])])
def test_a_column_between_the_ends_is_never_taken_for_one(header, ids, between):
    rows = [(ids[a], between[n % 2], ids[b]) for n, (a, b) in enumerate(PAIRS)]
    table = node_table(id=ids, group=SIDES)
    with pytest.raises(OpenQuestion, match="two ends"):
        read(header + lines(*rows), table)
    assert by_name(read(lines(*((a, b, c) for a, c, b in rows)), table)) == trees(ids)


@pytest.mark.parametrize("header", ["from,to,source", "source_id,target_id,source,target"])
def test_ends_are_a_pair_of_headings_that_fits_the_ids(header):
    more = ["survey"] * (header.count(",") - 1)
    edges = lines(header, *((TREES[a], TREES[b], *more) for a, b in PAIRS))
    assert by_name(read(edges, NODES)) == trees()


@pytest.mark.parametrize(
    "columns",
    [
        {"side": [0] * 4 + [1] * 4, "survey": list("ABCABCAB")},
        {"status": list("ABABABAB"), "left": [0] * 4 + [1] * 4},
        {"origin": list("ABABABAB"), "score": [0.1, 2, 3, 4, 5, 6, 7, 8]},
        {"class": SIDES, "class ": list("ABABABAB")},
    ],
)
def test_a_doubtful_class_is_asked_for(columns):
    with pytest.raises(OpenQuestion, match="Name the class column"):
        read(edge_list(), node_table(id=TREES, **columns))


def test_an_index_is_a_feature_unless_it_numbers_the_rows():
    measures = {"h-index": [12, 3, 9, 7, 30, 8, 21, 4], "Price Index": np.arange(8) / 3}
    graph = read(edge_list(), node_table(id=TREES, group=SIDES, sort_index=SHUFFLED, **measures))
    assert graph.num_features == 2 and "not used: 'sort_index'" in notes(graph)


@pytest.mark.parametrize("mark", ["-", "—", "--", "\\N", "<NA>", "?"])
def test_marks_for_a_missing_class(mark):
    graph = read(edge_list(), node_table(id=TREES, group=[*SIDES[:7], mark]))
    assert by_name(graph) == trees(sides=[*SIDES[:7], "unlabelled"])
    assert f"{mark!r} in the class column was read as unlabelled" in notes(graph)


def test_slips_in_typing_a_class_are_merged():
    graph = read(edge_list(), node_table(id=TREES, group=["North.", "ｎｏｒｔｈ", *SIDES[2:]]))
    assert by_name(graph) == trees() and "2 class value(s) were merged" in notes(graph)


def test_minus_beside_plus_is_a_class():
    assert read(edge_list(), node_table(id=TREES, group="++++----")).class_names == ("+", "-")


def test_the_encoding_is_named():
    with pytest.raises(OpenQuestion, match="is not text in UTF-8") as asked:
        read(*fixture("cp1251"))
    assert asked.value.settings == ("encoding",) and "север" in asked.value.offers["cp1251"]
    for encoding in asked.value.offers:
        assert read(*fixture("cp1251"), encoding=encoding).num_nodes == 8
    assert read(*fixture("cp1251"), encoding="Windows-1251").class_names == ("север", "юг")
    assert "север" in read(edge_list(), NODES.replace("north", "север")).class_names
    with pytest.raises(OpenQuestion, match="no encoding 'klingon'"):
        read(*fixture("cp1251"), encoding="klingon")


@pytest.mark.parametrize(
    "form", ['"{},{},{}"', '"[{}, {}, {}]"', "[{} {} {}]", "{} {} {}", "{};{};{}"]
)
def test_a_vector_in_one_cell_is_its_numbers(form):
    values = np.random.default_rng(0).normal(size=(8, 3)).round(3)
    table = node_table(id=TREES, x=[form.format(*row) for row in values], group=SIDES)
    expected = (values - values.mean(axis=0)) / values.std(axis=0)
    np.testing.assert_allclose(read(edge_list(), table).features.toarray(), expected, atol=1e-6)
    with pytest.raises(DataError, match="row 10: x has 2 numbers, where other rows have 3"):
        read(edge_list(), table + "holly,[0.5 1.5],south\n")


@pytest.mark.parametrize(
    "tags", [["['a', 'b c']", "['b c']", "['d', 'a']", "[]"], ["3,15,9", "15,9", "9,3,40,7", "7,3"]]
)
def test_lists_of_tags_give_a_feature_for_each_tag(tags):
    graph = read(edge_list(), node_table(id=TREES, tags=[f'"{x}"' for x in tags] * 2, group=SIDES))
    sizes = [0 if x == "[]" else x.count(",") + 1 for x in tags]
    assert graph.features.sum(axis=1).tolist() == sizes * 2 and graph.num_features in (3, 5)


def test_a_first_row_of_counts_and_colons_after_nodes_are_no_nodes():
    counted = read(lines((8, 9), *PAIRS, separator=" "), node_table(id=EIGHT, group=SIDES))
    assert by_name(counted) == trees(EIGHT) and "counts of nodes and edges" in notes(counted)
    colons = lines(*(f"{TREES[a]}: {TREES[b]}" for a, b in PAIRS))
    assert by_name(read(colons, NODES, layout="adjacency-list")) == trees()


def test_swapped_files_and_several_classes_a_node_are_named():
    with pytest.raises(OpenQuestion, match="wrong way round"):
        read(NODES, edge_list())
    classes = ["\"['north', 'south']\"", *(f"['{side}']" for side in SIDES[1:])]
    with pytest.raises(OpenQuestion, match="several classes in group"):
        read(edge_list(), node_table(id=TREES, group=classes), label="group")


def test_rows_of_unequal_length():
    rows = [(TREES[a], TREES[b], *[0.5] * (a == 3)) for a, b in PAIRS]
    for header in ("", "source,target\n"):
        assert by_name(read(header + lines(*rows), NODES)) == trees()
    padded = lines(
        "ash,birch,dogwood",
        "birch,cedar,",
        "cedar,dogwood,",
        "dogwood,elm,",
        "elm,fir,hazel",
        "fir,gorse,",
        "gorse,hazel,",
        "hazel,,",
    )
    with pytest.raises(OpenQuestion, match="adjacency list"):
        read(padded, NODES)
    assert by_name(read(padded, NODES, layout="adjacency-list")) == trees()
    with pytest.raises(DataError, match="row 11: 'birch;cedar' reads as several nodes"):
        read(edge_list() + "ash,birch;cedar\n", NODES)
