"""The commands that start experiments."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from supergat.cli import console
from supergat.cli.own_models import Own, own_models
from supergat.cli.saved_experiments import Details, Storage, execute, show
from supergat.core.metrics import METRICS
from supergat.runs.spec import FIXABLE, SETTINGS

Size = Annotated[str, typer.Option(help="quick (the default) or full (tune also has paper).")]
SweptValues = Annotated[str | None, typer.Option(help="Separated by commas.")]
MetricName = Annotated[
    str | None, typer.Option(help=f"One of {', '.join(METRICS)}. By default, the dataset's own.")
]
# The flags that take several values.
_LISTS = ("datasets", "models", "values", "p_e_values", "search")


def _starter(kind: str, description: str, **options: Any) -> Callable[..., None]:
    """Make the command that starts a kind of experiment, with `options` beside the usual ones."""
    options |= console.setting_options({name: SETTINGS[name] for name in ("seeds", "epochs")})
    options |= {"size": Size, "device": console.Device, "as_json": console.AsJson}

    @console.with_options(options)
    def command(**settings: Any) -> None:
        from supergat.experiments.catalogue import Experiment
        from supergat.experiments.kinds import make_plan

        as_json = settings.pop("as_json")
        details = settings.pop("details", False)
        device = settings.pop("device") or "auto"
        size = settings.pop("size") or "quick"
        own = own_models(settings.pop("own", None))
        storage = settings.pop("storage", None)
        if storage:
            settings["shared"] = True
        for name in _LISTS:
            if isinstance(settings.get(name), list):  # an argument that was repeated
                settings[name] = ",".join(settings[name])
            if name in settings:
                settings[name] = console.names(settings[name])
        experiment = Experiment.create(make_plan(kind, size, own=own, **settings))
        execute(experiment, device, storage, own)
        show(experiment, as_json, bool(details))

    command.__doc__ = description
    return command


def _option(kind: Any, description: str) -> Any:
    return Annotated[kind | None, typer.Option(help=description)]


_Search = _option(
    str, "Tune these too: learning-rate, dropout, layers, hidden, p-e, scale-features."
)
_LeastLambdaE = _option(float, "Lower end of the search.")
_OF_BENCHMARKS = {
    "models": console.Models,
    "own": Own,
    "baseline": _option(str, "The model that all are compared with; GAT unless given."),
    "split": _option(str, "stored, or random or scaffold to draw them."),
    "splits": _option(int, "How many; all that are stored, or else 10 drawn, unless given."),
    "first_seed": _option(int, "Where the seeds start; 0 unless given."),
    "tune": _option(int, "Trials on validation for each model, dataset and split."),
    "tune_seeds": _option(int, "Seeds of each trial; 2, or 1 over several splits, unless given."),
    "search": _Search,
    "least_lambda_e": _LeastLambdaE,
    "storage": Storage,
    "metric": MetricName,
    "details": Details,
    **console.setting_options({name: SETTINGS[name] for name in FIXABLE}),
}
benchmark = _starter(
    "benchmark",
    "A paper's table: datasets × models, with twins, equal tuning and paired differences.",
    datasets=Annotated[list[str] | None, typer.Argument(help="Names from `supergat datasets`.")],
    **_OF_BENCHMARKS,
)
reproduce = _starter(
    "reproduce",
    "The benchmark of the paper's Table 2, beside the published figures.",
    datasets=SweptValues,
    other_seeds=_option(int, "Fewer seeds for the models beside GAT and SuperGAT."),
    **_OF_BENCHMARKS,
)
splits = _starter(
    "splits",
    "The benchmark of one dataset over its stored splits, or over drawn ones if it has but one.",
    dataset=console.DatasetName,
    **_OF_BENCHMARKS,
)
tune = _starter(
    "tuning",
    "Bayesian optimisation of λ_2, λ_E and any λ_P on the validation metric.",
    dataset=console.DatasetName,
    models=console.Models,
    own=Own,
    trials=_option(int, "For each model, over all workers."),
    random_trials=_option(int, "How many come first at random."),
    batch=_option(int, "Trials trained together."),
    least_lambda_e=_LeastLambdaE,
    search=_Search,
    tune_p_e=_option(bool, "Search p_e too."),
    tune_features=_option(bool, "Try raw features too."),
    storage=Storage,
    metric=MetricName,
)
sweep = _starter(
    "sweep",
    "The metric and edge AUC along one setting, or over λ_E × p_e.",
    dataset=console.DatasetName,
    parameter=_option(
        str,
        "lambda-e, lambda-p, p-e, heads, layers, residual, negatives, readout, inductive, "
        "lambda-e,p-e.",
    ),
    values=SweptValues,
    p_e_values=SweptValues,
    model=_option(str, "A model with supervised attention."),
    own=Own,
    metric=MetricName,
)
links = _starter(
    "links",
    "φ's AUC on edges hidden from training.",
    dataset=console.DatasetName,
    models=console.Models,
    metric=MetricName,
)
false_edges = _starter(
    "noise",
    "The metric and attention as false edges are added.",
    dataset=console.DatasetName,
    own=Own,
    metric=MetricName,
)
homophily_map = _starter(
    "map", "The gain on synthetic graphs, with the dataset marked.", dataset=console.DatasetName
)
