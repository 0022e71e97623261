"""Random streams. Every draw is made in NumPy, so that the compiled updates can be given the same ones."""

import zlib

import numpy as np

from mgail.types import Array


def stream(seed: int, consumer: str) -> np.random.Generator:
    """Returns a generator of the consumer's own: its draws never shift another's."""
    return np.random.default_rng([seed, zlib.crc32(consumer.encode())])


class Draws:
    """The action noise and dropout masks of one consumer."""

    saved = ("rng",)

    def __init__(self, seed: int, consumer: str) -> None:
        self.rng = stream(seed, consumer)

    def normal(self, shape: tuple[int, ...]) -> Array:
        return self.rng.standard_normal(shape, dtype=np.float32)

    def uniform(self, shape: tuple[int, ...]) -> Array:
        return self.rng.random(shape, dtype=np.float32)

    def mask(self, shape: tuple[int, ...], keep_prob: float) -> Array:
        """Returns dropout's multiplier: 0, or 1 / keep_prob."""
        if keep_prob == 1:
            return np.ones(shape, np.float32)
        return (self.uniform(shape) < keep_prob) / np.float32(keep_prob)
