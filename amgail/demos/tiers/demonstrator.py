"""A snapshot of a TRPO policy that runs in NumPy."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# Stable-Baselines3's VecNormalize clips at this, so the snapshots were trained with it.
OBSERVATION_CLIP = 10.0


@dataclass(frozen=True)
class Demonstrator:
    """Two tanh layers and a Gaussian head, on observations that it normalises itself."""

    observation_mean: NDArray[np.float32]
    observation_std: NDArray[np.float32]
    weights0: NDArray[np.float32]
    biases0: NDArray[np.float32]
    weights1: NDArray[np.float32]
    biases1: NDArray[np.float32]
    weights2: NDArray[np.float32]
    biases2: NDArray[np.float32]
    action_std: NDArray[np.float32]

    def sample(self, observation: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
        """Returns a raw, unclipped action with the snapshot's own sampling noise."""
        x = (observation - self.observation_mean) / self.observation_std
        x = np.clip(x, -OBSERVATION_CLIP, OBSERVATION_CLIP)
        x = np.tanh(x @ self.weights0 + self.biases0)
        x = np.tanh(x @ self.weights1 + self.biases1)
        noise = rng.standard_normal(len(self.action_std), dtype=np.float32)
        action: NDArray[np.float32] = x @ self.weights2 + self.biases2 + self.action_std * noise
        return action

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, path: Path) -> Demonstrator:
        with np.load(path) as arrays:
            return cls(**arrays)
