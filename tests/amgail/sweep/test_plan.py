import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amgail.settings import resolve
from amgail.sweep.names import run_name
from amgail.sweep.plan import plan
from amgail.sweep.syntax import parse_axes, parse_rule, parse_values
from mgail.errors import InputError


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("seed", "0..2, 7", [0, 1, 2, 7]),
        ("quirks", "true,false", [True, False]),
        ("max_env_steps", "none,500", [None, 500]),
        ("d_size", "200,100", [(200, 100)]),
        ("d_size", "[200,100],[64, 64]", [(200, 100), (64, 64)]),
        ("demos", "tier1,[a.npz,b.npz]", [("tier1",), ("a.npz", "b.npz")]),
        ("demos", '"a,[b.npz",../1..2', [("a,[b.npz",), ("../1..2",)]),
        ("env_kwargs", '{"a": [1, 2], "b": "}\\","},{}', ['{"a": [1, 2], "b": "}\\","}', "{}"]),
    ],
)
def test_values(name, text, values):
    assert parse_values(name, text) == values


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (lambda text: plan(parse_axes(text)), "sed=1", "Did you mean seed"),
        (parse_rule, "sed=1 then gamma=0.5", "Did you mean seed"),
        (parse_axes, "seed=4..0", "must count upward"),
        (parse_axes, "seed=0..99999999999", "at most 100,000"),
        (parse_axes, "seed=1, 2", "Cannot read"),
        (parse_axes, "d_size=[1,2", "do not match"),
        (parse_rule, "seed=1 gamma=0.5", "lacks 'then'"),
        (parse_rule, "seed=1 then", "Cannot read"),
    ],
)
def test_bad_text_is_refused(parse, text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_also_changes_one_thing_at_a_time_and_repeats_nothing():
    runs = plan(parse_axes("seed=1,0"), [parse_axes("gamma=0.5,0.99"), parse_axes("temp=2")])
    cells = [(0.99, 1), (0.5, 1), (0.99, 2)]
    found = [(run.seed, run.for_learner().gamma, run.for_learner().temp) for run in runs]
    assert found == [(seed, *cell) for seed in (0, 1) for cell in cells]


def test_when_changes_the_matching_runs_and_sees_defaults():
    rule = parse_rule("algorithm=amgail recipe=upstream then replace_expert_interval=5,50")
    runs = plan(parse_axes("algorithm=mgail,amgail"), when=[rule])
    assert [run.in_use().get("replace_expert_interval") for run in runs] == [None, 5, 50]


def test_a_bad_combination_is_named():
    with pytest.raises(InputError, match=r"no effect .* algorithm=mgail replace_expert_interval=5"):
        plan(parse_axes("algorithm=amgail,mgail replace_expert_interval=5"))


def test_a_huge_product_is_refused():
    with pytest.raises(InputError, match="1,000,000 runs"):
        plan(parse_axes("seed=1..1000 batch_size=1..1000"))


def test_a_name_says_what_is_special_and_follows_from_the_settings():
    base = {"env": "Hopper-v5", "demos": ("data/walk.npz",), "gamma": 0.9, "seed": 3}
    name = run_name(resolve(**base))
    assert re.fullmatch(r"Hopper-v5_walk_amgail_upstream_gamma-0\.9_seed3_[0-9a-f]{8}", name)
    assert run_name(resolve(**base, target_return=2500, checkpoint_seconds=1)) == name
    assert run_name(resolve(**{**base, "demos": ("other/walk.npz",)})) != name


@given(st.text(min_size=1, max_size=300), st.text(max_size=300))
def test_a_name_is_safe_whatever_it_is_made_of(env, source):
    name = run_name(resolve(env=env, demos=(source,), env_kwargs='{"a": "' + "../x" * 100 + '"}'))
    assert re.fullmatch(r"[A-Za-z0-9_+][A-Za-z0-9_.+-]{0,229}", name)
    assert Path(name).name == name


def test_when_matches_the_values_that_a_task_fills_in():
    rule = parse_rule("target_return=2500 then gamma=0.5")
    runs = plan({"env": ["Hopper-v5", "HalfCheetah-v5"]}, when=[rule])
    assert [run.in_use()["gamma"] for run in runs] == [0.5, 0.99]
