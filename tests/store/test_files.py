"""What writing and deleting leave behind."""

import io
import os
import stat
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Thread

import pytest

import supergat
from supergat.core import files, limits
from supergat.core.errors import SpecError, StoreError
from supergat.data import catalogue
from supergat.store import bundle, layouts, run_files, runs
from supergat.store.experiments import ExperimentFolder

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and modes")


@posix
def test_an_export_follows_a_link_and_keeps_the_mode(run, tmp_path):
    private, link = tmp_path / "private.csv", tmp_path / "link.csv"
    link.symlink_to(private)
    supergat.export_run(run, "seeds", link)
    for mode in (0o600, 0o664):
        private.chmod(mode)
        private.write_text("old")
        supergat.export_run(run, "summary", link)
        assert link.is_symlink() and private.read_text().startswith("model,")
        assert stat.S_IMODE(private.stat().st_mode) == mode


@posix
def test_an_export_writes_into_a_pipe(run, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with ThreadPoolExecutor() as pool:
        written = pool.submit(supergat.export_run, run, "summary", pipe)
        assert pipe.read_text().startswith("model,") and pipe.is_fifo()
        written.result()


def test_a_graph_and_its_layout_go_with_their_last_user(run, home):
    def kept():
        return [path.parent.name for path in sorted(home.glob(f"*/{run.graph.fingerprint}.*"))]

    catalogue.save_dataset(run.graph)
    for name in ("first", "second", "newer"):
        runs.save_run(replace(run, id=name))
    layouts.layout_of(replace(run.graph))
    (sweep := ExperimentFolder.create({}, {})).save_part("point", [], run)
    catalogue.delete_dataset(run.graph.name)
    runs.delete_run("first")
    assert runs.open_run("second").graph.fingerprint == run.graph.fingerprint
    header = (home / "runs/newer/run.json").read_text()
    for name in ("second", "newer"):
        runs.delete_run(name)
    assert sweep.run("point").graph.fingerprint == run.graph.fingerprint

    runs.save_run(replace(run, id="newer"))
    (home / "runs/newer/run.json").write_text(header.replace('"format": 3', '"format": 99'))
    sweep.delete()
    assert kept() == ["graphs", "layouts"]
    runs.delete_run("newer")
    assert kept() == []


def test_deleting_a_dataset_or_a_sweep_removes_a_graph_that_no_run_has(run, home):
    (sweep := ExperimentFolder.create({}, {})).save_part("point", [], run)
    (path,) = home.glob("graphs/*")
    content = path.read_bytes()
    sweep.delete()
    assert not path.exists()
    path.write_bytes(content)
    catalogue.delete_dataset(run.graph.name)
    assert not path.exists()


def test_a_deletion_during_a_save_leaves_that_run_its_graph(run, monkeypatch):
    encode, removing = run_files.encode, Thread(target=files.remove_unused_graphs)

    def encode_meanwhile(run):
        removing.start()
        removing.join(0.2)
        return encode(run)

    monkeypatch.setattr(run_files, "encode", encode_meanwhile)
    runs.save_run(run)
    removing.join()
    assert runs.open_run(run.id).graph.fingerprint == run.graph.fingerprint


def test_every_run_file_that_is_exported_can_be_added(run, monkeypatch):
    config = tomllib.loads((files.app_folder() / ".streamlit/config.toml").read_text())
    assert config["server"]["maxUploadSize"] * 2**20 == bundle.MOST_BYTES
    content, packed = bundle.bundle_bytes(run), io.BytesIO()
    monkeypatch.setattr(limits, "EXPANDED_BYTES", len(content) // 2)
    assert bundle.add_bundle(bundle.bundle_bytes(run), "large").spec == run.spec
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("run.json", bytes(len(content)))
    with pytest.raises(StoreError, match=r"^\S+ expands to"):
        bundle.add_bundle(packed.getvalue(), "bomb")
    monkeypatch.setattr(bundle, "MOST_BYTES", len(content) - 1)
    with pytest.raises(SpecError, match="bytes in a run file is past the limit"):
        bundle.bundle_bytes(run)
