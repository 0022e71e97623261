"""A user's own environment with any spaces, and untrained policies for any environment."""

import dataclasses

import gymnasium
import numpy as np
from gymnasium import spaces

from amgail.policies import network
from amgail.policies.policy import Policy
from amgail.tasks.environments import make_gym
from mgail import ops
from mgail.common import Normalization
from mgail.environment import Environment

TOY = f"{__name__}:Toy-v0"

OBSERVATIONS = {
    "vector": spaces.Box(-1, 1, (3,), np.float64),
    "image": spaces.Box(0, 255, (4, 5, 3), np.uint8),
    "choice": spaces.Discrete(5, start=-2),
    "tuple": spaces.Tuple([spaces.Discrete(3, start=1), spaces.Box(-1, 1, ())]),
    # A list of pairs keeps this order, where a dict's keys would be sorted.
    "dict": spaces.Dict(
        [
            ("joints", spaces.Box(-1, 1, (2,))),
            ("Camera-1", spaces.Box(0, 255, (2, 2, 3), np.uint8)),
            ("gears", spaces.MultiDiscrete([[2, 3], [4, 2]], start=[[0, -1], [5, 1]])),
            ("arm", spaces.Dict(held=spaces.MultiBinary(2), tool=spaces.Tuple([spaces.Discrete(2)]))),
        ]
    ),
    "sequence": spaces.Sequence(spaces.Discrete(2)),
}
ACTIONS = {
    "vector": spaces.Box(np.float32([-1, -np.inf]), np.float32([0.5, np.inf])),
    "matrix": spaces.Box(-0.5, np.arange(1, 7).reshape(2, 3) / 4, dtype=np.float64),
    "choice": spaces.Discrete(3, start=-1),
    "switches": spaces.MultiBinary(2),
}


class Toy(gymnasium.Env):
    """Random observations, and the action's sum as the reward. Without `length`, it never ends."""

    metadata = {"render_modes": ["rgb_array", "human"], "render_fps": 60}  # noqa: RUF012

    def __init__(self, observations="vector", actions="vector", length=None, render_mode=None, layout=None):
        self.observation_space, self.action_space = OBSERVATIONS[observations], ACTIONS[actions]
        self.length, self.render_mode = length, render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return self._observe(), {}

    def step(self, action):
        if np.shape(action) != self.action_space.shape or not (np.shape(action) or action in self.action_space):
            raise ValueError(f"{action!r} is no action")
        self.time += 1
        if self.render_mode == "human":
            self.render()
        return self._observe(), float(np.sum(action)), self.time == self.length, False, {}

    def _observe(self):
        self.observation_space.seed(int(self.np_random.integers(2**31)))
        return self.observation_space.sample()

    def render(self):
        if self.render_mode == "human":
            return print(f"drew step {self.time}")  # noqa: T201
        return np.full((24, 32, 3), 20 * self.time, np.uint8)


gymnasium.register("Toy-v0", Toy)


def toy_kwargs(observations="vector", actions="vector", length=5):
    return f'{{"observations": "{observations}", "actions": "{actions}", "length": {length}}}'


def untrained(env_id=TOY, env_kwargs="{}", n_codes=0):
    """A policy with random weights and statistics."""
    rng = np.random.default_rng(0)
    with make_gym(env_id, env_kwargs) as gym:
        env = Environment(gym, 0)
    states, actions = env.state_size, env.action_size
    weights = {
        name: {part: rng.normal(0, 0.5, shape).astype(np.float32) for part, shape in layer.items()}
        for name, layer in ops.mlp_shapes([states + n_codes, 16, 16, actions]).items()
    }
    # Pixels would otherwise swamp the other observations, and pin every action to a bound.
    scale = spaces.flatten_space(gym.observation_space).high.clip(1, 255) if env_id == TOY else 1
    means = rng.uniform(0.3, 0.7, states) * scale, rng.normal(0, 0.1, actions)
    deviations = rng.uniform(0.2, 0.4, states) * scale, rng.uniform(0.1, 0.3, actions)
    normalization = Normalization(*map(np.float32, (means[0], deviations[0], means[1], deviations[1])))
    return dataclasses.replace(Policy.of(weights, normalization, env), env=env_id, env_kwargs=env_kwargs)


def samples(observations, count=50):
    """Some observations one by one, and as the batch that a vector environment would give."""
    space = OBSERVATIONS[observations]
    space.seed(0)
    singles = [space.sample() for _ in range(count)]
    utils = gymnasium.vector.utils
    return singles, utils.concatenate(space, singles, utils.create_empty_array(space, count))


def planning(policy):
    """The same spaces, with three hidden layers, a skip layer, and four plans of three steps."""
    rng = np.random.default_rng(0)
    shapes = network.shapes(policy.state_size, [16] * 3, 3 * len(policy.normalization.actions_mean), 4, skip=True)
    weights = {
        name: {
            part: rng.normal(0, 0.3 * (part == "weights"), shape).astype(np.float32) for part, shape in layer.items()
        }
        for name, layer in shapes.items()
    }
    return dataclasses.replace(policy, weights=weights, plan_steps=3)
