"""Using a run's models on new examples."""

from typing import Any

import pandas as pd

from supergat.analysis.prediction import predictions
from supergat.api import door
from supergat.api.saved import RunLike, as_run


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
