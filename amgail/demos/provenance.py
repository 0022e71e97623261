"""Where demonstrations were recorded, and whether that is the environment in which they are about to be used."""

import json
import logging
import re
from dataclasses import asdict, dataclass, field
from importlib import metadata
from typing import Any

from mgail.errors import InputError

logger = logging.getLogger(__name__)

_SIMULATORS = ("gymnasium", "mujoco")
# They change nothing that a policy sees or does.
_IDLE_ARGUMENTS = ("render_mode", "width", "height", "camera_id", "camera_name", "default_camera_config")


@dataclass(frozen=True)
class Provenance:
    """An environment's id, all its arguments including `max_episode_steps`, its libraries' versions and its class."""

    env: str
    env_kwargs: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    entry_point: str = ""

    @classmethod
    def of(cls, gym: Any) -> Provenance | None:
        """Describes a Gymnasium environment, unless it has no id."""
        if gym.spec is None:
            return None
        arguments = {**gym.spec.kwargs, "max_episode_steps": gym.spec.max_episode_steps}
        # An object's text holds its address, which differs each time.
        plain = json.dumps(arguments, default=lambda value: getattr(value, "tolist", lambda: type(value).__name__)())
        package = type(gym.unwrapped).__module__.partition(".")[0]
        versions = {name: found for name in ("amgail", *_SIMULATORS, package) if (found := _version(name))}
        return cls(gym.spec.id, json.loads(plain), versions, _entry_point(type(gym.unwrapped)))

    @classmethod
    def from_json(cls, text: str) -> Provenance:
        stored = json.loads(text)
        return cls(
            str(stored["env"]), dict(stored["env_kwargs"]), dict(stored["versions"]), str(stored.get("entry_point", ""))
        )

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def compare(source: str, recorded: Provenance, gym: Any) -> None:
    """Refuses demonstrations of another task, and warns of another version or other arguments."""
    if (present := Provenance.of(gym)) is None:
        return
    if not _is_variant(recorded, present, type(gym.unwrapped)):
        raise InputError(
            f"{source} was recorded in {recorded.env}, not {present.env}. If it does suit that task, make a copy "
            "for it with `amgail record --demos=FILE --env=ID --out=NEW.npz`."
        )
    if recorded.env != present.env:
        differences = [f"{recorded.env}, not {present.env}"]
    else:
        differences = [
            f"{name}={recorded.env_kwargs.get(name, 'its default')}, not {present.env_kwargs.get(name, 'its default')}"
            for name in sorted((recorded.env_kwargs.keys() | present.env_kwargs.keys()) - set(_IDLE_ARGUMENTS))
            if recorded.env_kwargs.get(name) != present.env_kwargs.get(name)
        ]
    differences += [
        f"{name} {version}, not {present.versions[name]}"
        for name, version in recorded.versions.items()
        if name != "amgail" and present.versions.get(name, version) != version
    ]
    if differences:
        logger.warning("%s was recorded with %s. The task may behave differently.", source, "; ".join(differences))


def _is_variant(recorded: Provenance, present: Provenance, simulator: type) -> bool:
    """A variant of a task builds on its class, or holds its name, as MyHopper does."""
    ours, theirs = _task(present.env), _task(recorded.env)
    if ours == theirs or recorded.entry_point in map(_entry_point, simulator.__mro__):
        return True
    # Among Gymnasium's own tasks, HumanoidStandup is no kind of Humanoid.
    built_in = all(each.entry_point.startswith("gymnasium.") for each in (recorded, present))
    return not built_in and (ours in theirs or theirs in ours)


def _entry_point(simulator: type) -> str:
    return f"{simulator.__module__}:{simulator.__qualname__}"


def _task(env_id: str) -> str:
    return re.sub(r"^.*[:/]|-v\d+$", "", env_id).lower()


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
