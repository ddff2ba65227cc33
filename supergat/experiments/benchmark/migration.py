"""Reading the saved plans of kind "table" and "splits", which are benchmarks."""

from typing import Any

from supergat.core.metrics import ACCURACY
from supergat.experiments.basis import Basis
from supergat.models.table import CHALLENGER, PAIR
from supergat.runs.presets import default_metric


def _from_table(settings: dict[str, Any]) -> dict[str, Any]:
    """Return a table's plan, which had one split of each dataset and at most SuperGAT's twin."""
    datasets = dict.fromkeys(settings["datasets"])
    migrated = {
        "preset": "reproduce",
        "designs": [{"dataset": name, "seeds": settings["seeds"]} for name in datasets],
        "twins": [CHALLENGER] if set(PAIR) <= set(settings["models"]) else [],
    }
    # Such a table had one metric, which was accuracy where the datasets' own differed.
    metrics = {default_metric(Basis(**basis).described) for basis in settings.get("bases", ())}
    if len(metrics) > 1 and not settings.get("metric"):
        migrated["metric"] = ACCURACY.name
    return settings | migrated


def _from_splits(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the plan of a pair on drawn splits, which had no twins."""
    kept = {name: value for name, value in settings.items() if name != "dataset"}
    design = {name: settings[name] for name in ("dataset", "splits", "seeds")}
    return kept | {
        "preset": "splits",
        "datasets": [settings["dataset"]],
        "split": "random",
        "designs": [design | {"split": "random"}],
        "twins": [],
    }


def migrated(plan: dict[str, Any]) -> dict[str, Any]:
    """Return a saved plan of any kind as today's plans are saved."""
    migrate = {"table": _from_table, "splits": _from_splits}.get(plan["kind"])
    return migrate(plan) | {"kind": "benchmark"} if migrate else dict(plan)
