"""The command and the Python that repeat a run."""

import json
import re
from pprint import pformat
from typing import Any, get_args

import numpy as np

from supergat.core.errors import SpecError, SuperGATError
from supergat.data.catalogue import stored_dataset
from supergat.data.splits import apply_split
from supergat.models.arm import Arm
from supergat.runs.described import Recipe, described
from supergat.runs.model import left_out
from supergat.runs.presets import make_spec, settings_for, settings_of
from supergat.runs.run import Run
from supergat.runs.spec import SETTINGS, RunSpec

_SPECIAL = re.compile(r"""\\[\\"]|['$`!%]""")  # to some shell, even between double quotes


def _shared_values(run: Run) -> dict[str, Any]:
    """Return the run's settings, without those in which its models differ."""
    spec = run.trained_spec
    values: dict[str, Any] = {}
    for name in Arm.settings():
        if name not in settings_for(run.graph):
            continue
        used = {getattr(arm, name) for arm in spec.arms if name in settings_of(arm.model)}
        if len(used) == 1:
            values[name] = used.pop()
    for name in spec.settings():
        values[name] = getattr(spec, name)
    values["seeds"] = len(spec.seeds)
    return values


def _flag(name: str, value: Any) -> list[str]:
    """Return the words that give one setting."""
    flag = SETTINGS[name].flag
    if not isinstance(value, bool):
        return [flag, str(value)]
    if value:
        return [flag]
    if name == "inductive":  # the one switch that no dataset's defaults turn on
        return []
    return [flag.replace("--", "--no-")]


def _as_argument(spec: RunSpec) -> str:
    """Write a spec as JSON that any shell passes on unchanged between double quotes."""
    text = json.dumps(spec.model_dump())
    text = _SPECIAL.sub(lambda match: f"\\u{ord(match[0][-1]):04x}", text)
    # Windows PowerShell drops double quotes inside an argument, so the JSON has single ones.
    return text.replace('"', "'")


def _give_the_spec(run: Run, models: list[str], values: dict[str, Any]) -> bool:
    """Tell whether these settings give a run's spec, whichever recipe its dataset starts from."""
    # The command takes its defaults from the dataset's own split, which may not be the run's.
    spec = run.trained_spec
    datasets = [described(run.graph)._replace(recipe=recipe) for recipe in get_args(Recipe)]
    try:
        return all(
            make_spec(dataset, models, checkpoints=spec.checkpoints, **values) == spec
            for dataset in datasets
        )
    except SpecError:  # as for one model twice
        return False


def _flags(run: Run) -> list[str]:
    """Return plain flags where they give exactly this run's settings, and else the whole spec."""
    spec = run.trained_spec
    models = [arm.model for arm in spec.arms]
    values = _shared_values(run)  # the others are left to the models' presets
    if not _give_the_spec(run, models, values):
        return ["--spec", _as_argument(spec)]
    flags = ["--models", ",".join(models)]
    for name, value in values.items():
        flags += _flag(name, value)
    return flags


def _split_has_changed(run: Run) -> bool:
    """Tell whether the run's settings would now split its dataset in another way."""
    dataset = stored_dataset(run.graph.name)
    if dataset is None or dataset.fingerprint != run.graph.fingerprint:
        return False
    try:
        return not np.array_equal(apply_split(dataset, run.trained_spec).split, run.graph.split)
    except SuperGATError:  # the split is gone
        return True


def _caveats(run: Run) -> str:
    """Return comment lines on what a repetition will not reproduce."""
    if not run.trained:
        raise SpecError(left_out("weights", run.models, "command or script"))
    lines = []
    if run.trained != run.replicas:
        lines.append("This repeats the trained models, not the recorded ones.")
    if _split_has_changed(run):  # as an earlier release's scaffold split has
        lines.append("These settings now give another split, so the results will differ.")
    if run.stopped:
        lines.append("This run was stopped early, at a moment that no setting repeats.")
        lines.append("What follows trains it to the end, so its results will differ.")
    return "".join(f"# {line}\n" for line in lines)


def _quoted(word: str) -> str:
    return word if re.fullmatch(r"[\w.-]+", word) else f'"{word}"'


def command(run: Run) -> str:
    """Return the command that repeats a run. POSIX shells, PowerShell and cmd all read it alike."""
    caveats = _caveats(run)
    dataset = re.sub(r"[^\w-]", "_", run.graph.name)  # a run file may hold any name
    words = ["supergat", "train", dataset, *_flags(run)]
    return caveats + " ".join(map(_quoted, words))


def python(run: Run) -> str:
    """Return the script that repeats a run."""
    return (
        f"{_caveats(run)}import supergat\n\n"
        f"spec = {pformat(run.trained_spec.model_dump(), sort_dicts=False, width=88)}\n"
        f"run = supergat.compare({run.graph.name!r}, spec=spec)\nprint(supergat.summary(run))\n"
    )
