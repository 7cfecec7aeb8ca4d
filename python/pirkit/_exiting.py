"""Keeps daemon threads out of the native code while Python exits.

Python ends such a thread when it next asks for the GIL. Inside native code that aborts the process,
and leaves half-written files. So the exit waits for the calls under way, and stops their writes.
"""

from __future__ import annotations

import atexit
import contextlib
import threading
import time
from collections.abc import Iterator

_busy: list[threading.Thread] = []
_exiting: list[threading.Thread] = []  # The thread that runs the exit, once it has begun.


def _is_abandoned() -> bool:
    return bool(_exiting) and threading.current_thread() not in _exiting


def stop_if_exiting() -> None:
    """The native code calls this between writes."""
    if _is_abandoned():
        raise SystemExit


@contextlib.contextmanager
def native_call() -> Iterator[None]:
    """Goes around each call that releases the GIL."""
    thread = threading.current_thread()
    _busy.append(thread)
    try:
        stop_if_exiting()
        yield
    finally:
        _busy.remove(thread)


@atexit.register
def _wait_for_calls() -> None:
    _exiting.append(threading.current_thread())
    while any(thread.is_alive() for thread in _busy[:]):  # After a fork, none of them is.
        time.sleep(0.005)
