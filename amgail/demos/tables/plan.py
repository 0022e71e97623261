"""Deciding what each of a file's columns means, from its name and from what the user asked for."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from amgail.demos.keys import columns_by_key, keys_of
from amgail.demos.request import Request, listing
from amgail.demos.tables import names as vocabulary
from amgail.demos.tables.names import FLAGS, VECTORS, Role, in_order, meaning, words
from mgail.errors import InputError

_SLICE = re.compile(r"(.+)\[(\d*)(:?)(\d*)\]")
_BOUNDARY = re.compile("(is )?(resets?|ends?|finished|first|last|starts?|game over|step types?|time limit.*)")
# Words in the name of a column that we do not read, and what it might then be.
_HINTS = {
    "reward": (Role.REWARDS, "rew|reward|rewards|return|r$"),
    "done": (Role.DONES, "^d$|done|end|ends|finished|last|reset|term.*|trunc.*|timeout.*|limit"),
    "episode": (Role.EPISODE, "(episode|ep|traj|trial|demo|take|attempt|session|seq|sequence)(?! (return|reward))"),
    "time": (Role.CLOCK, "time|timestamp|stamp|clock|sample|counter"),
    "success": (Role.SUCCESS, "success.*|succeeded|outcome|result|passed"),
    "masks": (Role.MASKS, "discounts?"),
}
# A column that makes another needless.
_STAND_INS = {Role.DONES: Role.EPISODE, Role.MASKS: Role.TERMINALS, Role.SUCCESS: Role.SCORE}


class Column(NamedTuple):
    name: str
    part: slice | None = None  # of a column whose cells are lists


class Plan(NamedTuple):
    columns: dict[Role, list[Column]]
    ignored: list[str]
    images: list[str]

    @property
    def names(self) -> list[str]:
        """The columns to read."""
        return list(dict.fromkeys(column.name for columns in self.columns.values() for column in columns))

    def report(self, request: Request) -> None:
        """Says what was left out."""
        request.honoured |= {"observation_columns", "action_columns", "score_column"}
        if self.images:
            request.tell(f"Leaving out the images {listing(self.images)}.")
        if self.ignored:
            request.tell(f"Ignoring {listing(self.ignored)}.")
        marks = [name for name in self.ignored if words(name) in ("score", "grade", "rating", "quality")]
        if marks and Role.SCORE not in self.columns:
            request.tell(f"--score_column={marks[0]} would rank the episodes by that column.")
        for wanted, (role, pattern) in _HINTS.items():
            alike = [name for name in self.ignored if re.search(rf"\b(?:{pattern})\b", words(name))]
            if alike and not self.columns.keys() & {role, _STAND_INS.get(role)}:
                request.warn(f"If {listing(alike)} is each step's `{wanted}`, give it that name to have it read.")


def make_plan(
    names: Sequence[str], request: Request, images: Collection[str] = (), observed: Sequence[str] = ()
) -> Plan:
    """`observed` is the observation that a format itself prescribes, if it does."""
    usable = tuple(name for name in names if name not in images)
    try:
        if (key := (usable, tuple(observed))) not in request.plans:
            request.plans[key] = _plan(usable, request, observed)
    except InputError as error:
        if images:
            raise InputError(f"{error}. Its images, {listing(images)}, cannot be used") from error
        raise
    # Readers adjust their plan, so each gets a copy.
    known: Plan = request.plans[key]
    return Plan({role: list(columns) for role, columns in known.columns.items()}, list(known.ignored), list(images))


def _plan(names: Sequence[str], request: Request, observed: Sequence[str]) -> Plan:
    scores = select(names, (request.score_column,) if request.score_column else (), "--score_column")
    if len(scores) > 1:
        raise InputError(f"--score_column matches {listing(each.name for each in scores)}; expected one")
    # `s*` must not take in `success`, which would give the outcome away and be lost as a label.
    reserved = {name for name in names if (known := meaning(name)) and known.role not in VECTORS}
    reserved |= {each.name for each in scores}
    chosen = {
        Role.ACTIONS: select(names, request.action_columns, "--action_columns", reserved),
        Role.OBSERVATIONS: select(names, request.observation_columns, "--observation_columns", reserved),
        Role.SCORE: scores,
    }
    _check_apart(chosen[Role.OBSERVATIONS], chosen[Role.ACTIONS], request)
    claimed = {column.name for columns in chosen.values() for column in columns}
    free = [name for name in names if name not in claimed]
    if not chosen[Role.OBSERVATIONS]:
        chosen[Role.OBSERVATIONS] = [Column(name) for name in _observations(free, request, observed)]
        claimed |= {column.name for column in chosen[Role.OBSERVATIONS]}
    if not chosen[Role.ACTIONS]:
        unclaimed = [name for name in free if name not in claimed]
        found = _known(unclaimed, Role.ACTIONS) or _prefixed(unclaimed, vocabulary.ACTION_PREFIXES)
        chosen[Role.ACTIONS] = [Column(name) for name in found]
    _require(chosen, names, request)

    # A score may double as the success mark, and a clock may be observed. A quantity that is observed is no flag.
    vectors = {column.name for role in (Role.OBSERVATIONS, Role.ACTIONS) for column in chosen[role]}
    rest = [name for name in names if name not in vectors]
    unscored = [name for name in rest if Column(name) not in chosen[Role.SCORE]]
    chosen[Role.NEXT_OBSERVATIONS] = _outcomes(chosen[Role.OBSERVATIONS], rest)
    for role in set(Role) - chosen.keys():
        chosen[role] = [Column(name) for name in _known(rest if role == Role.SUCCESS else unscored, role)]
    if not (chosen[Role.QPOS] and chosen[Role.QVEL]):
        chosen[Role.QPOS] = chosen[Role.QVEL] = []

    columns = {role: chosen[role] for role in Role if chosen[role]}
    used = {column.name for each in columns.values() for column in each}
    if twice := [name for name, count in Counter(names).items() if count > 1 and name in used]:
        raise InputError(f"it has more than one column {twice[0]}; expected each name once")
    ignored = [name for name in names if name and name not in used]
    unclear = [name for name in ignored if _BOUNDARY.fullmatch(words(name))]
    if unclear and not columns.keys() & {Role.EPISODE, Role.STOPS, Role.LENGTHS, Role.STARTS, Role.DONES}:
        raise InputError(
            f"its column {unclear[0]} may mark where episodes start or end; "
            "name it episode_starts or done, or remove it if it marks neither"
        )
    return Plan(columns, ignored, [])


def _check_apart(observed: Sequence[Column], acted: Sequence[Column], request: Request) -> None:
    """A policy that observes its own action copies it, with a perfect held-out error."""
    on_purpose = set(request.observation_columns) & set(request.action_columns)
    actions = {each.name for each in acted if each.part is None} - on_purpose
    if both := [each.name for each in observed if each.part is None and each.name in actions]:
        raise InputError(
            f"--observation_columns and --action_columns both match {listing(both)}; narrow the patterns, "
            "since a policy cannot observe the action that it has yet to take"
        )


def select(names: Sequence[str], patterns: Sequence[str], flag: str, reserved: Collection[str] = ()) -> list[Column]:
    """A wildcard matches none of the `reserved` names."""
    selected: list[Column] = []
    exact, taken = set(names), set[str]()
    for pattern in patterns:
        found = [Column(pattern)] if pattern in exact else _parts(names, pattern)
        found = found or [Column(name) for name in matching(names, pattern, reserved)]
        if not found:
            raise InputError(f"{flag} names {pattern}, which it lacks; its columns are {listing(filter(None, names))}")
        selected += [column for column in found if column.name not in taken or column not in selected]
        taken.update(column.name for column in found)
    return selected


def _parts(names: Sequence[str], pattern: str) -> list[Column]:
    """Reads `state[3]` and `state[:7]`."""
    if not (sliced := _SLICE.fullmatch(pattern)):
        return []
    name, first, colon, last = sliced.groups()
    start = int(first or 0)
    part = slice(start, int(last) if last else None) if colon else slice(start, start + 1)
    return [Column(each, part) for each in matching(names, name)]


def matching(names: Sequence[str], pattern: str, reserved: Collection[str] = ()) -> list[str]:
    """Finds a name as it is written, or else in any spelling, or else without its group, as in `obs/name`."""
    if pattern in names:
        return [pattern]
    # `pos*` must not take in `pos_next`, which gives the future away.
    names = [name for name in names if "next" in pattern.lower() or "next" not in words(name).split()]
    for shorten in (str, lambda name: name.rpartition("/")[2]):
        if "*" in pattern or "?" in pattern:
            # Brackets belong to names here.
            wanted = pattern.lower().replace("[", "[[]")
            spaced = re.sub(r"[\s_-]+", " ", wanted)
            free = [name for name in names if name not in reserved]
            found = [name for name in free if name and fnmatchcase(shorten(name).lower(), wanted)]
            found = found or [name for name in free if fnmatchcase(words(shorten(name)), spaced)]
        else:
            found = [name for name in names if words(pattern) and words(shorten(name)) == words(pattern)][:1]
        if found:
            return in_order(found)
    return []


def _observations(names: Sequence[str], request: Request, prescribed: Sequence[str]) -> list[str]:
    if by_key := columns_by_key(names, keys_of(request.observation_space)):
        return [name for columns in by_key for name in columns]
    if prescribed:
        return list(prescribed)
    known, grouped = _known(names, Role.OBSERVATIONS), _prefixed(names, vocabulary.OBSERVATION_PREFIXES)
    if len(known) == 1 and words(known[0]).startswith("state"):
        # robomimic keeps the simulator's `states` beside its `obs/…`, and a rig's own log may note its mode so.
        is_own_log = request.action_columns and not all(map(meaning, filter(None, names)))
        return grouped or ([] if is_own_log else known)
    return known or grouped


def _prefixed(names: Sequence[str], prefixes: Sequence[str]) -> list[str]:
    return in_order(name for name in names if words(name).partition(" ")[0] in prefixes and not meaning(name))


def _known(names: Sequence[str], role: Role) -> list[str]:
    """Returns the columns whose names give them this role."""
    by_rank = defaultdict(list)
    for name in names:
        if (found := meaning(name)) and found.role == role:
            by_rank[found.rank].append((found.number or 0, name))
    if not by_rank:
        return []
    if role in FLAGS:
        return [name for each in by_rank.values() for _, name in each]
    best = sorted(by_rank[min(by_rank)], key=lambda each: each[0])
    if role in (*VECTORS, Role.REWARDS, Role.SUCCESS):
        _check_numbering(best)
    return [name for _, name in (best[:1] if role == Role.CLOCK else best)]


def _check_numbering(columns: list[tuple[int, str]]) -> None:
    for expected, (number, name) in enumerate(columns):
        if number < expected:
            raise InputError(f"its columns {columns[expected - 1][1]} and {name} mean the same; expected only one")
        if number > expected:
            missing = re.sub(r"\d+", str(expected), name, count=1)
            raise InputError(
                f"it has a column {name} but no {missing}; expected no gaps, "
                "or the columns named in --observation_columns and --action_columns"
            )


def _outcomes(observed: Sequence[Column], names: Sequence[str]) -> list[Column]:
    """Returns the columns of the next observation, if each observed column has one."""
    by_spelling = {words(name): name for name in names}
    by_number = {
        found.number: name
        for name in reversed(names)
        if (found := meaning(name)) and found.role == Role.NEXT_OBSERVATIONS
    }
    outcomes = []
    for name, part in observed:
        own = meaning(name)
        numbered = by_number.get(own.number) if own and own.role == Role.OBSERVATIONS else None
        twin = by_spelling.get(f"next {words(name)}") or by_spelling.get(f"{words(name)} next") or numbered
        if twin is None:
            return []
        outcomes.append(Column(twin, part))
    return outcomes


def _require(chosen: dict[Role, list[Column]], names: Sequence[str], request: Request) -> None:
    flags = {Role.OBSERVATIONS: "--observation_columns", Role.ACTIONS: "--action_columns"}
    if not (missing := [role for role in flags if not chosen[role]]):
        return
    keys = keys_of(request.observation_space) if Role.OBSERVATIONS in missing else []
    raise InputError(
        f"it has no {' or '.join(missing)} under a name that we know; "
        f"its columns are {listing(filter(None, names)) or 'none'}. "
        f"Add {' and '.join(f'{flags[role]}=NAME,NAME,…' for role in missing)}"
        + (f", in the order of the environment's {listing(key.name for key in keys)}" if keys else "")
    )
