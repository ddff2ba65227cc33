"""Time and memory of `supergat import`, and of its refusals: python -m benchmarks.imports"""

import gzip
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import typer
from openpyxl import Workbook

from supergat.core import limits
from supergat.data.catalogue import load_built_in

# Unlike getrusage's, this peak does not inherit the parent's.
MEASURED_COMMAND = """
import atexit, json, re
from pathlib import Path
from supergat.cli import main

def report():
    peak = re.findall(r"VmHWM:\\s+(\\d+)", Path("/proc/self/status").read_text())[0]
    print(json.dumps({"peak MB": int(peak) / 2**10}))

atexit.register(report)
main()
"""


class Case(NamedTuple):
    """One import."""

    title: str
    file: Path
    flag: str  # which names its node table, or the pattern of its marks


def write_edges(path: Path, nodes: int, edges: int) -> Path:
    ends = np.random.default_rng(0).integers(nodes, size=(2, edges))
    pyarrow.csv.write_csv(pa.table(dict(zip(("source", "target"), ends, strict=True))), path)
    return path


def write_nodes(path: Path, nodes: int) -> Path:
    """Write a node table of shuffled ids, a name, eight numbers, a category and a class."""
    random = np.random.default_rng(1)
    ids = random.permutation(nodes)
    table = {"id": ids, "name": [f"Person {node}" for node in ids]}
    table |= {f"score {k}": random.normal(size=nodes).round(5) for k in "abcdefgh"}
    table |= {
        "town": random.choice(list("ABCDEFGHIJ"), nodes),
        "class": random.integers(5, size=nodes),
    }
    pd.DataFrame(table).to_csv(path, index=False)
    return path


def write_workbook(path: Path, edges: int) -> Path:
    """Write an edge list as a workbook, in which each row names two new nodes."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Edges")
    sheet.append(["source", "target"])
    for row in range(edges):
        sheet.append([2 * row, 2 * row + 1])
    book.save(path)
    return path


def write_molecules(path: Path, count: int) -> Path:
    """Write the approved drugs, of 25 atoms on average, over and over. Each is read anew."""
    drugs = load_built_in("drugs")
    table = {"name": drugs.graphs.names, "smiles": drugs.graphs.smiles, "class": drugs.task.labels}
    pd.DataFrame(table).sample(count, replace=True, random_state=0).to_csv(path, index=False)
    return path


def accepted_cases(folder: Path) -> Iterator[Case]:
    """Write and yield files that import, one at a time."""
    for size in (10_000, 40_000):
        molecules = write_molecules(folder / "drugs.csv", size)
        yield Case(f"{size:,} molecules", molecules, "--marks=[CX3](=O)[NX3]")
    for size in (10_000, 100_000):
        edges = write_edges(folder / "edges.csv", size, 10 * size)
        nodes = write_nodes(folder / "nodes.csv", size)
        yield Case(f"{10 * size:,} edges, {size:,} nodes", edges, f"--nodes={nodes}")


def refused_cases(folder: Path) -> Iterator[Case]:
    """Write and yield files that are past a limit, one at a time."""
    nodes = f"--nodes={write_nodes(folder / 'nodes.csv', 100_000)}"
    edges = folder / "edges.csv"
    yield Case("Refused: 6,000,000 edges", write_edges(edges, 100_000, 6_000_000), nodes)
    yield Case("Refused: 12,000,000 edges", write_edges(edges, 100_000, 12_000_000), nodes)
    yield Case("Refused: millions of nodes", write_edges(edges, 10**7, 4_000_000), nodes)
    workbook = write_workbook(folder / "g.xlsx", 10**6)
    yield Case("Refused: a workbook of 1,000,000 rows", workbook, nodes)

    packed = folder / "edges.csv.gz"
    with gzip.open(packed, "wb", compresslevel=1) as file:
        for _ in range(512):
            file.write(b"1,2\n" * 2**20)
    yield Case("Refused: gzip of 2 GB", packed, nodes)

    matrix = folder / "graph.mtx"
    banner = "%%MatrixMarket matrix coordinate pattern general"
    matrix.write_text(f"{banner}\n9 9 {1000 * limits.EDGES}\n1 2\n")
    yield Case("Refused: a header that declares billions", matrix, nodes)


def _cpu_seconds() -> float:
    """Return the CPU time of the commands that have ended, with their workers."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(home: Path, case: Case) -> dict[str, float | str]:
    """Run one import in a fresh process, and return its figures and how it ended."""
    arguments = ["import", "g", str(case.file), case.flag, "--replace"]
    started = time.monotonic()
    used = _cpu_seconds()
    ended = subprocess.run(
        [sys.executable, "-c", MEASURED_COMMAND, *arguments],
        env=os.environ | {"SUPERGAT_HOME": str(home)},
        capture_output=True,
        text=True,
    )
    seconds = time.monotonic() - started
    lines = ended.stdout.splitlines()
    return {
        "s": seconds,
        "CPU s": _cpu_seconds() - used,
        **json.loads(lines[-1]),
        "outcome": (ended.stderr or lines[0])[:80].strip(),
    }


def main(accepted: bool = True, refused: bool = True) -> None:
    """Measure the imports that succeed, those that are refused, or both."""
    results: dict[str, dict[str, float | str]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for is_wanted, cases in ((accepted, accepted_cases), (refused, refused_cases)):
            if is_wanted:
                results |= {case.title: measure(folder / "home", case) for case in cases(folder)}
    print(pd.DataFrame.from_dict(results, orient="index").round(1).to_string())


if __name__ == "__main__":
    typer.run(main)
