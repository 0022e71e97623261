import json
from types import SimpleNamespace

import pytest

from amgail.settings import resolve
from amgail.sweep.running import sweep
from tests.amgail.sweep.trouble import ENV
from tests.support import PENDULUM, TINY, short_demos


def cloning(demos, **given):
    tiny = {"env": PENDULUM, "algorithm": "bc", "clone_steps": 50, "p_size": (8, 8), "er_agent_size": 10}
    return resolve(**{**tiny, "n_episodes_test": 1, "demos": (str(demos),), **given})


def troubled(orders, order, **more):
    orders.write_text(order)
    return {"env": ENV, "env_kwargs": json.dumps({"orders": str(orders), **more})}


@pytest.fixture(scope="session")
def demos_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("demos") / "short.npz"
    short_demos().save(path)
    return path


@pytest.fixture(scope="session")
def first_sweep(tmp_path_factory, demos_file):
    """One process does two good runs, one that raises, and last one that is killed after its second test."""
    root = tmp_path_factory.mktemp("sweep")
    dying = troubled(root / "die", "die", cue="runs/*_mgail_*/checkpoint-*2[1-9].npz")
    runs = [
        cloning(demos_file, seed=0),
        cloning(demos_file, **troubled(root / "raise", "raise")),
        cloning(demos_file, seed=1),
        resolve(**TINY["upstream"], **dying, demos=(str(demos_file),), algorithm="mgail", checkpoint_seconds=0),
    ]
    return SimpleNamespace(root=root, runs=runs, outcome=sweep(runs, root / "runs", workers=1))
