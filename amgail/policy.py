"""A trained policy that is called like a function. It needs only NumPy."""

import zipfile
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from mgail import ops
from mgail.common import Normalization
from mgail.errors import InputError
from mgail.files import atomic_write
from mgail.types import Array, Weights

if TYPE_CHECKING:
    from mgail.mgail import MGAIL

FORMAT_VERSION = 1
BEST_FILE, LAST_FILE = "best_policy.npz", "last_policy.npz"
LAYERS = ("dense0", "dense1", "dense2")


@dataclass(frozen=True, eq=False)
class Policy:
    """Raw observation in, bounded action out.

    Attributes:
        low, high: The action's bounds, in its shape. For discrete actions, the first and last choice, as integers.
        env, env_kwargs: What it was trained on. `env` is empty if that was a factory.
    """

    weights: Weights
    normalization: Normalization
    low: Array
    high: Array
    continuous: bool
    env: str = ""
    env_kwargs: str = "{}"

    @classmethod
    def of(cls, algorithm: "MGAIL", env: str, env_kwargs: str) -> "Policy":
        """Copies the policy as it stands."""
        weights = {name: {k: v.copy() for k, v in algorithm.tested_weights[name].items()} for name in LAYERS}
        space: Any = algorithm.env.action_space
        continuous = algorithm.env.continuous_actions
        low, high = (space.low, space.high) if continuous else (space.start, space.start + space.n - 1)
        return cls(weights, algorithm.normalization, np.array(low), np.array(high), continuous, env, env_kwargs)

    def __call__(self, observation: ArrayLike) -> Any:
        """Takes one flat observation [S] or a batch [B, S]."""
        state = np.asarray(observation, np.float32)
        size = len(self.normalization.states_mean)
        if state.shape[-1:] != (size,):
            raise InputError(f"The policy takes observations of {size} values, not of shape {state.shape}.")
        output = ops.mlp(self.normalization.states(state), self.weights)
        if not self.continuous:
            return output.argmax(axis=-1) + self.low
        action = self.normalization.raw_actions(output).reshape(state.shape[:-1] + self.low.shape)
        return np.minimum(np.maximum(action, self.low), self.high)

    def arrays(self) -> dict[str, Any]:
        """Returns what `save` writes."""
        return {
            "format_version": np.array(FORMAT_VERSION),
            **{f"{name}/{part}": value for name, layer in self.weights.items() for part, value in layer.items()},
            **vars(self.normalization),
            **{name: np.array(getattr(self, name)) for name in ("low", "high", "continuous", "env", "env_kwargs")},
        }

    def save(self, path: str | Path) -> None:
        with atomic_write(Path(path)) as file:
            np.savez(file, **self.arrays())

    @classmethod
    def load(cls, path: str | Path) -> "Policy":
        """Reads a policy file, or a run folder's best policy."""
        path = Path(path) / BEST_FILE if Path(path).is_dir() else Path(path)
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
                version = int(arrays["format_version"])
                if version <= FORMAT_VERSION:
                    return cls(
                        {name: {part: arrays[f"{name}/{part}"] for part in ("weights", "biases")} for name in LAYERS},
                        Normalization(*(arrays[field.name] for field in fields(Normalization))),
                        arrays["low"],
                        arrays["high"],
                        *(arrays[name].item() for name in ("continuous", "env", "env_kwargs")),
                    )
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        except (KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is damaged or is not a policy file ({error}).") from error
        raise InputError(f"{path} has format version {version}; this release reads up to {FORMAT_VERSION}.")
