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

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from openpyxl import Workbook

from supergat.core import limits
from supergat.data.catalogue import load_built_in

# Unlike getrusage's, this peak does not inherit the parent's.
_CHILD = """
import atexit, json, re
from pathlib import Path
from supergat.cli import main

def report():
    peak = re.findall(r"VmHWM:\\s+(\\d+)", Path("/proc/self/status").read_text())[0]
    print(json.dumps({"peak MB": int(peak) / 2**10}))

atexit.register(report)
main()
"""


def write_edges(path: Path, nodes: int, edges: int) -> Path:
    ends = np.random.default_rng(0).integers(nodes, size=(2, edges))
    pyarrow.csv.write_csv(pa.table(dict(zip(("source", "target"), ends, strict=True))), path)
    return path


def write_nodes(path: Path, nodes: int) -> Path:
    """Shuffled ids, a name, eight numbers, a category and a class."""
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
    """Each row names two new nodes."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Edges")
    sheet.append(["source", "target"])
    for row in range(edges):
        sheet.append([2 * row, 2 * row + 1])
    book.save(path)
    return path


def write_molecules(path: Path, count: int) -> Path:
    """The approved drugs, of 25 atoms on average, over and over. Each is read anew."""
    drugs = load_built_in("drugs")
    table = {"name": drugs.graphs.names, "smiles": drugs.graphs.smiles, "class": drugs.task.labels}
    pd.DataFrame(table).sample(count, replace=True, random_state=0).to_csv(path, index=False)
    return path


def cases(folder: Path) -> Iterator[tuple[str, Path, Path | str]]:
    """A title, a file, and its node table or the pattern of its marks."""
    for size in (10_000, 40_000):
        yield f"{size:,} molecules", write_molecules(folder / "drugs.csv", size), "[CX3](=O)[NX3]"
    edges, nodes = folder / "edges.csv", folder / "nodes.csv"
    for size in (10_000, 100_000):
        yield (
            f"{10 * size:,} edges, {size:,} nodes",
            write_edges(edges, size, 10 * size),
            write_nodes(nodes, size),
        )
    yield "Refused: 6,000,000 edges", write_edges(edges, 100_000, 6_000_000), nodes
    yield "Refused: 12,000,000 edges", write_edges(edges, 100_000, 12_000_000), nodes
    yield "Refused: millions of nodes", write_edges(edges, 10**7, 4_000_000), nodes
    yield "Refused: a workbook of 1,000,000 rows", write_workbook(folder / "g.xlsx", 10**6), nodes
    with gzip.open(packed := folder / "edges.csv.gz", "wb", compresslevel=1) as file:
        for _ in range(512):
            file.write(b"1,2\n" * 2**20)
    yield "Refused: gzip of 2 GB", packed, nodes
    header = f"%%MatrixMarket matrix coordinate pattern general\n9 9 {1000 * limits.EDGES}\n1 2\n"
    (matrix := folder / "graph.mtx").write_text(header)
    yield "Refused: a header that declares billions", matrix, nodes


def _cpu_seconds() -> float:
    """Of the commands that have ended, with their workers."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(home: Path, file: Path, added: Path | str) -> dict[str, float | str]:
    flag = "--nodes" if isinstance(added, Path) else "--marks"
    arguments = ["import", "g", str(file), f"{flag}={added}", "--replace"]
    started, used = time.monotonic(), _cpu_seconds()
    ended = subprocess.run(
        [sys.executable, "-c", _CHILD, *arguments],
        env=os.environ | {"SUPERGAT_HOME": str(home)},
        capture_output=True,
        text=True,
    )
    seconds, lines = time.monotonic() - started, ended.stdout.splitlines()
    return {
        "s": seconds,
        "CPU s": _cpu_seconds() - used,
        **json.loads(lines[-1]),
        "outcome": (ended.stderr or lines[0])[:80].strip(),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        results = {x: measure(folder / "home", file, added) for x, file, added in cases(folder)}
    print(pd.DataFrame.from_dict(results, orient="index").round(1).to_string())


if __name__ == "__main__":
    main()
