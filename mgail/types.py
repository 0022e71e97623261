"""Names for the array types. Shapes use B batch, R rollouts, T steps, S state size, A action size."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# A TensorFlow tensor, which has no type stubs, or an array in the formulas that serve both.
Tensor: TypeAlias = Any
# Layer name, then variable name.
Weights: TypeAlias = dict[str, dict[str, Tensor]]
Shapes: TypeAlias = dict[str, dict[str, tuple[int, ...]]]
