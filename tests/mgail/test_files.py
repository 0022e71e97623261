import pytest

from mgail.errors import TrainingError
from mgail.files import atomic_write, write_text


def test_the_old_file_stands_until_the_new_one_is_whole(tmp_path):
    path = tmp_path / "file"
    write_text(path, "old")
    with atomic_write(path) as file:
        file.write(b"new")
        file.flush()
        assert path.read_text() == "old"
    assert path.read_text() == "new"


def test_an_interrupted_write_leaves_only_the_old_file(tmp_path):
    path = tmp_path / "file"
    write_text(path, "old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]


def test_a_refused_write_names_the_file_and_the_cause(tmp_path):
    with pytest.raises(TrainingError, match=r"Cannot write .*missing/file: No such file"):
        write_text(tmp_path / "missing" / "file", "text")
