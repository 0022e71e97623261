"""Choosing each tier's demonstrator from the snapshots of one training run."""

from collections.abc import Sequence

from amgail.demos.tiers.bands import Band, record
from amgail.demos.tiers.demonstrator import Demonstrator
from mgail.errors import TrainingError


def choose(env_id: str, band: Band, snapshots: Sequence[tuple[float, Demonstrator]]) -> Demonstrator:
    """Returns the first snapshot whose recording is in the band.

    `snapshots` holds (training return, demonstrator) in the order of training. They are tried from the middle of
    the band outward or, if it has no top, from the best down. Among equals, the earliest comes first.
    """
    aim = min((band.lowest_mean + band.highest_mean) / 2, max(score for score, _ in snapshots))
    for _, demonstrator in sorted(snapshots, key=lambda snapshot: abs(snapshot[0] - aim)):
        if band.admits(record(env_id, demonstrator)):
            return demonstrator
    raise TrainingError(f"No snapshot of this run on {env_id} is in {band}. Try another seed, or more steps.")
