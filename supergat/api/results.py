"""A run's results as tables and sentences."""

import pandas as pd

from supergat.analysis.attention.tables import attention_parts, pooling_parts
from supergat.analysis.controls.tables import control_table
from supergat.analysis.results.tables import summary_table
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.views import View
from supergat.api import door
from supergat.api.saved import RunLike, as_run, give_notices


@door.public()
def summary(run: RunLike) -> pd.DataFrame:
    """Return each model's results, as means over its seeds.

    Args:
        run: A run, its id or a run file's path.

    Returns:
        A row for each model, with its test accuracy and that figure's standard deviation, its
        validation accuracy, and its first layer's edge AUC against random non-edges (`edge_auc`)
        and degree-matched ones (`edge_auc_matched`).

    Raises:
        SuperGATError: If the run cannot be opened.
    """
    run = as_run(run)
    give_notices(run)
    return summary_table(run)


@door.public()
def verdict(run: RunLike, left: str | None = None, right: str | None = None) -> str:
    """Say in one sentence how two models compare on the test examples, paired by seed.

    Args:
        run: A run, its id or a run file's path.
        left: The baseline's name. By default it is GAT, or SuperGAT beside a model of your own.
        right: The challenger's name. By default it is SuperGAT, or your first own model.

    Returns:
        The sentence, with the difference and its 95% interval.

    Raises:
        SuperGATError: If the run cannot be opened, or has no such model.
    """
    view = View.of(as_run(run), left=left, right=right)
    give_notices(view.run)
    return verdict_of(view.run, view.left, view.right).sentence


@door.public()
def controls(run: RunLike, *, layer: int | None = None) -> pd.DataFrame:
    """Test the trained weights with attention as learned, made uniform, and shuffled.

    Nothing is retrained. A shuffle stays within each neighbourhood.

    Args:
        run: A run, its id or a run file's path.
        layer: The one layer to change, from 1. By default all are changed, which in a model of
            your own means those that were recorded: `run.model(name).layer_names`.

    Returns:
        The columns model, seed, control and test_accuracy. A collection adds the controls
        "uniform pooling" and "shuffled pooling".

    Raises:
        SuperGATError: If the run cannot be opened, or its attention cannot be changed.
    """
    run = as_run(run)
    replicas = [
        (replica.model, replica.seed)
        for replica in run.replicas
        if replica.model.has("attention") or replica.model.has("pooling")
    ]
    if layer is not None:
        layer = View.of(run, layer=layer).layer
    return control_table(run, replicas, layer).drop(columns="changed")


@door.public()
def pooling(run: RunLike, model: str | None = None, seed: int | None = None) -> pd.DataFrame:
    """Return each node's pooling weight, for a run on a collection.

    Args:
        run: A run, its id or a run file's path.
        model: One model's name. By default all are listed.
        seed: One seed. By default all are listed.

    Returns:
        The columns model, seed, graph, node, weight, kept and marked. `graph` is a name, and `node`
        counts from 0 within it. A model that pools twice adds `step`.

    Raises:
        SuperGATError: If the run is on one graph, or has no such model or seed.
    """
    return pd.concat(pooling_parts(as_run(run), model, seed), ignore_index=True)


@door.public()
def attention(run: RunLike, model: str | None = None, seed: int | None = None) -> pd.DataFrame:
    """Return the attention on every edge and self-loop.

    Args:
        run: A run, its id or a run file's path.
        model: One model's name. By default all that have attention are listed.
        seed: One seed. By default all are listed.

    Returns:
        The columns model, seed, layer, head, source, target, e, alpha and phi, and any weights or
        features that a recording's edges had. alpha sums to 1 for each target.

    Raises:
        SuperGATError: If the run has no such model or seed, or no attention.
    """
    return pd.concat(attention_parts(as_run(run), model, seed), ignore_index=True)
