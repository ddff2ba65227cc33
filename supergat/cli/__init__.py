"""The `supergat` command. Commands import what they need when called, to keep --help quick."""

import signal
import sys
import warnings
from typing import NoReturn

import typer

from supergat.cli import (
    check,
    console,
    datasets,
    experiments,
    exports,
    predict,
    runs,
    saved_experiments,
    server,
)
from supergat.core.errors import SuperGATError, cause_of, is_out_of_memory

app = typer.Typer(
    help="Train SuperGAT beside GAT and see what supervision does to attention.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
_PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command("app", context_settings=_PASS_THROUGH)(server.serve)
app.command("train")(runs.train)
app.command("predict")(predict.predict)
app.command("runs")(runs.manage)
app.command("check")(check.check)
app.command("datasets")(datasets.list_or_delete)
app.command("import")(datasets.add)
app.command("export", context_settings=_PASS_THROUGH, add_help_option=False)(exports.export)
app.command("benchmark")(experiments.benchmark)
app.command("reproduce")(experiments.reproduce)
app.command("splits")(experiments.splits)
app.command("tune")(experiments.tune)
app.command("sweep")(experiments.sweep)
app.command("links")(experiments.links)
app.command("false-edges")(experiments.false_edges)
app.command("map")(experiments.homophily_map)
app.command("experiments")(saved_experiments.manage)


def _fail(message: str, status: int) -> NoReturn:
    print(f"Error: {' '.join(message.split())}", file=sys.stderr)
    sys.exit(status)


def main() -> None:
    """Run the command that the arguments name, and report any error as one line on stderr."""
    # Not every terminal or pipe can encode λ or a node's name.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="supergat", standalone_mode=False)
    except SuperGATError as error:
        _fail(str(error), 1)
    except typer.Abort:
        _fail("Interrupted.", 128 + signal.SIGINT)
    except Exception as error:
        if hasattr(error, "format_message"):  # typer does not export its usage error's class
            _fail(error.format_message(), 2)
        if is_out_of_memory(error):
            _fail(f"This command ran out of memory ({cause_of(error)}).", 1)
        raise
    sys.exit(128 + signal.SIGTERM if console.terminated.is_set() else status)
