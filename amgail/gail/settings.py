"""The settings of GAIL and InfoGAIL."""

from dataclasses import dataclass
from typing import Any

from mgail.setting import Checked, setting

# The values that each algorithm gives to the shared settings, after the recipe and before the user.
PRESETS: dict[str, dict[str, Any]] = {"gail": {"reward_weight": 0.0}, "infogail": {"reward_weight": 0.0}}


@dataclass(frozen=True, kw_only=True)
class GailSettings(Checked):
    """Read only under `algorithm=gail` and `infogail`."""


@dataclass(frozen=True, kw_only=True)
class InfoGailSettings(Checked):
    """Read only under `algorithm=infogail`."""

    n_codes: int = setting(2, "Behaviours to tell apart.", at_least=2, at_most=100)
