from pathlib import Path

import numpy as np
import pytest

from amgail.demos import Demonstrations, load
from mgail.episode import End, Episode
from mgail.errors import InputError
from tests.amgail.demos.examples import LENGTHS, assert_same, episodes, flat, refusal

ENDS = (End.TERMINATED, End.TIME_LIMIT, End.CUT)


def varied(seed):
    """Episodes with every mix of what an episode may lack."""
    rng = np.random.default_rng(seed)
    made = []
    for _ in range(6):
        steps = int(rng.integers(1, 5))
        observed = steps + int(rng.integers(2))
        poses = rng.normal(size=(observed, rng.integers(2, 4)))
        poses[rng.random(observed) < 0.3] = np.nan
        made.append(
            Episode(
                observations=rng.normal(size=(observed, 3)),
                actions=rng.normal(size=(steps, 2)),
                rewards=rng.normal(size=steps) if rng.random() < 0.6 else None,
                end=ENDS[rng.integers(3)],
                from_reset=bool(rng.integers(2)),
                poses=poses if rng.random() < 0.5 else None,
                lost_reward=float(rng.normal()) if rng.random() < 0.5 else None,
                success=(None, False, True)[rng.integers(3)],
                score=float(rng.normal()) if rng.random() < 0.5 else None,
                name=(None, "7", "Prüfung 2")[rng.integers(3)],
            )
        )
    return made


@pytest.mark.parametrize("outcomes", [False, True])
def test_either_flag_ends_an_episode_and_the_tail_is_cut(outcomes):
    found = Demonstrations.from_arrays(**flat(ENDS, outcomes))
    assert_same(found.episodes, episodes(ENDS, outcomes))
    assert (found.steps, found.has_rewards) == (sum(LENGTHS), True)


def test_flags_and_rewards_may_be_columns():
    arrays = {name: values.reshape(len(values), -1).astype(float) for name, values in flat(ENDS).items()}
    assert_same(Demonstrations.from_arrays(**arrays).episodes, episodes(ENDS))


def test_each_episode_may_bring_its_last_observation():
    arrays = flat(ENDS, outcomes=False) | {"observations": np.vstack([each.observations for each in episodes()])}
    assert_same(Demonstrations.from_arrays(**arrays).episodes, episodes(ENDS))


def test_one_extra_observation_belongs_to_the_last_episode():
    arrays = flat(outcomes=False)
    arrays["observations"] = np.vstack([arrays["observations"], np.ones(4)])
    assert [len(each.observations) for each in Demonstrations.from_arrays(**arrays).episodes] == [4, 6, 4]


def test_an_unmarked_break_cuts_but_rounding_does_not():
    ends = (End.CUT, End.TERMINATED, End.TERMINATED)
    arrays = flat(ends)
    arrays["next_observations"][1] *= 1 + 2e-7
    assert_same(Demonstrations.from_arrays(**arrays).episodes, episodes(ends))


def test_rows_without_marks_are_one_piece():
    found = Demonstrations.from_arrays(np.ones((5, 2)), [0, 1, 1, 0, 1])
    (piece,) = found.episodes
    assert (piece.end, piece.whole, piece.actions.shape, found.has_rewards) == (End.CUT, False, (5, 1), False)


def test_the_pose_after_the_last_step_is_unknown():
    poses = Demonstrations.from_arrays(**flat(), qpos=np.ones((13, 2)), qvel=np.zeros((13, 1))).episodes[0].poses
    np.testing.assert_array_equal(poses, [[1, 1, 0]] * 4 + [[np.nan] * 3])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rewards": np.ones(12)}, "rewards have 12 rows; expected 13"),
        ({"rewards": np.ones((13, 2))}, "rewards have 2 values in a row; expected 1"),
        ({"rewards": [0] * 5 + [np.nan] * 8}, "episode 1: its rewards hold nan at step 1"),
        ({"observations": np.ones((15, 4))}, "observations have 15 rows; expected 13 or 14 or 16"),
        ({"next_observations": np.ones((13, 5))}, r"next_observations have shape \(13, 5\); expected \(13, 4\)"),
        ({"terminals": np.arange(13)}, "terminals hold 2 at row 2; expected 0 or 1"),
        ({"actions": []}, "actions are empty"),
        ({"actions": ["left"] * 13}, "actions are not a table of numbers"),
    ],
)
def test_bad_arrays_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        Demonstrations.from_arrays(**flat() | change)


def test_a_set_needs_an_episode():
    with pytest.raises(InputError, match="no episodes"):
        Demonstrations([])


def test_an_unfinished_episode_is_cut():
    assert Demonstrations(episodes((End.NONE,) * 3)).episodes[0].end == End.CUT


@pytest.mark.parametrize("seed", range(20))
def test_saving_keeps_everything(tmp_path, seed):
    original = Demonstrations(varied(seed))
    original.save(tmp_path / "demos")
    found = load(tmp_path / "demos")
    assert_same(found.episodes, original.episodes)
    assert found.fingerprint() == original.fingerprint()


def test_a_saved_file_has_the_flat_layout(tmp_path):
    Demonstrations(episodes(ENDS)).save(tmp_path / "demos.npz")
    with np.load(tmp_path / "demos.npz") as arrays:
        for name, expected in flat(ENDS, outcomes=False).items():
            np.testing.assert_array_equal(arrays[name], expected)


def test_a_file_of_version_1_still_opens():
    first, second = load(Path(__file__).with_name("version1.npz")).episodes
    poses = [[0, 1], [np.nan, np.nan], [4, 5]]
    assert_same(
        [first], [Episode([[0, 1], [2, 3], [4, 5]], [[0.5], [-0.5]], [1, 2], End.TERMINATED, True, poses, 0.25)]
    )
    assert_same([second], [Episode([[6, 7]], [[1]], None, End.CUT, from_reset=False)])


def test_a_later_version_is_refused(tmp_path):
    np.savez(tmp_path / "new.npz", **flat(), format_version=2)
    assert "format version 2" in refusal(tmp_path / "new.npz")


def test_the_fingerprint_sees_every_part():
    base = vars(episodes()[0])
    changes = [{name: base[name] + 1} for name in ("observations", "actions", "rewards")]
    changes += [{}, {"end": End.CUT}, {"from_reset": False}, {"lost_reward": 0.0}, {"poses": np.ones((5, 2))}]
    changes += [{"score": 0.0}, *({"rewards": None, "success": success} for success in (None, False, True))]
    assert len({Demonstrations([Episode(**base | change)]).fingerprint() for change in changes}) == len(changes)
