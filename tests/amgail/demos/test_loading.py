import pickle
import sys

import h5py
import numpy as np
import pytest

from amgail.demos import load
from mgail.errors import InputError
from tests.amgail.demos.examples import assert_same, episodes, flat, refusal


def write(path, kind):
    if kind == "hdf5":
        with h5py.File(path, "w") as file:
            file.update(flat())
        return
    with path.open("wb") as file:
        np.savez(file, **flat()) if kind == "npz" else pickle.dump(flat(), file)


@pytest.mark.parametrize("kind", ["npz", "hdf5", "pickle"])
def test_the_content_tells_the_format_and_any_cut_is_noticed(tmp_path, kind):
    path = tmp_path / "misnamed.csv"
    write(path, kind)
    assert_same(load(str(path)).episodes, episodes())
    content = path.read_bytes()
    for size in np.linspace(8, len(content) - 1, 15, dtype=int):
        path.write_bytes(content[:size])
        assert "cut off or damaged" in refusal(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "git lfs pull"),
        (b"<!DOCTYPE html>\n<html></html>", "not an npz file, HDF5, Parquet or a pickle, and has no CSV header"),
    ],
)
def test_a_file_without_data_is_refused(tmp_path, content, message):
    (tmp_path / "demos.npz").write_bytes(content)
    assert message in refusal(tmp_path / "demos.npz")


def test_a_missing_file_and_an_unknown_folder_are_refused(tmp_path):
    assert "no such file or folder" in refusal(tmp_path / "tier4")
    assert "folder with neither" in refusal(tmp_path)


@pytest.mark.parametrize("sources", [[], ""])
def test_a_source_is_needed(sources):
    with pytest.raises(InputError, match="is missing"):
        load(sources)


def test_a_missing_library_names_the_extra(tmp_path, monkeypatch):
    write(tmp_path / "demos.h5", "hdf5")
    monkeypatch.delitem(sys.modules, "amgail.demos.formats.hdf5", raising=False)
    monkeypatch.setitem(sys.modules, "h5py", None)
    assert "pip install '.[formats]'" in refusal(tmp_path / "demos.h5")


def test_sources_combine_in_order(tmp_path, caplog):
    write(tmp_path / "one", "pickle")
    np.savez(tmp_path / "two.npz", observations=np.ones((2, 4)), actions=np.ones(2))
    found = load([tmp_path / "one", tmp_path / "two.npz"])
    assert [each.length for each in found.episodes] == [4, 6, 3, 2]
    assert not found.has_rewards
    assert f"no rewards in {tmp_path / 'two.npz'}" in caplog.text


def test_sources_of_different_sizes_are_refused(tmp_path):
    write(tmp_path / "one", "npz")
    np.savez(tmp_path / "two.npz", observations=np.ones((2, 5)), actions=np.ones(2))
    with pytest.raises(InputError, match=r"two\.npz: episode 0: it has observations of size 5 .* expected 4"):
        load([tmp_path / "one", tmp_path / "two.npz"])


def test_the_limit_counts_all_episodes(tmp_path, monkeypatch):
    write(tmp_path / "demos", "npz")
    monkeypatch.setattr("amgail.demos.episodes.MAX_ROWS", 9)
    assert "first 2 episodes have 10 steps; the limit is 9" in refusal(tmp_path / "demos")
