"""Everything that defines a run, and the order in which its sources apply."""

import csv
import difflib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

from amgail.algorithms import table
from amgail.algorithms.interface import Algorithm
from amgail.tasks.arguments import parse_env_kwargs
from mgail.config import Schedule, Seeded
from mgail.errors import InputError
from mgail.setting import Checked, Kind, Setting, setting, settings_of

# The settings that say how to read the demonstrations.
READING = ("observation_columns", "action_columns", "score_column", "filter_key")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True, kw_only=True)
class Task(Checked):
    """What to train, and on what."""

    env: str = setting("", "A Gymnasium id, such as Hopper-v5 or module:Id. bc and filtered_bc need none.")
    env_kwargs: str = setting("{}", "A JSON object of arguments for gymnasium.make.")
    demos: tuple[str, ...] = setting((), "Files, folders, or tier1, tier2 or tier3, separated by commas.")
    observation_columns: tuple[str, ...] = setting(
        (), "The columns or keys that make up an observation, in order. Names may contain * and ?."
    )
    action_columns: tuple[str, ...] = setting((), "The columns or keys that make up an action, in order.")
    score_column: str = setting("", "A column with one score for each episode, where higher is better.")
    filter_key: str = setting("", "The subset of a robomimic file's episodes to read, such as train.")
    algorithm: str = setting(table.DEFAULT, f"One of {', '.join(table.ALGORITHMS)}, or your own module:name.")
    recipe: str = setting(
        "upstream", "The paper's way of training, or ours, which needs far fewer steps.", choices=table.RECIPES
    )

    @property
    def reading(self) -> dict[str, Any]:
        """Keyword arguments for `demos.load`."""
        return {name: getattr(self, name) for name in ("env_kwargs", *READING)}


@dataclass(frozen=True, kw_only=True)
class Settings(Schedule, Seeded, Task):
    """A complete run. Build it with `resolve`, which applies the task and the algorithm.

    Attributes:
        learning: The other settings, which only the learner reads. They are plain names and values, so that a process
            can pass a run on without importing a user's algorithm.
    """

    target_return: float | None = setting(None, "Mean test return at which the task counts as solved.")
    target_success: float | None = setting(
        None, "Share of successful test episodes at which the task counts as solved.", above=0, at_most=1
    )
    stop_when_solved: bool = setting(False, "Stop at the first test that solves the task.")
    init_policy: str = setting("", "Start from this policy file, or from the best policy in this run folder.")
    checkpoint_seconds: float = setting(60.0, "Seconds between checkpoints.", at_least=0)
    learning: tuple[tuple[str, Any], ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_env_kwargs(self.env_kwargs)
        if self.stop_when_solved and self.target_return is None and self.target_success is None:
            raise InputError("stop_when_solved needs a target_return or a target_success.")
        if not self.n_episodes_test and (self.stop_when_solved or self.target_success):
            raise InputError("stop_when_solved and target_success need tests: an env, and n_episodes_test above 0.")

    @property
    def plays(self) -> bool:
        """Whether the run resets and steps its environment."""
        return self.chosen.needs_env or self.n_episodes_test > 0

    @property
    def chosen(self) -> Algorithm:
        return table.find(self.algorithm, self.recipe)

    def in_use(self) -> dict[str, Any]:
        """Returns every setting that this run reads. `resolve` turns them back into the same run."""
        return {name: getattr(self, name) for name in settings_of(Settings)} | dict(self.learning)

    def for_learner(self) -> Any:
        """Returns an instance of the algorithm's own class of settings."""
        return _filled(self.chosen.settings, {**self.chosen.presets, **self.in_use()})


_GROUPS: list[type] = [table.find(name, recipe).settings for recipe in table.RECIPES for name in table.ALGORITHMS]
# The run's settings and those of our algorithms. Where several have one name, the first gives its help and default.
FIELDS: dict[str, Setting] = {}
for _group in [Settings, *_GROUPS]:
    FIELDS |= {name: each for name, each in settings_of(_group).items() if name not in FIELDS}


def resolve(**given: Any) -> Settings:
    """Applies the defaults, the task, the algorithm under its recipe, and last what the user gave."""
    if isinstance(given.get("algorithm"), Algorithm):
        given["algorithm"] = table.name_of(given["algorithm"])
    task = _filled(Task, given)
    algorithm = table.find(task.algorithm, task.recipe)
    recipe = algorithm.recipe or task.recipe
    if given.get("recipe", recipe) != recipe:
        raise InputError(f"algorithm={task.algorithm} belongs to recipe={recipe}, not {task.recipe}.")
    own = settings_of(algorithm.settings)
    known = FIELDS | own
    for name in {**algorithm.presets, **given}.keys() - known.keys():
        raise InputError(f"There is no setting {name}.{suggestion(name, list(known))}")
    for name, value in given.items():
        # The command line cannot know the types of a user's own settings, and leaves them as text.
        is_text = name not in FIELDS and isinstance(value, str)
        given[name] = known[name].checked(_parse(known[name].kind, value) if is_text else value)
        standing = algorithm.presets.get(name, known[name].default)
        if not _reads(algorithm, name) and name not in algorithm.ignored and given[name] != standing:
            raise InputError(f"{name} {_why_unused(name, task.algorithm)}.")

    values = {**task_settings(task.env), **algorithm.presets, **given, "recipe": recipe}
    learner = _filled(algorithm.settings, values)
    learning = [name for name in own if name not in algorithm.fixed and name not in settings_of(Settings)]
    return _filled(Settings, values, learning=tuple((name, getattr(learner, name)) for name in learning))


def _filled[Group: Checked](group: type[Group], values: Mapping[str, Any], **more: Any) -> Group:
    return group(**{name: values[name] for name in settings_of(group) if name in values}, **more)


def _reads(algorithm: Algorithm, name: str) -> bool:
    return name in settings_of(Settings) or (name in settings_of(algorithm.settings) and name not in algorithm.fixed)


def _why_unused(name: str, algorithm: str) -> str:
    recipes = (recipe for recipe in table.RECIPES if _reads(table.find(algorithm, recipe), name))
    return next((f"needs recipe={recipe}" for recipe in recipes), f"has no effect under algorithm={algorithm}")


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
            if not (name.isidentifier() and equals):
                raise InputError(f"{path} has the line {line!r}; expected --name=value, with a setting's name.")
            given[name] = from_text(name, text)
    return given


def from_text(name: str, text: str) -> Any:
    """Reads a setting's value as it is written after `--name=`. That of a user's own setting is left to `resolve`."""
    return _parse(FIELDS[name].kind, text) if name in FIELDS else text


def _parse(kind: Kind, text: str) -> Any:
    if kind.optional and text.lower() in ("", "none"):
        return None
    try:
        read = (lambda word: _TRUTHS[word.lower()]) if kind.item is bool else kind.item
        return tuple(read(word.strip()) for word in next(csv.reader([text]))) if kind.sequence else read(text)
    except KeyError, ValueError:
        return text  # `resolve` refuses it by name, and says what it takes


def to_text(value: Any) -> str:
    if isinstance(value, tuple):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        return line.getvalue()
    return value if isinstance(value, str) else str(value).lower()
