import json
import subprocess
import sys

import numpy as np
import pytest

from amgail.demos import load
from amgail.tools.benchmark import ON_INPUTS, ON_TASKS, SIZES
from amgail.tools.benchmark.inputs import Input
from amgail.tools.benchmark.running import benchmark
from amgail.tools.benchmark.tape import Tape
from amgail.tools.benchmark.timing import PROGRAM, peak_bytes, run
from amgail.tools.benchmark.writers import COLUMNS, WRITERS
from mgail.environment import Environment
from mgail.errors import InputError, TrainingError


def test_the_bare_simulator_replays_the_very_same_steps():
    tape = Tape("Hopper-v5")
    env = Environment(tape.gym, seed=0)
    assert env.takes_poses  # its trial takes steps too
    tape.replay()
    twin, calls = tape.twin, tape.calls
    for pose, count in (None, 6), (np.linspace(1, 0, env.pose_size, dtype=np.float32), 7):
        env.reset(pose)
        for _ in range(5):
            env.step(np.full(3, 0.5, np.float32))
        assert len(calls) == count
        tape.replay()
        np.testing.assert_array_equal(twin.state_vector(), env.gym.unwrapped.state_vector())


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_holds_the_same_episodes(name, tmp_path):
    given = Input(*SIZES["small"], tmp_path).demonstrations
    found = load(WRITERS[name](given, tmp_path), **COLUMNS.get(name, {}))
    assert [(each.length, each.total_reward, each.whole) for each in found.episodes] == [
        (each.length, each.total_reward, True) for each in given.episodes
    ]
    np.testing.assert_array_equal(found.episodes[-1].actions[-1], given.episodes[-1].actions[-1])


def test_peak_memory_is_the_commands_own():
    ours = b"x" * 300_000_000
    small, large = (peak_bytes(sys.executable, "-c", f"b'x' * {size}") for size in (1, len(ours) // 3))
    assert (small < 50e6, large - small) == (True, pytest.approx(100e6, rel=0.1))


def test_a_command_that_fails_gives_no_time():
    with pytest.raises(TrainingError, match="no such file"):
        run(*PROGRAM, "inspect", "--demos=missing.npz")


@pytest.mark.parametrize(("parts", "sizes"), [(["reader"], ["small"]), (["readers"], ["huge"]), ([], ["small"])])
def test_unknown_parts_and_sizes_are_refused(parts, sizes):
    with pytest.raises(InputError, match="must be some of"):
        next(benchmark(parts, sizes))


def test_the_command_prints_the_chosen_parts_and_skips_one_that_lacks_its_extra():
    program = "import sys; sys.modules['onnx'] = None; from amgail.run_scripts.main import main; main()"
    flags = "--parts=exports,promotion", "--sizes=small", "--json"
    done = subprocess.run([sys.executable, "-c", program, "benchmark", *flags], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("Skipping exports")) == (0, 1)
    assert [json.loads(line)["feature"] for line in done.stdout.splitlines()] == [
        "a promotion",
    ]


@pytest.mark.slow
def test_every_part_gives_its_figures():
    features = {timing.feature for timing in benchmark([*ON_TASKS, *ON_INPUTS], ["small"])}
    assert features >= {
        "amgail --help",
        "amgail report",
        "amgail inspect --plot",
        "amgail train, bc",
        "writing a checkpoint",
        "an iteration, infogail",
        "amgail export, ONNX",
    }
