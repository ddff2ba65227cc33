"""Making runs: by training, or by recording models that are already trained."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from threading import Event
from typing import TYPE_CHECKING, Any

from supergat.api import door
from supergat.api.datasets import load_dataset, warn_of_left_out_rows
from supergat.api.interrupts import stop_on_interrupt
from supergat.api.saved import RunLike, as_run, give_notices
from supergat.core.errors import SpecError, StoreError
from supergat.core.graph import Graph
from supergat.data.importing.choices import Columns, ReadOptions
from supergat.data.importing.pipeline import read_any
from supergat.data.importing.read.graph_sets import listed_graphs
from supergat.models.table import CHALLENGER, PAIR
from supergat.recording.edges import truth_edges
from supergat.recording.whole_run import Options, record_run
from supergat.runs.cell_progress import watching_in_cell
from supergat.runs.model import Model
from supergat.runs.presets import make_spec
from supergat.runs.pyg import as_one
from supergat.runs.run import Run
from supergat.runs.spec import SETTINGS, RunSpec
from supergat.store import runs
from supergat.training.train import completed, train, train_and_save

if TYPE_CHECKING:
    from supergat.training.own.models import OwnModels


def _graph_and_data(given: Any) -> tuple[Graph, Any]:
    """Return the input as a Graph. With it comes the original if that was PyG's, or else None."""
    if isinstance(given, str):
        return load_dataset(given), None
    if isinstance(given, Graph):
        return given, None
    listed = listed_graphs(given)
    if listed:
        given = listed if len(listed) > 1 else listed[0]
    graph = read_any("graph", given, None, Columns(), ReadOptions())
    warn_of_left_out_rows(graph)
    is_pygs = bool(listed) or hasattr(given, "edge_index")
    return graph, given if is_pygs else None


def _own_models(
    makers: Any, graph: Graph, data: Any, spec: RunSpec, settings: dict[str, Any]
) -> "OwnModels":
    """Check a user's models, and choose the arm whose settings they train with."""
    # torch loads only when something trains.
    from supergat.training.own.models import OwnModels, require_makers

    require_makers(makers, [Model.of(arm) for arm in spec.arms])
    supervised = [arm for arm in spec.arms if arm.model_type.supervised]
    arms = supervised or make_spec(graph, [CHALLENGER], **settings).arms
    return OwnModels(makers, arms[0], data)


@door.public(split=door.text)
def compare(
    graph: Any,
    lambda_e: float | None = None,
    *,
    models: str | Sequence[str] = PAIR,
    own: Mapping[str, Callable[[int, int], Any]] | None = None,
    seeds: int | Sequence[int] = SETTINGS["seeds"].default,
    p_e: float | None = None,
    negatives: str | None = None,
    layers: int | None = None,
    heads: int | None = None,
    hidden: int | None = None,
    output_heads: int | None = None,
    dropout: float | None = None,
    learning_rate: float | None = None,
    lambda_2: float | None = None,
    residual: bool | None = None,
    scale_features: bool | None = None,
    inductive: bool | None = None,
    readout: str | None = None,
    lambda_p: float | None = None,
    keep_ratio: float | None = None,
    batch_size: int | None = None,
    metric: str | None = None,
    epochs: int | None = None,
    patience: int | None = None,
    stopping: str | None = None,
    split: str | None = None,
    split_number: int | None = None,
    truth: Any = None,
    device: str = "auto",
    save: bool = True,
    spec: Mapping[str, Any] | None = None,
    **other_settings: Any,
) -> Run:
    """Train models side by side, from the same seeds and on the same split.

    A setting that is None takes the dataset's default. A warning says when a model does no better
    than a baseline, or was still improving when training ended. Ctrl-C saves what is trained, and
    then raises KeyboardInterrupt with the run's id.

    Args:
        graph: A dataset's name, a `Graph`, a networkx graph, a PyG `Data`, or a list, dataset or
            loader of `Data` with a class or a measurement each.
        lambda_e: λ_E, the weight of the edge loss. At 0, SuperGAT is GAT.
        models: Built-in models, from gat, supergat, supergat-mx, supergat-sd, uniform, gatv2,
            supergat-v2, supergat-dc, gcn and mlp.
        own: Your own models. Each name maps to `make(in_channels, out_channels)`, which returns a
            new torch module.
        seeds: How many seeds to train, or a list of them.
        p_e: The chance that a pair takes part in the edge loss at each step.
        negatives: How non-edges are drawn: "uniform", "degree" or "two-hop".
        layers: The number of attention layers, up to 12.
        heads: The attention heads in each hidden layer.
        hidden: The units of each head in a hidden layer.
        output_heads: The heads of the last layer, which are averaged.
        dropout: The share of inputs and attention that a step drops.
        learning_rate: Adam's step size.
        lambda_2: λ_2, the weight decay.
        residual: Whether each attention layer adds a linear map of its input.
        scale_features: Whether rows of word counts, or of 0s and 1s, are scaled to sum to 1.
        inductive: Whether validation and test nodes, and their edges, are hidden in training.
        readout: For a collection, how nodes are pooled: "mean", "sum", "attention" or "sag".
        lambda_p: λ_P. For a collection with marks, the weight of the loss on them.
        keep_ratio: The share of each graph's nodes that the "sag" readout keeps.
        batch_size: For a collection, the most graphs in a training step. 0 is all at once.
        metric: What judges the models: "accuracy", "roc_auc" for two classes, or "rmse" for a
            measurement.
        epochs: The most epochs to train.
        patience: How many epochs without improvement end a seed's training.
        stopping: What picks the kept epoch on validation: "loss", "accuracy" for the metric, or
            "both".
        split: "stored" for the dataset's own, "random", or "scaffold" for molecules.
        split_number: Which stored split to use, or the seed of another one.
        truth: A mask of the edges that should matter, to judge attention against.
        device: "auto", "cpu" or "cuda".
        save: Whether the run is saved, so that the app lists it.
        spec: All models and settings at once, as an exported script gives them.
        **other_settings: Further fields of such a spec.

    Returns:
        The run.

    Raises:
        SuperGATError: If the data or a setting cannot be used, if the work does not fit in memory,
            or if every model diverges.
    """
    arguments = locals()
    settings = {name: arguments[name] for name in SETTINGS if name != "seeds"} | other_settings
    graph, data = _graph_and_data(graph)
    if spec is None:
        run_spec = make_spec(graph, models, seeds, **settings)
    elif any(value is not None for value in settings.values()):
        raise SpecError("Give either a whole spec or single settings, not both.")
    else:
        run_spec = RunSpec(**spec)
    if truth is not None:
        truth = truth_edges(truth, graph if data is None else as_one(data))
    own_models = None if own is None else _own_models(own, graph, data, run_spec, settings)

    unsaved = None
    with watching_in_cell() as watch:
        if save:
            with stop_on_interrupt() as stop:
                run, unsaved = train_and_save(
                    graph, run_spec, device, watch, stop, own=own_models, truth=truth
                )
        else:
            stop = Event()
            run = train(graph, run_spec, device, watch, measure=False)
            run = completed(replace(run, truth=truth), own_models, watch, stop)
    if stop.is_set():  # the caller's script or loop must end too
        kept = f"What was trained is saved as the run {run.id}." if save else ""
        raise KeyboardInterrupt(str(unsaved or kept))
    door.warn([*run.cautions, unsaved])
    give_notices(run)
    return run


@door.public(models=door.unchecked, name=door.one_name)
def record(
    models: Mapping[str, Any],
    data: Any,
    *,
    forward: Callable[[Any, Any], Any] | None = None,
    beside: RunLike | None = None,
    truth: Any = None,
    class_scores: bool | None = None,
    scale_features: bool | None = None,
    split_number: int | None = None,
    name: str | None = None,
    save: bool = True,
) -> Run:
    """Record the attention of models that you have trained yourself.

    A module runs in evaluation mode, and comes back as it was. The run opens without your code.

    Args:
        models: Names, each with a torch module, a list of modules that are its seeds, or a list
            with `(edge_index, alpha)` or a matrix for each layer.
        data: A PyG `Data`, a `Graph` or a dataset's name. A list, dataset, `Batch` or loader of
            `Data` is a collection, whose pooling weights are recorded too.
        forward: `forward(model, data)`, to call a module that takes unusual arguments.
        beside: A run on the same graph. The new run has its models and its split too.
        truth: A mask of the edges that should matter, to judge attention against.
        class_scores: Whether the output is class scores. By default that is inferred.
        scale_features: For a `Graph` or a name, whether feature rows are scaled to sum to 1.
        split_number: Which split to use, if the data holds several.
        name: The run's name in the app.
        save: Whether the run is saved, so that the app lists it.

    Returns:
        The run. Its `notes` repeat every warning about the models.

    Raises:
        SuperGATError: If a model fails or shows no attention, or if `scale_features` or
            `split_number` is needed and cannot be told. Nothing is saved then.
    """
    if isinstance(data, str):
        data = load_dataset(data)
    other_run = None if beside is None else as_run(beside)
    options = Options(forward, class_scores, scale_features, split_number, truth)
    run = record_run(models, data, other_run, name, options)
    if save:  # before any warning, which the caller may have turned into an error
        try:
            runs.save_run(run)
        except StoreError as error:
            door.warn([f"The recording was made but not saved. {error}"])
    door.warn(run.cautions)
    give_notices(run)
    return run
