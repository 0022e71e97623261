"""What AMGAIL adds to upstream's settings."""

from dataclasses import dataclass

from mgail.config import Config
from mgail.setting import setting


@dataclass(frozen=True, kw_only=True)
class AmgailSettings(Config):
    replace_expert_interval: int = setting(15, "Iterations between amgail's promotions. 0 turns them off.", at_least=0)
