"""Where episodes end, from flags that are named, set or placed in the ways that real files have them."""

import numpy as np
import pytest

from amgail.demos import fit, load, without_environment
from tests.amgail.demos.examples import environment, outline, raised, refusal, walk, without

PLAIN = without(walk([6, 4, 6]), "next_observations")
FELL, TIMED_OUT, ENDED = raised(16, 9), raised(16, 5, 15), raised(16, 5, 9, 15)
IDS = np.repeat([7, 8, 9], [6, 4, 6])


def fitted(path):
    return outline(fit(load(path), environment(), False))


@pytest.mark.parametrize(
    "marks",
    [
        {"terminations": FELL, "truncations": TIMED_OUT},
        {"terminated": FELL, "infos/TimeLimit.truncated": TIMED_OUT},
        {"dones": ENDED, "truncated": TIMED_OUT},
        {"done": ENDED, "terminal": FELL},
        {"is_last": ENDED, "is_terminal": FELL},
        {"masks": ~FELL, "dones_float": ENDED},
        {"episode_index": IDS, "terminated": FELL},
        {"traj_id": IDS.astype(str), "isTerminal": FELL},
        {"is_first": np.roll(ENDED, 1), "is_terminal": FELL},
        {"episode_ends": [6, 10, 16], "terminals": FELL},
        {"traj_lengths": [6, 4, 6], "terminals": FELL},
        {"step": np.r_[0:6, 0:4, 0:6], "terminals": FELL},
        {"episode_terminals": ENDED, "terminals": FELL | raised(16, 2)},
    ],
    ids=" ".join,
)
def test_marks_under_common_names(npz, marks):
    assert outline(load(npz(PLAIN | marks)).episodes) == "6T 4F 6T"


@pytest.mark.parametrize("name", ["reward", "rews", "Reward (m)", "next.reward"])
def test_rewards_under_common_names(npz, name):
    assert load(npz(without(PLAIN, "rewards") | {name: np.ones(16)})).episodes[0].total_reward == 16


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("reward_total", "reward"),
        ("lap_finished", "done"),
        ("take", "episode"),
        ("d", "done"),
        ("sample", "time"),
        ("outcome", "success"),
        ("discount", "masks"),
    ],
)
def test_a_column_that_might_be_a_mark_is_not_dropped_quietly(npz, caplog, name, hint):
    load(npz(without(PLAIN, "rewards") | {name: ENDED}))
    assert f"If {name} is each step's `{hint}`" in caplog.text


def test_a_mark_that_could_be_a_start_or_an_end_is_refused(npz):
    assert "its column step_type may mark where" in refusal(npz(PLAIN, step_type=1 + ENDED))
    assert "its column reset may mark where episodes start or end" in refusal(npz(PLAIN, reset=ENDED, terminals=FELL))


def test_facts_about_the_file_are_not_columns(npz):
    assert outline(load(npz(PLAIN, env_id="Hopper-v5", steps=16)).episodes) == "16C"
    found = load(npz(PLAIN, episode_lengths=[6, 4, 6], episode_ids=[7, 8, 9]))
    assert [each.name for each in found.episodes] == ["7", "8", "9"]


@pytest.mark.parametrize("ids", [{}, {"episode": IDS}])
def test_a_flag_that_stays_on_ends_one_episode(npz, ids):
    assert outline(load(npz(PLAIN | ids, done=raised(16, 3, 4, 5, 8, 9, 14, 15))).episodes) == "6F 4F 6F"


def test_an_episode_may_have_one_step(npz):
    arrays = without(walk([8, 1, 1, 8]), "next_observations")
    assert outline(load(npz(arrays, terminals=raised(18, 7, 8, 9, 17))).episodes) == "8F 1F 1F 8F"


@pytest.mark.parametrize("dropped", ["next_observations", "nothing"])
def test_antmaze_goes_on_at_its_goal(npz, dropped):
    at_goal = raised(60, 12, 13, 14, 17, 50, 57, 58, 59)
    arrays = without(walk([20] * 3), dropped) | {"rewards": at_goal, "terminals": at_goal}
    assert outline(load(npz(arrays, timeouts=raised(60, 19, 39, 59))).episodes) == "20T 20T 20T"


@pytest.mark.parametrize("round_off", [np.float16, lambda values: values.round(2)])
def test_next_observations_of_another_precision_show_only_real_breaks(npz, round_off):
    arrays = walk([20, 12, 20])
    arrays["next_observations"] = round_off(arrays["next_observations"])
    assert outline(load(npz(arrays, timeouts=raised(52, 19, 51))).episodes) == "20T 12C 20T"


def test_a_last_next_observation_that_is_the_following_reset_is_left_out(npz):
    following = np.roll(PLAIN["observations"], -1, axis=0)
    found = load(npz(PLAIN, next_observations=following, terminals=FELL, timeouts=TIMED_OUT)).episodes
    assert outline(found) == "6T 4F 6T"
    assert [len(each.observations) for each in found] == [6, 4, 6]


@pytest.mark.parametrize("dropped", ["next_observations", "nothing"])
@pytest.mark.parametrize(
    ("lengths", "flags", "expected"),
    [
        ([20] * 5, {}, "20T 20T 20T 20T 20T"),
        ([20] * 5, {"terminals": raised(100)}, "20T 20T 20T 20T 20T"),
        ([20, 7, 20, 20, 5], {"terminals": raised(72, 26)}, "20T 7F 20T 20T 5C"),
        ([20] * 3, {"timeouts": raised(60, 4, 19, 29, 39, 59)}, "20T 20T 20T"),
        ([7, 16, 9, 15], {"terminals": raised(47, 6, 22, 31, 46), "timeouts": raised(47, 19, 39)}, "7F 16F 9F 15F"),
        ([20, 20, 8], {"timeouts": raised(48, 19, 39, 47)}, "20T 20T 8C"),
        ([5, 8], {"terminals": raised(13, 4), "timeouts": raised(13, 12)}, "5F 8T"),
        # A person may take longer than the task allows, or stop early.
        ([27, 40, 23], {"timeouts": raised(90, 26, 66, 89)}, "27T 40T 23T"),
        ([27, 40, 23], {"terminals": raised(90, 26, 66, 89)}, "27F 40F 23F"),
        ([12, 8, 20, 9], {"timeouts": raised(49, 11, 19, 39, 48)}, "12T 8T 20T 9T"),
        ([20, 9, 30], {"episode": np.repeat([0, 1, 2], [20, 9, 30])}, "20T 9F 30F"),
    ],
)
def test_the_time_limit_settles_the_ends(npz, dropped, lengths, flags, expected):
    assert fitted(npz(without(walk(lengths), dropped) | flags)) == expected


def test_a_time_out_at_the_limit_stands_even_where_the_next_episode_starts(npz):
    arrays = walk([20, 40, 7]) | {"timeouts": raised(67, 19, 39, 59), "terminals": raised(67, 66)}
    assert outline(load(npz(arrays)).episodes) == "20T 20T 20T 7F"


def test_a_small_reset_shows_after_an_episode_has_come_to_rest(npz):
    settling = 0.7 ** np.arange(20)[:, None] * np.ones(3)
    falling = np.arange(5)[:, None] * np.full(3, 3)
    observations = np.vstack([settling, -settling, falling + 1, settling, falling + 1])
    assert (
        fitted(npz(observations=observations, actions=np.ones(70), terminals=raised(70, 44, 69))) == "20T 20T 5F 20T 5F"
    )


def test_unmarked_resets_elsewhere_are_not_put_at_the_time_limit(npz):
    assert fitted(npz(without(walk([333, 667]), "next_observations"))) == "1000C"


def test_d4rls_qlearning_form_lacks_each_step_that_timed_out(npz):
    arrays = walk([20, 20, 7, 20]) | {"terminals": raised(67, 46)}
    arrays["next_observations"] = np.roll(arrays["observations"], -1, axis=0)
    path = npz({name: np.delete(values, [19, 39, 66], axis=0) for name, values in arrays.items()})
    assert fitted(path) == outline(without_environment(load(path))) == "19T 19T 7F 19T"
    assert len(load(path).episodes[2].observations) == 7


def test_d3rlpys_cut_off_tail_is_partial(npz):
    arrays = without(walk([6, 6, 4]), "next_observations")
    assert outline(load(npz(arrays, episode_terminals=raised(16, 5, 11, 15))).episodes) == "6T 6T 4C"


def stacked(arrays, count):
    return {name: values.reshape(count, -1, *values.shape[1:]) for name, values in arrays.items()}


@pytest.mark.parametrize("dropped", ["rewards", "nothing"])
@pytest.mark.parametrize("steps_first", [False, True])
def test_an_axis_for_the_episodes(npz, dropped, steps_first):
    arrays = without(walk([9] * 3), dropped, "next_observations")
    given = {name: values.swapaxes(0, 1) if steps_first else values for name, values in stacked(arrays, 3).items()}
    found = load(npz(given)).episodes
    assert outline(found) == "9T 9T 9T"
    np.testing.assert_array_equal(found[1].observations, np.float32(arrays["observations"][9:18]))


def test_stacked_episodes_may_bring_their_last_observation(npz):
    observations = stacked(walk([7, 7]), 2)["observations"]
    found = load(npz(observations=observations, actions=np.ones((2, 6, 1)))).episodes
    np.testing.assert_array_equal(found[0].observations, np.float32(observations[0]))


@pytest.mark.parametrize(
    ("filler", "marks"),
    [(0, {}), (np.nan, {}), (0, {"dones": raised(18, 5, 9, 17)}), (7, {"dones": raised(18, 5, 9, 10, 11, 17)})],
)
def test_padding_is_left_out(npz, filler, marks):
    padded = {name: np.insert(values, [10, 10], filler, axis=0) for name, values in PLAIN.items()}
    found = load(npz(stacked(padded | marks, 3))).episodes
    assert [(each.total_reward, each.whole) for each in found] == [(6, True), (4, True), (6, True)]


def test_a_matrix_in_each_row_is_flattened_unless_it_could_be_an_episode(npz):
    arrays = {"observations": np.ones((5, 2, 3)), "actions": np.ones((5, 2))}
    assert load(npz(arrays, terminals=raised(5, 4))).observation_size == 6
    assert "could be 5 steps or 5 episodes" in refusal(npz(arrays))


def test_rewards_that_are_all_zero_are_none(npz, caplog):
    assert not load(npz(PLAIN, rewards=np.zeros(16), dones=ENDED)).has_rewards
    assert caplog.text.count("rewards are all zero") == 1
    assert [each.total_reward for each in load(npz(PLAIN, rewards=FELL, dones=ENDED)).episodes] == [0, 1, 0]
