"""What we understood of some demonstrations, as numbers and in words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from amgail.demos.demonstrations import Demonstrations
from amgail.demos.fitting import fit
from mgail.episode import End, Episode

if TYPE_CHECKING:
    from mgail.environment import Environment

_STATISTICS = ("mean", "std", "min", "max")


def summarise(demonstrations: Demonstrations, env: "Environment | None" = None) -> dict[str, Any]:
    """Returns plain values for JSON. With `env`, also checks the demonstrations against it."""
    episodes = demonstrations.episodes if env is None else fit(demonstrations, env, clip_actions=False)
    whole = [each for each in episodes if each.whole]
    returns = [each.total_reward or 0.0 for each in whole] if demonstrations.has_rewards else []
    return {
        "episodes": len(whole),
        "pieces": len(episodes) - len(whole),
        "time_outs": sum(each.end == End.TIME_LIMIT for each in whole),
        "steps": demonstrations.steps,
        "observation_size": demonstrations.observation_size,
        "action_size": demonstrations.action_size,
        "has_rewards": demonstrations.has_rewards,
        **{f"return_{name}": float(getattr(np, name)(returns)) if returns else None for name in _STATISTICS},
        "pose_share": _pose_share(episodes),
        "outside_share": _outside_share(episodes, env.action_space) if env and env.continuous_actions else None,
        "returns": returns,
    }


def _pose_share(episodes: Sequence[Episode]) -> float:
    known = sum(int(np.isfinite(each.poses).all(axis=1).sum()) for each in episodes if each.poses is not None)
    return known / sum(len(each.observations) for each in episodes)


def _outside_share(episodes: Sequence[Episode], space: Any) -> float:
    actions = np.concatenate([each.actions for each in episodes])
    return float(np.mean((actions < space.low.ravel()) | (actions > space.high.ravel())))


def describe(summary: dict[str, Any]) -> str:
    lines = [
        "Whole episodes:   {episodes:,}" + (", of which {time_outs:,} timed out" if summary["time_outs"] else ""),
        "Cut pieces:       {pieces:,}",
        "Steps:            {steps:,}",
        "Observation size: {observation_size}",
        "Action size:      {action_size}",
        "Simulator poses:  {pose_share:.0%} of observations",
    ]
    if summary["returns"]:
        lines.append(
            "Return:           {return_mean:.1f} ± {return_std:.1f}, from {return_min:.1f} to {return_max:.1f}"
        )
    if summary["outside_share"]:
        lines.append("{outside_share:.1%} of action values lie outside the bounds. The tuned recipe clips them.")
    if not summary["episodes"]:
        missing = "episode marks (terminals, timeouts or an episode column)"
        lines.append(
            f"No episode is whole: {missing if summary['has_rewards'] else f'rewards and {missing}'} are missing.\n"
            "The algorithms mgail, bc, gail and infogail still apply; those that rank episodes do not."
        )
    elif not summary["has_rewards"]:
        lines.append("There are no rewards. AMGAIL rates the episodes with a reward model learned from its own steps.")
    return "\n".join(lines).format(**summary)
