"""A run's progress bar."""

from tqdm import tqdm

from amgail.history import Measurement
from amgail.settings import Settings


class ProgressBar:
    """Fills toward whichever budget will end first."""

    def __init__(self, settings: Settings, enabled: bool) -> None:
        self._settings = settings
        self._bar = tqdm(
            total=1.0,
            disable=not enabled,
            mininterval=0.5,
            miniters=0,
            bar_format="{percentage:3.0f}%|{bar}| {elapsed}<{remaining} {desc}{postfix}",
        )

    def update(self, iterations: int, env_steps: int) -> None:
        done = max(
            iterations / self._settings.n_train_iters, env_steps / (self._settings.max_env_steps or float("inf"))
        )
        self._bar.set_description_str(f"{env_steps:,} steps", refresh=False)
        self._bar.update(min(done, 1.0) - self._bar.n)

    def show(self, test: Measurement) -> None:
        self._bar.set_postfix_str(f"return {test.return_mean:.0f}, {test.promotions} promotions", refresh=False)

    def close(self) -> None:
        self._bar.close()
