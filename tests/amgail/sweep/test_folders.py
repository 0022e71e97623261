from amgail.sweep.folders import Mirror, read_files


def test_only_what_the_run_changed_is_written_or_removed(tmp_path):
    for name in ("notes", "checkpoint-1", "metrics"):
        (tmp_path / name).write_text("sent")
    mirror = Mirror(tmp_path, read_files(tmp_path))
    for name in ("notes", "plot"):
        (tmp_path / name).write_text("mine")
    mirror.update({"notes": b"sent", "checkpoint-2": b"new", "metrics": b"new"})
    assert read_files(tmp_path) == {"notes": b"mine", "plot": b"mine", "checkpoint-2": b"new", "metrics": b"new"}
