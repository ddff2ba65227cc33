"""The public Python functions. docs/python.md shows them at work."""

import dataclasses
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from supergat.analysis.attention.controls import control_table
from supergat.analysis.attention.tables import attention_parts, pooling_parts
from supergat.analysis.pooling import controls as of_pooling
from supergat.analysis.results.tables import summary_table
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import View
from supergat.core.errors import SpecError, StoreError
from supergat.core.graph import Graph
from supergat.data import catalogue
from supergat.data.importing.choices import LEFT_OUT, Columns, ReadOptions
from supergat.data.importing.pipeline import read_any
from supergat.data.importing.read.graph_sets import listed_graphs
from supergat.models.table import CHALLENGER, PAIR
from supergat.present.charts import of_run
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.export.files import write_export
from supergat.present.export.notebook import ExperimentResult, Panels, notebook_explorer, run_html
from supergat.recording.edges import marked_edges
from supergat.recording.whole_run import Options, record_run
from supergat.runs.cell_progress import watching_in_cell
from supergat.runs.presets import make_spec
from supergat.runs.pyg import as_one
from supergat.runs.run import Run
from supergat.runs.spec import SETTINGS, RunSpec
from supergat.store import bundle, runs
from supergat.store.documents import reading
from supergat.training.train import train, train_and_save

RunLike = Run | str | PathLike[str]
# NumPy's defaults, whatever the caller has set.
_public = np.errstate(all="warn", under="ignore")
Run._repr_html_ = _public(run_html)  # type: ignore[attr-defined]  # a notebook asks the object
load_dataset = _public(catalogue.load_dataset)


def _as_run(run: RunLike) -> Run:
    if not isinstance(run, Run | str | PathLike):
        raise SpecError(f"Give a Run, its id or a run file's path, not {type(run).__name__}.")
    return run if isinstance(run, Run) else open_run(run)


def _warn(lines: Iterable[object]) -> None:
    for line in filter(None, lines):
        warnings.warn(str(line), stacklevel=4)  # past this, the public function and `_public`


@_public
def compare(
    graph: Any,
    lambda_e: float | None = None,
    *,
    models: Sequence[str] = PAIR,
    own: Mapping[str, Callable[[int, int], Any]] | None = None,
    truth: Any = None,
    seeds: int | Sequence[int] = SETTINGS["seeds"].default,
    device: str = "auto",
    save: bool = True,
    spec: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Run:
    """Train models side by side on a dataset name, a Graph, a networkx graph, a PyG Data, or a
    list, dataset or loader of Data with a class each.

    `settings` are the flags of `supergat train`, such as p_e, heads and layers; the rest come from
    the dataset's defaults. `spec`, as an exported script gives it, stands in for all of them.
    `own` maps a name to `make(in_channels, out_channels)`, which builds a torch module to train
    beside them. `truth` marks the edges that should matter.
    """
    if listed := listed_graphs(graph):
        graph = listed if listed[1:] else listed[0]
    data = graph if listed or hasattr(graph, "edge_index") else None
    if isinstance(graph, str):
        graph = load_dataset(graph)
    elif not isinstance(graph, Graph):
        graph = read_any("graph", graph, None, Columns(), ReadOptions())
        _warn(note for note in graph.notes if note.startswith(LEFT_OUT))
    if spec is None:
        checked = make_spec(graph, models, seeds, lambda_e=lambda_e, **settings)
    elif settings or lambda_e is not None:
        raise SpecError("Give either a whole spec or single settings, not both.")
    else:
        checked = RunSpec(**spec)
    marked = None if truth is None else marked_edges(truth, graph if data is None else as_one(data))
    if own is not None:
        from supergat.training import trainer  # torch loads only when something trains

        trainer.require_makers(own, checked)
        usual = checked if spec else make_spec(graph, [CHALLENGER], lambda_e=lambda_e, **settings)
        lead = next((x for x in checked.arms if x.model_type.supervised), usual.arms[0])

    def extend(run: Run) -> Run:
        run = run if marked is None else dataclasses.replace(run, truth=marked)
        return run if own is None else trainer.with_own_models(run, own, lead, data, watch)

    with watching_in_cell() as watch:
        if save:
            run, unsaved = train_and_save(graph, checked, device, watch, extend=extend)
        else:
            run, unsaved = extend(train(graph, checked, device, watch)), None
    _warn([*run.cautions, unsaved])
    return run


@_public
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
    """Record the attention of your own models on a PyG Data, a Graph or a dataset's name. A list,
    dataset, Batch or loader of Data is a collection, whose pooling weights are recorded too.

    `models` maps a name to a torch module, a list of modules that are its seeds, or a list with
    (edge_index, alpha) or a matrix for each layer. A module runs in evaluation mode and comes back
    as it was. `forward(model, data)` calls one that takes more than (x, edge_index). `beside` is a
    run on the same graph, whose models the new run also gets. `truth` marks the edges that should
    matter. `class_scores` says whether the output is class scores. Where it cannot be told, an
    error asks for `scale_features` or `split_number`.
    """
    data = load_dataset(data) if isinstance(data, str) else data
    options = Options(forward, class_scores, scale_features, split_number, truth)
    run = record_run(models, data, None if beside is None else _as_run(beside), name, options)
    _warn(run.cautions)
    if save:
        try:
            runs.save_run(run)
        except StoreError as error:
            _warn([f"The recording was made but not saved. {error}"])
    return run


@_public
def open_run(run: str | PathLike[str]) -> Run:
    """A saved run by its id ("example" is always there), or a run file by its path."""
    path = Path(run)
    if not path.is_file():
        return runs.open_run(str(run))
    with reading(path.name):
        return bundle.read_bundle(path.read_bytes(), path.name)[0]


@_public
def import_graph(
    name: str,
    source: Any,
    nodes: str | Path | Sequence[str | Path] | None = None,
    *,
    id: str | Sequence[str | None] | None = None,
    join_on: str | None = None,
    label: str | None = None,
    unlabelled: str | int | Sequence[str | int] | None = None,
    marks: str | None = None,
    display_name: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    split: str | None = None,
    features: Sequence[str] | Mapping[str, Any] | None = None,
    encoding: str | None = None,
    edge_header: bool | None = None,
    node_header: bool | None = None,
    edge_sheet: str | None = None,
    node_sheet: str | None = None,
    layout: str | None = None,
    replace: bool = False,
) -> Graph:
    """Store a file, DataFrame, networkx graph or PyG Data as a dataset. Columns are guessed.

    A table with a column `smiles`, an SDF file, a TU folder, and a list, Dataset or loader of Data
    are collections with a class for each graph. `marks` is a SMARTS for the atoms that matter.

    `nodes` is a node table or several, and `id` their id column or one for each. `features` lists
    columns, or maps them to "number", "category", "text" or "list". `label="communities"` computes
    the classes from the edges, and `unlabelled` names values that are no class. What the files
    leave open is an error that names the keyword to answer it with. The returned graph's `notes`
    say what was joined, merged, dropped or filled in.
    """
    kinds = (
        features if features is None or isinstance(features, Mapping) else dict.fromkeys(features)
    )
    ids = id if id is None or isinstance(id, str) else tuple(id)
    no_class = tuple(map(str, () if unlabelled is None else np.atleast_1d(unlabelled)))
    ends = source_column, target_column
    columns = Columns(*ends, ids, display_name, label, split, kinds, join_on, no_class, marks)
    how = ReadOptions(encoding, edge_header, node_header, edge_sheet, node_sheet, layout)
    graph = read_any(catalogue.free_name(name, replace), source, nodes, columns, how)
    catalogue.save_dataset(graph, replace)
    _warn(note for note in graph.notes if note.startswith(LEFT_OUT))
    return graph


@_public
def summary(run: RunLike) -> pd.DataFrame:
    """A row per model: mean accuracy, its spread over seeds, and first-layer edge AUC."""
    return summary_table(_as_run(run))


@_public
def verdict(run: RunLike, left: str | None = None, right: str | None = None) -> str:
    """The paired difference between two models, as one sentence."""
    pair = View.of(_as_run(run), left=left, right=right)
    return verdict_of(pair.run, pair.left, pair.right).sentence


@_public
def controls(run: RunLike, *, layer: int | None = None) -> pd.DataFrame:
    """Test accuracy of the trained weights with attention as learned, made uniform, and shuffled
    within each neighbourhood, in one layer or in all. Columns model, seed, control, test_accuracy.
    A collection adds the controls "uniform pooling" and "shuffled pooling".
    """
    run = _as_run(run)
    able = (x for x in run.replicas if x.model.has("attention") or x.model.has("pooling"))
    checked = None if layer is None else View.of(run, layer=layer).layer
    table = of_pooling.control_table if run.graph.collection else control_table
    return table(run, [(x.model, x.seed) for x in able], checked).drop(columns="changed")


@_public
def pooling(run: RunLike, model: str | None = None, seed: int | None = None) -> pd.DataFrame:
    """Columns model, seed, graph, node, weight, kept and marked, for a run on a collection. `graph`
    is a name, and `node` counts from 0 within it. A model that pools twice adds `step`."""
    return pd.concat(pooling_parts(_as_run(run), model, seed), ignore_index=True)


@_public
def attention(run: RunLike, model: str | None = None, seed: int | None = None) -> pd.DataFrame:
    """Columns model, seed, layer, head, source, target, e, alpha and phi, and the weights or
    features that a recording's edges had. Self-loops are included."""
    return pd.concat(attention_parts(_as_run(run), model, seed), ignore_index=True)


@_public
def plot(
    run: RunLike,
    chart: str = "curves",
    *,
    left: str | None = None,
    right: str | None = None,
    seed: int | None = None,
    layer: int = 1,
    head: int | None = None,
    magnify: bool = False,
    title: bool = True,
) -> go.Figure:
    """A chart by the name of its flag in `supergat export --help`, such as "boxes".

    `magnify` fits its scales to the values, and the chart then says by how much.
    """
    run = _as_run(run)
    shown = View.of(run, left=left, right=right, seed=seed, layer=layer, head=head, magnify=magnify)
    return go.Figure(plotly_json(of_run.chart(shown, chart), title))


@_public
def view(
    run: RunLike,
    node: int | str | None = None,
    *,
    graph: str | None = None,
    left: str | None = None,
    right: str | None = None,
    seed: int | None = None,
    layer: int = 1,
    head: int | None = None,
    colour: str = "alpha",
    neighbours: int = 40,
    megabytes: float = 5,
) -> Panels:
    """The explorer, which a notebook shows with no server or network.

    `node` is an id or a name, and `neighbours` the most that are drawn. In a collection, either
    `node` or `graph` names a graph. To stay within `megabytes` it leaves out the run's other
    models, and then the furthest nodes or some graphs, and says so.
    """
    if (run := _as_run(run)).graph.collection and graph is None and node is not None:
        graph, node = str(node), None
    pair = {"left": left, "right": right, "seed": seed, "graph": graph}
    shown = {"node": node, "layer": layer, "head": head, "colour": colour, "neighbours": neighbours}
    return notebook_explorer(View.of(run, **pair, **shown), megabytes)


@_public
def experiment(
    kind: str,
    dataset: str | Sequence[str] | None = None,
    *,
    size: str = "quick",
    device: str = "auto",
    storage: str | None = None,
    **settings: Any,
) -> ExperimentResult:
    """Run and save an experiment. `kind` is its command, such as "sweep" or "false-edges", and
    `settings` are that command's flags. Only "reproduce" takes several datasets, or none."""
    from supergat.experiments.catalogue import Experiment, plan_of_command  # Optuna loads slowly
    from supergat.present.charts.of_experiments import experiment_chart

    settings |= {"shared": True} if storage else {}
    made = Experiment.create(plan_of_command(kind, dataset, size, **settings))
    with watching_in_cell() as watch:
        made.execute(device=device, watch=watch, storage=storage)
    if (outcome := made.outcome()) is None:
        raise StoreError(f"Experiment {made.id} has no results yet.")
    return ExperimentResult(made.id, *outcome, experiment_chart(made.plan, outcome.table))


@_public
def export_run(run: RunLike, what: str, path: str | Path, **selection: Any) -> None:
    """Write what `supergat export --WHAT` writes. `selection` takes that command's model, left,
    right, seed, layer, head, node, graph, pool, hops, colour, magnify, title and width."""
    write_export(_as_run(run), what, Path(path), **selection)
