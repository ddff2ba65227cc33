"""Shared by the import tests: one small graph, and ways to write and read files in memory."""

from pathlib import Path

from supergat.data.importing.choices import Columns, ReadOptions
from supergat.data.importing.pipeline import read_any
from supergat.data.importing.read.upload import Upload

FOLDER = Path(__file__).parent / "fixtures" / "imports"
TREES = ["ash", "birch", "cedar", "dogwood", "elm", "fir", "gorse", "hazel"]
PAIRS = [(0, 1), (1, 2), (2, 3), (0, 3), (4, 5), (5, 6), (6, 7), (4, 7), (3, 4)]
SIDES = ["north"] * 4 + ["south"] * 4


def lines(*rows, separator=","):
    return "".join((x if isinstance(x, str) else separator.join(map(str, x))) + "\n" for x in rows)


def edge_list(ids=TREES):
    return lines("source,target", *((ids[a], ids[b]) for a, b in PAIRS))


def node_table(**columns):
    return lines(list(columns), *zip(*columns.values(), strict=True))


def read(*files, **settings):
    """Each file is a path, a (name, content) pair, or the content of a CSV file."""

    def upload(number, file):
        name, content = file if isinstance(file, tuple) else (f"table{number}.csv", file)
        content = content.encode() if isinstance(content, str) else content
        return Upload(name, content) if isinstance(content, bytes) else file

    source, *nodes = (upload(number, file) for number, file in enumerate(files))
    reading = {x: settings.pop(x) for x in ReadOptions.__dataclass_fields__ if x in settings}
    return read_any("g", source, nodes, Columns(**settings), ReadOptions(**reading))


def fixture(folder):
    """The graph file, then its node tables."""
    tables = ("nodes", "node-label", "features", "target", "n", "T_node_labels")
    return sorted(
        (FOLDER / folder).iterdir(), key=lambda x: (x.stem in tables or x.suffix == ".clu", x)
    )


def by_name(graph, names=None):
    """Each node's class, and the edges, whatever the order of the nodes."""
    names = names or graph.node_names
    classes = {name: graph.class_name(x) for name, x in zip(names, graph.labels, strict=True)}
    assert len(classes) == graph.num_nodes
    return classes, {frozenset((names[a], names[b])) for a, b in graph.edges}


def trees(ids=TREES, sides=SIDES):
    ids = list(map(str, ids))
    return dict(zip(ids, sides, strict=True)), {frozenset((ids[a], ids[b])) for a, b in PAIRS}


def notes(graph):
    return " ".join(graph.notes)
