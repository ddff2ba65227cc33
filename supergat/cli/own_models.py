"""Loading the models that `--own` names from a user's Python files."""

import sys
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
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
def _module_of(file: Path) -> ModuleType:
    """Import a user's file."""
    if not file.is_file():
        raise SpecError(f"There is no file {file}.")
    sys.path.insert(0, str(file.parent))  # as for a script, which may import its neighbours
    name = f"own_models_{len(sys.modules)}"  # the file's own name might be a library's
    loader = SourceFileLoader(name, str(file))
    module = module_from_spec(ModuleSpec(name, loader, origin=str(file)))
    module.__file__ = str(file)
    sys.modules[name] = module  # where PyG looks for the module of each layer
    try:
        loader.exec_module(module)
    except Exception as error:  # the user's code may raise anything
        raise SpecError(f"{file} cannot be run: {cause_of(error)}.") from error
    return module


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
        defined = vars(_module_of(Path(file)))
        if attribute not in defined:
            raise SpecError(f"{file} does not define {attribute}.")
        name = name or attribute
        if name in models:
            raise SpecError(f"Two of your models are called {name}. Give each a NAME=.")
        models[name] = defined[attribute]
    return models
