"""A trained policy that is called like a function. It needs only NumPy."""

import dataclasses
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from amgail.policies import network, observations
from mgail.common import Normalization
from mgail.errors import InputError
from mgail.files import atomic_write
from mgail.types import Array, Weights

if TYPE_CHECKING:
    from mgail.environment import Environment

FORMAT_VERSION = 2
BEST_FILE, LAST_FILE = "best_policy.npz", "last_policy.npz"
# What a file of format 1 leaves unsaid.
_FORMAT_1 = {"layers": ("dense0", "dense1", "dense2"), "plan_steps": 1}
# What NumPy, zipfile and json raise on a file that is cut off, altered or of another kind.
_DAMAGE = (KeyError, IndexError, TypeError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    """Raw observation in, bounded action out, without noise.

    Attributes:
        weights: See `network`. The first layer reads the normalised state, then InfoGAIL's one-hot code if any.
        parts: The arrays of a raw observation, in the order of the flat state.
        low, high: The action's bounds, in its shape. For discrete actions, the first and last choice, as integers.
        env, env_kwargs: What it was trained on. `env` is empty if that was a factory.
        source: The file that it was loaded from, if any.
        plan_steps: How many actions it plans from one observation, and then plays in turn.
        columns: The demonstrations' name for each value of the flat state, if they had any.
    """

    weights: Weights
    normalization: Normalization
    parts: tuple[observations.Part, ...]
    low: Array
    high: Array
    continuous: bool
    env: str = ""
    env_kwargs: str = "{}"
    source: Path | None = None
    plan_steps: int = 1
    columns: tuple[str, ...] = ()
    _planned: list[Any] = dataclasses.field(default_factory=list, init=False)

    @classmethod
    def of(cls, weights: Weights, normalization: Normalization, env: Environment, plan_steps: int = 1) -> Policy:
        """Copies a network's layers as they stand, for the spaces of `env`."""
        names = [*network.dense_layers(weights), *(name for name in (network.CHOICE, network.SKIP) if name in weights)]
        copies = {name: {part: array.copy() for part, array in weights[name].items()} for name in names}
        parts = observations.parts_of(env.gym.observation_space)
        bounds = action_bounds(env.action_space)
        return cls(copies, normalization, parts, *bounds, env.continuous_actions, plan_steps=plan_steps)

    @property
    def state_size(self) -> int:
        return len(self.normalization.states_mean)

    @property
    def n_codes(self) -> int:
        """How many behaviours InfoGAIL learned; 0 for a plain policy."""
        return len(self.weights["dense0"]["weights"]) - self.state_size

    def __call__(self, observation: Any) -> Any:
        """Takes an observation as the environment gives it, or a batch as a vector environment does."""
        if self.columns and not self.parts[0].path and isinstance(observation, Mapping):
            return self.act(observations.gather(self.columns, observation))
        return self.act(observations.flatten(self.parts, observation))

    def act(self, state: Array) -> Any:
        """Takes a raw state that is already flat, [S] or [B, S]. A batch gets the first action of each new plan."""
        if state.ndim > 1:
            return self.plan(state).take(0, axis=state.ndim - 1)
        if not self._planned:
            self._planned.extend(self.plan(state))
        return self._planned.pop(0)

    def reset(self) -> None:
        """Call at each episode's start. It drops what is left of the last plan."""
        self._planned.clear()

    def plan(self, state: Array) -> Array:
        """Returns the next `plan_steps` actions for a flat state, along an axis after any batch's."""
        self.require_plain()
        steps = (*state.shape[:-1], self.plan_steps)
        output = network.best_plan(self.normalization.states(state), self.weights).reshape(*steps, -1)
        if not self.continuous:
            choices: Array = output.argmax(axis=-1) + self.low
            return choices
        actions = self.normalization.raw_actions(output).reshape(steps + self.low.shape)
        return np.asarray(np.minimum(np.maximum(actions, self.low), self.high))

    def require_plain(self) -> None:
        if self.n_codes:
            raise InputError(
                f"This InfoGAIL policy has a behaviour for each code from 0 to {self.n_codes - 1}. "
                "Choose one, as in --code=0 or policy.with_code(0)."
            )

    def with_code(self, code: int) -> Policy:
        """Returns one of InfoGAIL's behaviours as a plain policy."""
        if not self.n_codes:
            raise InputError("This policy takes no code; only those from algorithm=infogail do.")
        if not isinstance(code, int | np.integer) or not 0 <= code < self.n_codes:
            raise InputError(f"code must be a whole number from 0 to {self.n_codes - 1}, not {code!r}.")
        first = self.weights["dense0"]
        state_rows, code_rows = np.split(first["weights"], [self.state_size])
        folded = {"weights": state_rows, "biases": first["biases"] + code_rows[int(code)]}
        return dataclasses.replace(self, weights={**self.weights, "dense0": folded})

    def arrays(self) -> dict[str, Any]:
        """Returns what `save` writes."""
        return {
            "format_version": np.array(FORMAT_VERSION),
            **{f"{name}/{part}": value for name, layer in self.weights.items() for part, value in layer.items()},
            "layers": np.array(list(self.weights)),
            "plan_steps": np.array(self.plan_steps),
            **vars(self.normalization),
            "observation": np.array(observations.to_json(self.parts)),
            **{name: np.array(getattr(self, name)) for name in ("low", "high", "continuous", "env", "env_kwargs")},
            **({"columns": np.array(self.columns)} if self.columns else {}),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], source: Path | None = None) -> Policy:
        """The inverse of `arrays`."""
        try:
            version = int(arrays["format_version"])
            if version <= FORMAT_VERSION:
                layout: Mapping[str, Any] = _FORMAT_1 if version == 1 else arrays
                names = map(str, layout["layers"])
                policy = cls(
                    {name: {part: arrays[f"{name}/{part}"] for part in ("weights", "biases")} for name in names},
                    Normalization(*(arrays[field.name] for field in dataclasses.fields(Normalization))),
                    observations.from_json(str(arrays["observation"])),
                    np.asarray(arrays["low"]),
                    np.asarray(arrays["high"]),
                    bool(arrays["continuous"]),
                    str(arrays["env"]),
                    str(arrays["env_kwargs"]),
                    source,
                    int(layout["plan_steps"]),
                    tuple(map(str, arrays.get("columns", ()))),
                )
                policy._check()
                return policy
        except _DAMAGE as error:
            raise _damaged(source, error) from error
        raise InputError(f"{source} has format version {version}; this release reads up to {FORMAT_VERSION}.")

    def _check(self) -> None:
        states = sum(part.size for part in self.parts)
        actions = self.low.size if self.continuous else int(self.high - self.low) + 1
        hidden = [len(self.weights[name]["biases"]) for name in network.dense_layers(self.weights)[:-1]]
        plans, skip = network.plan_count(self.weights), network.SKIP in self.weights
        layers = network.shapes(states + max(self.n_codes, 0), hidden, self.plan_steps * actions, plans, skip)
        if layers.keys() != self.weights.keys() or self.plan_steps < 1:
            raise ValueError("layers and plan_steps describe no policy")
        shapes = {f"{name}/{part}": shape for name, layer in layers.items() for part, shape in layer.items()}
        shapes |= {name: (states if name.startswith("states") else actions,) for name in vars(self.normalization)}
        arrays = self.arrays()
        for name, shape in shapes.items():
            if arrays[name].shape != shape or arrays[name].dtype != np.float32 or not np.isfinite(arrays[name]).all():
                raise ValueError(f"{name} should be finite float32 numbers of shape {shape}")
        if self.columns and len(self.columns) != states:
            raise ValueError(f"columns should hold {states} names")
        if not self.normalization.states_std.all():
            raise ValueError("states_std should hold no zero")
        if self.low.shape != self.high.shape or not (self.low <= self.high).all():
            raise ValueError("low and high are not an action's bounds")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes an npz file, in place of any that is there."""
        with atomic_write(Path(path)) as file:
            np.savez(file, **self.arrays())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Policy:
        """Reads a policy file, or a run folder's best policy."""
        path = Path(path) / BEST_FILE if Path(path).is_dir() else Path(path)
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                return cls.from_arrays(arrays, path)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
        except zipfile.BadZipFile as error:
            raise _damaged(path, error) from error

    def __repr__(self) -> str:
        codes = f", {self.n_codes} codes" if self.n_codes else ""
        return f"<Policy for {self.env or 'an environment from a factory'}{codes}>"


def plain_policy(policy: Policy, code: int | None) -> Policy:
    """Applies a command's optional `code`, which InfoGAIL's policies need and others refuse."""
    if code is not None:
        return policy.with_code(code)
    policy.require_plain()
    return policy


def action_bounds(space: Any) -> tuple[Array, Array]:
    """Returns `low` and `high` for a Box or Discrete space."""
    if hasattr(space, "low"):
        return np.array(space.low), np.array(space.high)
    return np.array(space.start, np.int64), np.array(space.start + space.n - 1, np.int64)


def _damaged(source: Path | None, error: Exception) -> InputError:
    return InputError(f"{source or 'The saved policy'} is damaged or is not a policy file ({error}).")
