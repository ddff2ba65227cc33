"""The advice for a card that torch cannot use. A script stands in for the driver's tool."""

import os
import sys

import pytest
import torch
from streamlit.testing.v1 import AppTest

from supergat.core.files import app_folder
from supergat.training.engine import selfcheck, torch_builds

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a shell script")
CU126 = "install torch==2.13.0+cu126 --index-url https://download.pytorch.org/whl/cu126"
CU130 = CU126.replace("cu126", "cu130")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Call it with what nvidia-smi prints, and the CUDA that torch is built for."""

    def set_up(answer, cuda):
        tool = tmp_path / "nvidia-smi"
        tool.write_text(f"#!/bin/sh\necho '{answer}'\n")
        tool.chmod(0o700)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
        torch_builds.find_card.cache_clear()

    yield set_up
    torch_builds.find_card.cache_clear()


@pytest.mark.parametrize(
    ("answer", "cuda", "expected"),
    [
        ("8.9, 581.15", None, CU130),  # torch as Windows gets it
        ("8.9, 560.94", None, CU126),
        ("8.0, 535.183.01", "13.0", CU126),  # an old driver
        ("7.0, 580.65.06", "13.0", CU126),  # an old card
        ("12.0, 580.65.06", "12.6", CU130),  # a card that is too new
        ("12.0, 570.86", "13.0", "from version 570 to 580"),
        ("3.7, 470.82", "13.0", "No build"),
    ],
)
def test_the_remedy_fits_the_card_and_its_driver(machine, answer, cuda, expected):
    machine(answer, cuda)
    assert expected in " ".join(torch_builds.remedy())


@pytest.mark.parametrize(
    ("answer", "cuda"),
    [("8.9, 581.15", "13.2"), ("12.0, 570.86", "12.8"), ("No devices were found", None)],
)
def test_there_is_no_remedy_where_the_build_is_not_the_cause(machine, answer, cuda):
    machine(answer, cuda)
    assert torch_builds.remedy() is None


def test_the_check_and_the_sidebar_give_the_command(machine, command, monkeypatch):
    machine("6.1, 581.15", None)
    monkeypatch.setattr(selfcheck, "check", lambda *_, **__: selfcheck.CheckResult("", 0.002))
    expected = torch_builds.install_command(torch_builds.CUDA_12_6, sys.executable)
    assert command("check").out.splitlines()[-1] == expected
    assert command("check", "--json").json["remedy"]["command"] == expected
    app = AppTest.from_file(app_folder() / "app.py", default_timeout=120).run()
    assert [code.value for code in app.sidebar.code] == [expected]


def test_the_readme_gives_the_same_commands_for_the_pinned_torch():
    assert (
        f"torch=={torch_builds.TESTED_TORCH}\n" in (app_folder() / "requirements.txt").read_text()
    )
    readme = (app_folder() / "README.md").read_text("utf-8")
    for build in torch_builds.OFFERED:
        assert torch_builds.install_command(build, "python") in readme
