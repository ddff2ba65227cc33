"""The command and the Python that repeat a run."""

import json
import shlex
from pprint import pformat

from supergat.errors import SpecError
from supergat.presets import make_spec
from supergat.run import Run

_ARM_FLAGS = ("lambda_e", "p_e", "lambda_2", "heads", "hidden", "output_heads", "dropout")
_RUN_FLAGS = ("epochs", "patience", "stopping", "split", "split_number")


def command(run: Run) -> str:
    """Plain flags where they give exactly this run's settings, else the whole spec as JSON."""
    spec, arm = run.spec, run.default_pair()[1]
    settings = {name: getattr(spec, name) for name in _RUN_FLAGS}
    if arm.has_attention:
        settings = {name: getattr(arm, name) for name in (*_ARM_FLAGS, "learning_rate")} | settings
    models = [each.model for each in spec.arms]
    try:
        rebuilt = make_spec(run.graph.name, models, len(spec.seeds), **settings)
    except SpecError:  # one model twice
        rebuilt = None
    flags = ["--spec", json.dumps(spec.model_dump(), ensure_ascii=False)]
    if rebuilt and rebuilt.changed(checkpoints=spec.checkpoints) == spec:
        settings = {"models": ",".join(models), "seeds": len(spec.seeds)} | settings
        flags = [
            x
            for name, value in settings.items()
            for x in (f"--{name}".replace("_", "-"), str(value))
        ]
    return shlex.join(["supergat", "train", run.graph.name, *flags])


def python(run: Run) -> str:
    return (
        f"import supergat\n\nspec = {pformat(run.spec.model_dump(), sort_dicts=False, width=88)}\n"
        f"run = supergat.compare({run.graph.name!r}, spec=spec)\nprint(supergat.summary(run))\n"
    )
