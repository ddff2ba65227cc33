"""The command `supergat app`, which starts Streamlit on the app."""

import os
import sys
from typing import Annotated

import typer

from supergat.core.files import app_folder


def serve(
    context: typer.Context,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Let viewers look, but not train, import or delete.")
    ] = False,
) -> None:
    """Start the app. Other flags go to `streamlit run`, as in --server.port 8600."""
    from streamlit.web.cli import main as streamlit

    if read_only:
        os.environ["SUPERGAT_READ_ONLY"] = "1"
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py"), *context.args]
    streamlit()
