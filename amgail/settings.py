"""Everything that defines a run, and the order in which its sources apply."""

import csv
import dataclasses
import difflib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

from amgail.algorithms.gail.settings import PRESETS as GAIL_PRESETS
from amgail.algorithms.gail.settings import UNUSED as GAIL_UNUSED
from amgail.algorithms.gail.settings import GailSettings, InfoGailSettings
from amgail.algorithms.tuned.settings import RECIPE as TUNED_RECIPE
from amgail.algorithms.tuned.settings import UNUSED as TUNED_UNUSED
from amgail.algorithms.tuned.settings import TunedSettings
from amgail.tasks.arguments import parse_env_kwargs
from mgail.config import Config
from mgail.errors import InputError
from mgail.setting import Checked, kinds, setting

RECIPES: dict[str, Mapping[str, Any]] = {"upstream": {}, "tuned": TUNED_RECIPE}

_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_CLONING_ALONE = {"clone_steps": TUNED_RECIPE["clone_steps"], "n_train_iters": 1, "reward_weight": 0.0}
# What each algorithm sets, after the recipe and before the user.
ALGORITHMS: dict[str, Mapping[str, Any]] = {
    "amgail": {},
    "mgail": {"reward_weight": 0.0},
    "half_mgail": {"reward_weight": 0.0},
    "bc": _CLONING_ALONE,
    "filtered_bc": _CLONING_ALONE,
    **GAIL_PRESETS,
}


@dataclass(frozen=True, kw_only=True)
class RunSettings(Checked):
    """What to train, on what, and when to stop."""

    env: str = setting("", "Gymnasium id, such as Hopper-v5 or module:Id.")
    env_kwargs: str = setting("{}", "A JSON object of arguments for gymnasium.make.")
    demos: tuple[str, ...] = setting((), "tier1, tier2, tier3, or files and folders, separated by commas.")
    algorithm: str = setting("amgail", "What learns.", choices=tuple(ALGORITHMS))
    recipe: str = setting("upstream", "The faithful algorithm, or the tuned one.", choices=tuple(RECIPES))
    target_return: float | None = setting(None, "Mean test return at which the task counts as solved.")
    stop_when_solved: bool = setting(False, "Stop at the first test that reaches target_return.")
    checkpoint_seconds: float = setting(60.0, "Seconds between checkpoints.", at_least=0)
    replace_expert_interval: int = setting(15, "Iterations between promotions under amgail; 0: never.", at_least=0)
    clone_steps: int = setting(0, "Cloning updates before anything else; 0: no cloning at all.", at_least=0)
    reward_weight: float = setting(0.0, "Weight of rewards in learning; 0: they only rank episodes.", at_least=0)


@dataclass(frozen=True, kw_only=True)
class Settings(InfoGailSettings, GailSettings, TunedSettings, Config, RunSettings):
    """A complete run. Build it with `resolve`, which applies the task, the recipe and the algorithm."""

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_env_kwargs(self.env_kwargs)
        if self.stop_when_solved and self.target_return is None:
            raise InputError("stop_when_solved needs a target_return.")
        untouched = _presets(self.recipe, self.algorithm)
        for name, reason in self._unused().items():
            if getattr(self, name) != untouched.get(name, FIELDS[name].default):
                raise InputError(f"{name} {reason}.")
        if self.clones_only and not (self.clone_steps and self.n_train_iters == 1):
            raise InputError(f"algorithm={self.algorithm} needs clone_steps above 0, and runs only iteration 0.")
        if self.recipe == "tuned" and not (self.policy_al_w or self.reward_weight or self.clone_steps):
            raise InputError("policy_al_w, reward_weight and clone_steps are all 0, so there is nothing to learn from.")
        if self.recipe == "tuned" and self.quirks and self.algorithm not in GAIL_PRESETS:
            raise InputError("quirks need recipe=upstream.")

    @property
    def clones_only(self) -> bool:
        return self.algorithm in ("bc", "filtered_bc")

    @property
    def anchors_policy(self) -> bool:
        """Whether the tuned recipe holds the policy to what it was cloned from."""
        return bool(self.clone_steps and self.anchor_weight)

    @property
    def bounds_actions(self) -> bool:
        """Whether the agent's actions are clipped, so that the demonstrations' must be too."""
        return self.recipe == "tuned" or self.algorithm in GAIL_PRESETS

    def _unused(self) -> dict[str, str]:
        """The settings that this run would ignore, and why."""
        model_free = self.algorithm in GAIL_PRESETS
        by_algorithm = []
        if not model_free:
            by_algorithm += _names(GailSettings)
        if self.algorithm != "infogail":
            by_algorithm += _names(InfoGailSettings)
        if self.algorithm != "amgail":
            by_algorithm += ["replace_expert_interval"]
        if self.algorithm not in ("amgail", "infogail"):
            by_algorithm += ["reward_weight"]
        if self.clones_only:
            by_algorithm += ["p_lr", "batch_size", "do_keep_prob", *_names(TunedSettings)]
        if model_free:
            by_algorithm += ["clone_steps", *_names(TunedSettings), *GAIL_UNUSED]
        by_recipe = []
        if self.recipe != "tuned" and not model_free:
            by_recipe += _names(TunedSettings)
            by_recipe += ["reward_weight"] if self.clones_only else ["reward_weight", "clone_steps"]
        replaced = TUNED_UNUSED if self.recipe == "tuned" and not model_free else ()
        return {
            **dict.fromkeys(replaced, "needs recipe=upstream"),
            **dict.fromkeys(by_recipe, "needs recipe=tuned"),
            **dict.fromkeys(by_algorithm, f"has no effect under algorithm={self.algorithm}"),
        }

    def in_use(self) -> dict[str, Any]:
        """Returns every setting that this run reads. `resolve` turns them back into the same run."""
        unused = self._unused()
        return {name: getattr(self, name) for name in FIELDS if name not in unused}


FIELDS = {field.name: field for field in dataclasses.fields(Settings)}


def _names(group: type[Checked]) -> list[str]:
    return [field.name for field in dataclasses.fields(group)]


def resolve(**given: Any) -> Settings:
    """Applies the defaults, the task, the recipe, the algorithm, and last what the user gave."""
    for name in given.keys() - FIELDS.keys():
        raise InputError(f"There is no setting {name}.{suggestion(name, list(FIELDS))}")
    run = RunSettings(**{name: given[name] for name in ("env", "recipe", "algorithm") if name in given})
    return Settings(**{**task_settings(run.env), **_presets(run.recipe, run.algorithm), **given})


def _presets(recipe: str, algorithm: str) -> dict[str, Any]:
    # A recipe is a way of running MGAIL, so the model-free algorithms take nothing from it.
    return {**({} if algorithm in GAIL_PRESETS else RECIPES[recipe]), **ALGORITHMS[algorithm]}


def suggestion(name: str, known: list[str]) -> str:
    return "".join(f" Did you mean {match}?" for match in difflib.get_close_matches(name, known, n=1))


def task_settings(env_id: str) -> dict[str, Any]:
    """Returns the threshold, test interval and budget in `flags/<env_id>.cfg`, if that exists."""
    for flagfile in resources.files("amgail.flags").iterdir():
        if flagfile.name == f"{env_id}.cfg":
            return read_flagfile(flagfile)
    return {}


def read_flagfile(path: Traversable) -> dict[str, Any]:
    """Returns keyword arguments for `resolve` from a task's or a run's flagfile, which may have been edited."""
    try:
        lines = [line.strip() for line in path.read_text(encoding="utf-8").split("\n")]
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    given = {}
    for line in lines:
        if line and not line.startswith(("#", "//")):
            name, equals, text = line.removeprefix("--").partition("=")
            if name not in FIELDS or not equals:
                raise InputError(f"{path} has the line {line!r}; expected --name=value, with a setting's name.")
            given[name] = from_text(name, text)
    return given


def from_text(name: str, text: str) -> Any:
    """Reads a setting's value as it is written after `--name=`."""
    kind = kinds(Settings)[name]
    if kind.optional and text.lower() in ("", "none"):
        return None
    try:
        read = (lambda word: _TRUTHS[word.lower()]) if kind.item is bool else kind.item
        return tuple(read(word.strip()) for word in next(csv.reader([text]))) if kind.sequence else read(text)
    except (KeyError, ValueError):
        return text  # `Settings` refuses it by name, and says what it takes


def to_text(value: Any) -> str:
    if isinstance(value, tuple):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        return line.getvalue()
    return value if isinstance(value, str) else str(value).lower()
