import errno
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import supergat
from supergat.analysis.results.tables import replica_table
from supergat.analysis.views import View
from supergat.core.errors import StoreError
from supergat.experiments.catalogue import Experiment
from supergat.store import bookmarks, bundle, runs

FIXTURES = Path(__file__).parents[1] / "fixtures"


def assert_same(first, second):
    assert (first.spec, first.name) == (second.spec, second.name)
    assert first.graph.fingerprint == second.graph.fingerprint
    assert np.array_equal(first.graph.split, second.graph.split)
    for a, b in zip(first.replicas, second.replicas, strict=True):
        np.testing.assert_equal(vars(a), vars(b))


def statuses():
    return {listing.id: listing.status for listing in runs.list_runs()}


def differences_by_split(experiment):
    tested = experiment.outcome().runs().pivot(index="split", columns="model", values="test")
    return (tested["supergat"] - tested["gat"]).tolist()


def test_a_run_is_saved_renamed_and_deleted(run):
    runs.save_run(run)
    assert_same(runs.open_run(run.id), run)
    runs.rename_run(run.id, " Zoë's  run ")
    assert runs.open_run(run.id).name == runs.list_runs()[0].name == "Zoë's run"
    runs.delete_run(run.id)
    for run_id in (run.id, "../runs", ""):
        with pytest.raises(StoreError, match="There is no run"):
            runs.open_run(run_id)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("run.json", lambda content: content[:50], "damaged"),
        ("run.json", lambda _: b"[]", "damaged"),
        ("run.json", lambda _: json.dumps({"format": 99}).encode(), "newer version"),
        ("run.json", lambda content: content.replace(b'"gatv2"', b'"gatv3"'), "model 'gatv3'"),
        ("arrays.safetensors", lambda content: content[:-1], "damaged"),
        ("arrays.safetensors", lambda content: content[:-1] + b"\x7f", "checksum"),
    ],
)
def test_a_bad_run_says_why_and_hides_no_other(run, home, file, change, message):
    for run_id in ("bad", "good"):
        runs.save_run(replace(run, id=run_id))
    path = home / "runs" / "bad" / file
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(StoreError, match=message):
        runs.open_run("bad")
    assert statuses()["good"] == "saved" and "bad" in statuses()
    runs.delete_run("bad")


def test_a_full_disk_loses_no_result_and_leaves_no_debris(home, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.warns(UserWarning, match="not saved.*No space left"):
        run = supergat.compare("karate", seeds=1, epochs=2)
    assert len(supergat.summary(run)) == 2
    assert [path.name for path in home.rglob("*") if path.is_file()] == ["graphs.lock"]


def test_a_kill_during_a_save_leaves_an_interrupted_run(run):
    runs.save_run(run)
    script = """
import os, pathlib, supergat
move = pathlib.Path.replace
pathlib.Path.replace = lambda draft, path: os._exit(9) if draft.is_dir() else move(draft, path)
supergat.compare("karate", seeds=1, epochs=2)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert sorted(statuses().values()) == ["interrupted", *["saved"] * 8]
    assert_same(runs.open_run(run.id), run)


def test_a_run_file_opens_in_another_store_with_its_bookmarks(run, tmp_path, monkeypatch):
    runs.save_run(run)
    for node, note in [(7, "first"), (0, "hub"), (3, "gone"), (3, None)]:
        bookmarks.set_bookmark(run, {"node": str(node), "layer": "2"}, note)
    content = bundle.bundle_bytes(run)
    monkeypatch.setenv("SUPERGAT_HOME", str(tmp_path / "laptop"))
    added = runs.open_run(bundle.add_bundle(content, "run.supergat").id)
    assert_same(added, run)
    assert bookmarks.bookmarks(added) == [
        ({"node": "7", "layer": "2"}, "first"),
        ({"node": "0", "layer": "2"}, "hub"),
    ]
    with pytest.raises(StoreError, match=r"cut\.supergat is"):
        bundle.add_bundle(content[:-99], "cut.supergat")


def test_format_1_still_opens(home):
    """These files were written by the first release. Never regenerate them."""
    shutil.copytree(FIXTURES / "format-1", home)
    expected = json.loads((home / "expected.json").read_text())
    for run in (runs.open_run("stored"), supergat.open_run(home / "run.supergat")):
        assert supergat.summary(run)["test_accuracy"].tolist() == pytest.approx(
            expected["accuracy"]
        )
        assert supergat.attention(run)["alpha"][:20].tolist() == pytest.approx(
            expected["alpha"], rel=1e-4
        )
    stored = json.loads((home / "runs/stored/run.json").read_text())["replicas"]
    runs.rename_run("stored", "Rewritten in today's format")
    for row, entry in zip(replica_table(runs.open_run("stored")).iloc, stored, strict=True):
        assert row.filter(regex=r"_\d$").dropna().to_dict() == entry["measures"]
    (mark,) = bookmarks.bookmarks(opened := runs.open_run("stored"))
    assert (View.nearest(opened, mark.view), mark.note) == (
        (View.of(opened).changed(node=2), []),
        "A note",
    )
    learned = (
        supergat.controls(opened).query("control == 'learned'").groupby("model")["test_accuracy"]
    )
    assert learned.mean().tolist() == pytest.approx(expected["accuracy"][:2])
    assert supergat.load_dataset("people").node_ids[:3] == ("007", "7", "NA")
    sweep = Experiment.open("sweep")
    assert sweep.status == "finished" and len(sweep.outcome().table) == 1
    assert len(sweep.plan.open_point(sweep.folder, sweep.outcome().table["model"][0]).models) == 2


def test_format_4_still_opens(home):
    """Never regenerate these files. They have measurements, ROC AUC, skips and an encoder."""
    shutil.copytree(FIXTURES / "format-4", home)
    expected = json.loads((home / "expected.json").read_text())
    molecules = supergat.open_run(expected["run"])
    for column in ("rmse", "mae", "r2"):
        assert supergat.summary(molecules)[column].tolist() == pytest.approx(expected[column])
    ethanol = supergat.predict(molecules, ["CCO"], model="gat")["prediction"]
    assert ethanol.tolist() == pytest.approx(expected["ethanol"], rel=1e-4)
    assert supergat.load_dataset("small").fingerprint == molecules.graph.fingerprint

    nodes = supergat.open_run(home / "stones.supergat")
    assert supergat.summary(nodes)["roc_auc"].tolist() == pytest.approx(expected["roc_auc"])
    predicted = supergat.predict(nodes, home / "edges.csv", home / "nodes.csv")
    assert predicted["p_big"][-5:].tolist() == pytest.approx(expected["p_big"], rel=1e-4)
    splits = Experiment.open(expected["experiment"])
    assert differences_by_split(splits) == pytest.approx(expected["difference"])


def test_format_3_still_opens():
    """Never regenerate this file. It has GAT, and a user's model with seeds, curves and a truth."""
    folder = FIXTURES / "format-3"
    expected = json.loads((folder / "expected.json").read_text())
    run = supergat.open_run(folder / "run.supergat")
    table = replica_table(run)
    for column in ("seed", "test_accuracy", "kept_epoch", "epochs", "auc_matched_1"):
        assert table[column].tolist() == pytest.approx(expected[column])
    own = supergat.attention(run, "cosine", 1)
    assert own["e"][-10:].tolist() == pytest.approx(expected["e"])
    assert (run.truth.tolist(), len(supergat.controls(run))) == (expected["truth"], 12)
    assert run.replicas[-1].recording.effects.effect.tolist() == expected["effects"]


def test_a_collection_of_format_3_still_opens():
    """Never regenerate this file. It has molecules with marks, the pair and a user's SAGPool."""
    folder = FIXTURES / "format-3-collection"
    expected = json.loads((folder / "expected.json").read_text())
    run = supergat.open_run(folder / "run.supergat")
    for column in ("test_accuracy", "roc_auc", "marks_auc"):
        assert supergat.summary(run)[column].tolist() == pytest.approx(expected[column])
    own = supergat.pooling(run).query("graph == 'paracetamol'")
    assert own["weight"].tolist() == pytest.approx(expected["weight"], abs=1e-5)
    assert own["marked"].tolist() == 3 * ([False] + [True] * 3 + [False] * 7)
    graphs = run.graph.graphs
    assert (graphs.names[4], graphs.smiles[4]) == ("β-lactam", "O=C1CCN1")
    assert graphs.bonds.sum() == expected["bond orders"] and graphs.points.any()
    assert len(supergat.controls(run)) == 15


def test_format_2_still_opens(home):
    """Never regenerate these files either."""
    shutil.copytree(FIXTURES / "format-2", home)
    expected = json.loads((home / "expected.json").read_text())
    added = bundle.add_bundle((home / "run.supergat").read_bytes(), "run.supergat")
    for run in (runs.open_run("stored"), runs.open_run(added.id)):
        assert supergat.summary(run)["test_accuracy"].tolist() == expected["accuracy"]
        alpha = supergat.attention(run, "supergat-v2")["alpha"][-20:]
        assert alpha.tolist() == pytest.approx(expected["alpha"], rel=1e-4)
        (mark,) = bookmarks.bookmarks(run)
        view = View.of(run, **mark.view)
        assert (view.node, view.layer, view.edits, mark.note) == (2, 3, {(0, 2)}, "A note")
    splits = Experiment.open("splits")
    assert splits.status == "finished"
    assert differences_by_split(splits) == expected["differences"]
