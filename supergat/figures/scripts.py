"""The JavaScript that draws figures: two libraries from installed packages, and our own."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from supergat.files import app_folder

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
