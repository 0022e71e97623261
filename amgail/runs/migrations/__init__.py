"""Carrying what an earlier release stored over to this one. No other package knows an earlier format of a run."""

from collections.abc import Callable, Mapping
from typing import Any

from amgail.algorithms.table import ALGORITHMS, DEFAULT
from amgail.demos.tiers import TIERS
from amgail.runs.history import Measurement
from amgail.runs.migrations import learners
from mgail.checkpoint import FORMAT_VERSION, State, nested


def current_settings(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Takes the settings of a flagfile, a checkpoint, a result or a failure's note. It imports no user's code.

    A setting that they lack is newer than the run, and `resolve` gives it its default.
    """
    if stored.get("algorithm", DEFAULT) in ALGORITHMS and learners.is_replaced(stored):
        return learners.current_settings(stored)
    return dict(stored)


def earlier_learner(stored: Mapping[str, Any]) -> str | None:
    """Takes a run's settings. Returns the release that trained it, if its algorithm now learns in another way."""
    if "target_success" in stored:  # format 1 lacks it
        return None
    return "0.1.0" if learners.is_replaced(stored) or stored.get("algorithm") in ("gail", "infogail") else None


def current_result(summary: Mapping[str, Any], tests: list[Measurement]) -> dict[str, Any]:
    """Takes the content of `result.json`, and adds the keys that format 1 lacks."""
    if "best_policy" in summary:
        return dict(summary)
    unknown = dict.fromkeys(("final_success_rate", "validation_loss", "repeat_action_loss"))
    return {**summary, **unknown, "best_policy": _best_test(tests, summary["settings"]), "advice": []}


def _best_test(tests: list[Measurement], settings: Mapping[str, Any]) -> dict[str, Any]:
    best = max(reversed(tests), key=lambda test: test.return_mean)
    return {"iteration": best.iteration, **best.score(settings["n_episodes_test"])._asdict()}


def current_state(state: State, version: int) -> State:
    """Takes a checkpoint's state through each format after its own. A step sees the settings as they were stored."""
    for old in range(version, FORMAT_VERSION):
        state = _STEPS[old](state)
    record = state["run"]
    current = {"settings": current_settings(record["settings"]), "demonstrations": current_fingerprint(record)}
    return state | {"run": record | current}


def current_fingerprint(record: Mapping[str, Any]) -> str:
    """Takes a checkpoint's record. Format 1 knew tiers by their content, which another CPU cannot record again."""
    sources = record["settings"].get("demos")
    return "+".join(sources) if sources and set(sources) <= set(TIERS) else str(record["demonstrations"])


def _from_format_1(state: State) -> State:
    """Its keys were paths of attributes from MGAIL's driver, which held the environments too."""
    best = _best_test([Measurement(**test) for test in state["run"]["tests"]], state["run"]["settings"])

    def renamed(key: str) -> str:
        if key == "itr":
            return "iteration"
        if key.startswith("best_policy/"):
            return key.replace("best_policy", f"shortlist/{best['iteration']}", 1)
        if key.partition("/")[0] not in ("env", "test_env", "run"):
            key = f"learner/{key.removeprefix('algorithm/')}"
        return key.replace("/_", "/")

    # It did not store the state that a replay must reach.
    added: State = {"env/state": None, "test_env/state": None}
    # It trusted the reward model's ratings. The next rating finds which demonstrations may be replaced.
    added |= {key.replace("/unrated", "/ceilings"): [] for key in state if key.endswith("/unrated")}
    # It kept only the policy of the best test.
    record: State = {"shortlist/best": [best], "shortlist/leaders": [best], "shortlist/kept": []}
    record["run"] = state["run"] | {"odd_columns": []}
    current = {renamed(key): value for key, value in (added | state).items()} | record
    if learners.is_replaced(state["run"]["settings"]):
        current = {key: value for key, value in current.items() if not key.startswith("learner/")}
        # Today's learner takes an episode's steps all at once, at its end.
        current |= nested("learner", learners.learner_state(state)) | {"env/taken": 0}
    return current


_STEPS: dict[int, Callable[[State], State]] = {1: _from_format_1}
