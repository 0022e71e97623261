"""The tuned recipe: its own settings, and the values that it gives to the shared ones."""

from dataclasses import dataclass

from amgail.algorithms.faithful.settings import AmgailSettings
from mgail.errors import InputError
from mgail.setting import setting

RECIPE = {
    "quirks": False,
    "clone_steps": 3000,
    "reward_weight": 1.0,
    "n_train_iters": 1_000_000,
    "max_env_steps": 150_000,
    "test_interval": 200,
    "n_episodes_test": 5,
    "er_agent_size": 150_000,
    "prep_time": 500,
    "policy_accum_steps": 2,
    "n_steps_train": 5,
    "gamma": 0.995,
    "batch_size": 128,
    "do_keep_prob": 1.0,
    "cost_sensitive_weight": 1.0,
    "policy_al_w": 0.03,
    "fm_size": 128,
    "d_size": (128, 128),
    "p_size": (128, 128),
    "fm_lr": 1e-3,
    "p_lr": 1e-3,
}

# Upstream's settings for a schedule and a noise that the recipe replaces.
UNUSED = ("n_steps_test", "collect_experience_interval", "discr_policy_itrvl", "noise_intensity")


@dataclass(frozen=True, kw_only=True)
class TunedSettings(AmgailSettings):
    clone_steps: int = setting(0, "Cloning updates before anything else; 0: no cloning at all.", at_least=0)
    reward_weight: float = setting(0.0, "Weight of rewards in learning; 0: they only rank episodes.", at_least=0)
    fill_steps: int = setting(1000, "Exploring steps before the first update.", at_least=10)
    action_noise: float = setting(0.25, "Exploring noise, as a share of half the action range.", above=0)
    learn_spread: bool = setting(False, "Learn a state-dependent spread around action_noise, as in the paper.")
    average_rate: float = setting(0.03, "How fast the tested average of the weights follows.", above=0, at_most=1)
    settle_iters: int = setting(2500, "After each this many iterations, updates are rarer and smaller.", at_least=1)
    anchor_weight: float = setting(10.0, "Largest weight of the cloning loss after the cloned start.", at_least=0)

    gradient_penalty: float = setting(0.5, "Weight of the discriminator's squared input gradient.", at_least=0)
    imagined_rollouts: int = setting(32, "Rollouts inside the forward model in an update.", at_least=0, at_most=10_000)
    imagined_steps: int = setting(4, "Steps in each imagined rollout.", at_least=1, at_most=100)

    imitation_weight: float = setting(
        0.05, "Weight of a critic of the discriminator's score, which serves when reward_weight is 0.", at_least=0
    )
    least_horizon: float = setting(
        0.5,
        "Share of gamma's horizon that the critic of rewards keeps while the agent does not fall.",
        above=0,
        at_most=1,
    )
    critic_updates: int = setting(4, "Critic updates before each policy step.", at_least=1, at_most=100)
    policy_steps: int = setting(2, "Policy steps in an update that has a critic.", at_least=1, at_most=100)
    critic_steps: int = setting(5, "Rewards in each of the critic's targets.", at_least=1, at_most=100)
    critic_size: int = setting(128, "Width of the critic's layers.", at_least=1, at_most=4096)
    critic_lr: float = setting(1e-3, "Learning rate of the critic.", above=0)
    target_rate: float = setting(0.05, "How fast the critic's target network follows.", above=0, at_most=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.policy_al_w or self.reward_weight or self.clone_steps):
            raise InputError("policy_al_w, reward_weight and clone_steps are all 0, so there is nothing to learn from.")
        if self.quirks:
            raise InputError("quirks need recipe=upstream.")

    @property
    def anchors_policy(self) -> bool:
        """Whether the policy is held to what it was cloned from."""
        return bool(self.clone_steps and self.anchor_weight)
