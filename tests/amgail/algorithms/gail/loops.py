"""A cheap task with two behaviours: from the origin, up and round the circle on the left, or the one on the right."""

from itertools import islice

import gymnasium
import numpy as np

from amgail.tasks.playing import play
from mgail.environment import Environment

# Each behaviour is named by its unit circle's centre.
LEFT, RIGHT = -1, 1
EPISODE_STEPS = 60
STEP_LENGTH = 0.2
SPEED = 0.7


class Loops(gymnasium.Env):
    """The state is a point, the action its velocity, and the reward how far to the right it is."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (2,))
    action_space = gymnasium.spaces.Box(-1, 1, (2,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.point = self.np_random.normal(0, 0.02, 2)
        return self.point, {}

    def step(self, action):
        self.point = self.point + STEP_LENGTH * action
        return self.point, self.point[0], False, False, {}


def make_loops():
    return gymnasium.wrappers.TimeLimit(Loops(), EPISODE_STEPS)


def episodes_of(act, count, seed):
    return list(islice(play(Environment(make_loops(), seed), act), count))


def demonstrate(centre, count, seed):
    """Noisy episodes of about one and a third laps."""
    rng = np.random.default_rng(seed)

    def act(state):
        offset = complex(*state) - centre
        velocity = offset / abs(offset) * (-centre * SPEED * 1j + 2 * (1 - abs(offset)))
        return np.clip(rng.normal([velocity.real, velocity.imag], 0.1), -1, 1)

    return episodes_of(act, count, seed)


def both_ways(count):
    return demonstrate(LEFT, count, seed=0) + demonstrate(RIGHT, count, seed=1)


def laps(episode, centre):
    """How often the episode goes round the centre, in that circle's direction."""
    angles = np.unwrap(np.arctan2(episode.observations[:, 1], episode.observations[:, 0] - centre))
    return -centre * (angles[-1] - angles[0]) / (2 * np.pi)


def distance_from_circle(episode, centre):
    return np.abs(np.linalg.norm(episode.observations - [centre, 0], axis=1) - 1).mean()
