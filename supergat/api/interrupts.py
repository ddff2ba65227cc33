"""Ctrl-C during training in Python, which saves what is trained before it ends the call."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, current_thread, main_thread
from typing import Any


@contextmanager
def stop_on_interrupt() -> Iterator[Event]:
    """Yield an event that the first Ctrl-C sets. A second one raises at once, as usual."""
    stop = Event()
    has_usual_handler = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not has_usual_handler or current_thread() is not main_thread():  # signals are not ours
        yield stop
        return

    def ask_to_stop(*_: Any) -> None:
        stop.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, ask_to_stop)
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
