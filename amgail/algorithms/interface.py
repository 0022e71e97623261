"""What an algorithm is to the rest of the program: a description, and the learner that it builds.

The flags come from the table, so for a quick --help neither it nor this file imports NumPy.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from amgail.algorithms import selection
from mgail.setting import Checked

if TYPE_CHECKING:
    from amgail.policies.policy import Policy
    from mgail.checkpoint import Keys, State
    from mgail.environment import Environment
    from mgail.episode import Episode


class Setup(NamedTuple):
    """What a learner is built from, beside its settings.

    Attributes:
        episodes: The demonstrations that the algorithm selected, fitted to `env`.
        env: The training environment. The run saves it, and counts its steps as `env_steps`.
        test_env: The tests' environment. Nothing that happens there may reach learning.
        init_policy: The policy to start from, which fits `env` and has its bounds. It is given again on a resume.
    """

    episodes: Sequence[Episode]
    env: Environment
    test_env: Environment
    init_policy: Policy | None = None


class Metrics(NamedTuple):
    """What is logged with each test."""

    losses: Mapping[str, float]
    promotions: int = 0
    expert_returns: Sequence[float] = ()  # of each ranked episode in the expert buffer


class Learner(ABC):
    """What the training loop knows of an algorithm."""

    # The keys under which `state` stores attributes. See `mgail.checkpoint`.
    saved: Keys

    @abstractmethod
    def train_step(self, iteration: int) -> None:
        """Does one iteration of learning. They count from 0, and iteration 0 is always followed by a test."""

    @abstractmethod
    def policy(self) -> Policy:
        """Returns a copy of the policy as it stands, which is what is tested and saved."""

    @abstractmethod
    def metrics(self) -> Metrics: ...

    def summary(self) -> dict[str, Any]:
        """Returns further keys for `result.json`, such as cloning's `validation_loss` and `repeat_action_loss`."""
        return {}

    def state(self) -> State:
        """Returns all that later iterations depend on, but for the environment."""
        from mgail import checkpoint

        return checkpoint.state_of(self)

    def restore(self, state: State) -> None:
        """The environment is already back in its episode or, if it cannot be replayed, waits for a reset."""
        from mgail import checkpoint

        checkpoint.restore(self, state)

    def own_test(self, closing: bool) -> list[Episode] | None:
        """For a learner that learns from its tests, which must learn nothing from the `closing` one of a run.

        Any other returns None, and the loop plays its `policy` in the test environment.
        """
        return None


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """All that must be known before TensorFlow loads.

    Attributes:
        build: Takes the `Setup` and an instance of `settings`.
        settings: What the learner reads. It may include settings of the run, such as `seed`.
        presets: Values for any settings, which apply after the task's and before the user's.
        fixed: Those of `settings` that the user cannot change.
        ignored: Other settings that are accepted and have no effect. Any further one is refused.
        recipe: The recipe that it belongs to, if any.
        select: Takes the algorithm's name and the demonstrations. Returns those to use, or says what they lack.
        clips_actions: Whether the agent's actions are clipped, so that the demonstrations' must be too.
        needs_env: Whether learning steps the environment. If not, `env` may have only spaces, taken from the data.
        takes_init_policy: Whether the learner starts from `Setup.init_policy`. Otherwise that setting is refused.
        promotes: Whether it promotes the agent's episodes, so that a lack of promotions is worth a mention.
    """

    build: Callable[[Setup, Any], Learner]
    settings: type[Checked]
    presets: Mapping[str, Any] = field(default_factory=dict)
    fixed: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    recipe: str | None = None
    select: selection.Select = selection.every_episode
    clips_actions: bool = True
    needs_env: bool = True
    takes_init_policy: bool = False
    promotes: bool = False
