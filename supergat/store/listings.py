"""A run's line in the list of runs, which is made without reading its arrays."""

import math
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from supergat.core.errors import SpecError
from supergat.core.metrics import ACCURACY, METRICS
from supergat.core.words import without_powers
from supergat.runs.described import Described
from supergat.runs.divergence import divergence_words
from supergat.runs.names import settings_line
from supergat.runs.run import Run
from supergat.runs.spec import RunSpec
from supergat.store import run_files


@dataclass(frozen=True)
class RunListing:
    """A line in the list of runs. `problem` says why one is not "saved"."""

    id: str
    status: str  # saved, unsaved, training, interrupted or unreadable
    name: str = ""
    created: str = ""
    dataset: str = ""
    seeds: int = 0
    test_accuracy: dict[str, float] = field(default_factory=dict)
    stopped: bool = False
    problem: str = ""
    diverged: str = ""  # which replicas did, in words
    recorded: tuple[str, ...] = ()  # the names of users' models
    settings: str = ""  # in words
    metric: str = ACCURACY.name
    results: dict[str, float] = field(default_factory=dict)  # each model's mean of that, on test

    def result_words(self, model: str) -> str:
        """Write a model's result, with the name of any metric that its unit does not give away."""
        metric = METRICS[self.metric]
        if metric.is_percentage:
            return metric.format(self.results[model])
        result = self.results[model]
        return f"{metric.title} {without_powers(metric.pattern, result) % result}"

    @property
    def opens(self) -> bool:
        return self.status in ("saved", "unsaved")

    @property
    def when(self) -> str:
        """The date and time, to the minute."""
        return self.created[:16].replace("T", " ")


def _settings(header: dict[str, Any]) -> str:
    """Describe the settings of the built-in models, if there are any."""
    if not header["spec"]:
        return ""
    with suppress(SpecError):  # opening the run names the model that this version lacks
        spec = RunSpec(**header["spec"])
        entry = {"kind": "nodes", **header["graph"]}  # before format 4, it has only some of these
        dataset = Described(**{name: entry[name] for name in Described._fields if name in entry})
        return settings_line(dataset, spec, spec.arms)
    return ""


def _means(header: dict[str, Any], column: str) -> dict[str, float]:
    """Return each model's value of a result, averaged over its seeds, if it has one."""
    results = [(str(replica["arm"]), replica) for replica in header["replicas"]]
    for recording in header.get("recordings", ()):
        results.append((str(recording["arm"]["model"]), recording["accuracies"]))
    by_model = defaultdict(list)
    for model, values in results:
        if column not in values:
            continue
        if not math.isfinite(values[column]):
            raise ValueError("a result is not a number")
        by_model[model].append(values[column])
    return {model: fmean(values) for model, values in by_model.items()}


def saved_listing(run_id: str, header: dict[str, Any]) -> RunListing:
    """Make the line of a saved run from its run.json."""
    metric = METRICS[header.get("metric", ACCURACY.name)]
    results = _means(header, metric.test_column)
    trained = Counter(str(replica["arm"]) for replica in header["replicas"])
    recorded = Counter(str(entry["arm"]["model"]) for entry in header.get("recordings", ()))
    if not trained and not recorded:
        raise ValueError("it lists no trained model")
    # A model that was recorded once has no seed to count.
    recorded_seeds = [count for count in recorded.values() if count > 1]
    return RunListing(
        id=run_id,
        status="saved",
        name=str(header["name"]),
        created=str(header["created"]),
        dataset=str(header["graph"]["title"]),
        seeds=max([*trained.values(), *recorded_seeds], default=0),
        test_accuracy=_means(header, ACCURACY.test_column),
        metric=metric.name,
        results=results,
        stopped=bool(header["stopped"]),
        diverged=divergence_words(run_files.divergences(header)),
        recorded=tuple(recorded),
        settings=_settings(header),
    )


def unsaved_listing(run: Run, reason: str) -> RunListing:
    """Make the line of a run that is only in memory."""
    column = run.metric.test_column
    results = {
        model.name: fmean(replica.kept(column) for replica in run.replicas_of(model))
        for model in run.models
    }
    return RunListing(
        id=run.id,
        status="unsaved",
        name=run.name,
        created=run.created,
        dataset=run.graph.title,
        seeds=len(run.seeds),
        metric=run.metric.name,
        results=results,
        stopped=run.stopped,
        problem=reason,
        settings=run.settings_line(run.models),
    )
