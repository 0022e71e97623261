"""Three small episodes, in the shapes that the formats need."""

import numpy as np
import pytest

from amgail.demos import load
from mgail.episode import End, Episode
from mgail.errors import InputError

LENGTHS = (4, 6, 3)


def episodes(ends=(End.FALL,) * 3, outcomes=True):
    """Observations of size 4 and actions of size 1, as in InvertedPendulum."""
    rng = np.random.default_rng(0)
    made = []
    for steps, end in zip(LENGTHS, ends, strict=True):
        observations = rng.normal(size=(steps + 1, 4))[: steps + outcomes]
        made.append(Episode(observations, rng.normal(size=(steps, 1)), rng.normal(size=steps), end))
    return made


def flat(ends=(End.FALL,) * 3, outcomes=True):
    source = episodes(ends)
    marks = np.concatenate([[End.NONE] * (each.length - 1) + [each.end] for each in source])
    arrays = {
        "observations": np.vstack([each.observations[:-1] for each in source]),
        "actions": np.vstack([each.actions for each in source]),
        "rewards": np.hstack([each.rewards for each in source]),
        "terminals": marks == End.FALL,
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
