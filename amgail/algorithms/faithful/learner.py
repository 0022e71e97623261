"""Upstream's driver behind the learner's interface."""

from amgail import ER as adaptive
from amgail.algorithms import buffers, warm_start
from amgail.algorithms.faithful.settings import AmgailSettings
from amgail.algorithms.interface import Learner, Metrics, Setup
from amgail.policies.policy import Policy
from mgail import checkpoint
from mgail.config import Config
from mgail.driver import Driver
from mgail.episode import Episode
from mgail.ER import ER
from mgail.mgail import MGAIL


class MgailLearner(Learner):
    """A subclass may name other networks, or another schedule."""

    saved: checkpoint.Keys = (("", "driver"),)
    networks_class: type[MGAIL] = MGAIL
    driver_class: type[Driver] = Driver

    def __init__(self, setup: Setup, settings: Config) -> None:
        buffers.refuse_single_steps(setup)
        self.settings = settings = warm_start.sized_for(setup.init_policy, settings)
        setup.env.raw_actions = setup.test_env.raw_actions = True
        self.er_expert = self.build_expert_buffer(setup)
        self.driver = self.driver_class(self.networks_class(settings, setup.env, self.er_expert), setup.test_env)
        warm_start.start_from(setup.init_policy, self.driver.algorithm)

    def build_expert_buffer(self, setup: Setup) -> ER:
        return buffers.expert_buffer(setup, self.settings.seed)

    def train_step(self, iteration: int) -> None:
        self.driver.itr = iteration
        self.driver.train_step()

    def policy(self) -> Policy:
        networks = self.driver.algorithm
        return Policy.of(networks.policy.arrays, networks.normalization, networks.env)

    def metrics(self) -> Metrics:
        return buffers.metrics_of(self.driver.stats, self.er_expert)

    def restore(self, state: checkpoint.State) -> None:
        super().restore(state)
        if not self.driver.env.replayable:
            self.driver.reset()

    def own_test(self, closing: bool) -> list[Episode] | None:
        return self.driver.test(record=not closing)


class AmgailLearner(MgailLearner):
    """MGAIL with an expert buffer that promotes the agent's better episodes. A subclass may name another one."""

    settings: AmgailSettings
    buffer_class: type[adaptive.ER] = adaptive.ER

    def build_expert_buffer(self, setup: Setup) -> ER:
        settings = self.settings
        return buffers.adaptive_buffer(setup, settings.seed, settings.replace_expert_interval, self.buffer_class)
