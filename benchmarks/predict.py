"""Time and memory of `supergat predict`, beside importing the same molecules.

python -m benchmarks.predict [COUNT …]

The run has GAT and SuperGAT from five seeds each, on `log-solubility`. The peak is that of the
command's own process; each worker holds one batch, whatever the size of the file.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import supergat
from benchmarks.imports import MEASURED_COMMAND, write_molecules

COUNTS = (10_000, 50_000)


def measure(home: Path, *arguments: str | Path) -> tuple[float, float]:
    """Run a command in a fresh process, and return its seconds and its peak in MB."""
    started = time.monotonic()
    ended = subprocess.run(
        [sys.executable, "-c", MEASURED_COMMAND, *arguments],
        env=os.environ | {"SUPERGAT_HOME": str(home)},
        capture_output=True,
        text=True,
        check=True,
    )
    seconds = time.monotonic() - started
    return seconds, json.loads(ended.stdout.splitlines()[-1])["peak MB"]


def compared(folder: Path, run_file: Path, count: int) -> dict[str, float]:
    """Import so many molecules, and then predict them."""
    home = folder / "home"
    file = write_molecules(folder / "molecules.csv", count)
    out = folder / "predictions.csv"
    import_seconds, import_peak = measure(home, "import", "g", file, "--replace")
    seconds, peak = measure(home, "predict", run_file, file, "--out", out)
    assert pd.read_csv(out)["prediction"].count() == 2 * count
    return {
        "molecules": count,
        "import s": import_seconds,
        "predict s": seconds,
        "ratio": seconds / import_seconds,
        "import peak MB": import_peak,
        "predict peak MB": peak,
        "result MB": out.stat().st_size / 2**20,
    }


def main(counts: list[int]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["SUPERGAT_HOME"] = str(folder / "home")
        # How long the weights were trained changes nothing in the time to apply them.
        run = supergat.compare("log-solubility", seeds=5, epochs=1, save=False)
        run_file = folder / "run.supergat"
        supergat.export_run(run, "bundle", run_file)
        rows = [compared(folder, run_file, count) for count in counts]
    print(pd.DataFrame(rows).round(2).to_string(index=False))


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:] or COUNTS)))
