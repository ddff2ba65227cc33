"""Which column plays which part: the only candidate, or a question that lists them."""

import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import supergat
from supergat.core.errors import DataError
from supergat.data.importing.choices import OpenQuestion
from tests.data.test_import_molecules import workbook
from tests.imports import SIDES, TREES, by_name, edge_list, lines, node_table, notes, read, trees

FOLDER = Path(__file__).parents[1] / "fixtures" / "molecules"
SMILES = ["C" * size + end for end in ("O", "N", "Cl") for size in range(2, 10)]
ACTIVE = [0, 1] * 12
NAMES = [f"compound {number}" for number in range(24)]
POTENCY = random.Random(0).sample(range(5, 9000), 24)
PARTS = ["train"] * 16 + ["valid"] * 4 + ["test"] * 4


def offers(*files, **settings):
    with pytest.raises(OpenQuestion) as asked:
        read(*files, **settings)
    return list(asked.value.offers | asked.value.measurements)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("two-possible-classes.csv", ["Target", "Active"]),
        ("qualifier.csv", ["Standard Relation", "Standard Value"]),
        ("measurements.csv", ["plate", "logS"]),
        ("three-signs.csv", ["", "-1"]),
    ],
)
def test_the_question_offers_each_candidate(file, expected):
    assert offers(FOLDER / file) == expected


@pytest.mark.parametrize(
    "heading", ["group", "type", "category", "target", "Y", "community", "club"]
)
def test_a_vague_heading_settles_nothing(heading):
    assert offers(node_table(smiles=SMILES, a=ACTIVE, **{heading: "pqr" * 8})) == ["a", heading]
    nodes = node_table(id=TREES, side=SIDES, **{heading: "pqpqpqpq"})
    assert offers(edge_list(), nodes) == ["side", heading, "communities"]


@pytest.mark.parametrize("heading", ["class", "Label", "Class label"])
def test_a_heading_that_says_class_settles_it(heading):
    table = node_table(smiles=SMILES, plate="pqr" * 8, nM=POTENCY, **{heading: ACTIVE})
    assert read(table).task.labels.tolist() == ACTIVE


@pytest.mark.parametrize(
    "values",
    [
        POTENCY,
        sorted(POTENCY),
        [f">{x}" if x > 3000 else x for x in POTENCY],
        [f"{x / 10} nM" for x in POTENCY],
        [f"{x / 10} ± 0.2" for x in POTENCY],
        [x / 7 if n % 3 else "" for n, x in enumerate(POTENCY)],
    ],
)
def test_any_measurement_is_a_candidate_and_is_offered_as_one_when_named_as_the_class(values):
    table = node_table(smiles=SMILES, unit=["nM", "uM"] * 12, result=values)
    assert offers(table) == ["unit", "result"]
    with pytest.raises(OpenQuestion, match=r"result .* column with measurement=") as asked:
        read(table, label="result")
    assert list(asked.value.offers) == ["unit"]
    assert list(asked.value.measurements) == ["result"]


def test_a_measurement_headed_label_does_not_give_way_to_another_column():
    with pytest.raises(OpenQuestion, match=r"label .* is continuous"):
        read(node_table(smiles=SMILES, plate=ACTIVE, label=np.arange(24) / 7))


def test_ids_and_constants_are_no_candidates():
    table = node_table(
        num=[*range(1, 13), *range(15, 27)], CID=POTENCY, unit=["nM"] * 24, smiles=SMILES, p=ACTIVE
    )
    graph = read(table)
    assert graph.task.labels.tolist() == ACTIVE and graph.graphs.names == tuple(map(str, POTENCY))


@pytest.mark.parametrize("values", [("+", "-"), ("toxic", "none")])
def test_a_class_that_looks_missing_still_makes_a_candidate(values):
    assert offers(node_table(smiles=SMILES, plate="pqr" * 8, a=values * 12)) == ["plate", "a"]


def test_the_question_and_its_answer_in_python_and_on_the_command_line(command):
    file = FOLDER / "two-possible-classes.csv"
    listed = "Candidates: 'Target' (kinase A, kinase B, kinase C); 'Active' (1, 0)."
    assert f"with --label. {listed}" in command("import", "g", file).err
    with pytest.raises(DataError) as asked:
        supergat.import_graph("g", file)
    assert f"with label=. {listed}" in str(asked.value)
    assert command("import", "g", file, "--label", "Active", "--json").json["classes"] == 2
    signs = FOLDER / "three-signs.csv"
    assert command("import", "s", signs, "--unlabelled", "", "--json").json["classes"] == 3
    assert supergat.import_graph("t", signs, unlabelled=-1).class_names == ("0", "1")


def test_minus_one_beside_more_classes_is_unlabelled_unless_declared():
    table = node_table(smiles=SMILES, a=[-1, 0, 1, 2] * 6)
    assert read(table).class_names == ("0", "1", "2")
    assert read(table, unlabelled=("",)).num_classes == 4
    assert read(node_table(smiles=SMILES, a=[-1, 0] * 12)).num_classes == 2


def test_split_words_make_the_split_under_any_heading():
    graph = read(FOLDER / "split-as-class.csv")
    assert graph.class_names == ("0", "1")
    assert np.bincount(graph.task.split).tolist() == [0, 24, 3, 3]
    worded = [f"{part.title()} set" for part in PARTS]
    graph = read(node_table(smiles=SMILES, **{"class": worded}, a=ACTIVE))
    assert graph.task.split.tolist() == [1] * 16 + [2] * 4 + [3] * 4
    assert graph.task.labels.tolist() == ACTIVE


def test_two_splits_are_a_question_and_a_train_is_no_split():
    table = node_table(smiles=SMILES, a=ACTIVE, random=PARTS, scaffold=PARTS[::-1])
    assert offers(table) == ["random", "scaffold"]
    assert read(table, split="scaffold").task.split[0] == 3
    assert "Random split" in read(table, split="").split_note
    travel = ["train"] * 4 + ["bus"] * 4
    assert by_name(read(edge_list(), node_table(id=TREES, by=travel))) == trees(sides=travel)


def test_structures_are_found_by_their_values():
    graph = read(FOLDER / "structure-column.csv")
    assert len(graph.graphs) == 30 and graph.class_names == ("0", "1")
    assert (graph.graphs.names[0], graph.graphs.smiles[0]) == ("C2 ol", "CCO")


@pytest.mark.parametrize(
    "make",
    [
        lambda table: table.to_csv(index=False),
        lambda table: "Our screen, of May\n\n" + table.to_csv(sep="\t"),
        lambda table: table.to_csv(index=False, header=False),
        lambda table: ("m.parquet", table.to_parquet()),
        lambda table: workbook(About=pd.DataFrame({"by": ["me"]}), Data=table),
    ],
)
def test_unheaded_structures_in_each_format_with_a_bad_first_row(make):
    table = pd.DataFrame({"what": ["?", *NAMES], "mol": ["C1CC", *SMILES], "Y": [1, *ACTIVE]})
    graph = read(make(table))
    assert graph.graphs.smiles == tuple(SMILES) and graph.graphs.names == tuple(NAMES)
    assert graph.task.labels.tolist() == ACTIVE and "1 of the 25" in graph.notes[0]


def test_several_columns_of_structures_are_a_question_unless_one_is_headed_smiles():
    table = node_table(a=ACTIVE, parent=SMILES, product=SMILES[::-1])
    assert offers(table) == ["parent", "product"]
    assert read(table, id="product").graphs.smiles == tuple(SMILES[::-1])
    headed = read(table.replace("product", "SMILES"))
    assert headed.graphs.smiles == headed.graphs.names == tuple(SMILES[::-1])


def test_edges_between_molecules_stay_edges():
    ids = SMILES[:8]
    for edges in (edge_list(ids), edge_list(ids).replace("source,target", "a,b")):
        assert by_name(read(edges, node_table(id=ids, side=SIDES))) == trees(ids)
        assert read(edges, label="communities").num_nodes == 8


def test_names_of_molecules():
    assert read(FOLDER / "constant-name.csv").graphs.names[:2] == ("CCO", "CCCO")
    assert read(FOLDER / "named.smi").graphs.names[0] == "C2-ol"
    assert read(node_table(smiles=SMILES, name=["x"] * 24, a=ACTIVE)).graphs.names == tuple(SMILES)


def test_an_ordinary_node_table_needs_no_question():
    draw = random.Random(0)
    parties = [draw.choice("ab") for _ in range(60)]
    words = {f"w{n}": [draw.randint(0, 1) for _ in parties] for n in range(6)}
    ages = [draw.randint(20, 40) for _ in parties]
    table = node_table(Id=range(60), Label=[f"n{n}" for n in range(60)], party=parties, age=ages)
    edges = lines(*((n, n + 1) for n in range(59)))
    graph = read(edges, table, node_table(Id=range(60), **words))
    assert [graph.class_name(label) for label in graph.labels] == parties
    assert graph.num_features == 7 and graph.node_names[0] == "n0"


def test_a_headless_table_of_words_ends_in_its_class():
    words = np.random.default_rng(0).integers(2, size=(8, 5)).tolist()
    sides = [0] * 4 + [1] * 4
    table = lines(
        *((tree, *row, side) for tree, row, side in zip(TREES, words, sides, strict=True))
    )
    graph = read(edge_list(), table)
    assert graph.labels.tolist() == sides and "'column 7'" in notes(graph)


def test_levels_of_a_measurement_are_classes_only_if_they_are_named():
    table = node_table(smiles=SMILES, dose=[0.5, 1, 2.5] * 8)
    assert offers(table) == ["dose"]
    assert read(table, label="dose").num_classes == 3


def test_split_words_typed_in_full_width():
    graph = read(node_table(smiles=SMILES, a=ACTIVE, set=["ｔｒａｉｎ", *PARTS[1:]]))
    assert graph.task.split[0] == 1


def test_a_table_sorted_by_molecule_whose_names_are_rare():
    rows = [(0, target) for target in range(45)] + [(n, 0) for n in range(1, 24)]
    table = node_table(
        **{"Molecule Name": [f"pair {n}" if n < 3 else "" for n in range(68)]},
        Pair_ID=[f"P{n}-{target}" for n, target in rows],
        Drug=[SMILES[n] for n, _ in rows],
        Y=[(n + target) % 2 for n, target in rows],
    )
    graph = read(table)
    assert len(graph.graphs) == 68 and graph.graphs.names[-1] == "P23-0"


@pytest.mark.parametrize("write", [lambda number: f"genus {number}", int])
def test_a_column_of_many_repeating_values_is_a_candidate_too(write):
    many = [write(number % 60) for number in range(180)]
    sexes = random.Random(0).choices("fm", k=180)
    edges = lines(*((number, number + 1) for number in range(179)))
    nodes = node_table(id=range(180), sex=sexes, genus=many)
    assert offers(edges, nodes)[:2] == ["sex", "genus"]
    assert read(edges, nodes, label="genus").num_classes == 60
    assert offers(edges, node_table(id=range(180), genus=many))[0] == "genus"
    smiles = ["C" * (1 + number % 30) for number in range(180)]
    assert offers(node_table(smiles=smiles, sex=sexes, genus=many)) == ["sex", "genus"]
