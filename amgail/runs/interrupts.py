"""Ctrl-C and SIGTERM, put off until the run can be saved."""

import contextlib
import itertools
import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from typing import Any, Self

logger = logging.getLogger(__name__)

# `timeout` and `make` can deliver one Ctrl-C twice. A repeat counts only after this long.
ECHO_SECONDS = 0.5
# An iteration that outlasts a signal by this long may be hung. The user is told, and a quick repeat now counts.
PATIENCE_SECONDS = 5.0
_STOPS = (signal.SIGINT, signal.SIGTERM)


class Terminated(KeyboardInterrupt):
    """SIGTERM, which stops a run as Ctrl-C does."""


class Interrupts:
    """Inside it, both signals raise KeyboardInterrupt: at once, or on leaving if `postponed`.

    Python has signals only in the main thread, so in any other it does nothing.

    Attributes:
        postponed: Whether there is work to save first. A second signal does not wait for that.
        received: The first signal, as the exception that it becomes.
    """

    def __init__(self) -> None:
        self.postponed = False
        self.received: KeyboardInterrupt | None = None
        self._received_at = 0.0
        self._repeated = False
        self._timer: threading.Timer | None = None
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._handlers = {each: signal.signal(each, self._handle) for each in _STOPS}
        return self

    def _handle(self, number: int, _frame: object) -> None:
        now = time.monotonic()
        if self.received is None:
            self.received, self._received_at = KeyboardInterrupt() if number == signal.SIGINT else Terminated(), now
            if self.postponed:
                self._timer = threading.Timer(PATIENCE_SECONDS, self._lose_patience, [number])
                self._timer.start()
        else:
            self._repeated = True
        if not self.postponed or now - self._received_at > ECHO_SECONDS:
            raise self.received

    def _lose_patience(self, number: int) -> None:
        if self._repeated:
            os.kill(os.getpid(), number)
        else:
            logger.warning("The run will save and stop when this iteration ends. A second signal stops it at once.")

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._timer:
            self._timer.cancel()
        for number, handler in self._handlers.items():
            signal.signal(number, handler or signal.SIG_DFL)  # None: it was set outside Python
        if self.received and error_type is None:
            raise self.received


@contextlib.contextmanager
def exit_if_stuck() -> Iterator[None]:
    """For a command: ends the process if it outlives two signals, as it would in native code that never returns.

    Python's handlers cannot run there, but each signal's number is still written to the wake-up socket.
    """
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    left = threading.Event()

    def watch() -> None:
        with reader, reader.makefile("rb") as numbers:
            stops = (each for each in iter(lambda: numbers.read(1), b"") if each[0] in _STOPS)
            second = next(itertools.islice(stops, 1, None), None)
            if second and not left.wait(2 * PATIENCE_SECONDS):
                logger.error("The environment does not return, so the run ends at its last checkpoint.")
                os._exit(128 + second[0])

    threading.Thread(target=watch, daemon=True).start()
    before = signal.set_wakeup_fd(writer.fileno())
    try:
        yield
    finally:
        left.set()
        signal.set_wakeup_fd(before)
        writer.close()
