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
Dataset = Annotated[str, typer.Argument(help="A name from `supergat datasets`.")]
Device = Annotated[str, typer.Option(help="auto (the default), cpu or cuda.")]
Models = Annotated[str | None, typer.Option(help="Model names, separated by commas.")]
STOPPING = b"Stopping, and saving what is trained. Press Ctrl-C again to give that up.\n"
terminated = Event()  # by SIGTERM; the exit status still says so, once the work is saved


def setting_options(settings: dict[str, Setting]) -> dict[str, Any]:
    """For `with_options`."""
    return {
        name: Annotated[x.kind | None, typer.Option(help=f"{x.help} {x.requirement.capitalize()}.")]
        for name, x in settings.items()
    }


def with_options(options: dict[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command that ends in `**keywords` a flag for each name, from its `Annotated` type.
    A flag that is not given arrives as None; a `Dataset` is required."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        *fixed, _ = inspect.signature(command).parameters.values()
        keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
        added = [
            keyword(name, annotation=kind, default=... if kind is Dataset else None)
            for name, kind in options.items()
        ]
        command.__signature__ = inspect.Signature([*fixed, *added])  # type: ignore[attr-defined]
        command.__annotations__ |= options
        return command

    return decorate


def listed(text: str | None) -> list[str] | None:
    return None if text is None else [part.strip() for part in text.split(",") if part.strip()]


def names(text: str | None) -> list[str] | None:
    return listed(text and text.lower())


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """With null for NaN."""
    return json.loads(table.to_json(orient="records"))


def print_table(table: "pd.DataFrame") -> None:
    print(table.to_string(index=False, na_rep="", float_format="{:.4g}".format))


@contextmanager
def watching() -> Iterator[tuple["Watcher", Event]]:
    """A progress bar on stderr, and an event that Ctrl-C or SIGTERM sets."""
    from supergat.runs.progress import duration

    stop, console = Event(), Console(stderr=True)

    def interrupt(number: int, _: Any) -> None:
        if number == signal.SIGTERM:
            terminated.set()
        if stop.is_set():  # supervisors often send SIGTERM twice
            return
        stop.set()
        with suppress(OSError):  # unbuffered, as the signal may have come in the middle of a print
            os.write(2, (b"\r\x1b[2K" if console.is_terminal else b"") + STOPPING)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    columns = (
        "{task.description}",
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        "{task.fields[left]}",
    )
    previous = {x: signal.signal(x, interrupt) for x in (signal.SIGINT, signal.SIGTERM)}
    try:
        with bars.Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal
        ) as bar:
            task = bar.add_task("", total=1, left="")

            def watch(progress: "Progress") -> None:
                left = (
                    f"up to {duration(progress.seconds_left)} left" if progress.seconds_left else ""
                )
                bar.update(task, description=progress.phase, completed=progress.fraction, left=left)

            yield watch, stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_IGN if terminated.is_set() else handler)
