"""The settings of GAIL and InfoGAIL."""

from dataclasses import dataclass

from mgail.config import ImitatorConfig
from mgail.setting import setting

# The values that both give to the settings that they share with MGAIL.
PRESETS = {
    "n_train_iters": 1_000_000,
    "max_env_steps": 650_000,
    "test_interval": 10,
    "n_episodes_test": 5,
    "er_agent_size": 8192,
    "batch_size": 128,
    "cost_sensitive_weight": 1.0,
    "d_size": (64, 64),
    "p_size": (64, 64),
    "p_lr": 3e-4,
}


@dataclass(frozen=True, kw_only=True)
class GailSettings(ImitatorConfig):
    steps_per_iteration: int = setting(1024, "Simulator steps in an iteration of GAIL.", at_least=2, at_most=100_000)
    gail_d_updates: int = setting(20, "Discriminator updates in an iteration of GAIL.", at_least=1, at_most=1000)
    gail_penalty: float = setting(0.1, "Weight of the gradient penalty on GAIL's discriminator.", at_least=0)
    ppo_epochs: int = setting(10, "PPO's passes over the steps of an iteration of GAIL.", at_least=1, at_most=100)
    ppo_clip: float = setting(0.2, "PPO's clip range for the likelihood ratio, in GAIL.", above=0)
    gae_lambda: float = setting(0.95, "Lambda of GAIL's generalised advantage estimate.", at_least=0, at_most=1)
    baseline_lr: float = setting(1e-3, "Learning rate of GAIL's value function.", above=0)
    initial_spread: float = setting(
        1.0, "GAIL's initial action noise, in standard deviations of the demonstrations' actions.", above=0
    )
    entropy_weight: float = setting(0.0, "Weight of the entropy bonus in GAIL's policy loss.", at_least=0)


@dataclass(frozen=True, kw_only=True)
class InfoGailSettings(GailSettings):
    reward_weight: float = setting(
        0.0,
        "Weight of the environment's reward, in InfoGAIL and in the tuned recipe. Their defaults differ.",
        at_least=0,
    )
    n_codes: int = setting(2, "Number of InfoGAIL's codes, each of which selects a behaviour.", at_least=2, at_most=100)
    info_weight: float = setting(
        0.1, "Weight of the mutual information between InfoGAIL's code and behaviour.", at_least=0
    )
