"""A run on molecules in use: its forest arrives, and a dropped file is answered."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import supergat
from supergat.analysis import forest

NEW = b"name,smiles\naspirin,CC(=O)Oc1ccccc1C(=O)O\n=1+1,C#N\nbad,xyz\n"


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def test_a_dropped_file_gives_predicts_table_and_each_molecule_opens(server, visit):
    viewer = visit(server, "/?run=example-solubility").expand("Predict new molecules")
    before = files_in(server.home)
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": NEW}
    viewer.page.locator("input[type=file]").set_input_files(file)
    expect(viewer.text("no prediction for 1 of the 3 molecules")).to_be_visible()
    table = pd.read_csv(io.BytesIO(viewer.settle().download("Download CSV")))
    expected = supergat.predict("example-solubility", ["CC(=O)Oc1ccccc1C(=O)O", "C#N"])
    np.testing.assert_allclose(table["prediction"].dropna(), expected["prediction"], atol=1e-5)
    assert table["name"].tolist()[:3] == ["aspirin", "'=1+1", "bad"]
    grid = viewer.page.get_by_test_id("stDataFrame").bounding_box()
    second_link = (grid["x"] + 25, grid["y"] + 88)
    viewer.page.mouse.move(*second_link, steps=4)
    expect(viewer.settle().button("Search")).to_be_visible()
    expect(viewer.button("Download as CSV")).to_have_count(0)  # which leaves formulas as they are
    with viewer.context.expect_page() as opened:
        viewer.page.mouse.click(*second_link)
    expect(opened.value.locator(".sg-finding").first).to_be_visible()
    assert "smiles=C%23N" in opened.value.url and files_in(server.home) == before


@pytest.mark.parametrize("read_only", ["", "1"])
def test_the_forest_comes_after_the_picture(start_server, visit, home, read_only):
    molecules = supergat.load_dataset("log-solubility").of_graphs(np.arange(0, 1200, 4))
    run = supergat.compare(molecules.named("some"), seeds=1, epochs=2)
    for file in home.glob("forests/*"):
        file.unlink()
    before = files_in(home)
    viewer = visit(start_server(SUPERGAT_READ_ONLY=read_only), "/runs")
    viewer.page.goto(f"{viewer.url}/?run={run.id}")  # it may be over before the page settles
    viewer.page.wait_for_function("document.body.textContent.includes('forest is being fitted')")
    score = run.metric.format(run.graph.task.score(forest.fit(run.graph)))
    expect(viewer.page.get_by_test_id("stMetric").filter(has_text="forest")).to_contain_text(score)
    expect(viewer.text("is being fitted")).to_have_count(0)
    assert (files_in(home) == before) == bool(read_only)
    if read_only:
        expect(viewer.expand("Predict new molecules").text("takes no files")).to_be_visible()
