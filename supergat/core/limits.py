"""Sizes past which work is refused before it starts."""

from supergat.core.errors import SpecError

NODES = 500_000
GRAPHS, NODES_IN_GRAPHS = 150_000, 4_000_000  # of a collection
ATOMS = 1_000  # of one molecule, since the time to lay it out grows with their cube
EDGES = 5_000_000
FEATURES = 100_000
FEATURE_VALUES = 50_000_000
CLASSES = 500
REPLICAS = 2_000
MOST_LAYERS = 4
TWO_HOP_PATHS = 50_000_000
KEPT_WEIGHT_BYTES = 2 * 2**30
FILE_BYTES = 200 * 2**20
EXPANDED_BYTES = 2**30
ROW_BYTES = 2**23
SPARE_ROWS = 100  # for a table's titles, headers and totals
CELLS = FILE_BYTES // 2  # what the largest text file can hold


def require_at_most(count: int, limit: int, what: str, remedy: str) -> None:
    if count > limit:
        raise SpecError(f"{count:,} {what} is past the limit of {limit:,}. {remedy}")


def require_graph_size(
    nodes: int, edges: int = 0, features: int = 0, values: int = 0, *, collection: bool = False
) -> None:
    remedy = "Use fewer graphs." if collection else "Use a subgraph with fewer {}."
    require_at_most(
        nodes, NODES_IN_GRAPHS if collection else NODES, "nodes", remedy.format("nodes")
    )
    require_at_most(edges, EDGES, "edges", remedy.format("edges"))
    require_at_most(features, FEATURES, "features", "Use fewer feature columns.")
    require_at_most(values, FEATURE_VALUES, "non-zero feature values", "Use fewer features.")


def require_cells(file: str, cells: int) -> None:
    require_at_most(cells, CELLS, f"cells in {file}", "Use fewer rows or columns.")


def require_rows(file: str, count: int, of_edges: bool) -> None:
    most, what = (2 * EDGES, "rows of edges") if of_edges else (NODES, "nodes")
    if count > most + SPARE_ROWS:
        raise passed(file, most, what)


def passed(file: str, limit: int, what: str) -> SpecError:
    """For a count that stops at the limit."""
    return SpecError(f"{file} is past the limit of {limit:,} {what}. Use a subgraph.")
