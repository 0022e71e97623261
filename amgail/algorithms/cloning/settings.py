"""The settings of the cloning baselines."""

from dataclasses import dataclass

from mgail.config import Config, PolicyConfig, Schedule, Seeded
from mgail.errors import InputError
from mgail.setting import setting, settings_of

PRESETS = {"clone_steps": 3000, "n_train_iters": 1}
# Cloning has a rate and a batch size of its own, and no dropout. It passes over the rest of MGAIL's settings.
FIXED = ("p_lr",)
IGNORED = tuple(settings_of(Config).keys() - {*FIXED, "batch_size", "do_keep_prob"})


@dataclass(frozen=True, kw_only=True)
class CloningSettings(PolicyConfig, Seeded, Schedule):
    clone_steps: int = setting(0, "Cloning updates before anything else; 0: no cloning at all.", at_least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.clone_steps or self.n_train_iters != 1:
            raise InputError("Cloning alone needs clone_steps above 0, and runs only iteration 0.")
