import numpy as np
import pytest


@pytest.fixture
def npz(tmp_path):
    def write(arrays=(), **more):
        np.savez(tmp_path / "demos.npz", **dict(arrays) | more)
        return tmp_path / "demos.npz"

    return write


@pytest.fixture
def csv(tmp_path):
    def write(header, rows, name="log.csv"):
        """`rows` are separated by spaces, or are a list."""
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join([header, *(rows.split() if isinstance(rows, str) else rows)]) + "\n")
        return tmp_path / name

    return write
