"""Using a run's models on new examples, and splitting an answer over a graph's nodes."""

from typing import Any

import pandas as pd

from supergat.analysis.pooling.contributions import contribution_parts
from supergat.analysis.prediction import predictions
from supergat.api import door
from supergat.api.saved import RunLike, as_run
from supergat.core.errors import SpecError
from supergat.data.new_examples import new_collection


@door.public()
def predict(run: RunLike, data: Any, nodes: Any = None, model: str | None = None) -> pd.DataFrame:
    """Apply a run's built-in models to new examples, which need no labels.

    The examples are encoded exactly as the training data was, and nothing is fitted again. What
    was filled in or passed over, such as an unseen category, comes as a warning.

    Args:
        run: A run, its id or a run file's path.
        data: A list of SMILES, or whatever `import_graph` takes: molecules or graphs for a run on
            a collection, and otherwise a graph, which may be the old one with nodes added.
        nodes: A node table, or several, with the columns that the models were trained on.
        model: One model's name. By default all built-in models answer.

    Returns:
        A row for each model and example, in the order given. Its columns are `model`, `name`,
        `prediction`, `spread` and `error`, and the probability `p_CLASS` of each class. The
        prediction comes from the mean over seeds. The spread is their standard deviation, of the
        number or of the predicted class's probability, and is NaN for one seed. An example that
        cannot be read has an error and no prediction. A node also has its id as `node`. A
        molecule has its `smiles`, and the most similar training molecule as `nearest` and
        `nearest_smiles`, with its Tanimoto `similarity`.

    Raises:
        SuperGATError: If the data cannot be read, lacks a column or is past a limit, or if the run
            has no weights or no way to make features for new examples.
    """
    table, notes = predictions(as_run(run), data, nodes, model)
    door.warn(notes)
    return table


@door.public()
def contributions(
    run: RunLike, data: Any = None, model: str | None = None, seed: int | None = None
) -> pd.DataFrame:
    """Return how much each node pushes its graph's output up or down, for a run on a collection.

    The output is a measurement in its own units, the log-odds of the second of two classes, or
    with more classes the logit of the predicted one.

    Args:
        run: A run, its id or a run file's path.
        data: New molecules or graphs, as `predict` takes them. Any that cannot be read are left
            out, with a warning. By default these are the run's own graphs.
        model: One model's name. By default all built-in models are listed.
        seed: One seed. By default all are listed.

    Returns:
        The columns model, seed, graph, node, contribution and base. `graph` is a name, and `node`
        counts from 0 within it. For each graph, `base` plus its contributions is the output.

    Raises:
        SuperGATError: If the run is on one graph, has no such model or seed, or has no weights, or
            if the data cannot be read.
    """
    opened = as_run(run)
    graph = opened.graph
    if not graph.collection:
        raise SpecError(f"Contributions need a collection, and {graph.title} is one graph.")
    if data is not None:
        graph = new_collection(graph, data)
        door.warn(graph.notes)
    return pd.concat(contribution_parts(opened, graph, model, seed), ignore_index=True)
