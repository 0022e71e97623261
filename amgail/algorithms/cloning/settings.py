"""The settings of cloning, alone and as the tuned recipe's start."""

from dataclasses import dataclass

from mgail.config import Config, Schedule, Seeded
from mgail.errors import InputError
from mgail.setting import setting, settings_of

PRESETS = {"n_train_iters": 1, "n_episodes_test": 5, "clone_steps": 5000, "p_size": (256, 256)}
# Cloning has a rate and a batch size of its own, and no dropout. It passes over the rest of MGAIL's settings.
IGNORED = tuple(settings_of(Config).keys() - {"p_lr", "batch_size", "do_keep_prob"})


@dataclass(frozen=True, kw_only=True)
class ClonerSettings(Seeded):
    p_size: tuple[int, int] = setting((128, 128), "Widths of the policy's layers.", at_least=1, at_most=4096)
    clone_steps: int = setting(3000, "Cloning updates before anything else. 0 turns all cloning off.", at_least=0)
    plans: int = setting(
        0,
        "Plans that the policy chooses among. 0 means four if a plan has several steps, else one.",
        at_least=0,
        at_most=64,
    )
    plan_steps: int = setting(
        0, "Continuous actions in a plan. 0 takes it from the demonstrations' smoothness.", at_least=0, at_most=64
    )
    observation_noise: float = setting(
        0.5, "Noise on cloned observations, as a share of the distance between demonstrations.", at_least=0
    )
    skip_pauses: bool = setting(True, "Leave the demonstrations' pauses out of cloning.")


@dataclass(frozen=True, kw_only=True)
class CloningSettings(ClonerSettings, Schedule):
    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.clone_steps or self.n_train_iters != 1:
            raise InputError("Cloning alone needs clone_steps above 0, and runs only iteration 0.")
