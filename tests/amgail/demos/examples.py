"""Three small episodes, in the shapes that the formats need."""

import gymnasium
import numpy as np
import pytest

from amgail.demos import load
from mgail.environment import Environment
from mgail.episode import End, Episode
from mgail.errors import InputError

LENGTHS = (4, 6, 3)


def episodes(ends=(End.TERMINATED,) * 3, outcomes=True):
    """Observations of size 4 and actions of size 1, as in InvertedPendulum."""
    rng = np.random.default_rng(0)
    made = []
    for steps, end in zip(LENGTHS, ends, strict=True):
        observations = rng.normal(size=(steps + 1, 4))[: steps + outcomes]
        made.append(Episode(observations, rng.normal(size=(steps, 1)), rng.normal(size=steps), end))
    return made


def flat(ends=(End.TERMINATED,) * 3, outcomes=True):
    source = episodes(ends)
    marks = np.concatenate([[End.NONE] * (each.length - 1) + [each.end] for each in source])
    arrays = {
        "observations": np.vstack([each.observations[:-1] for each in source]),
        "actions": np.vstack([each.actions for each in source]),
        "rewards": np.hstack([each.rewards for each in source]),
        "terminals": marks == End.TERMINATED,
        "timeouts": marks == End.TIME_LIMIT,
    }
    if outcomes:
        arrays["next_observations"] = np.vstack([each.observations[1:] for each in source])
    return arrays


def assert_same(found, expected):
    assert len(found) == len(expected)
    for one, other in zip(found, expected, strict=True):
        for name, value in vars(other).items():
            if name != "name" or value is not None:
                np.testing.assert_array_equal(getattr(one, name), value, err_msg=name, strict=True)


def refusal(path, **options):
    """Returns the message with which loading fails, having checked that it is one line that names the file."""
    with pytest.raises(InputError) as caught:
        load(path, **options)
    message = str(caught.value)
    assert message.startswith(f"{path}: ")
    assert "\n" not in message
    return message


def walk(lengths, seed=0):
    """Flat arrays of episodes that move smoothly from scattered starts, with a reward of 1 for each step."""
    rng = np.random.default_rng(seed)
    paths = [rng.uniform(-5, 5, 3) + rng.uniform(-0.05, 0.1, (steps + 1, 3)).cumsum(axis=0) for steps in lengths]
    return {
        "observations": np.vstack([each[:-1] for each in paths]),
        "next_observations": np.vstack([each[1:] for each in paths]),
        "actions": rng.uniform(-1, 1, (sum(lengths), 1)),
        "rewards": np.ones(sum(lengths)),
    }


def raised(steps, *rows):
    return np.isin(np.arange(steps), rows)


def without(arrays, *names):
    return {name: values for name, values in arrays.items() if name not in names}


def outline(found):
    """Each episode's length, and then F for a termination, T for a time-out or C for a cut."""
    letters = {End.TERMINATED: "F", End.TIME_LIMIT: "T", End.CUT: "C"}
    return " ".join(f"{each.length}{letters[each.end]}" for each in found)


def environment(observation_space=None, first=None, time_limit=20):
    """Observes three unbounded values, unless given a space and the observation that its reset returns."""

    class Still(gymnasium.Env):
        action_space = gymnasium.spaces.Box(-1, 1, (1,))

        def reset(self, seed=None, options=None):
            return first, {}

    gym = Still()
    gym.observation_space = observation_space or gymnasium.spaces.Box(-np.inf, np.inf, (3,))
    return Environment(gymnasium.wrappers.TimeLimit(gym, time_limit), seed=0)
