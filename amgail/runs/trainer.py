"""A learner in its two environments: what the loop steps, tests and saves, whichever algorithm it is."""

import dataclasses
from typing import NamedTuple

from amgail import demos
from amgail.algorithms.interface import Setup
from amgail.policies.actors import policy_act
from amgail.policies.policy import Policy, action_bounds
from amgail.settings import Settings
from amgail.tasks.playing import attempt
from amgail.tasks.scores import Score
from mgail import checkpoint
from mgail.environment import Environment, Outcome
from mgail.episode import Episode
from mgail.randomness import stream
from mgail.types import Array

_LEARNER = "learner"


class Prepared(NamedTuple):
    """The demonstrations fitted to an environment: all of them, and those that the algorithm uses."""

    episodes: list[Episode]
    selected: list[Episode]


def prepare(settings: Settings, demonstrations: demos.Demonstrations, env: Environment) -> Prepared:
    """Refuses demonstrations that do not suit the environment or the algorithm. It loads no TensorFlow."""
    episodes = demos.fit(demonstrations, env, clip_actions=settings.chosen.clips_actions, may_reset=settings.plays)
    return Prepared(episodes, list(settings.chosen.select(settings.algorithm, episodes)))


class Test(NamedTuple):
    """For a policy with codes, the score is the best code's, and `code_returns` holds each code's mean."""

    policy: Policy
    score: Score
    starts: list[Array]
    code_returns: list[float]


class Trainer:
    """`itr` is the number of iterations done, and `columns` names the observed values for the policy's file."""

    saved = (("iteration", "itr"), "env", "test_env")

    def __init__(self, settings: Settings, setup: Setup, columns: tuple[str, ...] = ()) -> None:
        from mgail.stack import on_cpu

        self.settings, self.columns = settings, columns
        self.env, self.test_env, self.init_policy = setup.env, setup.test_env, setup.init_policy
        if self.init_policy:  # a clone's bounds may be only the range of its demonstrations
            low, high = action_bounds(self.env.action_space)
            setup = setup._replace(init_policy=dataclasses.replace(self.init_policy, low=low, high=high))
        self._on_cpu = on_cpu
        with on_cpu():
            self.learner = settings.chosen.build(setup, settings.for_learner())
        self.itr = 0

    def train_step(self) -> None:
        with self._on_cpu():
            self.learner.train_step(self.itr)

    def policy(self) -> Policy:
        return self._for_this_task(self.learner.policy())

    def _for_this_task(self, policy: Policy) -> Policy:
        env, env_kwargs, columns = self.settings.env, self.settings.env_kwargs, self.columns or policy.columns
        return dataclasses.replace(policy, env=env, env_kwargs=env_kwargs, source=None, columns=columns)

    def test(self, closing: bool = False) -> Test | None:
        if not self.settings.n_episodes_test:
            return None
        for env in self.env, self.test_env:
            env.dropped.clear()
        if (episodes := self.learner.own_test(closing)) is None:
            return self.test_of(self.learner.policy())
        # Such a learner plays a diverged episode again, and the score counts both.
        return self._judge(self.policy(), [[*map(Outcome.of, episodes), *self.env.dropped, *self.test_env.dropped]])

    def test_of(self, policy: Policy) -> Test:
        return self._play(self._for_this_task(policy), self.settings.n_episodes_test, self.settings.render)

    def score_in_final(self, policy: Policy, episodes: int) -> Score:
        """Every call plays from the same starts."""
        self.test_env.rng = stream(self.settings.seed, "final")
        return self._play(policy, episodes, render=False).score

    def _play(self, policy: Policy, episodes: int, render: bool) -> Test:
        def play(behaviour: Policy) -> list[Outcome]:
            act = policy_act(behaviour, self.test_env)

            def show_and_act(state: Array) -> object:
                self.test_env.render()
                return act(state)

            outcomes = [attempt(self.test_env, show_and_act if render else act) for _ in range(episodes)]
            behaviour.reset()  # the user may be handed this very object
            return outcomes

        behaviours = [policy.with_code(code) for code in range(policy.n_codes)] or [policy]
        return self._judge(policy, [play(each) for each in behaviours])

    def _judge(self, policy: Policy, by_code: list[list[Outcome]]) -> Test:
        scores = [Score.of(outcomes, self.env.time_limit) for outcomes in by_code]
        code_returns = [score.return_mean for score in scores] if policy.n_codes else []
        starts = [each.first_state for each in by_code[0]]
        return Test(policy, max(scores, key=lambda score: score.rank), starts, code_returns)

    def learner_state(self) -> checkpoint.State:
        return checkpoint.nested(_LEARNER, self.learner.state())

    def restore(self, state: checkpoint.State) -> None:
        checkpoint.restore(self, state)
        with self._on_cpu():
            self.learner.restore(checkpoint.under(_LEARNER, state))
