"""Reading, checking and writing demonstrations."""

from amgail.demos.demonstrations import Demonstrations
from amgail.demos.fitting import fit, fitted_names, without_environment
from amgail.demos.loading import load

__all__ = ["Demonstrations", "fit", "fitted_names", "load", "without_environment"]
