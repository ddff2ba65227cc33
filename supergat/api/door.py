"""The door that every public function goes through. Its arguments are checked here, once.

A parameter's name says what it holds, in whichever function it stands. Values, such as whether a
run has that layer, are checked later by the code that knows.
"""

import inspect
import operator
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np

from supergat.core.errors import SpecError
from supergat.runs.run import Run

P = ParamSpec("P")
R = TypeVar("R")
# Takes a parameter's name and a value other than None, and returns the value in its usual type.
Check = Callable[[str, Any], Any]


def _refusal(name: str, wanted: str, value: Any) -> SpecError:
    return SpecError(f"{name} must be {wanted}, not {type(value).__name__}.")


def _is_several(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def unchecked(name: str, value: Any) -> Any:
    """Pass on a graph, a module or an array, whose reader says what is wrong with it."""
    return value


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise _refusal(name, "text", value)
    return value


def one_name(name: str, value: Any) -> str:
    """Accept what one column, sheet or value is called, which may be a number."""
    if not isinstance(value, str | int | float | np.number):
        raise _refusal(name, "one name", value)
    return str(value)


def names(name: str, value: Any) -> tuple[str, ...]:
    """Accept one name or several."""
    if not _is_several(value):
        return (one_name(name, value),)
    return tuple(one_name(f"Each of {name}", each) for each in value)


def model_names(name: str, value: Any) -> tuple[str, ...]:
    """Accept a list of names, or text with commas between them, as the command line does."""
    if isinstance(value, Mapping) and any(map(callable, value.values())):
        raise SpecError(f"{name} takes the names of built-in models. Your own go in `own`.")
    if isinstance(value, str):
        value = [part.strip() for part in value.split(",")]
    return names(name, value)


def searched_names(name: str, value: Any) -> tuple[str, ...]:
    """Accept the names of settings, but no ranges for them, which would be dropped."""
    if isinstance(value, Mapping):
        raise SpecError(
            f"{name} takes a list of names. Ranges for your own model's keywords go in its "
            "attribute `search`."
        )
    return model_names(name, value)


def whole_number(name: str, value: Any) -> int:
    """Accept Python's, NumPy's or torch's whole numbers, and their text."""
    if isinstance(value, str) and value.isdecimal():
        return int(value)
    try:
        return operator.index(value)
    except TypeError:
        raise _refusal(name, "a whole number", value) from None


def count(name: str, value: Any) -> int:
    """Accept how many there are to be, where True might be taken for "yes" and not for 1."""
    if isinstance(value, bool):
        raise _refusal(name, "a whole number", value)
    return whole_number(name, value)


def count_or_numbers(name: str, value: Any) -> int | tuple[int, ...]:
    """Accept how many there are to be, or a list of which."""
    if _is_several(value):
        return tuple(whole_number(f"Each of {name}", each) for each in value)
    return whole_number(name, value)


def number(name: str, value: Any) -> float:
    if not isinstance(value, int | float | np.number):
        raise _refusal(name, "a number", value)
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_):  # the text "False" would count as true
        raise _refusal(name, "True or False", value)
    return bool(value)


def path(name: str, value: Any) -> Any:
    if not isinstance(value, str | PathLike):
        raise _refusal(name, "a file's path", value)
    return value


def function(name: str, value: Any) -> Callable[..., Any]:
    if not callable(value):
        raise _refusal(name, "a function", value)
    return value


def mapping(name: str, value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise _refusal(name, "a dictionary", value)
    return value


def run_or_its_name(name: str, value: Any) -> Any:
    if not isinstance(value, Run | str | PathLike):
        raise _refusal(name, "a Run, its id or a run file's path", value)
    return value


def one_or_several_runs(name: str, value: Any) -> Any:
    """Accept a run or its name, or a list of those."""
    if not _is_several(value):
        return run_or_its_name(name, value)
    listed = tuple(run_or_its_name(f"Each {name}", each) for each in value)
    if not listed:
        raise SpecError("The list of runs is empty.")
    return listed


_CHECKS: dict[Check, str] = {
    text: "name kind size device storage what chart colour layout marks model left right",
    whole_number: "seed layer head neighbours split_number",
    number: "megabytes width",
    flag: "save replace magnify title class_scores scale_features edge_header node_header",
    run_or_its_name: "run beside",
    count_or_numbers: "seeds",
    model_names: "models",
    mapping: "spec",
    function: "forward",
    path: "path",
}
_CHECK_OF = {name: check for check, listed in _CHECKS.items() for name in listed.split()}


def public(**own_checks: Check) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a function public. The keywords give checks for parameters that only it has."""
    check_of = _CHECK_OF | own_checks

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        """Wrap a function in the checks of its parameters."""
        signature = inspect.signature(function)

        def checked(name: str, value: Any) -> Any:
            parameter = signature.parameters.get(name)
            may_be_none = parameter is None or parameter.default is None
            if value is None and may_be_none:
                return None
            return check_of.get(name, unchecked)(name, value)

        @wraps(function)
        def enter(*positional: Any, **keywords: Any) -> R:
            """Call the function with its arguments checked."""
            # This raises Python's own TypeError for an argument that is missing or one too many.
            signature.bind(*positional, **keywords)
            given = dict(zip(signature.parameters, positional, strict=False)) | keywords
            arguments: Any = {name: checked(name, value) for name, value in given.items()}
            with np.errstate(all="warn", under="ignore"):  # NumPy's defaults, whatever is set
                return function(**arguments)  # type: ignore[call-arg]

        return enter

    return decorate


def warn(lines: Iterable[object]) -> None:
    """Give each line that is not empty as a warning, at the user's call of a public function."""
    package = str(Path(__file__).parent)
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_code.co_filename.startswith(package):
        frame = frame.f_back
        level += 1
    for line in lines:
        if line:
            warnings.warn(str(line), stacklevel=level)
