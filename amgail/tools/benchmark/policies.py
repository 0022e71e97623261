"""Timing what users do with a trained policy."""

from collections.abc import Iterator

from amgail import api
from amgail.demos.tiers.bands import BANDS
from amgail.policies.evaluation import evaluate
from amgail.policies.policy import Policy
from amgail.tools.benchmark.inputs import Input
from amgail.tools.benchmark.tape import SIMULATOR, Tape
from amgail.tools.benchmark.timing import MOST_REPEATS, Timing, command_seconds, median_by_ratio, seconds_of
from amgail.tools.benchmark.training import cloned_trainer

EPISODES = 10


def acting() -> Iterator[Timing]:
    """Each recipe has its own size of policy."""
    for env_id in BANDS:
        yield _evaluation(cloned_trainer(Tape(env_id), env_id).policy(), env_id, f"{env_id}, upstream clone")
        tuned = api.train(env_id, "tier1", recipe="tuned", n_train_iters=1, n_episodes_test=0)
        yield _evaluation(tuned.policy, env_id, f"{env_id}, tuned clone")


def policies(given: Input) -> Iterator[Timing]:
    policy, flag = Policy.load(given.run_dir), f"--policy={given.run_dir}"
    yield _evaluation(policy, given.env, given.env)
    yield Timing("amgail evaluate", given.env, command_seconds("evaluate", flag))
    recording = "record", flag, f"--out={given.folder / 'recorded.npz'}", "--overwrite"
    yield Timing("amgail record", given.env, command_seconds(*recording))


def _evaluation(policy: Policy, env_id: str, label: str) -> Timing:
    """Making the environment is left out of both sides."""

    def once() -> tuple[float, float]:
        tape = Tape(env_id)
        return seconds_of(lambda: evaluate(policy, EPISODES, env=lambda: tape.gym)), tape.replay()

    seconds, simulator = median_by_ratio([once() for _ in range(MOST_REPEATS)])
    return Timing(f"evaluate(), {EPISODES} episodes", label, seconds, SIMULATOR, simulator)
