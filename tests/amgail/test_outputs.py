import errno

import pytest

from amgail import InputError, TrainingError
from amgail.outputs import new_output


def test_it_makes_the_folders_and_leaves_only_the_file(tmp_path):
    with new_output(tmp_path / "a" / "b.txt", overwrite=False) as draft:
        draft.write_text("new")
    assert [(each.name, each.read_text()) for each in (tmp_path / "a").iterdir()] == [("b.txt", "new")]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(TrainingError, match="No space"), new_output(tmp_path / "a", overwrite=True) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(InputError, match="exists"), new_output(tmp_path / "a", overwrite=False) as draft:
        draft.write_text("new")
        (tmp_path / "a").write_text("theirs")
    assert (tmp_path / "a").read_text() == "theirs"


@pytest.mark.parametrize(("name", "message"), [(".", "never replaced"), ("file/a", "Cannot write")])
def test_an_unusable_place_is_refused_before_the_work(name, message, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=message):
        new_output(tmp_path / name, overwrite=True).__enter__()


def test_an_input_is_never_replaced(tmp_path):
    (tmp_path / "demos").mkdir()
    (tmp_path / "demos" / "a.npz").write_text("mine")
    (tmp_path / "link").symlink_to("demos")
    for source in "demos", "link/a.npz":
        with pytest.raises(InputError, match="is read by this command"):
            new_output(tmp_path / "demos" / "a.npz", True, ["tier1", tmp_path / source]).__enter__()
