"""SuperGAT Explorer. The names in `__all__` and `supergat.nn` are public; the rest is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from supergat.core.errors import SuperGATError

if TYPE_CHECKING:
    from supergat.api import (
        attention,
        compare,
        controls,
        experiment,
        export_run,
        import_graph,
        load_dataset,
        open_run,
        plot,
        pooling,
        record,
        summary,
        verdict,
        view,
    )
    from supergat.core.graph import Graph
    from supergat.runs.run import Run

__all__ = [
    "Graph",
    "Run",
    "SuperGATError",
    "attention",
    "compare",
    "controls",
    "experiment",
    "export_run",
    "import_graph",
    "load_dataset",
    "open_run",
    "plot",
    "pooling",
    "record",
    "summary",
    "verdict",
    "view",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the first page and `supergat --help` appear quickly."""
    if name == "nn":
        return import_module("supergat.nn")
    if name in __all__:
        return getattr(import_module("supergat.api"), name)
    raise AttributeError(f"module 'supergat' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "nn"]
