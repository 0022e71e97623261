import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box

from amgail.algorithms.gail.absorbing import log_odds
from amgail.tasks.playing import play
from mgail import common
from mgail.environment import Environment
from mgail.episode import End, Episode
from mgail.ER import ER
from tests.amgail.algorithms.gail.building import build


class Goal(gymnasium.Env):
    """Starts near −1, and terminates at 0."""

    observation_space, action_space = Box(-2, 1, (1,)), Box(-1, 1, (1,))

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.np_random.uniform(-1.2, -0.8, 1)
        return self.x, {}

    def step(self, action):
        self.x = np.maximum(self.x + 0.1 * action, -2)
        return self.x, -1.0, bool(self.x[0] >= 0), False, {}


def make_goal():
    return gymnasium.wrappers.TimeLimit(Goal(), 100)


def buffer(*shapes):
    episodes = [Episode(np.zeros((length + 1, 1)), np.zeros((length, 1)), end=end) for length, end in shapes]
    return common.load_er(ER(1000, 1, 1, 0, np.random.default_rng(0)), episodes)


def test_the_odds_are_those_of_episodes_padded_to_the_time_limit():
    expert, agent = (
        buffer((20, End.TERMINATED), (30, End.TERMINATED)),
        buffer((100, End.TIME_LIMIT), (50, End.TERMINATED)),
    )
    assert np.exp(log_odds(expert, agent, 100)) == pytest.approx((150 / 50) / (50 / 150))
    assert np.exp(log_odds(buffer((100, End.TIME_LIMIT)), agent, 100)) < 0.02


@pytest.mark.slow
def test_gail_keeps_reaching_a_goal_that_ends_the_episode():
    rng = np.random.default_rng(0)
    demonstrations = play(Environment(make_goal(), 0), lambda _: rng.uniform(0.4, 1, 1).astype(np.float32))
    trainer = build(make_goal, [next(demonstrations) for _ in range(20)], algorithm="gail")
    for _ in range(30):
        trainer.train_step()
    assert trainer.test().score.return_mean == pytest.approx(-15, abs=3)
