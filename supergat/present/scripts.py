"""The JavaScript that draws figures: two libraries from installed packages, and our own."""

import json
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from supergat.core.files import app_folder

_LIBRARIES = {
    "plotly.js": ("plotly", "package_data/plotly.min.js"),
    "vis-network.js": ("pyvis", "templates/lib/vis-9.1.2/vis-network.min.js"),
}
# The only forms of import and export that eslint.config.js allows.
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w-]+\.js)";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|const) (\w+))", re.MULTILINE)


def library_paths() -> dict[str, Path]:
    paths = {}
    for name, (package, inside) in _LIBRARIES.items():
        found = find_spec(package)  # without importing it
        assert found and found.origin
        paths[name] = Path(found.origin).parent / inside
    return paths


@cache
def asset(*names: str) -> str:
    """Files under assets/, joined."""
    return "\n".join((app_folder() / "assets" / name).read_text("utf-8") for name in names)


@cache
def linked(entry: str) -> str:
    """A module of assets/explorer with all that it imports, as one expression whose value is its
    exports. A single file has nowhere to import from, and users have no bundler."""
    bodies: dict[str, str] = {}

    def add(name: str) -> None:
        source = asset(f"explorer/{name}")
        for _, other in _IMPORT.findall(source):
            if other not in bodies:
                add(other)
        exports = ", ".join(exported for _, exported in _EXPORT.findall(source))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', source))
        bodies[name] = f'modules["{name}"] = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();\n'

    add(entry)
    code = "".join(bodies.values())
    return f'((modules) => {{\n"use strict";\n{code}return modules["{entry}"];\n}})({{}})'


def _flat(array: Any) -> list[Any]:
    """JSON has no NaN, and JavaScript would take null for 0."""
    return [x if x == x else "NaN" for x in array.ravel().tolist()]


def script_json(value: Any) -> str:
    """JSON that cannot end its script element. Arrays become flat lists."""
    text = json.dumps(value, allow_nan=False, separators=(",", ":"), default=_flat)
    return text.replace("<", "\\u003c")
