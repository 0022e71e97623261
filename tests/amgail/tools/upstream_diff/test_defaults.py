import pytest

from amgail.settings import FIELDS
from amgail.tools.upstream_diff.defaults import Verdict, compare_defaults
from amgail.tools.upstream_diff.notes import SETTINGS
from amgail.tools.upstream_diff.source import read_folder

FORK = """
class Environment:
    def __init__(self, label):
        self.label = label
        self.lanes = 4

    def _train_params(self):
        self.gamma = 0.5
        self.batch_size = 3
        self.batch_size = 7e1
        self.p_size = [0x64, 50]
        self.d_size = [8, 8]
        self.fm_lr = self.d_lr = 0.001
        self.p_lr = halve(1)
        self.temp = 1
        if self.lanes:
            self.temp = 2
        self.n_steps_train, self.n_steps_test = 10, 1000
        self.vis_flag = False
        self.expert_data = "walks.bin"
        self.save_models = False
        self.test_interval = 7
"""


@pytest.fixture
def rows(checkout):
    return {row.name: row for row in compare_defaults(read_folder(checkout(environment=FORK)))}


def test_values_are_compared_however_they_are_written(rows):
    def names(verdict):
        return {name for name, row in rows.items() if row.verdict == verdict}

    assert names(Verdict.SAME) == {"batch_size", "p_size", "d_lr", "vis_flag"}
    assert names(Verdict.DIFFERENT) == {"gamma", "d_size", "fm_lr", "expert_data", "test_interval"}
    assert names(Verdict.COMPUTED) == {"p_lr", "temp", "n_steps_train", "n_steps_test"}
    assert names(Verdict.UPSTREAM_ONLY) == {"lanes", "save_models"}
    assert {"seed", "prep_time"} <= names(Verdict.OURS_ONLY)


def test_differences_come_first_with_both_values(rows):
    assert next(iter(rows.values()))[:3] == ("gamma", "0.5", "0.99")


def test_a_setting_with_another_name_is_listed_once(rows):
    assert rows["vis_flag"].ours == "--render=false"
    assert "render" not in rows
    assert "--run_dir" in rows["save_models"].note


def test_says_where_a_task_overrides_the_default(rows):
    assert "100 on InvertedPendulum-v5" in rows["test_interval"].note


def test_every_successor_is_a_setting():
    assert {each.setting for each in SETTINGS.values()} - {None} <= FIELDS.keys()
