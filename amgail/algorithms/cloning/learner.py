"""A learner that only clones."""

from amgail.algorithms import buffers
from amgail.algorithms.cloning.cloner import Cloner
from amgail.algorithms.cloning.settings import CloningSettings
from amgail.algorithms.interface import Learner, Metrics, Setup
from amgail.policies.policy import Policy
from mgail import common
from mgail.policy import Policy as PolicyNetwork
from mgail.randomness import stream


class CloningLearner(Learner):
    """Clones in iteration 0, and takes no simulator step."""

    saved = (("policy", "network"), "normalization", "stats")
    network_class: type[PolicyNetwork] = PolicyNetwork

    def __init__(self, setup: Setup, settings: CloningSettings) -> None:
        self.env = env = setup.env
        self.clone_steps = settings.clone_steps
        self.er_expert = buffers.expert_buffer(setup, settings.seed)
        self.normalization = common.set_er_stats(self.er_expert, env.continuous_actions)
        self.network = self.network_class(env.state_size, env.action_size, settings, stream(settings.seed, "policy"))
        self.stats: dict[str, float] = {}

    def train_step(self, iteration: int) -> None:
        cloner = Cloner(self.network, self.er_expert, self.normalization, self.env.continuous_actions)
        common.update_stats(self.stats, "policy", "loss", cloner.clone(self.er_expert.filled_rows(), self.clone_steps))

    def policy(self) -> Policy:
        return Policy.of(self.network.arrays, self.normalization, self.env)

    def metrics(self) -> Metrics:
        return buffers.metrics_of(self.stats, self.er_expert)
