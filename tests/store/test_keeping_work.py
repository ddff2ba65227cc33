"""Stopping, saving before the analysis, and damage to what is saved."""

import json
import signal
import subprocess
import sys
from dataclasses import replace
from threading import Event

import numpy as np
import pytest

import supergat
from supergat.analysis import measuring
from supergat.core import cache
from supergat.core.errors import StoreError, SuperGATError
from supergat.data.catalogue import load_dataset
from supergat.runs.presets import make_spec
from supergat.runs.progress import MEASURING
from supergat.store import runs
from supergat.training.engine.batch import Batch
from supergat.training.train import train, train_and_save
from tests.graphs import random_graph

GRAPH, SPEC = random_graph(), make_spec("test", seeds=2, epochs=4)


def files_of(run):
    return sorted(path.name for path in runs.run_folder(run.id).iterdir())


def saved_unanalysed():
    stop = Event()
    run, _ = train_and_save(GRAPH, SPEC, "cpu", lambda p: p.phase == MEASURING and stop.set(), stop)
    assert not run.analysed and files_of(run) == ["run.json", "unanalysed.safetensors"]
    return run


def assert_analysed(run):
    for found, expected in zip(run.replicas, train(GRAPH, SPEC, "cpu").replicas, strict=True):
        np.testing.assert_equal(vars(found), vars(expected))


def test_a_run_saved_before_its_analysis_opens_whole_and_is_analysed_once(monkeypatch):
    run = saved_unanalysed()
    runs.rename_run(run.id, "Renamed")
    assert runs.list_runs()[0].status == "saved"
    assert_analysed(first := runs.open_run(run.id))
    assert files_of(run) == ["arrays.safetensors", "run.json"]
    cache.forget()
    monkeypatch.setattr(measuring, "take_snapshot", None)
    again = runs.open_run(run.id)
    assert again.name == "Renamed" and again.replicas[0].measures == first.replicas[0].measures


@pytest.mark.parametrize("refused", ["arrays.safetensors", "run.json"])
def test_it_opens_where_the_analysis_cannot_be_saved(monkeypatch, refused):
    run, write = saved_unanalysed(), runs.write_bytes

    def write_or_refuse(path, content):
        if path.name == refused:
            raise StoreError("Read-only")
        write(path, content)

    monkeypatch.setattr(runs, "write_bytes", write_or_refuse)
    for _ in range(2):
        cache.forget()
        assert_analysed(runs.open_run(run.id))


def test_an_analysis_that_runs_out_of_memory_loses_no_training(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(measuring, "take_snapshot", lambda *_: np.empty(2**60, np.uint8))
        with pytest.raises(SuperGATError, match="not enough memory"):
            train_and_save(GRAPH, SPEC, "cpu")
    assert_analysed(runs.open_run(runs.list_runs()[0].id))


def test_a_stop_inside_a_round_finishes_only_the_pairs_that_have_begun(monkeypatch):
    stop, advance = Event(), Batch.advance

    def stop_in_second_epoch(batch, epochs):
        if batch.done == 1:
            stop.set()
        advance(batch, epochs)

    monkeypatch.setattr(Batch, "advance", stop_in_second_epoch)
    monkeypatch.setattr("supergat.training.engine.devices.capacity", lambda *_: 1)
    run = train(GRAPH, SPEC.changed(seeds=[0, 1, 2]), "cpu", stop=stop)
    assert run.stopped and [len(x.history) for x in run.replicas] == [2, 1, 1] * 2
    early = train(GRAPH, SPEC, "cpu", stop=stop)
    assert early.stopped and [(x.seed, len(x.history)) for x in early.replicas] == [(0, 1)] * 2


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 0), (signal.SIGTERM, 143)])
def test_a_signal_is_acknowledged_and_the_run_saved(number, status):
    script = f"""
import os
from supergat.cli import main
from supergat.training.engine.batch import Batch
advance, sent = Batch.advance, {{}}
def signalling(batch, epochs):
    if batch.done > 2 and sent.setdefault("by", (batch, batch.done)) == (batch, batch.done):
        os.kill(os.getpid(), {int(number)})
    advance(batch, epochs)
Batch.advance = signalling
main()
"""
    flags = [
        "train",
        "karate",
        "--seeds",
        "2",
        "--epochs",
        "10000",
        "--patience",
        "10000",
        "--device",
        "cpu",
        "--json",
    ]
    ended = subprocess.run([sys.executable, "-c", script, *flags], capture_output=True, text=True)
    assert ended.returncode == status and ended.stderr.startswith("Stopping, and saving")
    run = runs.open_run(json.loads(ended.stdout)["run"])
    assert run.stopped and all(x.measures and len(x.predictions) == 34 for x in run.replicas)


def test_runs_outlive_their_shared_graph_file_while_their_dataset_is_unchanged(home):
    graph = supergat.import_graph("mine", load_dataset("karate"))
    run = supergat.compare("mine", seeds=1, epochs=2)
    (home / "graphs" / f"{graph.fingerprint}.npz").write_bytes(b"PK")
    assert supergat.verdict(runs.open_run(run.id)) == supergat.verdict(run)
    supergat.import_graph("mine", GRAPH, replace=True)
    cache.forget()
    with pytest.raises(StoreError, match="graph file is missing or damaged"):
        runs.open_run(run.id)


def test_no_flipped_byte_in_a_dataset_raises_more_than_a_message(home, command):
    for name in ("bad", "good"):
        supergat.import_graph(name, GRAPH)
    path = home / "datasets" / "bad.npz"
    content, refused = path.read_bytes(), 0
    for place in [*range(100), *range(len(content) - 200, len(content))]:
        path.write_bytes(content[:place] + bytes([content[place] ^ 0x41]) + content[place + 1 :])
        cache.forget()
        try:
            load_dataset("bad")
        except StoreError:
            refused += 1
    path.write_bytes(b"")
    (home / "datasets" / "link.npz").symlink_to("nowhere")
    listed = {row["name"]: row for row in command("datasets", "--json").json}
    assert refused > 100 and listed["good"]["nodes"] == 24
    assert all("damaged" in listed[name]["note"] for name in ("bad", "link"))


@pytest.mark.parametrize(
    "change",
    [
        {"replicas": []},
        {"replicas": [{"arm": "gat", "test_accuracy": float("nan")}]},
        {"replicas": [{"arm": "gat", "test_accuracy": 10**400}]},
        {"diverged": [{"arm": "gin"}]},
        {"graph": None},
    ],
)
def test_nonsense_in_one_header_hides_no_other_run(run, command, change):
    for run_id in ("bad", "good"):
        runs.save_run(replace(run, id=run_id))
    path = runs.run_folder("bad") / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    listed = {line["id"]: line["status"] for line in command("runs", "--json").json}
    assert (listed["bad"], listed["good"]) == ("unreadable", "saved")
