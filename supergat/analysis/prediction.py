"""A run's built-in models on new examples: the mean over seeds, and how far the seeds disagree."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from supergat.analysis.nearest import TrainingMolecules, training_molecules
from supergat.analysis.snapshot import take_snapshot
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.words import joined
from supergat.data.importing.choices import Log
from supergat.data.new_examples import NO_MOLECULE, NewMolecules, molecule_graph, read_new
from supergat.data.new_graphs import NewGraph
from supergat.models.parameters import Weights
from supergat.runs.model import Model
from supergat.runs.run import Run

Ensembles = dict[Model, list[Weights]]  # each model's weights, one set for each seed
PHASE = "Predicting"
_NOT_FINITE = "The model's output is not a number. Check this row's values and its neighbours'."


class Predictions(NamedTuple):
    """What `supergat.predict` returns, and what it warns of."""

    table: pd.DataFrame
    notes: list[str]


class _Answers(NamedTuple):
    """What the models say of some rows of the input."""

    rows: np.ndarray  # [example]
    means: np.ndarray  # [example, model, output]: class probabilities, or the measurement
    spreads: np.ndarray  # [example, model]
    smiles: np.ndarray  # [example], or empty, as the next two are, without molecules
    nearest: np.ndarray  # [example]: a molecule's place in the trained collection
    similarity: np.ndarray


def _ensembles(run: Run, model: str | None, log: Log) -> Ensembles:
    """Return the weights of the chosen models. A user's own models have none."""
    chosen = run.chosen_replicas(model, None)
    ensembles: Ensembles = {}
    for replica in chosen:
        if replica.model.has("weights"):
            ensembles.setdefault(replica.model, []).append(replica.weights)
    own = [replica.model.title for replica in chosen if replica.model not in ensembles]
    if own:
        cause = f"No predictions for {joined(own)}: a run stores no weights of your own models."
        if not ensembles:
            raise SpecError(f"{cause} Call the module itself, or train a built-in model.")
        log.note(cause)
    return ensembles


def _over_seeds(by_seed: np.ndarray, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean of outputs [seed, example, output], and the spread of the predicted one."""
    if graph.num_classes:
        by_seed = softmax(by_seed, axis=2)
    means = by_seed.mean(axis=0)
    if len(by_seed) == 1:  # one seed cannot show a disagreement
        return means, np.full(len(means), np.nan)
    predicted = by_seed[:, np.arange(len(means)), means.argmax(axis=1)]
    return means, predicted.std(axis=0, ddof=1)


def _answers(
    graph: Graph,
    rows: np.ndarray,
    ensembles: Ensembles,
    training: TrainingMolecules | None,
    report: Callable[[str, float], None] = lambda phase, fraction: None,
) -> _Answers:
    """Run every model and seed on a graph, whose examples are these rows of the input."""
    passes = sum(map(len, ensembles.values()))
    done = 0
    means = []
    spreads = []
    with np.errstate(all="ignore"):  # an output that overflows becomes that row's error
        for model, seeds in ensembles.items():
            outputs = []
            for weights in seeds:
                outputs.append(take_snapshot(graph, model, weights).logits)
                done += 1
                report(PHASE, done / passes)
            mean, spread = _over_seeds(np.array(outputs, float), graph)
            means.append(mean)
            spreads.append(spread)
    smiles = np.array(graph.collection.smiles if graph.collection else (), object)
    nearest = np.empty(0, int)
    similarity = np.empty(0)
    if training and len(smiles):
        nearest, similarity = training.nearest(smiles.tolist())
    return _Answers(rows, np.stack(means, 1), np.stack(spreads, 1), smiles, nearest, similarity)


def _answer_batch(
    texts: Sequence[str], like: Graph, ensembles: Ensembles, training: TrainingMolecules
) -> _Answers | None:
    """Read some molecules and run the models on them. Return None if none can be read."""
    from supergat.data.molecules import read_molecule

    by_row = [read_molecule(text, bare=True) for text in texts]
    rows = np.flatnonzero([molecule is not None for molecule in by_row])
    if not len(rows):
        return None
    graph = molecule_graph(like, list(filter(None, by_row)), list(map(str, rows)))
    return _answers(graph, rows, ensembles, training)


def _molecule_answers(
    trained_on: Graph, texts: Sequence[str], ensembles: Ensembles, log: Log
) -> _Answers:
    """Answer a batch at a time, so that only the answers stay in memory."""
    from supergat.data.molecules import BATCH, in_batches

    log.report(PHASE, 0)
    like = trained_on.of_graphs(np.array([0]))  # a worker needs the task, and not the dataset
    nothing = np.empty(0, int)
    means = np.empty((0, len(ensembles), trained_on.task.num_outputs))
    parts = [_Answers(nothing, means, means[:, :, 0], np.empty(0, object), nothing, np.empty(0))]
    batches = in_batches(_answer_batch, texts, like, ensembles, training_molecules(trained_on))
    for number, (answers, done) in enumerate(batches):
        if answers:
            parts.append(answers._replace(rows=answers.rows + number * BATCH))
        log.report(PHASE, done)
    return _Answers(*map(np.concatenate, zip(*parts, strict=True)))


def _about_molecules(trained_on: Graph, answers: _Answers) -> pd.DataFrame:
    """Return the columns on each answered molecule and on its nearest training molecule."""
    graphs = trained_on.graphs
    columns = {
        "smiles": pd.array(answers.smiles, "str"),
        "nearest": pd.array(graphs.names, "str")[answers.nearest],
        "nearest_smiles": pd.array(graphs.smiles, "str")[answers.nearest],
        "similarity": answers.similarity,
    }
    return pd.DataFrame(columns, answers.rows)


def _molecule_rows(trained_on: Graph, new: NewMolecules, answers: _Answers) -> pd.DataFrame:
    """Return each row's name, error, SMILES and nearest training molecule."""
    texts = pd.Series(new.texts, dtype="str")
    about = _about_molecules(trained_on, answers).reindex(texts.index)
    is_unread = about["smiles"].isna()
    about["smiles"] = about["smiles"].fillna(texts.mask(texts.str.contains("M  END"), ""))
    names = pd.Series(new.names, dtype="str")
    about["name"] = names.mask(names == "", about["smiles"])
    errors = pd.Series(f"It {NO_MOLECULE}.", texts.index).mask(texts == "", "It has no structure.")
    about["error"] = errors.where(is_unread, "")
    return about


def _graph_rows(trained_on: Graph, new: NewGraph, answers: _Answers) -> pd.DataFrame:
    """Return each row's name and error, with a node's id or a molecule's nearest one."""
    about = pd.DataFrame({"name": list(new.names), "error": list(new.errors)}, dtype="str")
    if not trained_on.collection:
        about["node"] = new.graph.node_ids
    if len(answers.nearest):
        about = about.join(_about_molecules(trained_on, answers))
    return about


def _model_table(
    trained_on: Graph, name: str, about: pd.DataFrame, answers: _Answers, place: int
) -> pd.DataFrame:
    """Return one model's rows, given its place among the answers."""
    means = np.full((len(about), answers.means.shape[2]), np.nan)
    means[answers.rows] = answers.means[:, place]
    spreads = np.full(len(about), np.nan)
    spreads[answers.rows] = answers.spreads[:, place]
    overflowed = (about["error"] == "") & ~np.isfinite(means).all(axis=1)
    errors = about["error"].mask(overflowed, _NOT_FINITE)
    failed = (errors != "").to_numpy()
    means[failed] = np.nan
    spreads[failed] = np.nan

    prediction = pd.Series(means[:, 0])
    if trained_on.num_classes:
        classes = pd.array(trained_on.class_names, "str")
        prediction = pd.Series(classes[means.argmax(axis=1)]).mask(failed)
    columns = {
        "model": name,
        "name": about["name"],
        "prediction": prediction,
        "spread": spreads,
        "error": errors.where(failed),
    }
    for label, class_name in enumerate(trained_on.class_names):
        columns[f"p_{class_name}"] = means[:, label]
    return pd.DataFrame(columns).join(about.drop(columns=["name", "error"]))


def predictions(
    run: Run,
    data: Any,
    nodes: Any = None,
    model: str | None = None,
    report: Callable[[str, float], None] = lambda phase, fraction: None,
) -> Predictions:
    """Apply a run's built-in models to new examples, as `supergat.predict` describes.

    `data` and `nodes` may also be Uploads. `report` is told the phase and the share that is done.
    """
    trained_on = run.graph
    log = Log(report)
    ensembles = _ensembles(run, model, log)
    new = read_new(trained_on, data, nodes, log)
    if isinstance(new, NewMolecules):
        answers = _molecule_answers(trained_on, new.texts, ensembles, log)
        about = _molecule_rows(trained_on, new, answers)
    else:
        has_molecules = trained_on.collection and trained_on.graphs.smiles
        training = training_molecules(trained_on) if has_molecules else None
        answers = _answers(new.graph, new.rows, ensembles, training, report)
        about = _graph_rows(trained_on, new, answers)
    tables = [
        _model_table(trained_on, each.name, about, answers, place)
        for place, each in enumerate(ensembles)
    ]
    failed = np.any([table["error"].notna() for table in tables], axis=0).sum()
    if failed:
        count = f"{failed:,} of the {len(about):,} {trained_on.task.unit}s"
        log.notes.insert(0, f"There is no prediction for {count}. The column error says why.")
    return Predictions(pd.concat(tables, ignore_index=True), log.notes)
