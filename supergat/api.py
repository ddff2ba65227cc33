"""The public Python functions. docs/python.md shows them at work."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from supergat.analysis.attention.controls import control_table
from supergat.analysis.attention.tables import attention_parts
from supergat.analysis.results.tables import summary_table
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import View
from supergat.core.errors import SpecError, StoreError
from supergat.core.graph import Graph
from supergat.data import catalogue
from supergat.data.catalogue import load_dataset as load_dataset
from supergat.data.importers.choices import Columns, Reading
from supergat.data.importers.read import read_any
from supergat.models.table import PAIR
from supergat.present.charts import of_run
from supergat.present.charts.plotly_json import plotly_json
from supergat.present.export.files import write_export
from supergat.present.export.notebook import ExperimentResult, Panels, notebook_explorer, run_html
from supergat.recording.whole_run import record_run
from supergat.runs.cell_progress import watching_in_cell
from supergat.runs.presets import make_spec
from supergat.runs.run import Run
from supergat.runs.spec import SETTINGS, RunSpec
from supergat.store import bundle, runs
from supergat.store.documents import reading
from supergat.training.train import train, train_and_save

Run._repr_html_ = run_html  # type: ignore[attr-defined]  # a notebook asks the object itself


def compare(
    graph: Any,
    lambda_e: float | None = None,
    *,
    models: Sequence[str] = PAIR,
    seeds: int | Sequence[int] = SETTINGS["seeds"].default,
    device: str = "auto",
    save: bool = True,
    spec: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Run:
    """Train models side by side on a dataset name, a Graph, a PyG Data or a networkx graph.

    `settings` are the flags of `supergat train`, such as p_e, heads and layers; the rest come from
    the dataset's defaults. `spec`, as an exported script gives it, stands in for all of them.
    """
    if isinstance(graph, str):
        graph = load_dataset(graph)
    elif not isinstance(graph, Graph):
        graph = read_any("graph", graph, None, Columns(), Reading())
    if spec is None:
        checked = make_spec(graph.name, models, seeds, lambda_e=lambda_e, **settings)
    elif settings or lambda_e is not None:
        raise SpecError("Give either a whole spec or single settings, not both.")
    else:
        checked = RunSpec(**spec)
    with watching_in_cell() as watch:
        if not save:
            return train(graph, checked, device, watch)
        run, unsaved = train_and_save(graph, checked, device, watch)
    if unsaved:
        warnings.warn(str(unsaved), stacklevel=2)
    return run


def record(
    models: Mapping[str, Any],
    data: Any,
    *,
    forward: Callable[[Any, Any], Any] | None = None,
    beside: Run | None = None,
    name: str | None = None,
    save: bool = True,
) -> Run:
    """Record the attention of your own models on a PyG Data, a Graph or a dataset's name.

    `models` maps a name to a torch module, or to a list with (edge_index, alpha) for each layer.
    A module runs in evaluation mode and comes back as it was. `forward(model, data)` calls one that
    takes more than (x, edge_index). `beside` is a run on the same graph, whose models the new run
    also gets.
    """
    data = load_dataset(data) if isinstance(data, str) else data
    run = record_run(models, data, forward, beside, name)
    for note in run.notes:
        warnings.warn(note, stacklevel=2)
    if save:
        try:
            runs.save_run(run)
        except StoreError as error:
            warnings.warn(f"The recording was made but not saved. {error}", stacklevel=2)
    return run


def open_run(run: str | Path) -> Run:
    """A saved run by its id ("example" is always there), or a run file by its path."""
    path = Path(run)
    if not path.is_file():
        return runs.open_run(str(run))
    with reading(path.name):
        return bundle.read_bundle(path.read_bytes(), path.name)[0]


def import_graph(
    name: str,
    source: Any,
    nodes: str | Path | Sequence[str | Path] | None = None,
    *,
    id: str | Sequence[str | None] | None = None,
    join_on: str | None = None,
    label: str | None = None,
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
    """Store a file, a networkx graph or a PyG Data as a dataset. Columns not named are guessed.

    `nodes` is a node table or several, and `id` their id column or one for each. `features` lists
    columns, or maps them to "number", "category", "text" or "list". What the files leave open is an
    error that names the keyword to answer it with. The returned graph's `notes` say what was
    joined, merged, dropped or filled in.
    """
    kinds = (
        features if features is None or isinstance(features, Mapping) else dict.fromkeys(features)
    )
    ids = id if id is None or isinstance(id, str) else tuple(id)
    columns = Columns(source_column, target_column, ids, display_name, label, split, kinds, join_on)
    how = Reading(encoding, edge_header, node_header, edge_sheet, node_sheet, layout)
    graph = read_any(catalogue.free_name(name, replace), source, nodes, columns, how)
    catalogue.save_dataset(graph, replace)
    return graph


def summary(run: Run) -> pd.DataFrame:
    """A row per model: mean accuracy, its spread over seeds, and first-layer edge AUC."""
    return summary_table(run)


def verdict(run: Run, left: str | None = None, right: str | None = None) -> str:
    """The paired difference between two models, as one sentence."""
    pair = View.of(run, left=left, right=right)
    return verdict_of(run, pair.left, pair.right).sentence


def controls(run: Run, *, layer: int | None = None) -> pd.DataFrame:
    """Test accuracy of the trained weights with attention as learned, made uniform, and shuffled
    within each neighbourhood, in one layer or in all. Columns model, seed, control, test_accuracy.
    """
    replicas = [(x.model, x.seed) for x in run.replicas if x.model.has("attention")]
    checked = None if layer is None else View.of(run, layer=layer).layer
    return control_table(run, replicas, checked).drop(columns="changed")


def attention(run: Run, model: str | None = None, seed: int | None = None) -> pd.DataFrame:
    """Columns model, seed, layer, head, source, target, e, alpha and phi; self-loops included."""
    return pd.concat(attention_parts(run, model, seed), ignore_index=True)


def plot(
    run: Run,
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
    shown = View.of(run, left=left, right=right, seed=seed, layer=layer, head=head, magnify=magnify)
    return go.Figure(plotly_json(of_run.chart(shown, chart), title))


def view(
    run: Run,
    node: int | str | None = None,
    *,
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

    `node` is an id or a name, and `neighbours` the most that are drawn. To stay within `megabytes`
    it leaves out the run's other models, and then the furthest nodes, and says so.
    """
    pair = {"left": left, "right": right, "seed": seed}
    shown = {"node": node, "layer": layer, "head": head, "colour": colour, "neighbours": neighbours}
    return notebook_explorer(View.of(run, **pair, **shown), megabytes)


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


def export_run(run: Run, what: str, path: str | Path, **selection: Any) -> None:
    """Write what `supergat export --WHAT` writes. `selection` takes that command's model, left,
    right, seed, layer, head, node, hops, colour, magnify, title and width."""
    write_export(run, what, Path(path), **selection)
