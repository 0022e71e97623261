"""A run's progress on stderr: a bar on a terminal, and an occasional line in a log."""

import math
import sys
import time

from tqdm import tqdm

from amgail.algorithms.bars import terminal_bar
from amgail.runs.history import Measurement
from amgail.settings import Settings
from amgail.tasks.scores import describe

LOG_SECONDS = 30


class ProgressBar:
    """Fills toward whichever budget will end first, from the iterations and steps already done."""

    def __init__(self, settings: Settings, iterations: int, env_steps: int, enabled: bool) -> None:
        self._settings = settings
        self._logs = enabled and not sys.stderr.isatty()
        self._logged_at = -math.inf
        self._bar = terminal_bar(
            total=1.0,
            initial=self._share(iterations, env_steps),
            disable=not enabled or self._logs,
            mininterval=0.5,
            miniters=0,
            bar_format="{percentage:3.0f}%|{bar}| {elapsed}<{remaining} {desc}",
        )

    def _share(self, iterations: int, env_steps: int) -> float:
        settings = self._settings
        return min(max(iterations / settings.n_train_iters, env_steps / (settings.max_env_steps or math.inf)), 1.0)

    def update(self, iterations: int, env_steps: int, last_test: Measurement | None) -> None:
        share = self._share(iterations, env_steps)
        text = f"{env_steps:,} steps"
        if last_test:
            score = describe(last_test.return_mean, last_test.success_rate)
            text = f"{score}, {text}, {last_test.promotions} promotions"
        if not self._bar.disable:
            self._bar.set_description_str(text, refresh=False)
            self._bar.update(share - self._bar.n)
        elif self._logs and time.monotonic() - self._logged_at >= LOG_SECONDS:
            self._logged_at = time.monotonic()
            tqdm.write(f"{share:4.0%} {text}", file=sys.stderr)

    def close(self) -> None:
        self._bar.close()
