"""The tuned recipe and cloning of format 1, whose learners have since been replaced."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from amgail.algorithms.cloning.memory import Memory
from amgail.algorithms.table import DEFAULT, find
from amgail.settings import Settings
from mgail.checkpoint import State, nested, under
from mgail.episode import End, Episode
from mgail.ER import NO_EPISODE
from mgail.setting import settings_of

# The defaults of that time which have changed, or whose unit has.
_TUNED_DEFAULTS = {
    "prep_time": 500, "policy_al_w": 0.03, "fm_lr": 1e-3, "weight_decay": 1e-7, "action_noise": 0.25,
    "settle_iters": 2500, "anchor_weight": 10.0, "critic_updates": 4, "critic_steps": 5,
}  # fmt: skip
_CLONING_DEFAULTS = {"upstream": (100, 50), "tuned": (128, 128)}


def is_replaced(settings: Mapping[str, Any]) -> bool:
    return "plans" in _read_by(settings) and "plans" not in settings


def _read_by(settings: Mapping[str, Any]) -> set[str]:
    algorithm = find(settings.get("algorithm", DEFAULT), settings.get("recipe"))
    return {*settings_of(algorithm.settings), *settings_of(Settings)}


def _only_clones(settings: Mapping[str, Any]) -> bool:
    return "fill_steps" not in _read_by(settings)


def current_settings(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Keeps what the user chose and is still read. What stood at its default takes today's."""
    defaults: Mapping[str, Any] = _TUNED_DEFAULTS
    if _only_clones(stored):
        defaults = {"clone_steps": 3000, "p_size": _CLONING_DEFAULTS[stored.get("recipe", "upstream")]}
    read = _read_by(stored)
    kept = {
        name: value
        for name, value in stored.items()
        if name in read and not (name in defaults and np.array_equal(value, defaults[name]))
    }
    if kept.get("reward_weight"):
        kept["reward_weight"] = 1.0  # it was a weight, and is now a share
    return kept


def learner_state(state: State) -> State:
    """Takes a whole checkpoint of format 1. Keeps the policy and the episodes, from which all else is learned again."""
    policy = under("best_policy", state)
    if _only_clones(state["run"]["settings"]):
        return {**nested("policy", policy), "stats": state["stats"], "errors": {}}

    flat = state["algorithm/average"]
    for key in (f"dense{layer}/{part}" for layer in range(3) for part in ("weights", "biases")):
        policy[key], flat = flat[: policy[key].size].reshape(policy[key].shape), flat[policy[key].size :]
    expert = under("algorithm/er_expert", state)
    memory = Memory(_episodes(expert))
    for episode in _episodes(under("algorithm/er_agent", state)):
        memory.add(episode)
    return {
        **nested("start", policy),
        **nested("memory", memory.state()),
        "expert/members": list(range(memory.demos)),
        "expert/promotions": expert.get("promotions", 0),
        "stats": {},
        # Its own actions may stand in only for demonstrations that can be shown to be worse.
        "given": ("promotions" in expert and not expert.get("unrated")) or not state["run"]["settings"]["clone_steps"],
    }


def _episodes(buffer: State) -> list[Episode]:
    ids, episodes = buffer["episode_ids"], []
    # The oldest row of a full ring buffer is the next to be written.
    order = np.roll(np.arange(len(ids)), -buffer["current"] * (buffer.get("promotions", 0) == 0))
    order = order[np.argsort(ids[order], kind="stable")]
    for rows in np.split(order, np.flatnonzero(np.diff(ids[order])) + 1):
        episode_id, last = int(ids[rows[0]]), rows[-1:]
        if episode_id != NO_EPISODE:
            episode = Episode(
                np.concatenate([buffer["prestates"][rows], buffer["states"][last[buffer["has_state"][last]]]]),
                buffer["actions"][rows],
                None if episode_id in buffer.get("unrated", ()) else buffer["rewards"][rows],
                End(buffer["ends"][rows[-1]] or End.CUT),
                from_reset=str(episode_id) in buffer["scores"],
            )
            episodes.append(episode)
    return episodes
