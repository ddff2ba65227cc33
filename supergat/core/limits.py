"""Sizes past which work is refused before it starts."""

from supergat.core.errors import SpecError

NODES = 500_000
GRAPHS = 150_000  # of a collection
NODES_IN_GRAPHS = 4_000_000
ATOMS = 1_000  # of one molecule, since the time to lay it out grows with their cube
EDGES = 5_000_000
FEATURES = 100_000
FEATURE_VALUES = 50_000_000
CLASSES = 500
REPLICAS = 2_000
MOST_LAYERS = 12
TWO_HOP_PATHS = 50_000_000
KEPT_WEIGHT_BYTES = 2 * 2**30
FILE_BYTES = 200 * 2**20
EXPANDED_BYTES = 2**30
ROW_BYTES = 2**23
SPARE_ROWS = 100  # for a table's titles, headers and totals
CELLS = FILE_BYTES // 2  # what the largest text file can hold


def require_at_most(count: int, limit: int, what: str, remedy: str) -> None:
    """Raise if there are more of `what` than the limit."""
    if count > limit:
        raise SpecError(f"{count:,} {what} is past the limit of {limit:,}. {remedy}")


def require_graph_size(
    nodes: int, edges: int = 0, features: int = 0, values: int = 0, *, collection: bool = False
) -> None:
    """Raise if a graph or a collection is too large. `values` counts its non-zero features."""
    if collection:
        require_at_most(nodes, NODES_IN_GRAPHS, "nodes", "Use fewer graphs.")
        require_at_most(edges, EDGES, "edges", "Use fewer graphs.")
    else:
        require_at_most(nodes, NODES, "nodes", "Use a subgraph with fewer nodes.")
        require_at_most(edges, EDGES, "edges", "Use a subgraph with fewer edges.")
    require_at_most(features, FEATURES, "features", "Use fewer feature columns.")
    require_at_most(values, FEATURE_VALUES, "non-zero feature values", "Use fewer features.")


def require_cells(file: str, cells: int) -> None:
    require_at_most(cells, CELLS, f"cells in {file}", "Use fewer rows or columns.")


def require_rows(file: str, count: int, of_edges: bool) -> None:
    """Raise if a table is too long. Edges may be listed in both directions."""
    most, what = (2 * EDGES, "rows of edges") if of_edges else (NODES, "nodes")
    if count > most + SPARE_ROWS:
        raise passed(file, most, what)


def passed(file: str, limit: int, what: str) -> SpecError:
    """Return the error for a file whose counting stopped at the limit."""
    return SpecError(f"{file} is past the limit of {limit:,} {what}. Use a subgraph.")
