"""Trains demonstrators with sb3-contrib's TRPO. Only this file needs the `demonstrators` extra."""

import logging
from collections.abc import Iterator

import numpy as np
import torch
from sb3_contrib import TRPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from amgail.demos.tiers.demonstrator import Demonstrator

logger = logging.getLogger(__name__)

N_ENVS = 8
STEPS_PER_UPDATE = 4096


def snapshots(env_id: str, total_steps: int, seed: int) -> Iterator[tuple[int, float, Demonstrator]]:
    """Yields (steps so far, mean of recent training returns, snapshot) after each TRPO update."""
    torch.set_num_threads(1)
    env = VecNormalize(make_vec_env(env_id, N_ENVS, seed=seed))
    model = TRPO(
        "MlpPolicy",
        env,
        n_steps=STEPS_PER_UPDATE // N_ENVS,
        target_kl=0.02,
        stats_window_size=20,
        seed=seed,
        device="cpu",
    )
    while model.num_timesteps < total_steps:
        model.learn(STEPS_PER_UPDATE, reset_num_timesteps=False)
        returns = [episode["r"] for episode in model.ep_info_buffer or ()]
        if returns:
            logger.info("%s: %d steps, return %.0f", env_id, model.num_timesteps, np.mean(returns))
            yield model.num_timesteps, float(np.mean(returns)), _snapshot(model, env)


def _snapshot(model: TRPO, env: VecNormalize) -> Demonstrator:
    parameters = {name: value.numpy() for name, value in model.policy.state_dict().items()}
    arrays = {
        "observation_mean": env.obs_rms.mean,
        "observation_std": np.sqrt(env.obs_rms.var + env.epsilon),
        "action_std": np.exp(parameters["log_std"]),
    }
    for index, layer in enumerate(["mlp_extractor.policy_net.0", "mlp_extractor.policy_net.2", "action_net"]):
        arrays[f"weights{index}"] = parameters[f"{layer}.weight"].T
        arrays[f"biases{index}"] = parameters[f"{layer}.bias"]
    return Demonstrator(**{name: np.array(value, np.float32) for name, value in arrays.items()})
