import contextlib
from pathlib import Path

import pytest
from absl import flags

from amgail.algorithms.table import ALGORITHMS, RECIPES
from amgail.run_scripts import common
from amgail.runs import flagfile
from amgail.runs.run_folder import stored_settings
from amgail.settings import read_flagfile, resolve
from mgail.errors import InputError
from mgail.files import write_text


def assert_reruns(settings, path):
    write_text(path, flagfile.dumps(settings))
    values = flags.FlagValues()
    common.define_settings(values)
    values(["train", f"--flagfile={path}"])
    assert resolve(**common.given_settings(values)) == settings
    assert resolve(**read_flagfile(path)) == settings


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_absl_reads_back_the_same_run(tmp_path, recipe, algorithm):
    settings = resolve(env="Hopper-v5", demos=["tier2"], recipe=recipe, algorithm=algorithm, target_return=None)
    assert_reruns(settings, tmp_path / "flags.cfg")


@pytest.mark.parametrize("name", ["a b", "a,b", 'a"b', "a'b", "#a", "a=b", "--a", "$HOME `a`", "é 示範", "a\\b", " a"])
def test_odd_relative_paths_are_found_from_another_directory(tmp_path, name):
    (tmp_path / name).touch()
    with contextlib.chdir(tmp_path):
        settings = flagfile.portable(resolve(demos=[name, name]))
    assert settings.demos == (str(tmp_path / name),) * 2
    assert_reruns(settings, tmp_path / "flags.cfg")


def test_tiers_and_minari_ids_are_not_paths(tmp_path):
    with contextlib.chdir(tmp_path):
        Path("tier1").mkdir()
        assert flagfile.portable(resolve(demos=["tier1", "hopper/expert-v0"])).demos == ("tier1", "hopper/expert-v0")


def test_json_of_several_lines_is_kept_on_one(tmp_path):
    settings = flagfile.portable(resolve(env_kwargs='{\n  "name": "a\\nb"\n}\n'))
    assert settings.env_kwargs == '{"name": "a\\nb"}'
    assert_reruns(settings, tmp_path / "flags.cfg")


@pytest.mark.parametrize("name", ["a\n--seed=1", "a\rb", "a ", "a\udcff"])
def test_a_name_that_absl_would_misread_is_refused(name):
    with pytest.raises(InputError, match=r"demos=.* cannot be kept in the run's flagfile"):
        flagfile.dumps(resolve(demos=[name]))


def test_an_edited_file_may_have_comments_but_only_settings(tmp_path):
    path = tmp_path / "flags.cfg"
    path.write_text("# longer\n\n--n_train_iters=7 \n")
    assert read_flagfile(path) == {"n_train_iters": 7}
    path.write_text("--sede=1\n")
    with pytest.raises(InputError, match="--sede=1"):
        stored_settings(tmp_path)
