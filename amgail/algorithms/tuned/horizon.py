"""How far ahead the critic of rewards looks, where the agent can fall."""

# About half of the exploring episodes fall at the balance of these, when the policy without noise does not yet.
SHORTEN, LENGTHEN = 0.85, 1.2


class Horizon:
    """Looking far ahead, a critic prizes safety and hardly sees speed. Looking less far, it risks a fall.

    Attributes:
        share: Of the 1 / (1 − gamma) steps that the settings give.
    """

    saved = ("share",)

    def __init__(self, gamma: float, least_share: float) -> None:
        self._full_gamma = gamma
        self._least_share = least_share
        self.share = 1.0

    def adapt(self, fell: bool) -> None:
        """Call with each episode of the agent's."""
        self.share = min(max(self.share * (LENGTHEN if fell else SHORTEN), self._least_share), 1.0)

    @property
    def gamma(self) -> float:
        return max(1 - (1 - self._full_gamma) / self.share, 0.0)
