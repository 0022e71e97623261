"""Reading, checking and writing demonstrations."""

from amgail.demos.demonstrations import Demonstrations
from amgail.demos.fitting import fit, without_environment
from amgail.demos.loading import load

__all__ = ["Demonstrations", "fit", "load", "without_environment"]
