"""Upstream's settings, with upstream's names and defaults, grouped by who reads them.

Upstream lacks max_env_steps, render, seed and quirks.
"""

from dataclasses import dataclass

from mgail.setting import Checked, setting

# Rows that a buffer, and so a set of demonstrations, may hold.
MAX_ROWS = 20_000_000


@dataclass(frozen=True, kw_only=True)
class Schedule(Checked):
    """When a run is tested, and when it ends."""

    n_train_iters: int = setting(1_000_000, "Iterations to run, counting iteration 0.", at_least=1)
    max_env_steps: int | None = setting(
        None, "Stop after this many simulator steps, at the end of an iteration.", at_least=1
    )
    test_interval: int = setting(1000, "Iterations between tests.", at_least=1)
    n_episodes_test: int = setting(1, "Episodes in each test. 0 turns tests off.", at_least=0)
    render: bool = setting(False, "Show the test episodes in a window.")


@dataclass(frozen=True, kw_only=True)
class Seeded(Checked):
    seed: int = setting(0, "Seed of all random numbers in the run.", at_least=0)


@dataclass(frozen=True, kw_only=True)
class PolicyConfig(Checked):
    p_size: tuple[int, int] = setting(
        (100, 50), "Widths of the policy's hidden layers. An init_policy keeps its own.", at_least=1, at_most=4096
    )
    p_lr: float = setting(1e-4, "Learning rate of the policy.", above=0)
    weight_decay: float = setting(1e-7, "L2 penalty on the policy's and the discriminator's weights.", at_least=0)


@dataclass(frozen=True, kw_only=True)
class ImitatorConfig(PolicyConfig, Seeded):
    """For a policy that learns against a discriminator."""

    er_agent_size: int = setting(50_000, "Steps that the agent buffer holds.", at_least=10, at_most=MAX_ROWS)
    gamma: float = setting(0.99, "Discount factor.", at_least=0, at_most=1)
    batch_size: int = setting(70, "Steps sampled from a buffer for one update.", at_least=1, at_most=100_000)
    cost_sensitive_weight: float = setting(0.8, "Weight of expert steps in the discriminator's loss.", above=0)
    d_size: tuple[int, int] = setting(
        (200, 100), "Widths of the discriminator's hidden layers.", at_least=1, at_most=4096
    )
    d_lr: float = setting(1e-3, "Learning rate of the discriminator.", above=0)


@dataclass(frozen=True, kw_only=True)
class Config(ImitatorConfig, Schedule):
    """All of them: what upstream keeps on `Environment`."""

    n_steps_test: int = setting(1000, "Step limit of the episodes that first fill the agent buffer.", at_least=2)
    prep_time: int = setting(1000, "Iterations before the policy starts to train.", at_least=0)
    collect_experience_interval: int = setting(15, "Iterations between short exploring episodes.", at_least=1)
    n_steps_train: int = setting(10, "Steps in a policy rollout.", at_least=1, at_most=1000)
    discr_policy_itrvl: int = setting(
        100, "Iterations for which the policy, and then the discriminator, trains.", at_least=1
    )
    policy_al_w: float = setting(1e-2, "Weight of the discriminator's cost in the policy's loss.", at_least=0)
    policy_accum_steps: int = setting(7, "Rollouts in one policy update.", at_least=1, at_most=1000)
    total_trans_err_allowed: float = setting(
        1000.0, "A rollout's steps count until the forward model's summed error reaches this.", above=0
    )
    temp: float = setting(1.0, "Temperature of the Gumbel-softmax, for discrete actions.", above=0)
    noise_intensity: float = setting(
        6.0, "Exploration noise is the standard deviation of the demonstrations' actions divided by this.", above=0
    )
    do_keep_prob: float = setting(0.75, "Share of units that dropout keeps.", above=0, at_most=1)
    fm_size: int = setting(100, "Width of the forward model's layers.", at_least=1, at_most=4096)
    fm_lr: float = setting(1e-4, "Learning rate of the forward model.", above=0)
    quirks: bool = setting(True, "Keep the original code's oddities that affect learning. See docs/differences.md.")
