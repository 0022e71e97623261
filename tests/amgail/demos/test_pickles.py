import pickle
import sys
import types

import numpy as np
import pytest

from amgail.demos import load
from amgail.demos.formats.unpickling import unpickle
from mgail.episode import End
from tests.amgail.demos.examples import assert_same, episodes, flat, refusal

PROTOCOLS = range(pickle.HIGHEST_PROTOCOL + 1)


@pytest.fixture
def dump(tmp_path):
    def write(content, protocol=4):
        path = tmp_path / "demos.pkl"
        path.write_bytes(pickle.dumps(content, protocol))
        return path

    return write


@pytest.fixture
def buffer(monkeypatch):
    """Builds upstream's object with 13 filled rows, whose states are those after each action."""
    module = types.ModuleType("ER")
    module.ER = type("ER", (), {"__module__": "ER"})
    monkeypatch.setitem(sys.modules, "ER", module)

    def build(size=16, shift=0, **changes):
        arrays, rng = flat(), np.random.default_rng(0)
        states = arrays["next_observations"]
        filled = {name: arrays[name] for name in ("actions", "rewards", "terminals")}
        filled |= {"states": states, "qpos": states[:, :2], "qvel": states[:, 2:]} | changes
        made = module.ER()
        made.count, made.current = np.int64(13), (13 + shift) % size
        for name, rows in filled.items():
            if rows is not None:
                noise = rng.normal(size=(size - 13, *rows.shape[1:]))
                setattr(made, name, np.concatenate([np.roll(rows, shift, axis=0), noise]))
        return made

    return build


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_cs285(dump, protocol):
    ends = (End.TERMINATED, End.TERMINATED, End.CUT)
    paths = [
        {
            "observation": each.observations[:-1],
            "image_obs": np.array([], np.uint8),
            "action": each.actions,
            "reward": list(each.rewards),
            "next_observation": each.observations[1:],
            "terminal": np.append(np.zeros(each.length - 1), each.whole),
            "infos": np.array([{"note": np.str_("unused")}]),
        }
        for each in episodes(ends)
    ]
    assert_same(load(dump(paths, protocol)).episodes, episodes(ends))


def test_a_dict_may_list_each_episodes_arrays_and_flag(dump):
    content = {name: [getattr(each, name) for each in episodes()] for name in ("observations", "actions", "rewards")}
    found = load(dump(content | {"terminated": [True, False, True]}))
    assert_same(found.episodes, episodes((End.TERMINATED, End.TIME_LIMIT, End.TERMINATED)))


def test_cs294(dump):
    (piece,) = load(dump({"observations": np.ones((5, 4)), "actions": np.ones((5, 1, 3))})).episodes
    assert (piece.actions.shape, piece.rewards, piece.end) == ((5, 3), None, End.CUT)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_arrays_keep_their_values_in_any_layout(dump, protocol):
    cube = np.arange(24.0).reshape(2, 3, 4)
    arrays = [cube, cube.T, cube.transpose(1, 2, 0), cube[:, ::2], cube.astype(">i2"), cube > 5]
    for found, expected in zip(unpickle(dump(arrays, protocol)), arrays, strict=True):
        np.testing.assert_array_equal(np.asarray(found), expected)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_upstream_rows_hold_the_state_after_the_action(dump, buffer, protocol):
    for found, true in zip(load(dump(buffer(), protocol)).episodes, episodes(), strict=True):
        np.testing.assert_array_equal(found.observations, true.observations[1:])
        np.testing.assert_array_equal(found.actions, true.actions[1:])
        np.testing.assert_array_equal(found.poses, found.observations)
        assert (found.whole, found.length, found.total_reward) == (True, true.length, pytest.approx(true.total_reward))


def test_upstream_under_python_2(tmp_path):
    def array(name, values):
        data = repr(np.array(values, "<f8").tobytes())[1:]
        return (
            f"S'{name}'\ncnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\ntS'b'\ntR(I1\n(I{len(values)}\nt"
            f"cnumpy\ndtype\n(S'f8'\nI0\nI1\ntR(I3\nS'<'\nNNNI-1\nI-1\nI0\ntbI00\nS{data}\ntbs"
        )

    columns = {"states": [1, 2, 9], "actions": [3, 4, 9], "rewards": [-1, -2, 9], "terminals": [0, 1, 9]}
    body = "".join(array(name, values) for name, values in columns.items())
    head = "ccopy_reg\n_reconstructor\n(cer\nER\nc__builtin__\nobject\nNtR(dS'count'\nI2\nsS'current'\nI2\ns"
    (tmp_path / "er.bin").write_bytes(f"{head}{body}b.".encode())
    (episode,) = load(tmp_path / "er.bin").episodes
    assert (episode.observations.tolist(), episode.actions.tolist(), episode.total_reward) == ([[1], [2]], [[4]], -3)


def test_a_wrapped_ring_starts_at_current_with_a_piece(dump, buffer):
    found = load(dump(buffer(size=13, shift=5))).episodes
    assert [(each.length, each.whole) for each in found] == [(4, False), (6, True), (3, True)]


def test_the_last_flag_of_a_full_buffer_counts_only_at_a_time_limit(dump, buffer):
    assert [each.whole for each in load(dump(buffer(size=13))).episodes] == [True, True, False]
    timed = buffer(size=13, terminals=np.isin(np.arange(13), [2, 7, 12]))
    assert [each.whole for each in load(dump(timed)).episodes] == [True, True, True]


@pytest.mark.parametrize("poses", [None, np.random.default_rng(1).normal(size=(13, 2))])
def test_poses_that_are_absent_or_noise_are_dropped(dump, buffer, poses):
    assert load(dump(buffer(qpos=poses, qvel=poses))).episodes[0].poses is None


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_pickle_cannot_run_code(dump, tmp_path, protocol):
    class Opener:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    for content in (Opener(), [{"observation": Opener()}]):
        assert "open, which could run code" in refusal(dump(content, protocol))
    assert not (tmp_path / "ran").exists()


def test_an_array_of_objects_is_never_built(dump):
    assert "holds object values" in refusal(dump(flat() | {"actions": np.ones(13, object)}))


def test_a_declared_size_is_refused(dump):
    class Huge:
        def __reduce__(self):
            build, arguments, state = np.ones(1).__reduce__()
            return build, arguments, (state[0], (10**10,), *state[2:])

    assert "declares 10,000,000,000 rows" in refusal(dump(flat() | {"actions": Huge()}))


@pytest.mark.parametrize(
    ("content", "message"),
    [([], "no steps"), (3, "no demonstrations"), ([{"obs": [1]}], "it has no actions")],
)
def test_other_content_is_refused(dump, content, message):
    assert message in refusal(dump(content))
