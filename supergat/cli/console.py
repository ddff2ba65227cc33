"""Options, tables and progress bars that the commands share."""

import inspect
import json
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import progress as bars
from rich.console import Console

from supergat.core.settings import Setting

if TYPE_CHECKING:
    import pandas as pd

    from supergat.runs.progress import Progress, Watcher

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
DatasetName = Annotated[str, typer.Argument(help="A name from `supergat datasets`.")]
Device = Annotated[str, typer.Option(help="auto (the default), cpu or cuda.")]
Models = Annotated[str | None, typer.Option(help="Model names, separated by commas.")]
STOPPING = b"Stopping, and saving what is trained. Press Ctrl-C again to give that up.\n"
_CLEAR_LINE = b"\r\x1b[2K"
terminated = Event()  # by SIGTERM; the exit status still says so, once the work is saved


def setting_options(settings: dict[str, Setting]) -> dict[str, Any]:
    """Return an annotated type for each setting, as `with_options` takes them."""
    options: dict[str, Any] = {}
    for name, setting in settings.items():
        flag = typer.Option(help=f"{setting.help} {setting.requirement.capitalize()}.")
        options[name] = Annotated[setting.kind | None, flag]
    return options


def with_options(options: dict[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command that ends in `**keywords` a flag for each name, from its `Annotated` type.

    A flag that is not given arrives as None; a `DatasetName` is required.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        """Put the flags in the place of `**keywords`, in the signature that typer reads."""
        *fixed, _keywords = inspect.signature(command).parameters.values()
        keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
        added = [
            keyword(name, annotation=kind, default=... if kind is DatasetName else None)
            for name, kind in options.items()
        ]
        command.__signature__ = inspect.Signature([*fixed, *added])  # type: ignore[attr-defined]
        command.__annotations__ |= options
        return command

    return decorate


def listed(text: str | None) -> list[str] | None:
    """Split a flag's value at its commas. A flag that was not given stays None."""
    if text is None:
        return None
    return [part.strip() for part in text.split(",") if part.strip()]


def names(text: str | None) -> list[str] | None:
    """Split a flag's value into names in lower case."""
    return None if text is None else listed(text.lower())


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """Return a table's rows for JSON, with None for NaN."""
    return json.loads(table.to_json(orient="records"))


def print_table(table: "pd.DataFrame") -> None:
    print(table.to_string(index=False, na_rep="", float_format="{:.4g}".format))


@contextmanager
def _stop_on_signal(is_terminal: bool) -> Iterator[Event]:
    """Yield an event that Ctrl-C or SIGTERM sets. A second Ctrl-C interrupts as usual."""
    stop = Event()
    message = _CLEAR_LINE + STOPPING if is_terminal else STOPPING

    def interrupt(number: int, _: Any) -> None:
        """Ask the work to stop, and say so once."""
        if number == signal.SIGTERM:
            terminated.set()
        if stop.is_set():  # supervisors often send SIGTERM twice
            return
        stop.set()
        with suppress(OSError):  # unbuffered, as the signal may have come in the middle of a print
            os.write(2, message)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    previous_handlers = {}
    for number in (signal.SIGINT, signal.SIGTERM):
        previous_handlers[number] = signal.signal(number, interrupt)
    try:
        yield stop
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, signal.SIG_IGN if terminated.is_set() else handler)


@contextmanager
def watching() -> Iterator[tuple["Watcher", Event]]:
    """Yield a watcher that draws a progress bar on stderr, and an event that asks to stop."""
    from supergat.runs.progress import duration

    console = Console(stderr=True)
    bar = bars.Progress(
        "{task.description}",
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        "{task.fields[left]}",
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    with _stop_on_signal(console.is_terminal) as stop, bar:
        task = bar.add_task("", total=1, left="")

        def watch(progress: "Progress") -> None:
            left = f"up to {duration(progress.seconds_left)} left" if progress.seconds_left else ""
            bar.update(task, description=progress.phase, completed=progress.fraction, left=left)

        yield watch, stop
