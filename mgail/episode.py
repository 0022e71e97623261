"""One validated type for demonstrations and for the agent's own steps."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from mgail.errors import InputError
from mgail.types import Array


class End(IntEnum):
    """Why the steps stop.

    Only TERMINATED has no future reward. TIME_LIMIT is Gymnasium's `truncated`, and CUT leaves a partial episode.
    """

    NONE = 0
    TERMINATED = 1
    TIME_LIMIT = 2
    CUT = 3


@dataclass(frozen=True, eq=False)
class Episode:
    """T consecutive steps in raw units, as float32.

    Attributes:
        observations: [T or T + 1, S], each before its action. The last outcome may be missing.
        actions: [T, A]. In a buffer, discrete actions are one-hot.
        rewards: [T], if known.
        end: How the last step ended. NONE means that more steps will follow.
        from_reset: Whether the first step follows a normal reset.
        poses: The simulator state, qpos then qvel, for each observation, if known. An unknown row is NaN.
        lost_reward: The reward of one step before these whose observation was not kept, as in
            upstream's files. It counts toward `total_reward`, and the step toward `length`.
        success: Whether it achieved the task, if that is known.
        score: The user's grade for the whole episode, higher for better. It has a scale of its own, so it can be
            compared with other scores but never with rewards.
        name: The user's own id for it.
    """

    observations: Array
    actions: Array
    rewards: Array | None = None
    end: End = End.TERMINATED
    from_reset: bool = True
    poses: Array | None = None
    lost_reward: float | None = None
    success: bool | None = None
    score: float | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        steps = len(self._convert("actions", 2))
        if steps == 0:
            raise InputError("it has no steps")
        observed = len(self._convert("observations", 2))
        if observed not in (steps, steps + 1):
            raise InputError(f"it has {observed} observations for {steps} actions; expected {steps} or {steps + 1}")
        if self.rewards is not None and len(self._convert("rewards", 1)) != steps:
            raise InputError(f"it has {len(self.rewards)} rewards for {steps} actions")
        if self.poses is not None and len(self._convert("poses", 2, finite=False)) != observed:
            raise InputError(f"it has {len(self.poses)} simulator states for {observed} observations")
        if self.lost_reward is not None and not np.isfinite(self.lost_reward):
            raise InputError("its first reward is not a finite number")
        if self.score is not None and not np.isfinite(self.score):
            raise InputError(f"its score is {self.score}; expected a finite number")

    def _convert(self, name: str, dimensions: int, finite: bool = True) -> Array:
        try:
            with np.errstate(over="ignore"):
                values: Array = np.asarray(getattr(self, name), np.float32)
        except (TypeError, ValueError) as error:
            raise InputError(f"its {name} are not a table of numbers ({error})") from error
        if values.ndim != dimensions:
            raise InputError(f"its {name} have shape {values.shape}; expected {dimensions} dimension(s)")
        if finite and not np.isfinite(values).all():
            where = tuple(np.argwhere(~np.isfinite(values))[0])
            raise InputError(f"its {name} hold {values[where]} at step {where[0]}; expected finite numbers")
        object.__setattr__(self, name, values)
        return values

    @property
    def length(self) -> int:
        return len(self.actions) + (self.lost_reward is not None)

    @property
    def whole(self) -> bool:
        """Whether it runs from a normal reset to a real end, so that its return can be ranked."""
        return self.from_reset and self.end in (End.TERMINATED, End.TIME_LIMIT)

    @property
    def total_reward(self) -> float | None:
        if self.rewards is None:
            return None
        return float(self.rewards.sum(dtype=np.float64)) + (self.lost_reward or 0.0)
