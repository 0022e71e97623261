import io

from amgail.runs import progress
from amgail.runs.history import Measurement
from amgail.settings import resolve

TEST = Measurement(0, 0, 0.0, 123.4, 0.0, 7, [], {})


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown(monkeypatch, stream, enabled=True, test=TEST):
    """What 100 iterations of a second each write, when the budget of steps is the nearer one."""

    class Clock:
        second = 0
        monotonic = classmethod(lambda cls: cls.second)

    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(progress, "time", Clock)
    bar = progress.ProgressBar(resolve(n_train_iters=1000, max_env_steps=2000), 0, 0, enabled)
    for Clock.second in range(1, 101):
        bar.update(Clock.second, 20 * Clock.second, test)
    bar.close()
    return stream.getvalue()


def test_a_terminal_gets_a_bar(monkeypatch):
    last = shown(monkeypatch, Terminal()).split("\r")[-1]
    assert last.startswith("100%|")
    assert "return 123.4, 2,000 steps, 7 promotions" in last


def test_a_log_gets_a_line_each_half_minute(monkeypatch):
    lines = [f"{share:3d}% return 123.4, {20 * share:,} steps, 7 promotions\n" for share in (1, 31, 61, 91)]
    assert shown(monkeypatch, io.StringIO()) == "".join(lines)


def test_it_can_be_off(monkeypatch):
    assert shown(monkeypatch, Terminal(), enabled=False) == shown(monkeypatch, io.StringIO(), enabled=False) == ""


def test_it_shows_success_and_small_returns(monkeypatch):
    test = TEST._replace(return_mean=0.6, success_rate=0.25)
    assert "success 25%, return 0.6, 20 steps" in shown(monkeypatch, io.StringIO(), test=test)
