"""GraphML, GML, GEXF and networkx graphs as an edge table and a node table."""

import io
import re
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from supergat import limits
from supergat.data.importers.rows import cell_text
from supergat.data.importers.table import Table, key
from supergat.data.importers.upload import Upload
from supergat.errors import DataError

SUFFIXES = (".graphml", ".gml", ".gexf")


def read_network(upload: Upload, encoding: str | None) -> Any:
    try:
        if upload.suffix != ".gml":
            reader = nx.read_gexf if upload.suffix == ".gexf" else nx.read_graphml
            return reader(io.BytesIO(upload.content))
        # networkx refuses repeated edges unless the file declares them; we count and merge them.
        text = re.sub(r"^\s*multigraph\s+\d", "", upload.text(encoding), flags=re.MULTILINE)
        return nx.parse_gml(re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1), "id")
    except Exception as error:  # networkx passes on whatever its parsers raise
        kind = upload.suffix[1:].upper()
        raise DataError(f"{upload.name} is not readable as {kind}: {error}") from error


def _cells(attributes: dict[Any, Any]) -> dict[str, str]:
    """A vector becomes a column for each element; drawing instructions (dicts) are left out."""
    cells: dict[str, str] = {}
    for name, value in attributes.items():
        if hasattr(value, "tolist"):
            value = value.tolist()
        if isinstance(value, list | tuple):
            cells |= {
                f"{name} {k + 1}": cell_text(x) for k, x in enumerate(np.ravel(value).tolist())
            }
        elif not isinstance(value, dict):
            cells["id attribute" if key(str(name)) == "id" else str(name)] = cell_text(value)
    return cells


def network_tables(network: Any, file: str) -> tuple[Table, Table]:
    limits.require_graph_size(len(network))
    if not network.number_of_edges():
        raise DataError(f"{file} has no edges.")
    ids = {node: cell_text(node) for node in network}
    if len(set(ids.values())) < len(ids):
        raise DataError(f"{file} has different nodes whose ids read the same as text.")
    defaults = network.graph.get("node_default", {})
    nodes = [
        {"id": ids[node], **_cells(defaults | data)} for node, data in network.nodes(data=True)
    ]
    edges = [
        {**_cells(data), "source": ids[first], "target": ids[second]}
        for first, second, data in network.edges(data=True)
    ]

    def table(rows: list[dict[str, str]], notes: tuple[str, ...] = ()) -> Table:
        frame = pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=object)
        return Table(file, frame.where(frame.notna(), ""), notes=notes)

    directions = (f"The direction of {len(edges):,} edges is ignored.",) * network.is_directed()
    return table(edges, directions), table(nodes)
