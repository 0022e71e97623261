"""The tuned recipe: its own settings, and the values that it gives to the shared ones."""

from dataclasses import dataclass

from mgail.setting import Checked, setting

RECIPE = {
    "quirks": False,
    "clone_steps": 3000,
    "reward_weight": 1.0,
    "n_train_iters": 1_000_000,
    "max_env_steps": 150_000,
    "test_interval": 200,
    "n_episodes_test": 5,
}


@dataclass(frozen=True, kw_only=True)
class TunedSettings(Checked):
    """Read only under `recipe=tuned`."""

    fill_steps: int = setting(2000, "Exploring steps before the first update.", at_least=2)
