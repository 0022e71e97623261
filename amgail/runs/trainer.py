"""A learner in its two environments: what the loop steps, tests and saves, whichever algorithm it is."""

import dataclasses
from itertools import islice
from typing import NamedTuple

import numpy as np

from amgail import demos
from amgail.algorithms.interface import Setup
from amgail.policies.actors import policy_act
from amgail.policies.policy import Policy
from amgail.settings import Settings
from amgail.tasks.playing import play
from mgail import checkpoint
from mgail.environment import Environment
from mgail.episode import Episode
from mgail.types import Array

_LEARNER = "learner"


class Prepared(NamedTuple):
    """The demonstrations fitted to an environment: all of them, and those that the algorithm uses."""

    episodes: list[Episode]
    selected: list[Episode]


def prepare(settings: Settings, demonstrations: demos.Demonstrations, env: Environment) -> Prepared:
    """Refuses demonstrations that do not suit the environment or the algorithm. It loads no TensorFlow."""
    episodes = demos.fit(demonstrations, env, clip_actions=settings.chosen.clips_actions)
    return Prepared(episodes, list(settings.chosen.select(settings.algorithm, episodes)))


class Test(NamedTuple):
    """For a policy with codes, the episodes are the best code's, and `code_returns` holds each code's mean."""

    episodes: list[Episode]
    code_returns: list[float]


class Trainer:
    """`itr` is the number of iterations done."""

    saved = (("iteration", "itr"), "env", "test_env")

    def __init__(self, settings: Settings, setup: Setup) -> None:
        self.settings = settings
        self.env, self.test_env = setup.env, setup.test_env
        self.learner = settings.chosen.build(setup, settings.for_learner())
        self.itr = 0

    def train_step(self) -> None:
        self.learner.train_step(self.itr)

    def policy(self) -> Policy:
        return dataclasses.replace(self.learner.policy(), env=self.settings.env, env_kwargs=self.settings.env_kwargs)

    def test(self, closing: bool = False) -> Test:
        if (episodes := self.learner.own_test(closing)) is not None:
            return Test(episodes, [])
        policy = self.policy()
        if not policy.n_codes:
            return Test(self._play(policy), [])
        by_code = [self._play(policy.with_code(code)) for code in range(policy.n_codes)]
        means = [float(np.mean([each.total_reward or 0.0 for each in episodes])) for episodes in by_code]
        return Test(by_code[np.argmax(means)], means)

    def _play(self, policy: Policy) -> list[Episode]:
        act = policy_act(policy, self.test_env)

        def show_and_act(state: Array) -> object:
            self.test_env.render()
            return act(state)

        episodes = play(self.test_env, show_and_act if self.settings.render else act)
        return list(islice(episodes, self.settings.n_episodes_test))

    def learner_state(self) -> checkpoint.State:
        return checkpoint.nested(_LEARNER, self.learner.state())

    def restore(self, state: checkpoint.State) -> None:
        checkpoint.restore(self, state)
        self.learner.restore(checkpoint.under(_LEARNER, state))
