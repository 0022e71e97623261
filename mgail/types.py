"""Names for the array types. Shapes use B batch, R rollouts, T steps, S state size, A action size."""

from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]
# A TensorFlow tensor, which has no type stubs, or an array in the formulas that serve both.
type Tensor = Any
# Layer name, then variable name.
type Weights = dict[str, dict[str, Tensor]]
type Shapes = dict[str, dict[str, tuple[int, ...]]]
