"""Changes that meet a deletion, or each other, in this process or another."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread

import pytest

from supergat.core import files
from supergat.core.errors import StoreError
from supergat.store import bookmarks, runs
from supergat.store.experiments import ExperimentFolder

CHANGES = {
    "rename": lambda run: runs.rename_run(run.id, "Renamed"),
    "bookmark": lambda run: bookmarks.set_bookmark(run, {"node": "1"}, "Mine"),
    "analysis": lambda run: runs.keep_analysis(run, runs.run_folder(run.id)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_deletion_in_the_middle_of_a_change_is_final(run, home, monkeypatch, change):
    runs.save_run(run)
    deletion = Thread(target=runs.delete_run, args=(run.id,))
    atomic = files.atomic

    def delete_before_the_first_write(path):
        if deletion.ident is None:
            deletion.start()
            deletion.join(0.2)
        return atomic(path)

    monkeypatch.setattr(files, "atomic", delete_before_the_first_write)
    CHANGES[change](run)
    deletion.join()
    assert not list(home.glob("runs/*")) and not list(home.glob("graphs/*"))


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_waits_for_a_deletion_in_another_process(run, home, change):
    runs.save_run(run)
    script = """
import shutil, sys, filelock
with filelock.FileLock(sys.argv[1]):
    print(flush=True)
    input()
    shutil.rmtree(sys.argv[2])
"""
    command = [sys.executable, "-c", script, home / "graphs.lock", runs.run_folder(run.id)]

    def attempt():
        with suppress(StoreError):
            CHANGES[change](run)

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        changing = Thread(target=attempt)
        changing.start()
        changing.join(0.2)
        waited = changing.is_alive()
        other.communicate(b"\n")
    changing.join()
    assert waited and not list(home.glob("runs/*"))


def test_a_run_cannot_be_deleted_before_it_is_saved():
    with runs.training_marker("busy", "Under way", "Karate Club"):
        with pytest.raises(StoreError, match="still training"):
            runs.delete_run("busy")
        assert runs.list_runs()[0].status == "training"


def test_starting_a_deleted_experiment_does_not_bring_it_back():
    folder = ExperimentFolder.create({}, {})
    folder.delete()
    with pytest.raises(StoreError, match="may have been deleted"), folder.claimed():
        pass
    assert not folder.path.exists()


@pytest.mark.parametrize(("refusals", "content"), [(3, b"new"), (10**6, b"old")])
def test_windows_waits_for_a_reader_to_close_the_file(tmp_path, monkeypatch, refusals, content):
    path = tmp_path / "run.json"
    path.write_bytes(b"old")
    replace = Path.replace
    remaining = iter(range(refusals))

    def replace_unless_open(source, target):
        if next(remaining, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    with monkeypatch.context() as patch, suppress(StoreError):
        patch.setattr(sys, "platform", "win32")
        patch.setattr(Path, "replace", replace_unless_open)
        patch.setattr(files, "MOVE_PAUSE_SECONDS", 0)
        files.write_bytes(path, b"new")
    assert path.read_bytes() == content and list(tmp_path.iterdir()) == [path]
