"""The kinds of experiment with their quick and full sizes, and how choices become a plan."""

import math
from difflib import get_close_matches
from typing import Any

from supergat.core.errors import SpecError
from supergat.data.catalogue import load_dataset
from supergat.experiments.benchmark.plan import BenchmarkPlan
from supergat.experiments.conditions import MapPlan, NoisePlan
from supergat.experiments.entrants import Makers, describe_own
from supergat.experiments.links import LinksPlan
from supergat.experiments.plan import Plan
from supergat.experiments.sweep import SweepPlan, default_values
from supergat.experiments.tuning import TuningPlan
from supergat.models.arm import Arm
from supergat.models.table import CHALLENGER, MODELS, PAIR
from supergat.runs.spec import FIXABLE, RunSpec

PLANS: dict[str, type[Plan]] = {
    plan.kind: plan
    for plan in (BenchmarkPlan, TuningPlan, SweepPlan, LinksPlan, NoisePlan, MapPlan)
}
BENCHMARKS = ("benchmark", "reproduce", "splits")  # the last two are presets of the first
_PLAINEST_FIRST = sorted(
    MODELS.values(), key=lambda model: (model.supervised, bool(model.score), model.uses_edges)
)
_TABLE_2 = {
    "datasets": ("cora", "citeseer", "pubmed"),
    "models": [model.name for model in _PLAINEST_FIRST],
}
_QUICK = {"seeds": 3, "epochs": 300}
SIZES: dict[str, dict[str, dict[str, Any]]] = {
    "benchmark": {
        "quick": _QUICK | {"seeds_per_split": 1},
        "full": {"seeds": 20, "seeds_per_split": 3},
    },
    "reproduce": {"quick": _TABLE_2 | _QUICK, "full": _TABLE_2 | {"seeds": 100}},
    "tuning": {
        "quick": _QUICK | {"seeds": 2, "trials": 12, "random_trials": 4},
        "full": {"seeds": 5, "trials": 60, "random_trials": 16},
        "paper": {"seeds": 30, "trials": 800, "random_trials": 100},
    },
    "sweep": {"quick": _QUICK, "full": {"seeds": 10}},
    "splits": {"quick": _QUICK | {"seeds": 1}, "full": {"seeds": 3}},
    "links": {"quick": _QUICK, "full": {"seeds": 20}},
    "noise": {"quick": _QUICK, "full": {"seeds": 20, "shares": (0, 0.1, 0.25, 0.5, 1, 2)}},
    "map": {
        "quick": _QUICK,
        "full": {
            "seeds": 10,
            "homophilies": (0.1, 0.3, 0.5, 0.7, 0.9),
            "degrees": (2, 4, 8, 16, 32),
        },
    },
}
# The kinds by the names of their commands.
COMMANDS = {
    "benchmark": "benchmark",
    "reproduce": "reproduce",
    "tune": "tuning",
    "sweep": "sweep",
    "splits": "splits",
    "links": "links",
    "false-edges": "noise",
    "map": "map",
}
GRID = "lambda_e,p_e"  # as a sweep's parameter, the heat map


def _with_sweep_axes(values: dict[str, Any], full: bool) -> dict[str, Any]:
    """Return a sweep's settings with its parameter's plain name, and with default values."""
    parameter = values.get("parameter", "lambda_e").lower().replace("-", "_")
    defaults = {}
    if parameter == GRID:
        parameter = "lambda_e"
        defaults["p_e_values"] = default_values("p_e", full)
    defaults["values"] = default_values(parameter, full)
    return {**defaults, **values, "parameter": parameter}


def _checked(fixed: dict[str, Any]) -> dict[str, Any]:
    """Return a benchmark's fixed settings in their usual types, or raise as a run would."""
    of_arm = {name: fixed[name] for name in fixed if name in Arm.model_fields}
    arm = Arm(model=CHALLENGER, **of_arm)
    spec = RunSpec(arms=(arm,), **{name: fixed[name] for name in fixed if name not in of_arm})
    return {name: getattr(arm if name in of_arm else spec, name) for name in fixed}


def _require_known(kind: str, given: dict[str, Any]) -> None:
    """Raise if a keyword is no setting of this kind of experiment, and name the nearest one."""
    known = list(plan_type_of(kind).model_fields)
    if kind in BENCHMARKS:
        known += ["dataset", *FIXABLE]
    for name in given:
        if name not in known:
            nearest = get_close_matches(name, known, n=1, cutoff=0.75)
            hint = f"Did you mean {nearest[0]}?" if nearest else "Its command's --help lists them."
            raise SpecError(f"This experiment has no setting {name!r}. {hint}")


def _as_benchmark(preset: str, values: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of a benchmark's plan, from those of its command."""
    values = dict(values)
    named = [values.pop("dataset")] if "dataset" in values else values.pop("datasets", ())
    if not named:
        raise SpecError('A benchmark needs the names of datasets, such as ["cora", "citeseer"].')
    if "seeds" in given:  # these are then the seeds of each split too
        values.pop("seeds_per_split", None)
    baseline = str(values.get("baseline")).lower()
    models = values.get("models", PAIR)
    if baseline in MODELS and baseline not in models:
        values["models"] = [baseline, *models]
    fixed = _checked({name: values.pop(name) for name in FIXABLE if name in values})
    datasets = [name.lower() for name in named]
    return values | {"preset": preset, "datasets": datasets, "fixed": fixed}


def make_plan(kind: str, size: str = "quick", **settings: Any) -> Plan:
    """Return a checked plan: a size's settings with `settings` on top, where None means unset.

    `kind` is one of `SIZES`, and the setting `own` holds a user's models.
    """
    if size not in SIZES[kind]:
        raise SpecError(f"Unknown size {size!r}. Choose from {', '.join(SIZES[kind])}.")
    own: Makers | None = settings.pop("own", None)
    given = {name: value for name, value in settings.items() if value is not None}
    _require_known(kind, given)
    values = SIZES[kind][size] | given
    if "models" in values:
        values["models"] = [name.lower() for name in values["models"]]
    if "dataset" in values:
        values["dataset"] = values["dataset"].lower()
    if "search" in values:
        values["search"] = [name.lower().replace("-", "_") for name in values["search"]]
    if kind == "tuning" and "random_trials" not in given:
        values["random_trials"] = min(values["random_trials"], math.ceil(values["trials"] / 3))
    if kind == "sweep":
        values = _with_sweep_axes(values, full=size == "full")
    if kind in BENCHMARKS:
        values = _as_benchmark(kind, values, given)
    plan_type = plan_type_of(kind)
    if own is not None:
        if not plan_type.takes_own:
            raise SpecError("Only benchmark and its presets, tune, sweep and false-edges take own.")
        names = values["datasets"] if kind in BENCHMARKS else [values["dataset"]]
        values["own"] = describe_own(own, [load_dataset(name) for name in names])
    plan = plan_type(**values).with_bases()
    plan.check()
    return plan


def plan_type_of(kind: str) -> type[Plan]:
    return BenchmarkPlan if kind in BENCHMARKS else PLANS[kind]


def kind_of_command(command: str) -> str:
    if command not in COMMANDS:
        raise SpecError(f"Unknown experiment {command!r}. Choose from {', '.join(COMMANDS)}.")
    return COMMANDS[command]


def plan_of_command(command: str, dataset: Any, size: str, **settings: Any) -> Plan:
    """Make a plan as `make_plan` does, from a command's name and one dataset or several."""
    kind = kind_of_command(command)
    names = [name.strip() for name in dataset.split(",")] if isinstance(dataset, str) else dataset
    are_names = isinstance(names, list | tuple) and all(isinstance(x, str) for x in names)
    if kind in BENCHMARKS and (are_names or dataset is None):
        return make_plan(kind, size, **{"datasets": names} | settings)
    if not isinstance(dataset, str):
        needed = "the names of datasets" if kind in BENCHMARKS else "one dataset's name"
        raise SpecError(
            f"The {command} experiment needs {needed}. supergat.import_graph gives your own graph "
            "a name."
        )
    return make_plan(kind, size, dataset=dataset, **settings)
