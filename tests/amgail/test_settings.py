import pytest

from amgail.algorithms.table import ALGORITHMS, RECIPES
from amgail.settings import from_text, resolve, to_text
from mgail.config import Config
from mgail.errors import InputError


def test_with_no_task_and_no_recipe_every_setting_is_upstreams():
    settings = resolve()
    assert vars(settings.for_learner()) == {**vars(Config()), "replace_expert_interval": 15}
    assert settings.algorithm == "amgail"


def test_the_task_gives_way_to_the_recipe_and_the_recipe_to_the_user():
    layers = [{}, {"env": "Hopper-v5"}, {"env": "Hopper-v5", "recipe": "tuned"}]
    assert [resolve(**given).test_interval for given in layers] == [1000, 400, 200]
    assert resolve(**layers[2], test_interval=1000).test_interval == 1000
    assert resolve(**layers[2]).target_return == 2500


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_settings_survive_being_written_as_text(recipe, algorithm):
    settings = resolve(env="Hopper-v5", demos=("a,b.npz", "tier1"), recipe=recipe, algorithm=algorithm)
    assert resolve(**{name: from_text(name, to_text(value)) for name, value in settings.in_use().items()}) == settings


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"gama": 0.9}, "Did you mean gamma"),
        ({"gamma": 1.5}, "gamma must be at most 1"),
        ({"p_lr": float("nan")}, "p_lr must be a finite number"),
        ({"seed": 1.5}, "seed must be a whole number"),
        ({"d_size": (1, 2, 3)}, "d_size must be a list of 2"),
        ({"recipe": "best"}, "one of upstream, tuned"),
        ({"env_kwargs": "g=1"}, "JSON object"),
        ({"stop_when_solved": True}, "needs a target_return"),
        ({"clone_steps": 10}, "clone_steps needs recipe=tuned"),
        ({"recipe": "tuned", "noise_intensity": 3}, "needs recipe=upstream"),
        ({"recipe": "tuned", "algorithm": "mgail", "reward_weight": 1}, "no effect under algorithm=mgail"),
        ({"algorithm": "bc", "p_lr": 0.1}, "p_lr has no effect under algorithm=bc"),
        ({"recipe": "tuned", "batch_size": 1}, "at least 2"),
        ({"algorithm": "bc", "gamma": 1.5}, "gamma must be at most 1"),
        ({"algorithm": "sac"}, "one of mgail, .* or your own as module:name"),
        ({"algorithm": "bc", "clone_steps": 0}, "needs clone_steps above 0"),
    ],
)
def test_a_bad_setting_is_refused_by_name(given, message):
    with pytest.raises(InputError, match=message):
        resolve(**given)


def test_a_learner_gets_no_setting_of_another_algorithm():
    gail = vars(resolve(algorithm="gail").for_learner())
    assert {"ppo_clip", "seed"} <= gail.keys()
    assert not {"n_codes", "fm_lr", "critic_lr", "env"} & gail.keys()


@pytest.mark.parametrize(("algorithm", "given"), [("bc", {"prep_time": 7}), ("mgail", {"replace_expert_interval": 15})])
def test_a_sweep_can_give_one_value_to_algorithms_that_do_not_read_it(algorithm, given):
    assert resolve(algorithm=algorithm, **given) == resolve(algorithm=algorithm)
