"""The tuned recipe: its own settings, and the values that it gives to the shared ones."""

from dataclasses import dataclass

from amgail.algorithms.cloning.settings import ClonerSettings
from mgail.config import ImitatorConfig
from mgail.errors import InputError
from mgail.setting import setting

RECIPE = {
    "n_train_iters": 1_000_000,
    "max_env_steps": 150_000,
    "test_interval": 200,
    "n_episodes_test": 5,
    "er_agent_size": 150_000,
    "gamma": 0.995,
    "batch_size": 128,
    "cost_sensitive_weight": 1.0,
    "weight_decay": 0.0,
    "d_size": (128, 128),
    "p_size": (128, 128),
    "p_lr": 1e-3,
    "prep_time": 100,
    "fm_size": 128,
    "fm_lr": 2e-3,
    "policy_al_w": 1.0,
}


@dataclass(frozen=True, kw_only=True)
class TunedSettings(ClonerSettings, ImitatorConfig):
    replace_expert_interval: int = setting(15, "Iterations between promotions. 0 turns promotion off.", at_least=0)
    gamma: float = setting(
        RECIPE["gamma"], "Largest discount factor. The recipe chooses its own.", at_least=0, at_most=1
    )
    prep_time: int = setting(RECIPE["prep_time"], "Updates before the policy starts to train.", at_least=0)
    fm_size: int = setting(
        RECIPE["fm_size"], "Width of the forward model's layers. 0 turns the model off.", at_least=0, at_most=4096
    )
    fm_lr: float = setting(RECIPE["fm_lr"], "Learning rate of the forward model.", above=0)
    policy_al_w: float = setting(RECIPE["policy_al_w"], "Weight of the adversarial cost.", at_least=0)

    reward_weight: float = setting(
        1.0, "Share of learning that comes from rewards. The discriminator has the rest.", at_least=0, at_most=1
    )
    spread_returns: bool = setting(True, "Spread a return that is paid on the last step over the steps that earned it.")
    fill_steps: int = setting(1000, "Exploring steps before the first update.", at_least=10)
    action_noise: float = setting(0.85, "Size of the exploring noise, relative to the demonstrations' spread.", above=0)
    anchor_weight: float = setting(3.0, "Weight of the cloning loss after the cloned start.", at_least=0)
    anchor_range: float = setting(10.0, "Largest factor by which that weight falls as the agent improves.", at_least=1)
    average_rate: float = setting(
        0.03, "Rate of the running average of the weights, which is tested.", above=0, at_most=1
    )
    settle_iters: int = setting(10_000, "Iterations after which the policy's updates are half as large.", at_least=1)

    critic_updates: int = setting(2, "Critic updates before each policy step.", at_least=1, at_most=100)
    critic_steps: int = setting(
        4, "Steps in the critic's n-step targets, rounded to whole plans.", at_least=1, at_most=100
    )
    critic_size: int = setting(128, "Width of the critic's layers.", at_least=1, at_most=4096)
    critic_lr: float = setting(1e-3, "Learning rate of the critic.", above=0)
    target_rate: float = setting(0.05, "Rate at which the critic's target network follows it.", above=0, at_most=1)
    return_floor: bool = setting(True, "Keep the critic's target at or above the episode's own return from that step.")

    gradient_penalty: float = setting(0.5, "Weight of the discriminator's squared input gradient.", at_least=0)
    imagined_rollouts: int = setting(32, "Rollouts inside the forward model in an update.", at_least=0, at_most=10_000)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.batch_size < 2:
            raise InputError("batch_size must be at least 2, since a batch has expert and agent rows.")
