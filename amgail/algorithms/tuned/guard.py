"""Keeps the tested policy as it started until the training episodes show that learning has improved on it."""

from amgail.algorithms.cloning.memory import Record
from amgail.algorithms.tuned.values import Values

# The win rate that is needed at first. It falls to 0 over these steps, since the starting episodes may have been lucky.
NEEDED_WIN_RATE, GUARDED_STEPS = 0.65, 30_000
# A policy that the user brings has more to lose than a clone.
GIVEN_GUARDED_STEPS = 120_000
# An episode's weight in the win rate is its share of these steps, within these limits.
WINDOW_STEPS, LEAST_WEIGHT, MOST_WEIGHT = 1500, 0.06, 0.5


class Guard:
    """Compares the training episodes with those of the starting policy. It changes nothing about what is learned.

    Attributes:
        starts: The serial numbers of the starting policy's episodes. Without any, it guards nothing.
        most_noise: The largest exploring noise that those can have had.
        win_rate: The share of them that a recent episode beats, where a tie counts half.
    """

    saved = ("starts", "most_noise", "win_rate", "steps", "guarded_steps")

    def __init__(self, values: Values) -> None:
        self.values, self.guarded_steps = values, GUARDED_STEPS
        self.starts: list[int] = []
        self.most_noise, self.win_rate, self.steps = 0.0, 0.5, 0

    def begin(self, starts: list[Record], most_noise: float, given: bool) -> None:
        self.starts, self.most_noise = [record.serial for record in starts], most_noise
        self.guarded_steps = GIVEN_GUARDED_STEPS if given else GUARDED_STEPS

    def judge(self, episode: Record, noise: float) -> None:
        """An episode with more noise than the starting ones had is no fair comparison."""
        self.steps += episode.length
        memory, ranks, serials = self.values.memory, self.values.ranks, set(self.starts)
        oldest = memory.records[memory.demos : memory.demos + len(serials)]
        rivals = [ranks[each] for each in oldest if each.serial in serials and each in ranks]
        if rivals and episode in ranks and noise <= self.most_noise:
            wins = sum((ranks[episode] > rival) + (ranks[episode] == rival) / 2 for rival in rivals)
            weight = min(max(episode.length / WINDOW_STEPS, LEAST_WEIGHT), MOST_WEIGHT)
            self.win_rate += weight * (wins / len(rivals) - self.win_rate)

    @property
    def is_open(self) -> bool:
        return not self.starts or self.win_rate > NEEDED_WIN_RATE * (1 - self.steps / self.guarded_steps)
