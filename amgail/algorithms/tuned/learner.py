"""The tuned recipe's learners."""

from amgail.algorithms.cloning.learner import CloningLearner
from amgail.algorithms.faithful.learner import AmgailLearner, MgailLearner
from amgail.algorithms.tuned.algorithm import TunedMGAIL
from amgail.algorithms.tuned.driver import TunedDriver
from amgail.algorithms.tuned.networks import SpreadPolicy
from amgail.policies.policy import Policy


class TunedMgailLearner(MgailLearner):
    networks_class = TunedMGAIL
    driver_class = TunedDriver
    driver: TunedDriver

    def policy(self) -> Policy:
        networks = self.driver.algorithm
        return Policy.of(networks.average_weights, networks.normalization, networks.env)

    def own_test(self, closing: bool) -> None:
        return None


class TunedAmgailLearner(TunedMgailLearner, AmgailLearner):
    pass


class TunedCloningLearner(CloningLearner):
    network_class = SpreadPolicy
