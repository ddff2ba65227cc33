"""The JavaScript that draws figures: two libraries from installed packages, and our own."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from supergat.core.files import app_folder

_LIBRARIES = {
    "plotly.js": ("plotly", "package_data/plotly.min.js"),
    "vis-network.js": ("pyvis", "templates/lib/vis-9.1.2/vis-network.min.js"),
}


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


def library_element(name: str) -> str:
    """A library inside a page, for files that must need no server."""
    code = library_paths()[name].read_text("utf-8")
    safe = code.replace("</script", "<\\/script").replace("<!--", "\\x3C!--")
    return f"<script>{safe}</script>"


def script_json(value: Any) -> str:
    """JSON that cannot end its script element, nor an attribute in single quotes."""
    text = json.dumps(value, allow_nan=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").replace("&", "\\u0026").replace("'", "\\u0027")
