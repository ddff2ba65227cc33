"""Collections from files: tables of SMILES, SDF and the TU format."""

import csv
import gzip
import io
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

import supergat
from supergat.analysis import structure
from supergat.core.errors import DataError
from supergat.core.split import TEST, TRAIN, VALIDATION
from supergat.data import molecules
from supergat.data.importing.choices import OpenQuestion
from tests.imports import SIDES, TREES, by_name, edge_list, lines, node_table, notes, read, trees

FILE = Path(__file__).parents[1] / "fixtures" / "molecules" / "amides.csv"
TEXT, TABLE, AMIDE = FILE.read_text("utf-8"), pd.read_csv(FILE), "[CX3](=O)[NX3]"
# An edge, a path and a triangle, twice over with other labels on the nodes.
LINKS = [(1, 2), (3, 4), (4, 5), (6, 7), (7, 8), (6, 8)]
TU = {
    "A": lines(*(f"{a + n}, {b + n}" for n in (0, 8) for a, b in LINKS)),
    "graph_indicator": lines(*"1122233344555666"),
    "graph_labels": lines("1", "-1", "0", "1", "-1", "0"),
    "node_labels": lines(*"0123456776543211"),
}


def workbook(**sheets):
    with pd.ExcelWriter(buffer := io.BytesIO()) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return "m.xlsx", buffer.getvalue()


def sdf():
    with Chem.SDWriter(buffer := io.StringIO()) as writer:
        for row in TABLE.itertuples():
            mol = Chem.AddHs(Chem.MolFromSmiles(row.smiles))
            for name, value in (("_Name", row.name), ("label", row.label), ("mass", row.weight)):
                mol.SetProp(name, str(value))
            writer.write(mol)
    return buffer.getvalue()


def tu_folder(folder, **changes):
    folder.mkdir()
    for part, content in (TU | changes).items():
        if content is not None:
            (folder / f"T_{part}.txt").write_text(content)
    return folder


@pytest.mark.parametrize(
    "make",
    [
        lambda: TEXT,
        lambda: "Amides, with SMILES\n\n" + TABLE.rename(columns=str.upper).to_csv(index=False),
        lambda: TABLE.rename(columns={"smiles": "canonical_smiles"}).to_csv(sep="\t"),
        lambda: TABLE.assign(source="x").to_csv(sep=";", decimal=",", quoting=csv.QUOTE_ALL),
        lambda: ("m.parquet", TABLE.to_parquet()),
        lambda: workbook(About=pd.DataFrame({"by": ["me"]}), Data=TABLE),
        lambda: ("m.sdf", sdf()),
        lambda: ("m.gz", gzip.compress(sdf().replace("\n", "\r\n").encode())),
    ],
)
def test_each_format_gives_the_same_molecules(make):
    graph = read(make(), marks=AMIDE)
    graphs = graph.graphs
    assert graphs.names == tuple(TABLE.name)
    assert [graph.class_name(x) for x in graph.task.labels] == TABLE.label.tolist()
    assert [*map(Chem.CanonSmiles, graphs.smiles)] == [*map(Chem.CanonSmiles, TABLE.smiles)]
    assert graphs.sizes.tolist() == [4, 3, 11, 13, 5, 8, 5, 5, 9, 1, 9, 4]
    assert graph.node_names[:7] == ("NH2", "C", "CH3", "O", "OH", "CH2", "CH3")
    assert graph.edges[:5].tolist() == [[0, 1], [1, 2], [1, 3], [4, 5], [5, 6]]
    assert graphs.bonds[:5].tolist() == [1, 1, 2, 1, 1]
    assert graph.marks[:4].tolist() == [1, 1, 0, 1]
    assert graphs.sum(graph.marks).tolist() == [3, 0] * 6
    # Ethanol's oxygen: its element, one neighbour and one hydrogen.
    assert graph.features[[4]].indices.tolist() == [2, 15 + 1, 21 + 1]


def test_a_smi_file_needs_no_header():
    rows = [(x.smiles, f"m{x.Index}", x.label) for x in TABLE.itertuples()]
    graph = read(("m.smi", lines(*rows, separator=" ")))
    assert graph.graphs.smiles == tuple(TABLE.smiles) and graph.graphs.names[-1] == "m11"
    assert graph.task.labels.tolist() == [0, 1] * 6


def test_rows_that_are_no_molecule_are_named_as_the_file_numbers_them():
    bad = lines("", "a,C1CC,amide,1", "b,,third,1", "c,No data,other,1", f"d,{'C' * 1001},other,1")
    graph = read("A title\n" + TEXT + bad)
    assert graph.graphs.names == tuple(TABLE.name) and graph.class_names == ("amide", "other")
    assert "4 of the 16 rows" in graph.notes[0]
    assert "row 16 ('C1CC'), row 17 (''), row 18 ('No data'), row 19 ('CCC" in graph.notes[0]
    first, second, rest = sdf().split("$$$$", 2)
    broken = "$$$$".join([first, second.replace(" C ", " F "), rest])
    assert read(("m.sdf", broken)).notes[0].endswith("atoms: record 2.")


def test_names_are_distinct_and_classes_are_read_as_for_nodes():
    more = lines("ethanol,CCO,Amide.,1", "ethanol (2),CCCO,OTHER,1", ",CCCCO,unsure,1")
    graph = read(TEXT + more, unlabelled=("unsure",))
    assert graph.graphs.names[-3:] == ("ethanol (3)", "ethanol (2)", "CCCCO")
    assert graph.task.labels[-3:].tolist() == [0, 1, -1]
    assert "2 duplicates differ in their class: 'ethanol', 'ethanol (3)'" in notes(graph)


def test_a_given_split_is_mended_where_it_parts_duplicates():
    table = TABLE.assign(split=["train"] * 8 + ["valid"] * 2 + ["test"] * 2)
    graph = read(table.to_csv(index=False) + "again,C(O)C,other,1,test\n")
    assert graph.task.split.tolist() == [TRAIN] * 8 + [VALIDATION] * 2 + [TEST] * 2 + [TRAIN]
    assert "were moved there: 'again'" in notes(graph)
    split = read(table.replace("valid", "train").to_csv(index=False)).task.split
    assert split[10:].tolist() == [TEST] * 2 and set(split[:10]) == {TRAIN, VALIDATION}
    with pytest.raises(DataError, match="leaves none to test on"):
        read(table[:10].to_csv(index=False) + "again,C(O)C,other,1,test\n")


@pytest.mark.parametrize(
    ("files", "settings", "error", "message"),
    [
        ([TEXT], {"label": "weight"}, OpenQuestion, "weight .* is continuous, .* 59.07"),
        ([TEXT], {"label": "name"}, DataError, "12 molecules have 12 different labels"),
        ([TEXT], {"label": "communities"}, OpenQuestion, "no column 'communities'"),
        ([TABLE.drop(columns="label").to_csv()], {}, OpenQuestion, "weight .* is continuous"),
        ([TABLE[["smiles"]].to_csv(index=False)], {}, OpenQuestion, "no column of a few repeating"),
        ([TABLE[["smiles"]].assign(a=[0, 1] * 6, b=[1, 0] * 6).to_csv()], {}, OpenQuestion, "Sev"),
        ([TABLE.assign(smiles=TABLE.name).to_csv()], {}, DataError, r"12 of the 12 .* row 2 \("),
        ([TEXT], {"marks": "C(("}, DataError, "not a SMARTS pattern"),
        ([TEXT], {"marks": "[Au]"}, DataError, r"match \[Au\], and no molecule has any"),
        ([TEXT], {"features": {"weight": None}}, DataError, "features do not apply"),
        ([TEXT, TEXT], {}, DataError, "their classes belong in it too"),
        ([edge_list()], {"marks": AMIDE}, DataError, "Marks need molecules"),
        ([("m.sdf", TEXT)], {}, DataError, "no SDF file"),
    ],
)
def test_unfit_molecules_name_the_cause(files, settings, error, message):
    with pytest.raises(error, match=message):
        read(*files, **settings)


def test_it_asks_among_sheets_of_molecules():
    book = workbook(All=TABLE, Few=TABLE[:8])
    with pytest.raises(OpenQuestion, match="2 sheets of molecules"):
        read(book)
    assert len(read(book, node_sheet="few").graphs) == 8


def test_a_network_of_molecules_is_still_one_graph():
    nodes = node_table(id=TREES, smiles=TABLE.smiles[:8], group=SIDES)
    frames = [pd.read_csv(io.StringIO(x)) for x in (edge_list(), nodes)]
    assert by_name(read(edge_list(), nodes)) == trees()
    assert by_name(read(workbook(Links=frames[0], Drugs=frames[1]))) == trees()
    words = [*TREES[:7], "smiles"]
    assert read(edge_list(words), label="communities").num_nodes == 8


def test_several_processes_read_what_one_does(monkeypatch):
    texts = [*TABLE.smiles, "no"]
    alone = molecules.read_molecules(texts, AMIDE, print)
    monkeypatch.setattr(molecules, "BATCH", 2)
    monkeypatch.setattr(molecules, "BATCHES_A_WORKER", 3)
    np.testing.assert_equal(molecules.read_molecules(texts, AMIDE, print), alone)


def test_a_tu_folder_or_zip(tmp_path):
    folder = tu_folder(tmp_path / "T")
    for source in (folder, Path(shutil.make_archive(tmp_path / "T", "zip", tmp_path, "T"))):
        graph = read(source)
        assert graph.graphs.names == tuple(f"Graph {number}" for number in range(1, 7))
        assert graph.graphs.sizes.tolist() == [2, 3, 3] * 2
        assert graph.edges[:6].tolist() == [[0, 1], [2, 3], [3, 4], [5, 6], [5, 7], [6, 7]]
        assert [graph.class_name(x) for x in graph.task.labels] == ["1", "-1", "0"] * 2
        assert graph.features.indices.tolist() == [*map(int, TU["node_labels"].split())]
    graph = read(tu_folder(tmp_path / "U", node_attributes=lines(*(f"{n}.5" for n in range(16)))))
    assert graph.features.toarray()[:, 8].tolist() == [n + 0.5 for n in range(16)]
    with pytest.raises(DataError, match="Marks need molecules"):
        read(folder, marks=AMIDE)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"graph_indicator": None}, "is a folder, and has no"),
        ({"graph_labels": None}, "has no T_graph_labels.txt"),
        ({"graph_labels": "1\n0\n"}, "has 2 rows of 1 .* needs 6 rows of 1"),
        ({"graph_labels": "0.5\n" * 6}, "T_graph_labels.txt is not readable as whole numbers"),
        ({"graph_indicator": lines(*"0011122233444555")}, "from 1"),
        ({"A": "1, 2\n0, 1\n"}, "row 2: the nodes are 1 to 16"),
        ({"A": "1, 2\n2, 3\n"}, "row 2: the edge joins two graphs"),
    ],
)
def test_an_unfit_tu_folder_names_the_cause(tmp_path, changes, message):
    with pytest.raises(DataError, match=message):
        read(tu_folder(tmp_path / "T", **changes))


def test_the_commands_count_by_molecule(command):
    done = command("import", "amides", FILE, "--label", "label", "--marks", AMIDE)
    assert "12 molecules, 77 atoms, 70 bonds, 2 classes, 30 features" in done.out
    assert "18 atoms in 6 molecules" in done.out and "paracetamol" in done.out
    assert "node" not in done.out and "omophily" not in done.out
    listed = {row["name"]: row for row in command("datasets", "--json").json}
    assert (listed["amides"]["graphs"], listed["amides"]["nodes"]) == (12, 77)
    assert "graphs" not in listed["karate"]
    facts = structure.facts(supergat.load_dataset("amides"))
    assert facts["train"] + facts["validation"] + facts["test"] == 12
    result = command("import", "again", FILE, "--json").json
    assert result["graphs"] == 12 and result["preview"][1]["smiles"] == "OCC"


def test_rdkit_loads_only_for_molecules(tmp_path):
    script = f"""
import sys
from pathlib import Path
import supergat.cli.datasets
from supergat.analysis import preview
from supergat.data.catalogue import load_dataset
from tests.imports import edge_list, read
read(edge_list(), label="communities")
read(Path({str(tu_folder(tmp_path / "T"))!r}))
preview.sample_graphs(load_dataset("drugs"))
assert "rdkit" not in sys.modules
read({TEXT!r})
assert "rdkit" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=FILE.parents[3])


def test_a_data_frame_with_a_missing_class_is_read_as_a_clean_file():
    table = TABLE[["name", "smiles"]].assign(active=[1, 0] * 5 + [1, None]).set_index("name")
    graph = supergat.import_graph("frame", table)
    assert graph.class_names == ("0", "1") and graph.task.labels.tolist() == [1, 0] * 5 + [1, -1]
    assert graph.graphs.names == tuple(TABLE.name)


def test_python_is_warned_of_a_row_that_is_left_out(tmp_path):
    (file := tmp_path / "m.csv").write_text(f"{TEXT}broken,C1CC,amide,1\n", "utf-8")
    with pytest.warns(UserWarning, match="row 14"):
        assert len(supergat.import_graph("m", file).graphs) == 12
