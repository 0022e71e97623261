import zipfile

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgail import checkpoint
from mgail.environment import Environment
from mgail.errors import InputError, TrainingError


class Inner:
    saved = ("rng", "table")

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.table = self.rng.random((3, 2), np.float32)
        self.row = self.table[0]

    def restored(self):
        self.total = self.table.sum()


class Outer:
    saved = ("inner", "count", "scalar", "rows", "pose", "stats")

    def __init__(self, seed=0, **values):
        self.inner = Inner(seed)
        vars(self).update({"count": 0, "scalar": 0.0, "rows": [], "pose": None, "stats": {}, **values})


def through_a_file(source, target, path):
    checkpoint.write(path, checkpoint.state_of(source))
    checkpoint.restore(target, checkpoint.read(path)[0])


def test_every_kind_of_state_comes_back(tmp_path):
    rows = [np.ones(2, np.float32), np.zeros(2, np.float32)]
    source = Outer(1, count=2**70, scalar=np.float32(0.1), rows=rows, pose=np.arange(3.0), stats={"loss": 0.1 + 0.2})
    target = Outer()
    through_a_file(source, target, tmp_path / "state.npz")
    np.testing.assert_equal(checkpoint.state_of(target), checkpoint.state_of(source))
    assert (type(target.scalar), type(target.rows), target.rows[0].dtype) == (np.float32, list, np.float32)
    assert target.inner.rng.random() == source.inner.rng.random()
    assert target.inner.total == source.inner.table.sum()
    np.testing.assert_array_equal(target.inner.row, source.inner.row)


@pytest.mark.parametrize(
    "values", [{"pose": np.array([1, np.inf])}, {"stats": {"loss": [np.nan]}}, {"scalar": np.float32("nan")}]
)
def test_a_number_that_is_not_finite_leaves_the_old_file(tmp_path, values):
    path = tmp_path / "state.npz"
    checkpoint.write(path, checkpoint.state_of(Outer(count=3)))
    with pytest.raises(TrainingError, match=f"{next(iter(values))} is not finite"):
        checkpoint.write(path, checkpoint.state_of(Outer(**values)))
    assert checkpoint.read(path)[0]["count"] == 3


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    path = tmp_path_factory.mktemp("checkpoint") / "state.npz"
    state = checkpoint.state_of(Outer(pose=np.arange(3.0)))
    checkpoint.write(path, state)
    return state, path.read_bytes(), path


def test_no_altered_byte_gives_another_state(written):
    state, whole, path = written
    noticed = 0
    for index, bit in enumerate(np.random.default_rng(0).integers(8, size=len(whole))):
        path.write_bytes(whole[:index] + bytes([whole[index] ^ 1 << bit]) + whole[index + 1 :])
        try:
            np.testing.assert_equal(checkpoint.read(path), (state, checkpoint.FORMAT_VERSION))
        except checkpoint.DamagedError:
            noticed += 1
    assert noticed > len(whole) / 2  # the rest are zip's dates and attributes


@given(st.floats(0, 0.999))
def test_a_file_cut_anywhere_is_damaged(written, share):
    _, whole, path = written
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(checkpoint.DamagedError):
        checkpoint.read(path)


def test_a_header_that_declares_less_is_noticed(tmp_path):
    path = tmp_path / "state.npz"
    checkpoint.write(path, {"rows": np.zeros(90_000)})
    path.write_bytes(path.read_bytes().replace(b"(90000,)", b"(10000,)"))
    with pytest.raises(checkpoint.DamagedError, match="checksum"):
        checkpoint.read(path)


def test_a_pickle_is_not_loaded(tmp_path):
    path = tmp_path / "state.npz"
    checkpoint.write(path, {})
    with zipfile.ZipFile(path, "a") as archive, archive.open("extra.npy", "w") as entry:
        np.save(entry, np.array([{}], object))
    with pytest.raises(checkpoint.DamagedError, match="allow_pickle"):
        checkpoint.read(path)


def test_a_later_format_is_refused_and_not_called_damaged(tmp_path):
    np.savez(tmp_path / "state.npz", format_version=99)
    with pytest.raises(InputError, match="format version 99") as caught:
        checkpoint.read(tmp_path / "state.npz")
    assert not isinstance(caught.value, checkpoint.DamagedError)


def test_a_key_outlives_the_name_of_its_attribute():
    class Renamed:
        saved = (("count", "iterations"), ("", "part"))
        iterations, part = 0, Inner(0)

    renamed, stored = Renamed(), {"count": 3, **checkpoint.state_of(Inner(1))}
    checkpoint.restore(renamed, stored)
    assert renamed.iterations == 3
    np.testing.assert_equal(checkpoint.state_of(renamed), stored)


def test_missing_state_is_named():
    state = checkpoint.state_of(Outer())
    del state["inner/table"]
    with pytest.raises(InputError, match="lacks inner/table"):
        checkpoint.restore(Outer(), state)


def play(env, actions):
    states = []
    for action in actions:
        states.append(env.step(action))
        if env.end:
            states.append(env.reset())
    return states


@pytest.mark.parametrize(
    ("env_id", "from_pose"),
    [
        *((name, posed) for name in ("Hopper-v5", "Ant-v5", "HalfCheetah-v5") for posed in (False, True)),
        *((name, False) for name in ("Reacher-v5", "Pendulum-v1", "CartPole-v1", "Acrobot-v1", "MountainCar-v0")),
    ],
)
def test_a_simulator_goes_on_exactly_from_the_middle_of_an_episode(tmp_path, env_id, from_pose):
    source, target = (Environment(gymnasium.make(env_id, max_episode_steps=40), seed) for seed in (0, 1))
    rng = np.random.default_rng(0)
    if source.continuous_actions:
        actions = rng.uniform(-0.3, 0.3, (100, source.action_size)).astype(np.float32)
    else:
        actions = rng.integers(source.action_size, size=100)
    source.reset()
    play(source, actions[:20])
    source.reset(source.take_steps().poses[-1] if from_pose else None, stale=from_pose)
    play(source, actions[20:24])
    source.take_steps()
    play(source, actions[24:27])
    assert not source.get_status()

    through_a_file(source, target, tmp_path / "state.npz")
    np.testing.assert_equal(vars(target.take_steps()), vars(source.take_steps()))
    np.testing.assert_array_equal(play(target, actions[27:]), play(source, actions[27:]))
    np.testing.assert_equal(checkpoint.state_of(target), checkpoint.state_of(source))
