"""Cloning's progress, since the run's own bar stands still until cloning ends."""

import logging
import time
from collections.abc import Iterable, Iterator

from amgail.algorithms.bars import terminal_bar
from mgail.types import Array

logger = logging.getLogger(__name__)

BAR_DELAY_SECONDS, LOG_SECONDS = 3, 15


class Progress:
    """Shows a bar on a terminal, and elsewhere logs a line now and then. Quick cloning shows nothing."""

    def __init__(self, updates: int) -> None:
        self._done, self._total = 0, updates
        self._logged_at = time.monotonic()

    def over(self, calls: Iterable[Array]) -> Iterator[Array]:
        """Yields each call's learning rates, and then counts an update for each."""
        with terminal_bar(
            desc="Cloning",
            initial=self._done,
            total=self._total,
            leave=False,
            delay=BAR_DELAY_SECONDS,
            disable=None,
        ) as bar:
            for rates in calls:
                yield rates
                self._done += len(rates)
                bar.update(len(rates))
                if bar.disable and time.monotonic() - self._logged_at >= LOG_SECONDS:
                    self._logged_at = time.monotonic()
                    logger.info("Cloning: %d of %d updates.", self._done, self._total)
