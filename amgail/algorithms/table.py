"""Every algorithm by its name, and finding a user's own. Importing this loads neither TensorFlow nor NumPy."""

import pkgutil
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from amgail.algorithms import selection
from amgail.algorithms.cloning import settings as cloning
from amgail.algorithms.faithful.settings import AmgailSettings
from amgail.algorithms.gail import settings as gail
from amgail.algorithms.interface import Algorithm, Learner, Setup
from amgail.algorithms.tuned import settings as tuned
from amgail.tasks import modules
from mgail.config import Config
from mgail.errors import InputError

RECIPES = ("upstream", "tuned")
DEFAULT = "amgail"


class Entry(NamedTuple):
    """The name that reports show, and what runs under each recipe."""

    title: str
    upstream: Algorithm
    tuned: Algorithm

    def selecting(self, title: str, select: selection.Select) -> Entry:
        return Entry(title, replace(self.upstream, select=select), replace(self.tuned, select=select))


def _late(learner: str) -> Callable[[Setup, Any], Learner]:
    """Imports a learner, and with it TensorFlow, only to build one."""
    return lambda setup, settings: pkgutil.resolve_name(f"amgail.algorithms.{learner}")(setup, settings)


_FAITHFUL = Algorithm(
    build=_late("faithful.learner:MgailLearner"),
    settings=Config,
    recipe="upstream",
    clips_actions=False,
    takes_init_policy=True,
)
_TUNED = Algorithm(
    build=_late("tuned.learner:TunedLearner"),
    settings=tuned.TunedSettings,
    presets=tuned.RECIPE,
    recipe="tuned",
    takes_init_policy=True,
)
_CLONING = Algorithm(
    build=_late("cloning.learner:CloningLearner"),
    settings=cloning.CloningSettings,
    presets=cloning.PRESETS,
    ignored=cloning.IGNORED,
    needs_env=False,
    takes_init_policy=True,
)
_GAIL = Algorithm(
    build=_late("gail.learner:GailLearner"), settings=gail.GailSettings, presets=gail.PRESETS, takes_init_policy=True
)
_INFOGAIL = replace(_GAIL, build=_late("gail.infogail:InfoGailLearner"), settings=gail.InfoGailSettings)

_MGAIL = Entry(
    "MGAIL",
    _FAITHFUL,
    replace(
        _TUNED,
        build=_late("tuned.learner:TunedMgailLearner"),
        presets=tuned.RECIPE | {"reward_weight": 0.0},
        fixed=("reward_weight", "replace_expert_interval"),
    ),
)
_BC = Entry("BC", _CLONING, _CLONING)

# In the order in which reports show them.
ALGORITHMS = {
    "mgail": _MGAIL,
    "amgail": Entry(
        "AMGAIL",
        replace(
            _FAITHFUL,
            build=_late("faithful.learner:AmgailLearner"),
            settings=AmgailSettings,
            select=selection.rankable,
            promotes=True,
        ),
        replace(_TUNED, select=selection.whole, promotes=True),
    ),
    "half_mgail": _MGAIL.selecting("½MGAIL", selection.best(0.5)),
    "bc": _BC,
    "filtered_bc": _BC.selecting("Filtered BC", selection.best(selection.FILTERED_SHARE)),
    # A recipe is a way of running MGAIL, so these two take nothing from it.
    "gail": Entry("GAIL", _GAIL, _GAIL),
    "infogail": Entry("InfoGAIL", _INFOGAIL, _INFOGAIL),
}


def find(name: str, recipe: str | None = None) -> Algorithm:
    """Returns one of ours, or imports the user's `module:name`, which has one form whatever the recipe."""
    if name in ALGORITHMS:
        return ALGORITHMS[name].tuned if recipe == "tuned" else ALGORITHMS[name].upstream
    if not modules.is_reference(name):
        raise InputError(f"algorithm must be one of {', '.join(ALGORITHMS)}, or your own as module:name, not {name!r}.")
    found = modules.load(name, "module:name")
    if not isinstance(found, Algorithm):
        raise InputError(f"{name} must be an amgail.algorithms.interface.Algorithm, not {found!r}.")
    return found


def name_of(algorithm: Algorithm) -> str:
    """Returns the `module:name` under which a run can store a user's algorithm, and another process find it."""
    # A module takes its place in this list when its import ends, so the one that defines it precedes its importers.
    for module in sorted(sys.modules, key=lambda module: module == "__main__"):
        for name, value in getattr(sys.modules[module], "__dict__", {}).copy().items():
            if value is algorithm:
                return f"{module}:{name}"
    raise InputError("A run stores its algorithm by name, so assign yours to a name at the top level of a module.")
