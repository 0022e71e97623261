"""Reading, checking and writing demonstrations."""

from amgail.demos.demonstrations import Demonstrations
from amgail.demos.fitting import fit
from amgail.demos.loading import load

__all__ = ["Demonstrations", "fit", "load"]
