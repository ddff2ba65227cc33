"""SuperGAT Explorer. The names in `__all__` and `supergat.nn` are public; the rest is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from supergat.core.errors import SuperGATError

if TYPE_CHECKING:
    from supergat.api.datasets import import_graph, load_dataset
    from supergat.api.experiments import experiment
    from supergat.api.making import compare, record
    from supergat.api.pictures import export_run, plot, view
    from supergat.api.predicting import contributions, predict
    from supergat.api.results import attention, controls, pooling, summary, verdict
    from supergat.api.saved import open_run
    from supergat.core.graph import Graph
    from supergat.runs.run import Run

_MODULES = {
    "api.datasets": ("import_graph", "load_dataset"),
    "api.experiments": ("experiment",),
    "api.making": ("compare", "record"),
    "api.pictures": ("export_run", "plot", "view"),
    "api.predicting": ("contributions", "predict"),
    "api.results": ("attention", "controls", "pooling", "summary", "verdict"),
    "api.saved": ("open_run",),
    "core.graph": ("Graph",),
    "runs.run": ("Run",),
}
__all__ = [
    "Graph",
    "Run",
    "SuperGATError",
    "attention",
    "compare",
    "contributions",
    "controls",
    "experiment",
    "export_run",
    "import_graph",
    "load_dataset",
    "open_run",
    "plot",
    "pooling",
    "predict",
    "record",
    "summary",
    "verdict",
    "view",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the first page and `supergat --help` appear quickly."""
    if name == "nn":
        return import_module("supergat.nn")
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"supergat.{module}"), name)
    raise AttributeError(f"module 'supergat' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "nn"]
