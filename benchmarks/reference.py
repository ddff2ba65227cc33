"""Public datasets that do not ship with the package, from the folder that SUPERGAT_DATA names."""

import os
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import patch

import supergat
from supergat.core.graph import Graph


def reference_graph(relative_path: str, **options: Any) -> Graph:
    """Import a file as a user would, with `import_graph`'s options, but into no lasting store."""
    path = Path(os.environ.get("SUPERGAT_DATA", "")) / relative_path
    if not path.is_file():
        raise SystemExit(f"Set SUPERGAT_DATA to a folder that holds {relative_path}.")
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, SUPERGAT_HOME=home):
        return supergat.import_graph(path.stem.lower(), path, **options)
