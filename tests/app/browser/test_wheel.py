import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from playwright.sync_api import expect

from tests.app.browser.driver import ROOT


def test_the_wheel_works_outside_the_checkout(start_server, visit, tmp_path):
    """The new environment borrows this one's dependencies, but not its link to the checkout."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    venv.create(tmp_path / "env")
    python, command = (str(tmp_path / "env" / "bin" / name) for name in ("python", "supergat"))
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
    ]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(tmp_path / "env")}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = subprocess.check_output(
        [python, "-c", "import supergat; print(supergat.__file__)"], cwd=tmp_path
    )
    assert os.fsdecode(where).startswith(str(packages))

    train = [command, "train", "karate", "--seeds", "1", "--epochs", "2", "--json"]
    run = json.loads(subprocess.check_output(train, cwd=tmp_path))["run"]
    viewer = visit(start_server(command=[command, "app"], cwd=tmp_path))
    expect(viewer.box("Run")).to_have_value("Example: FOLDOC, a dictionary of computing")
    expect(viewer.button("Train")).to_have_css("background-color", "rgb(61, 82, 201)")
    expect(viewer.go("Experiments").finding).to_contain_text("Against the same model")
    assert len(viewer.open(f"/neighbourhood?run={run}").panels()) == 2
