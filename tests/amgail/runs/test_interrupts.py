import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from amgail.runs import interrupts
from amgail.runs.interrupts import Interrupts, Terminated


def handlers():
    return signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)


def survived(numbers, postponed):
    """Returns how many of the signals passed without an exception, and the one that came in the end."""
    count, before = 0, handlers()
    with pytest.raises(KeyboardInterrupt) as caught, Interrupts() as guard:
        guard.postponed = postponed
        for number in numbers:
            signal.raise_signal(number)
            count += 1
    assert handlers() == before
    return count, caught.type


@pytest.mark.parametrize("postponed", [False, True])
@pytest.mark.parametrize(("number", "kind"), [(signal.SIGINT, KeyboardInterrupt), (signal.SIGTERM, Terminated)])
def test_a_signal_raises_at_once_or_on_leaving(number, kind, postponed):
    assert survived([number], postponed) == (postponed, kind)


@pytest.mark.parametrize(
    ("number", "later", "count"), [(signal.SIGINT, 5, 1), (signal.SIGINT, 0.01, 2), (signal.SIGTERM, 5, 1)]
)
def test_only_a_deliberate_second_signal_does_not_wait(monkeypatch, number, later, count):
    class Clock:
        monotonic = iter([100, 100 + later]).__next__

    monkeypatch.setattr(interrupts, "time", Clock)
    assert survived([number, number], postponed=True)[0] == count


def test_another_thread_leaves_the_handlers_alone():
    def inside():
        with Interrupts():
            return handlers()

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(inside).result() == handlers()


def test_two_quick_signals_end_an_iteration_that_hangs(monkeypatch):
    monkeypatch.setattr(interrupts, "PATIENCE_SECONDS", 0.6)
    woke = False
    with pytest.raises(Terminated), Interrupts() as guard:
        guard.postponed = True
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
        time.sleep(60)
        woke = True
    assert not woke


def test_two_signals_end_a_command_that_is_stuck_in_native_code():
    code = """
import hashlib, os, signal, threading
from amgail.runs import interrupts
interrupts.PATIENCE_SECONDS = 0.1
with interrupts.exit_if_stuck(), interrupts.Interrupts():
    for delay in 0.5, 1:
        threading.Timer(delay, os.kill, [os.getpid(), signal.SIGTERM]).start()
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)
"""
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 143
