"""How the model-free networks start."""

import numpy as np

from mgail.network import Network
from mgail.types import Array

LAST_LAYER_SCALE = 0.01


class QuietNetwork(Network):
    """He's initialisation, with outputs that start near zero."""

    def initial(self, layer: str, name: str, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        if name == "biases":
            return np.zeros(shape)
        return rng.normal(0, np.sqrt(2 / shape[0]), shape) * (LAST_LAYER_SCALE if layer == "dense2" else 1)
