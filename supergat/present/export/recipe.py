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
from supergat.runs.spec import SETTINGS

_SPECIAL = re.compile(r"""\\[\\"]|['$`!%]""")  # to some shell, even between double quotes


def _flags(run: Run) -> list[str]:
    """Plain flags where they give exactly this run's settings, else the whole spec as JSON.
    A setting in which the models differ gets no flag, and is left to their presets."""
    spec = run.trained_spec
    models = [arm.model for arm in spec.arms]
    values: dict[str, Any] = {}
    for name in (x for x in Arm.settings() if x in settings_for(run.graph)):
        used = {getattr(arm, name) for arm in spec.arms if name in settings_of(arm.model)}
        values |= {name: used.pop()} if len(used) == 1 else {}
    values |= {name: getattr(spec, name) for name in spec.settings()} | {"seeds": len(spec.seeds)}
    with suppress(SpecError):  # as for one model twice
        if make_spec(run.graph, models, checkpoints=spec.checkpoints, **values) == spec:
            flags = ["--models", ",".join(models)]
            for name, value in values.items():
                if value is not False:
                    flags += [SETTINGS[name].flag] + ([] if value is True else [str(value)])
            return flags
    # Windows PowerShell drops double quotes inside an argument, so the JSON has single ones.
    text = _SPECIAL.sub(lambda found: f"\\u{ord(found[0][-1]):04x}", json.dumps(spec.model_dump()))
    return ["--spec", text.replace('"', "'")]


def _caveat(run: Run) -> str:
    if not run.trained:
        raise SpecError(left_out("weights", run.models, "command or script"))
    lines = (
        ["This repeats the trained models, not the recorded ones."]
        if run.trained != run.replicas
        else []
    )
    if run.stopped:
        lines.append("This run was stopped early, at a moment that no setting repeats.")
        lines.append("What follows trains it to the end, so its results will differ.")
    return "".join(f"# {line}\n" for line in lines)


def command(run: Run) -> str:
    """Quoted so that POSIX shells, PowerShell and cmd all read it alike."""
    dataset = re.sub(r"[^\w-]", "_", run.graph.name)  # a run file may hold any name
    caveat, words = _caveat(run), ["supergat", "train", dataset, *_flags(run)]
    return caveat + " ".join(x if re.fullmatch(r"[\w.-]+", x) else f'"{x}"' for x in words)


def python(run: Run) -> str:
    return (
        f"{_caveat(run)}import supergat\n\n"
        f"spec = {pformat(run.trained_spec.model_dump(), sort_dicts=False, width=88)}\n"
        f"run = supergat.compare({run.graph.name!r}, spec=spec)\nprint(supergat.summary(run))\n"
    )
