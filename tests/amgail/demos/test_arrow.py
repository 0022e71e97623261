import json

import pyarrow
import pytest

from amgail.demos import load
from tests.amgail.demos.examples import assert_same, episodes, refusal


@pytest.fixture
def write(tmp_path):
    def write(*shards):
        folder = tmp_path / "final.npz"
        folder.mkdir()
        names = [f"data-{index:05}-of-{len(shards):05}.arrow" for index in range(len(shards))]
        for name, rows in zip(names, shards, strict=True):
            table = pyarrow.Table.from_pylist(rows)
            with pyarrow.ipc.new_stream(folder / name, table.schema) as stream:
                stream.write_table(table, max_chunksize=1)
        (folder / "state.json").write_text(json.dumps({"_data_files": [{"filename": name} for name in names]}))
        return folder

    return write


def rows():
    return [
        {
            "obs": each.observations.tolist(),
            "acts": each.actions.tolist(),
            "infos": ["{}"] * each.length,
            "terminal": True,
            "rews": each.rewards.tolist(),
        }
        for each in episodes()
    ]


def test_shards_and_batches_join(write):
    assert_same(load(write(rows()[:2], rows()[2:])).episodes, episodes())


def test_discrete_actions_without_rewards(write):
    (episode,) = load(write([{"obs": [[0.0], [1.0], [2.0]], "acts": [1, 0]}])).episodes
    assert (episode.actions.tolist(), episode.rewards) == ([[1], [0]], None)


@pytest.mark.parametrize(
    ("observations", "message"),
    [
        ([[0.0, 1.0], [2.0]], "rows of sizes [2, 1]"),
        ([[0.0], [None]], "episode 0: its observations hold nan at step 1"),
    ],
)
def test_bad_rows_are_refused(write, observations, message):
    assert message in refusal(write([{"obs": observations, "acts": [1]}]))


def test_a_cut_off_shard_is_refused(write):
    folder = write(rows())
    (shard,) = folder.glob("*.arrow")
    shard.write_bytes(shard.read_bytes()[:-50])
    assert "cut off or damaged" in refusal(folder)
