"""Ctrl-C and SIGTERM, put off until the run can be saved."""

import signal
import threading
import time
from typing import Any, Self

# `timeout` and `make` can deliver one Ctrl-C twice. A repeat counts only after this long.
ECHO_SECONDS = 0.5


class Terminated(KeyboardInterrupt):
    """SIGTERM, which stops a run as Ctrl-C does."""


class Interrupts:
    """Inside it, both signals raise KeyboardInterrupt: at once, or on leaving if `postponed`.

    Python has signals only in the main thread, so in any other it does nothing.

    Attributes:
        postponed: Whether there is work to save first. A second Ctrl-C does not wait for that.
        received: The first signal, as the exception that it becomes.
    """

    def __init__(self) -> None:
        self.postponed = False
        self.received: KeyboardInterrupt | None = None
        self._received_at = 0.0
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._handlers = {each: signal.signal(each, self._handle) for each in (signal.SIGINT, signal.SIGTERM)}
        return self

    def _handle(self, number: int, _frame: object) -> None:
        now = time.monotonic()
        if self.received is None:
            self.received, self._received_at = KeyboardInterrupt() if number == signal.SIGINT else Terminated(), now
        if not self.postponed or (number == signal.SIGINT and now - self._received_at > ECHO_SECONDS):
            raise self.received

    def __exit__(self, error_type: object, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler or signal.SIG_DFL)  # None: it was set outside Python
        if self.received and error_type is None:
            raise self.received
