"""Logs with their own names for columns, and marks for episodes."""

import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete

from amgail.demos import Demonstrations, fit, load
from mgail.errors import InputError
from tests.amgail.demos.examples import environment, outline, refusal

SPACE = Dict({"pos": Box(0, 1, (2,)), "vel": Box(-5, 5, (2,)), "goal": Box(0, 1, (1,))})


def first_observation(path, **options):
    return load(path, **options).episodes[0].observations[0].tolist()


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [("b,a", [2, 1]), (["q*", "A"], [5, 4, 3, 1]), ("p_?", [7, 6]), ("v[1:],v[0]", [9, 10, 8])],
)
def test_names_and_patterns_choose_columns_in_order(csv, patterns, expected):
    path = csv("a,b,q10,q2,q1,p_y,p_x,v,u", ['1,2,3,4,5,6,7,"[8, 9, 10]",0'])
    assert first_observation(path, observation_columns=patterns, action_columns="u") == expected


def test_a_refusal_lists_the_columns_and_the_flag(csv):
    path = csv("time,obs_0,fx,fz", "0,1,2,3")
    assert "its columns are time, obs_0, fx, fz. Add --action_columns=" in refusal(path)
    assert "--action_columns names fy, which it lacks" in refusal(path, action_columns="fx,fy")


def test_a_rigs_state_column_is_not_taken_for_the_observation(csv):
    assert "Add --observation_columns" in refusal(csv("state,x,fx", "3,1,1"), action_columns="fx")


def test_a_choice_that_no_source_can_honour_is_refused(csv):
    with pytest.raises(InputError, match="--filter_key does not apply"):
        load(csv("obs,action", "1,2"), filter_key="train")


@pytest.mark.parametrize("spelling", ["{}_x {}_z", "{}.0 {}.1", "{}[0] {}[1]", "obs/{}X obs/{}Y"])
def test_columns_named_after_a_dicts_keys_need_no_flag(csv, spelling):
    pos, vel = (spelling.format(key, key).split() for key in ("pos", "vel"))
    path = csv(",".join([*pos, *vel[::-1], "goal", "action"]), "1,2,4,3,0,9")
    assert first_observation(path, observation_space=SPACE) == [0, 1, 2, 3, 4]


def test_columns_named_after_keys_are_reordered_for_the_environment(csv):
    found = load(csv("pos_x,pos_z,vel_x,vel_z,goal,action", ".1,.2,3,4,0,1"), observation_columns="pos*,vel*,goal")
    np.testing.assert_allclose(fit(found, environment(SPACE), False)[0].observations, [[0, 0.1, 0.2, 3, 4]])


def test_a_discrete_key_becomes_one_hot_and_a_wrong_count_is_refused(csv):
    space = Dict({"mode": Discrete(3, start=1), "pos": Box(0, 1, (1,))})
    assert first_observation(csv("pos,mode,action", "0.5,2,1"), observation_space=space) == [0, 1, 0, 0.5]
    message = refusal(csv("pos_x,pos_z,mode,action", "0,0,2,1"), observation_space=space)
    assert "pos_x, pos_z for the observation's pos; expected 1" in message


@pytest.mark.parametrize(
    "cell", ['"[1.5, -2]"', "[1.5 -2. ]", '"(1.5, -2)"', '"[ 1.5\n -2.0]"', '"[np.float32(1.5), np.float32(-2.0)]"']
)
def test_a_cell_may_be_a_list(csv, cell):
    found = load(csv("obs,note,action", [f'{cell},"a, b",[3]'] * 3)).episodes[0]
    assert (found.observations.tolist(), found.actions.tolist()) == ([[1.5, -2]] * 3, [[3]] * 3)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (['"[1, 2]",[3]', '"[1, 2]",[3]', '[1],"[2, 3]"'], "line 4, column obs lists 1 value(s); expected 2"),
        (["[1, 2],[3]"], "a list needs quotes"),
        (["(0.5),1"], "holds '(0.5)'"),
    ],
)
def test_a_bad_list_is_refused(csv, rows, message):
    assert message in refusal(csv("obs,action", rows))


def test_a_spreadsheets_total_is_not_an_episode(csv):
    assert "line 3 holds the Total" in refusal(csv("episode,obs,action", "0,1,1 Total,1,1"))


@pytest.mark.parametrize(
    "marks", ["1,1,1 0,0,0", ",,1 ,,0", "0,1,1 0,0,0", "0,0,1 0,1,0", "0,1,0 0,0,0", "yes,, FALSE,,"]
)
def test_success_is_one_mark_for_each_episode(csv, marks):
    rows = [f"{index},1,1,{mark}" for index, each in enumerate(marks.split()) for mark in each.split(",")]
    found = load(csv("episode,obs,action,success", rows))
    assert [(each.success, each.rewards) for each in found.episodes] == [(True, None), (False, None)]


@pytest.mark.parametrize("marks", ["4,4,4 0,0,0", ",,4 ,,0", "0,0,4 0,0,0", "4,0,0 0,0,0", "1,2,4 1,1,0"])
def test_a_score_is_never_summed(csv, marks):
    rows = [f"run {index},1,1,{mark}" for index, each in enumerate(marks.split()) for mark in each.split(",")]
    found = load(csv("trial,obs,action,grade", rows), score_column="grade").episodes
    assert [(each.name, each.score, each.rewards) for each in found] == [("run 0", 4, None), ("run 1", 0, None)]


def test_arrays_may_have_a_mark_for_each_episode():
    found = Demonstrations.from_arrays(np.ones(3), [0, 2, 1], episode=["a", "a", "b"], success=[1, 0], score=[5, 2])
    assert [(each.name, each.success, each.score) for each in found.episodes] == [("a", True, 5), ("b", False, 2)]
    assert found.discrete_actions
    assert not Demonstrations.from_arrays(np.ones(2), [0, 0.5]).discrete_actions


def test_a_folder_or_a_list_has_a_file_for_each_episode(csv, tmp_path):
    options = {"observation_columns": "j*", "action_columns": "u"}
    paths = [
        csv("ja,jb,u,reward", "1,2,0,0 1,2,0,0", "runs/ep2.csv"),
        csv("u,jb,ja,reward", "0,2,1,1", "runs/ep10.csv"),
    ]
    (tmp_path / "runs" / "._ep2.csv").write_bytes(b"\0")
    for source in (tmp_path / "runs", paths):
        found = load(source, **options).episodes
        assert outline(found) == "2F 1F"
        assert [(each.name, each.total_reward) for each in found] == [("ep2", 0), ("ep10", 1)]
        assert found[1].observations.tolist() == [[1, 2]]
    csv("ja,jc,u,reward", "1,2,0,0", "runs/ep11.csv")
    assert "ep11 has ja, jc; expected ja, jb" in refusal(tmp_path / "runs", **options)


def test_a_pattern_leaves_the_ids_and_labels_alone(tmp_path):
    (path := tmp_path / "log.csv").write_text("trial,theta,speed,stars,success,u\n1,2,3,4,1,5\n2,6,7,2,0,8\n")
    found = load(path, observation_columns="t*,s*", action_columns="u", score_column="stars")
    assert found.observation_names == ("theta", "speed")
    assert [(each.name, each.success, each.score) for each in found.episodes] == [("1", True, 4), ("2", False, 2)]
    assert load(path, observation_columns="speed,success", action_columns="u").observation_size == 2


def test_patterns_that_would_observe_the_action_are_refused(tmp_path):
    (path := tmp_path / "log.csv").write_text("j1,j2,j1_cmd,j2_cmd\n1,2,3,4\n")
    assert "both match j1_cmd, j2_cmd" in refusal(path, observation_columns="j*", action_columns="*_cmd")


def test_a_success_column_of_grades_can_be_the_score(tmp_path):
    (path := tmp_path / "log.csv").write_text("trial,obs,action,success\n1,2,3,4\n2,6,7,1\n")
    assert "name it in --score_column" in refusal(path)
    found = load(path, score_column="success").episodes
    assert [(each.success, each.score) for each in found] == [(None, 4), (None, 1)]
