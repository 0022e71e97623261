"""What one source holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from amgail.demos.provenance import Provenance
from amgail.demos.tables.names import first_places
from mgail.episode import Episode


@dataclass(frozen=True)
class Contents:
    """Episodes, and what their file says about them. None stands for whatever it does not say.

    Attributes:
        observation_names: A name for each value of an observation.
        action_names: A name for each value of an action.
    """

    episodes: list[Episode]
    observation_names: tuple[str, ...] | None = None
    action_names: tuple[str, ...] | None = None
    discrete_actions: bool | None = None
    provenance: Provenance | None = None

    @property
    def steps(self) -> int:
        return sum(episode.length for episode in self.episodes)


def combine(parts: Sequence[Contents]) -> Contents:
    """Keeps what all the parts agree on. Columns of the same names are put in the first part's order."""
    aligned = [_aligned(_aligned(part, parts[0], "observation"), parts[0], "action") for part in parts]
    facts: dict[str, Any] = {}
    for name in ("observation_names", "action_names", "discrete_actions", "provenance"):
        first = getattr(aligned[0], name)
        facts[name] = first if all(getattr(part, name) == first for part in aligned) else None
    return Contents([episode for part in aligned for episode in part.episodes], **facts)


def _aligned(part: Contents, model: Contents, kind: str) -> Contents:
    own, wanted = getattr(part, f"{kind}_names"), getattr(model, f"{kind}_names")
    if not own or not wanted or own == wanted or sorted(own) != sorted(wanted):
        return part
    places = first_places(own)
    order = [places[name] for name in wanted]
    episodes = [replace(each, **{f"{kind}s": getattr(each, f"{kind}s")[:, order]}) for each in part.episodes]
    return replace(part, episodes=episodes, **{f"{kind}_names": wanted})
