"""From a file of SMILES to a PDF of one molecule, and the gallery in a shared file."""

from playwright.sync_api import expect

import supergat
from tests.app.browser.driver import Viewer
from tests.app.browser.test_importing import type_and_click, upload
from tests.data.test_import_molecules import AMIDE, TEXT


def shaded(viewer):
    return [[disc["fill"] != "#00000000" for disc in panel["discs"]] for panel in viewer.panels()]


def kept(run, name, models=("gat", "supergat")):
    tables = (supergat.pooling(run, model, run.seeds[0]) for model in models)
    return [table.loc[table["graph"] == name, "kept"].tolist() for table in tables]


def test_from_smiles_to_a_pdf(server, visit, tmp_path):
    hostile = "<img src=x onerror=alert(1)>"
    (file := tmp_path / "screen.csv").write_text(
        f"{TEXT}broken,C1CC,amide,1\n{hostile},CCC(=O)NC,amide,1\n", "utf-8"
    )
    viewer = upload(visit(server, "/data"), file).type("Marks", AMIDE)
    expect(viewer.finding).to_contain_text("13 molecules")
    expect(viewer.text("row 14 ('C1CC')")).to_be_in_viewport()
    type_and_click(viewer, "Dataset name", "screen", "Import")
    viewer.button("Train GAT and SuperGAT on it").click()
    expect(viewer.text("screen · 5 seeds")).to_be_visible()
    run, page = supergat.open_run(viewer.settle().query("run")), viewer.page
    page.locator(".sg-surface").first.click(position={"x": 8, "y": 8})
    page.get_by_role("button", name=hostile).click()
    expect(viewer.finding).to_contain_text(f"In “{hostile}”")
    viewer.type("Find a molecule", "PARACET")
    assert shaded(viewer) == kept(run, "paracetamol")
    page.reload()
    expect(viewer.finding).to_contain_text("In “paracetamol”")
    assert viewer.settle().press("More").download("PDF").startswith(b"%PDF")
    page.go_back()
    expect(viewer.finding).to_contain_text(f"In “{hostile}”")


def test_the_gallery_and_the_slider_in_a_shared_file(browser, tmp_path):
    run, name = supergat.open_run("example-drugs"), "caffeine"
    supergat.export_run(run, "explorer", path := tmp_path / "drugs.html")
    viewer = Viewer(browser, "").open_file(path, f"#graph={name}")
    expect(viewer.finding).to_contain_text(f"In “{name}”")
    expect(viewer.page.locator(".sg-tiles [aria-current=true] svg")).to_be_in_viewport()
    assert shaded(viewer) == kept(run, name) and path.stat().st_size <= 15e6
    gat, supervised = (
        run.replica(run.model(x), run.seeds[0]).predictions for x in ("gat", "supergat")
    )
    viewer.choose("Show", "Disagreeing")
    expect(viewer.text(f"{(gat != supervised).sum():,} molecules")).to_be_visible()
    viewer.page.get_by_role("slider").first.press("Home")
    assert shaded(viewer.settle()) == kept(run, name, ["gat", "gat"])
    viewer.context.close()
    assert not viewer.problems
