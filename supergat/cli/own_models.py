"""Loading the models that `--own` names from a user's Python files."""

import runpy
import sys
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import typer

from supergat.core.errors import SpecError, cause_of

Own = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=FILE.py:CLASS",
        help="Your own model: a class or function of (in_channels, out_channels). May be repeated.",
    ),
]


@cache
def _defined_in(file: Path) -> dict[str, Any]:
    """Run a user's file as a module, and return its names."""
    if not file.is_file():
        raise SpecError(f"There is no file {file}.")
    sys.path.insert(0, str(file.parent))  # as for a script, which may import its neighbours
    try:
        return runpy.run_path(str(file), run_name=file.stem)
    except Exception as error:  # the user's code may raise anything
        raise SpecError(f"{file} cannot be run: {cause_of(error)}.") from error


def own_models(flags: list[str] | None) -> dict[str, Any] | None:
    """Return the models of some `--own` flags by name. Without NAME=, a model has its class's."""
    if not flags:
        return None
    models = {}
    for flag in flags:
        name, _, place = flag.rpartition("=")
        file, _, attribute = place.rpartition(":")
        if not file or not attribute.isidentifier():
            raise SpecError(f"--own must read like mine=models.py:Net, not {flag!r}.")
        defined = _defined_in(Path(file))
        if attribute not in defined:
            raise SpecError(f"{file} does not define {attribute}.")
        name = name or attribute
        if name in models:
            raise SpecError(f"Two of your models are called {name}. Give each a NAME=.")
        models[name] = defined[attribute]
    return models
