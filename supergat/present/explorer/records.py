"""Everything that the explorer knows of a run. assets/explorer/types.js describes each record.

The app serves a record by its key, a shared file holds those that its views need, and a figure
takes them along.
"""

import json
from collections.abc import Sequence

import numpy as np

from supergat.analysis import views
from supergat.analysis.attention.profiles import FLAT
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.split import SPLIT_NAMES
from supergat.models.scores.additive import Additive
from supergat.present import headings, notation, palette
from supergat.present.explorer.packing import Record
from supergat.present.explorer.sources import Key, source_of
from supergat.present.explorer.tasks import labelling_of
from supergat.runs.model import Model
from supergat.runs.run import Run
from supergat.store.bookmarks import bookmarks


def _model_record(run: Run, model: Model) -> Record:
    """Return a model's shape and abilities, and its checkpoints by seed."""
    return {
        "name": model.name,
        "title": notation.unicode(model.title),
        "heads": model.heads,
        "layerNames": model.layer_names,
        "probed": model.probed,
        "missing": dict(model.missing),
        "stop": run.stop_of(model),
        "poolings": model.poolings,
        "ranksNodes": model.scores_nodes(),
        "hasSkip": bool(model.arm and model.arm.residual),
        "additive": bool(model.arm and model.arm.model_type.score is Additive),
        "epochs": {replica.seed: sorted(replica.checkpoints) for replica in run.replicas_of(model)},
    }


def _choices(run: Run) -> Record:
    """Return what a view can choose among, and the words for it."""
    options = views.every_option(run.graph)
    words = (views.COLOURINGS, views.PAINTS, views.ARRANGEMENTS, views.SHOWN, views.SHADES)
    return {
        "models": [_model_record(run, model) for model in run.models],
        "pair": [model.name for model in run.default_pair()],
        "seeds": run.seeds,
        "slider": [notation.unicode(words) for words in headings.SLIDERS[run.varied]],
        "series": {
            headings.series_title(kind): [model.name for model in models]
            for kind, models in run.series.items()
        },
        "variant": [headings.VARIANT, notation.unicode(headings.VARIANT_HELP)],
        "options": {name: list(values) for name, values in options.items()},
        "words": {option: text for field in words for option, text in field.items()},
        "mostEdits": views.MOST_EDITS,
        "bookmarks": [],
    }


def run_record(view: View, examples: np.ndarray | None = None) -> Record:
    """Return the run's models and choices, with the facts of these examples, or else of all."""
    graph = view.run.graph
    source = source_of(graph)
    ids = source.ids
    names = source.names
    rows: slice | np.ndarray = slice(None)
    if examples is not None:
        ids = [ids[example] for example in examples]
        names = [names[example] for example in examples]
        rows = examples
    return {
        **_choices(view.run),
        "id": view.run.id,
        "title": graph.title,
        "collection": source.words,
        "centre": source.in_view(view),
        "flat": FLAT,
        "themes": palette.THEMES,
        "neutral": palette.NEUTRAL,
        **labelling_of(graph).record(),
        "splitNames": SPLIT_NAMES,
        "count": len(source.ids),
        "nodes": examples,
        "ids": ids,
        "names": None if names == ids else names,
        "labels": graph.task.labels[rows],
        "split": graph.task.split[rows],
        "degrees": source.sizes[rows],
    }


def marked_views(run: Run) -> list[tuple[View, str]]:
    """Return the view and the note of each of a run's bookmarks."""
    return [(View.nearest(run, saved.view)[0].pinned(), saved.title) for saved in bookmarks(run)]


def bookmark_records(bookmarked: Sequence[tuple[View, str]]) -> list[Record]:
    return [{"query": view.full_query(), "note": note} for view, note in bookmarked]


def read_key(run: Run, text: str) -> Key:
    """Read a key, which is [kind, a view's query, a model's name, *graphs] as JSON."""
    try:
        kind, query, model, *graphs = json.loads(text)
        return Key(kind, View.of(run, **query), model, np.unique(np.array(graphs, int)))
    except SpecError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise SpecError("This is not the key of a record.") from error


def answer(run: Run, key: str, held: np.ndarray | None = None) -> Record:
    """Return the record that a key asks for, limited to the held examples if any are given."""
    return source_of(run.graph).record(read_key(run, key), held)
