"""Default settings by dataset and model, and the one way to turn choices into a RunSpec."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from supergat.errors import SpecError
from supergat.spec import MODELS, Arm, RunSpec, seed_range

DEFAULT_MODELS = ("gat", "supergat")
DEFAULT_SEEDS = 5
TUNED_FILE = Path(__file__).with_name("presets.json")

_KIPF_WELLING = {"hidden": 16, "heads": 1, "dropout": 0.5, "learning_rate": 0.01, "max_epochs": 200}
_DOT_PRODUCT_RECIPE = {
    "output_heads": 8,
    "scale_features": False,
    "drop_projection": False,
    "negative_ratio": 0.5,
}
# Kim & Oh's published values for MX; SD starts from the same ones.
_DOT_PRODUCT_VALUES = {
    "cora": {"lambda_e": 11.35, "lambda_2": 0.00823, "p_e": 0.8},
    "citeseer": {"lambda_e": 0.0131, "lambda_2": 0.0416, "p_e": 0.8},
    "pubmed": {"lambda_e": 10.45, "lambda_2": 0.000219, "p_e": 0.6},
}
# Better on validation than the published values and than tuning; see docs/results.md.
_MX_ON_CORA = {"lambda_e": 4.0, "lambda_2": 5e-4, "scale_features": True}
_UNTUNED = {"lambda_e": 1.0}
_NETWORK = {"pubmed": {"output_heads": 8, "learning_rate": 0.01, "lambda_2": 1e-3}}
_PROTOCOL: dict[str, dict[str, Any]] = {"pubmed": {"stopping": "loss"}}


@cache
def _tuned() -> dict[str, dict[str, dict[str, Any]]]:
    return json.loads(TUNED_FILE.read_text(encoding="utf-8"))


def tuned_arm(dataset: str, model: str) -> Arm:
    """The model with the values that tuning found for it alone, where there are any."""
    if model not in MODELS:
        raise SpecError(f"Unknown model {model!r}. Choose from {', '.join(MODELS)}.")
    if model in ("gcn", "mlp"):
        return Arm(**{"model": model, **_KIPF_WELLING})
    values: dict[str, Any] = {"model": model, **_NETWORK.get(dataset, {})}
    if model != "gat":
        values |= _UNTUNED
    if model in ("supergat-mx", "supergat-sd"):
        values |= _DOT_PRODUCT_RECIPE | _DOT_PRODUCT_VALUES.get(dataset.removesuffix("-linqs"), {})
    if (dataset, model) == ("cora", "supergat-mx"):
        values |= _MX_ON_CORA
    return Arm(**values | _tuned().get(dataset, {}).get(model, {}))


def default_arm(dataset: str, model: str) -> Arm:
    """As `tuned_arm`, but GAT is SuperGAT at λ_E = 0, so that only supervision differs."""
    if model == "gat":
        return tuned_arm(dataset, "supergat").changed(model="gat", lambda_e=0.0)
    return tuned_arm(dataset, model)


def make_spec(
    dataset: str,
    models: Sequence[str] = DEFAULT_MODELS,
    seeds: int | Sequence[int] = DEFAULT_SEEDS,
    **settings: Any,
) -> RunSpec:
    """The dataset's defaults with `settings` (Arm or RunSpec fields; None is unset) on top.

    GCN and MLP are fixed baselines: of the arm settings only `inductive` reaches them.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    for_run = {name: given.pop(name) for name in list(given) if name in RunSpec.model_fields}
    Arm(**{"model": "supergat", **given})  # a bad value is an error even if no arm would use it
    arms = []
    for model in models:
        arm = default_arm(dataset, model)
        if not arm.has_attention:
            arms.append(arm.changed(inductive=given.get("inductive", False)))
        else:
            arms.append(arm.changed(**given | ({"lambda_e": 0.0} if model == "gat" else {})))
    if not arms:
        raise SpecError("Choose at least one model.")
    chosen = seed_range(seeds) if isinstance(seeds, int) else tuple(seeds)
    return RunSpec(**{"arms": arms, "seeds": chosen, **_PROTOCOL.get(dataset, {}), **for_run})
