"""The JavaScript that draws figures: two libraries from installed packages, and our own."""

import json
import posixpath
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
_IMPORT = re.compile(r'^import (?P<names>\{[^}]*\}) from "(?P<path>[\w./-]+)";', re.MULTILINE)
_EXPORT = re.compile(
    r"^export (?P<declaration>(?:async )?(?:function|const) (?P<name>\w+))", re.MULTILINE
)


def library_paths() -> dict[str, Path]:
    """Return where each drawing library's script lies, without importing its package."""
    paths = {}
    for name, (package, inside) in _LIBRARIES.items():
        spec = find_spec(package)
        assert spec and spec.origin
        paths[name] = Path(spec.origin).parent / inside
    return paths


@cache
def asset(*names: str) -> str:
    """Return the text of these files under assets/, joined."""
    return "\n".join((app_folder() / "assets" / name).read_text("utf-8") for name in names)


def _add_module(path: str, definitions: dict[str, str]) -> None:
    """Add the code that defines `modules[path]`, after that of the modules which it imports."""
    source = asset(f"explorer/{path}")

    def link(statement: re.Match[str]) -> str:
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), statement["path"]))
        if imported not in definitions:
            _add_module(imported, definitions)
        return f'const {statement["names"]} = modules["{imported}"];'

    body = _EXPORT.sub(r"\g<declaration>", _IMPORT.sub(link, source))
    exports = ", ".join(statement["name"] for statement in _EXPORT.finditer(source))
    definitions[path] = f'modules["{path}"] = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();\n'


@cache
def linked(entry: str) -> str:
    """Join a module of assets/explorer and all that it imports into one expression.

    Its value is that module's exports. A single file has nowhere to import from, and users have
    no bundler.
    """
    definitions: dict[str, str] = {}
    _add_module(entry, definitions)
    code = "".join(definitions.values())
    return f'((modules) => {{\n"use strict";\n{code}return modules["{entry}"];\n}})({{}})'


def _flat_list(array: Any) -> list[Any]:
    """Return an array as a flat list, with NaN as text."""
    # JSON has no NaN, and JavaScript would take null for 0.
    return [value if value == value else "NaN" for value in array.ravel().tolist()]


def script_json(value: Any) -> str:
    """Return JSON that cannot end its script element. Arrays become flat lists."""
    text = json.dumps(value, allow_nan=False, separators=(",", ":"), default=_flat_list)
    return text.replace("<", "\\u003c")
