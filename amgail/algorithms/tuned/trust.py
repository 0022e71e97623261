"""How far the policy may depart from the expert buffer."""

import math

from amgail.algorithms.tuned.settings import TunedSettings

# An improving episode of 200 steps raises the trust by this, and a longer one by more.
GAIN, USUAL_LENGTH = 0.22, 200
# Trust holds steady when episodes improve as often as the clone's did, within these shares.
LEAST_PAR, MOST_PAR = 0.25, 0.6
LEAST_NOISE = 0.55
# The policy's learning rate is this share of its largest while there is no trust.
LEAST_RATE = 0.2
# Experience alone earns this much trust, over this many steps.
EARNED, EARNING_STEPS = 0.6, 6000


class Trust:
    """Early in training the critic is inaccurate, and following it makes a good cloned policy worse.

    So `level` starts at 0, rises toward 1 while the agent's episodes improve on the expert buffer, and falls otherwise.
    It never falls below what experience has `earned`.
    """

    saved = ("level", "earned", "par")

    def __init__(self, settings: TunedSettings, action_size: int) -> None:
        self.settings = settings
        # Many values that all move at once would leave nothing of the plan, so each gets less room.
        room = float(action_size**-0.25)
        self.most_noise = settings.action_noise * room
        self.range = max(settings.anchor_range * room, 1.0)
        self.clones = bool(settings.clone_steps and settings.anchor_weight)
        self.level = self.earned = 0.0
        self.par = LEAST_PAR

    def calibrate(self, improved: list[bool]) -> None:
        """Takes the verdicts on the episodes from before the first update."""
        self.par = min(max(sum(improved) / max(len(improved), 1), LEAST_PAR), MOST_PAR)

    def judge(self, improved: bool, length: int) -> None:
        self.earned = min(self.earned + EARNED * length / EARNING_STEPS, EARNED)
        change = GAIN * math.sqrt(length / USUAL_LENGTH) * (1 if improved else -self.par / (1 - self.par))
        self.level = min(max(self.level + change, self.earned), 1.0)

    @property
    def hold(self) -> float:
        """The cloning loss's weight."""
        return float(self.settings.anchor_weight * self.range**-self.level) * self.clones

    @property
    def rate(self) -> float:
        """The share of the policy's learning rate. One that must stay near its clone gains little from large steps."""
        return float(LEAST_RATE ** (1 - self.level)) if self.clones else 1.0

    @property
    def noise(self) -> float:
        """The exploring noise, in the policy's units."""
        return self.most_noise * (LEAST_NOISE + (1 - LEAST_NOISE) * self.level if self.clones else 1)
