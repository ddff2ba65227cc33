"""Loading and importing datasets."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from supergat.api import door
from supergat.core.graph import Graph
from supergat.core.notes import NoteKind, of_kind
from supergat.data import catalogue
from supergat.data.importing.choices import Columns, ReadOptions
from supergat.data.importing.pipeline import read_any


def warn_of_left_out_rows(graph: Graph) -> None:
    door.warn(of_kind(graph.notes, NoteKind.LEFT_OUT))


@door.public()
def load_dataset(name: str) -> Graph:
    """Return an included dataset, or one that was imported.

    Args:
        name: As `supergat datasets` lists it, such as "karate" or "drugs".

    Returns:
        The dataset. Cora's public split is downloaded on first use.

    Raises:
        SuperGATError: If there is no such dataset, or it cannot be read or downloaded.
    """
    return catalogue.load_dataset(name)


def _id_columns(name: str, value: Any) -> str | tuple[str | None, ...]:
    """Accept one id column, or one for each node table, where None leaves a table's open."""
    if not isinstance(value, list | tuple):
        return door.one_name(name, value)
    return tuple(None if each is None else door.one_name(name, each) for each in value)


def _feature_kinds(name: str, value: Any) -> dict[str, Any]:
    """Accept columns, or a mapping from columns to their kinds. None leaves a kind open."""
    columns = door.names(name, value)
    if isinstance(value, Mapping):
        return dict(zip(columns, value.values(), strict=True))
    return dict.fromkeys(columns)


@door.public(
    id=_id_columns,
    join_on=door.one_name,
    label=door.one_name,
    measurement=door.one_name,
    unlabelled=door.names,
    display_name=door.one_name,
    source_column=door.one_name,
    target_column=door.one_name,
    split=door.one_name,
    features=_feature_kinds,
    encoding=door.text,
    edge_sheet=door.one_name,
    node_sheet=door.one_name,
)
def import_graph(
    name: str,
    source: Any,
    nodes: str | Path | Sequence[str | Path] | None = None,
    *,
    id: str | Sequence[str | None] | None = None,
    join_on: str | None = None,
    label: str | None = None,
    measurement: str | None = None,
    unlabelled: str | int | Sequence[str | int] | None = None,
    marks: str | None = None,
    display_name: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    split: str | None = None,
    features: Sequence[str] | Mapping[str, Any] | None = None,
    encoding: str | None = None,
    edge_header: bool | None = None,
    node_header: bool | None = None,
    edge_sheet: str | None = None,
    node_sheet: str | None = None,
    layout: str | None = None,
    replace: bool = False,
) -> Graph:
    """Store your own data as a dataset.

    A column takes a role by itself only if it is the one candidate for it. What the files leave
    open is an error that lists the candidates and names the keyword to answer with.

    Args:
        name: What the dataset is to be called.
        source: A file, a DataFrame, a networkx graph or a PyG `Data`. A table of SMILES, an SDF
            file, a TU folder, and a list, dataset or loader of `Data` become collections, with a
            class or a measurement for each graph.
        nodes: A node table, or several.
        id: The node table's id column, or one for each table. For molecules, the column
            of structures.
        join_on: The attribute of a graph file's nodes that the node table's ids match.
        label: The class column. "communities" computes classes from the edges.
        measurement: The column of a number to predict, in place of a class. A `y` with fractions
            is one anyway, and "y" says that one of whole numbers is too.
        unlabelled: Values in that column that mean no label. "" says that -1 is a class.
        marks: For molecules, a SMARTS pattern for the atoms that are known to matter.
        display_name: The column of names to show in pictures.
        source_column: The column with one end of each edge.
        target_column: The column with the other end.
        split: A column that says which examples train, validate and test.
        features: The feature columns, or a mapping from them to "number", "category", "text" or
            "list".
        encoding: The encoding of text that is not UTF-8, such as "cp1252".
        edge_header: Whether the edge table's first row is a header.
        node_header: Whether the node table's first row is a header.
        edge_sheet: The workbook's sheet with the edges.
        node_sheet: The workbook's sheet with the nodes.
        layout: How a table lists its edges, where that is ambiguous, such as "edge-list".
        replace: Whether to replace a dataset of this name.

    Returns:
        The dataset. Its `notes` say what was joined, merged, dropped or filled in.

    Raises:
        SuperGATError: If the data cannot be read, is ambiguous or is past a limit. Nothing is
            stored then.
    """
    # The door has brought `id`, `features` and `unlabelled` to the types that Columns holds.
    roles: dict[str, Any] = {
        "source": source_column,
        "target": target_column,
        "id": id,
        "name": display_name,
        "label": label,
        "measurement": measurement,
        "split": split,
        "features": features,
        "join_on": join_on,
        "unlabelled": unlabelled or (),
        "marks": marks,
    }
    options = ReadOptions(encoding, edge_header, node_header, edge_sheet, node_sheet, layout)
    graph = read_any(catalogue.free_name(name, replace), source, nodes, Columns(**roles), options)
    catalogue.save_dataset(graph, replace)
    warn_of_left_out_rows(graph)
    return graph
