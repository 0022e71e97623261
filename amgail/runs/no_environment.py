"""Standing in for the environment of a run that has none."""

import logging
from typing import Any, NoReturn

import gymnasium
import numpy as np

from amgail.demos import Demonstrations

logger = logging.getLogger(__name__)


class NoEnvironment(gymnasium.Env[Any, Any]):
    """Has the spaces that the demonstrations show, and cannot be played."""

    def __init__(self, demonstrations: Demonstrations) -> None:
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (demonstrations.observation_size,))
        self.action_space = _action_space(demonstrations)

    def reset(self, **_: Any) -> NoReturn:
        raise RuntimeError("this run has no environment; name one with --env")

    def step(self, action: Any) -> NoReturn:
        self.reset()


def _action_space(demonstrations: Demonstrations) -> gymnasium.Space[Any]:
    actions = np.concatenate([each.actions for each in demonstrations.episodes])
    low, high = actions.min(axis=0), actions.max(axis=0)
    if demonstrations.discrete_actions and actions.shape[1] == 1:
        logger.info("The actions are whole numbers from %d to %d, so the policy will choose one.", low[0], high[0])
        return gymnasium.spaces.Discrete(int(high[0] - low[0]) + 1, start=int(low[0]))
    return gymnasium.spaces.Box(low, high)
