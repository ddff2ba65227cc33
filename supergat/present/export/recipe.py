"""The command and the Python that repeat a run."""

import json
import re
from contextlib import suppress
from pprint import pformat
from typing import Any

from supergat.core.errors import SpecError
from supergat.models.arm import Arm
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
    """Return the words that give one setting. A switch that is off needs none."""
    if isinstance(value, bool):
        return [SETTINGS[name].flag] if value else []
    return [SETTINGS[name].flag, str(value)]


def _as_argument(spec: RunSpec) -> str:
    """Write a spec as JSON that any shell passes on unchanged between double quotes."""
    text = json.dumps(spec.model_dump())
    text = _SPECIAL.sub(lambda match: f"\\u{ord(match[0][-1]):04x}", text)
    # Windows PowerShell drops double quotes inside an argument, so the JSON has single ones.
    return text.replace('"', "'")


def _flags(run: Run) -> list[str]:
    """Return plain flags where they give exactly this run's settings, and else the whole spec."""
    spec = run.trained_spec
    models = [arm.model for arm in spec.arms]
    values = _shared_values(run)  # the others are left to the models' presets
    with suppress(SpecError):  # as for one model twice
        if make_spec(run.graph, models, checkpoints=spec.checkpoints, **values) == spec:
            flags = ["--models", ",".join(models)]
            for name, value in values.items():
                flags += _flag(name, value)
            return flags
    return ["--spec", _as_argument(spec)]


def _caveats(run: Run) -> str:
    """Return comment lines on what a repetition will not reproduce."""
    if not run.trained:
        raise SpecError(left_out("weights", run.models, "command or script"))
    lines = []
    if run.trained != run.replicas:
        lines.append("This repeats the trained models, not the recorded ones.")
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
