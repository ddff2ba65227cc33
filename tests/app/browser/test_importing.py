import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import supergat
from supergat.analysis.structure import edge_homophily
from tests.data.test_import import FIXTURES
from tests.imports import fixture


def upload(viewer, source, *tables):
    inputs = viewer.tab("Import your own").page.locator("input[type=file]")
    inputs.first.set_input_files(source)
    expect(viewer.page.locator(".problem, .finding")).to_be_visible()
    if tables:
        inputs.last.set_input_files(tables)
        expect(viewer.text(re.compile("needs a node table|has no class:"))).to_have_count(0)
    return viewer.settle()


def type_and_click(viewer, label, value, button):
    """No Enter in between."""
    viewer.page.locator(f'input[aria-label="{label}"]').fill(str(value))
    return viewer.press(button)


def test_correcting_importing_and_training(server, visit):
    viewer = upload(visit(server, "/data"), FIXTURES / "ties.csv", FIXTURES / "people.csv")
    viewer.press("group: green, blue")
    expect(viewer.finding).to_have_text("10 nodes, 8 edges, 2 classes and 4 features.")
    expect(viewer.text("chance would give 50%")).to_be_in_viewport()
    expect(viewer.button("Import")).to_be_in_viewport()

    viewer.page.get_by_role("combobox", name="Numbers (scaled)").press("Backspace")
    expect(viewer.finding).to_contain_text("and 3 features")
    viewer.settle().page.keyboard.press("Escape")
    viewer.select("Display name", "None").select("Class", "town")
    expect(viewer.finding).to_contain_text("3 classes and 2 features")  # the former class
    viewer.select("Class", "group")
    expect(viewer.finding).to_contain_text("2 classes and 3 features")

    type_and_click(viewer, "Dataset name", "../ties", "Import")
    expect(viewer.text("cannot name a dataset")).to_be_in_viewport()
    type_and_click(viewer, "Dataset name", "friends", "Import")
    expect(viewer.finding).to_contain_text("friends has 10 nodes")
    assert supergat.load_dataset("friends").num_features == 3
    viewer.button("Train GAT and SuperGAT on it").click()
    expect(viewer.finding).to_contain_text("SuperGAT")
    expect(viewer.text("friends · 5 seeds")).to_be_visible()


@pytest.mark.parametrize(
    ("folder", "answers"),
    [
        ("unclear-ends", {"Source": "sender", "Target": "recipient"}),
        ("gml-label-join", {"Id in the graph file": "label"}),
        ("ragged-adjacency-list", {"Layout": "Adjacency list"}),
    ],
)
def test_the_form_asks_what_the_command_asks(server, visit, folder, answers):
    viewer = upload(visit(server, "/data", scheme="dark"), *fixture(folder))
    asked = viewer.page.locator(".problem")
    expect(asked).to_contain_text("with " + " and ".join(f"“{x}”" for x in answers))
    assert not re.search("--|=|_", asked.inner_text())
    expect(viewer.button("Import")).to_have_count(0)
    for control, answer in answers.items():
        viewer.select(control, answer)
    type_and_click(viewer, "Dataset name", folder, "Import")
    expect(viewer.finding).to_contain_text(f"{folder} has 8 nodes")
    assert edge_homophily(supergat.load_dataset(folder)) == 8 / 9


def test_a_changed_class_is_guarded_whatever_was_touched_before(server, visit, tmp_path):
    edges, nodes = fixture("class-giveaway")
    table = pd.read_csv(nodes).rename(columns={"class": "side"})
    table["class"] = ["p", "q", "q"] * 11 + ["p"]
    table.to_csv(tmp_path / "nodes.csv", index=False)
    viewer = upload(visit(server, "/data"), edges, tmp_path / "nodes.csv")
    viewer.page.get_by_role("combobox", name="Numbers (scaled)").press("Backspace")
    viewer.settle().page.keyboard.press("Escape")
    viewer.select("Class", "side")
    expect(viewer.text("give away the class: 'team'")).to_be_attached()
    expect(viewer.finding).to_contain_text("2 classes and 2 features")


def test_one_click_answers_which_column_is_predicted(server, visit):
    viewer = upload(visit(server, "/data"), FIXTURES / "molecules" / "measurements.csv")
    asked = viewer.page.locator(".problem")
    expect(asked).to_contain_text("Name the class column with “Class”.")
    expect(viewer.button("Import")).to_have_count(0)
    viewer.press("logS: a measurement: -0.74, -1.19, -1.38, …")
    expect(viewer.page.get_by_text("The number to predict is logS, from")).to_be_visible()
    viewer.select("Class", "plate")
    expect(viewer.finding).to_contain_text("3 classes")
    viewer.select("Measurement", "logS")
    expect(viewer.finding).not_to_contain_text("classes")
    viewer.press("Import")
    expect(viewer.finding).to_contain_text("the number to predict for each is logS")

    upload(viewer, FIXTURES / "molecules" / "three-signs.csv")
    viewer.press("Nothing means unlabelled: three classes")
    type_and_click(viewer, "Dataset name", "signs", "Import")
    expect(viewer.finding).to_contain_text("signs has 30 molecules")
    assert set(supergat.load_dataset("signs").class_names) == {"-1", "0", "1"}


def test_an_edge_list_alone_gets_communities(server, visit):
    viewer = upload(visit(server, "/data"), fixture("three-files")[0])
    viewer.press("Use communities as classes")
    type_and_click(viewer, "Dataset name", "grove", "Import")
    expect(viewer.finding).to_contain_text("grove (classes computed from edges) has 8 nodes")


def test_an_encoding_is_chosen_by_its_preview(server, visit):
    viewer = upload(visit(server, "/data"), *fixture("cp1251"))
    expect(viewer.text("nodes.csv is not text in UTF-8")).to_be_in_viewport()
    viewer.page.get_by_role("button", name="Cyrillic: ясень север").click()
    viewer.settle()
    type_and_click(viewer, "Dataset name", "forest", "Import")
    expect(viewer.finding).to_contain_text("forest has 8 nodes")
    assert supergat.load_dataset("forest").class_names == ("север", "юг")


def test_the_generator_takes_a_value_typed_just_before_the_click(server, visit):
    viewer = type_and_click(visit(server, "/data").tab("Generate"), "Nodes", 300, "Generate")
    expect(viewer.finding).to_contain_text("synthetic has 300 nodes")
    assert np.isclose(edge_homophily(supergat.load_dataset("synthetic")), 0.8, atol=0.02)
