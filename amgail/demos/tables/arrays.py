"""Named arrays, as in npz and HDF5 files, which may be flat or have an axis for the episodes."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from amgail.demos.limits import check_size
from amgail.demos.request import Request
from amgail.demos.tables.names import FLAGS, VECTORS, Role, meaning
from amgail.demos.tables.plan import Plan, make_plan
from amgail.demos.tables.table import Ids, Table, gather
from mgail.episode import End
from mgail.errors import InputError
from mgail.types import Array

type Shapes = Mapping[str, tuple[int, ...]]

SMALLEST_IMAGE = 16
_CHANNELS = (1, 3, 4)
# Steps of one episode lie at least this many times closer together than those of different episodes.
_SMOOTHER = 3


def plan_for(shapes: Shapes, request: Request) -> Plan:
    """Plans for arrays of these shapes, and leaves out images."""
    plan = make_plan(list(shapes), request, [name for name, shape in shapes.items() if is_image(name, shape)])
    # A single number called `steps` or `env_id` describes the file, not its rows.
    for role in plan.columns.keys() & {Role.EPISODE, Role.CLOCK}:
        plan.ignored.extend(each.name for each in plan.columns[role] if not shapes[each.name])
        plan.columns[role] = [each for each in plan.columns[role] if shapes[each.name]]
        if not plan.columns[role]:
            del plan.columns[role]
    for name in plan.names:
        check_size(name, shapes[name])
    plan.report(request)
    return plan


def table_of(shapes: Shapes, read: Callable[[str], Any], request: Request) -> Table:
    plan = plan_for(shapes, request)
    return _unstack(plan, shapes, read, request) if _is_stacked(plan, shapes) else gather(plan, read)


def table_of_mapping(arrays: Mapping[str, Any], request: Request) -> Table:
    return table_of({name: shape_of(values) for name, values in arrays.items()}, arrays.__getitem__, request)


def shape_of(values: Any) -> tuple[int, ...]:
    """Like `np.shape`, but converts nothing. Of nested lists it looks at the first."""
    if isinstance(values, list | tuple):
        return (len(values), *(shape_of(values[0]) if values else ()))
    return tuple(getattr(values, "shape", ()))


def is_image(name: str, shape: tuple[int, ...]) -> bool:
    # An array that is called the observation is one, whatever it shows.
    if meaning(name):
        return False
    if "images/" in name:
        return True
    if len(shape) > 3 and (shape[-1] in _CHANNELS or shape[-3] in _CHANNELS):
        return sorted(shape[-3:])[1] >= SMALLEST_IMAGE
    return len(shape) >= 3 and any(word in name.lower() for word in ("image", "img", "rgb", "depth", "pixel"))


def _is_stacked(plan: Plan, shapes: Shapes) -> bool:
    """Whether the arrays are [episodes, steps, …] rather than [steps, …] with a matrix in each row."""
    first = {role: shapes[columns[0].name] for role, columns in plan.columns.items()}
    observed, acted = first[Role.OBSERVATIONS], first[Role.ACTIONS]
    if len(observed) < 2 or len(acted) < 2 or acted[1] == 1 or observed[1] - acted[1] not in (0, 1):
        return False
    scalars = {role: shape for role, shape in first.items() if role in (Role.REWARDS, *FLAGS)}
    if any(shape[:2] == acted[:2] and shape[2:] in ((), (1,)) for shape in scalars.values()):
        return True
    if len(observed) == 2 or scalars.keys() - {Role.REWARDS} or (scalars and len(acted) == 2):
        return False
    if len(acted) > 2 and not scalars:
        return True
    raise InputError(
        f"its observations of shape {observed} and actions of shape {acted} could be {acted[0]} steps or "
        f"{acted[0]} episodes; expected a flat row for each step, or episodes × steps × size with any rewards alike"
    )


def _unstack(plan: Plan, shapes: Shapes, read: Callable[[str], Any], request: Request) -> Table:
    arrays = {name: np.asarray(read(name)) for name in plan.names}
    observed = plan.columns[Role.OBSERVATIONS][0].name
    grid = shapes[plan.columns[Role.ACTIONS][0].name][:2]
    if shapes[observed][0] == grid[0] + 1 or _steps_come_first(arrays[observed]):
        request.tell("Reading the arrays as steps × environments × size.")
        arrays = {name: values.swapaxes(0, 1) if values.ndim > 1 else values for name, values in arrays.items()}
        grid = grid[::-1]
    count, length = grid
    if arrays[observed].shape[1] == length + 1:
        plan, arrays = _with_outcomes(plan, arrays)

    def flat(name: str) -> Array:
        values = arrays[name]
        if values.shape[:2] == grid:
            return values.reshape(count * length, *values.shape[2:])
        if values.shape == (count,) and name not in {each.name for each in plan.columns.get(Role.REWARDS, ())}:
            return np.repeat(values, length)
        raise InputError(f"its {name} have shape {values.shape}; expected {count} episodes of {length} steps")

    indices = (Role.STOPS, Role.LENGTHS)
    table = gather(plan._replace(columns={k: v for k, v in plan.columns.items() if k not in indices}), flat)
    if Role.EPISODE not in table.columns:
        table = table.with_ids(range(count), [length] * count, Ids.FILES)
    if Role.LENGTHS in plan.columns:
        real = np.arange(length) < arrays[plan.columns[Role.LENGTHS][0].name].reshape(count, -1)[:, :1]
    else:
        real = ~_padding(table, grid)
    if not real.all():
        request.tell(f"Leaving out {np.count_nonzero(~real):,} rows that pad episodes to one length.")
        return dataclasses.replace(table, columns={role: each[real.ravel()] for role, each in table.columns.items()})
    # Where nothing is flagged, the array's width ended the episodes, not the task.
    return table if table.columns.keys() & set(FLAGS) else dataclasses.replace(table, unflagged=End.TIME_LIMIT)


def _steps_come_first(observations: Array) -> bool:
    """Vector environments fill their buffers as [steps, environments, size]."""
    corner = np.nan_to_num(observations[:200, :200].astype(np.float32))
    if min(corner.shape[:2]) < 2:
        return False
    down, across = (float(np.abs(np.diff(corner, axis=axis)).mean()) for axis in (0, 1))
    return down * _SMOOTHER < across and observations.shape[0] > observations.shape[1]


def _with_outcomes(plan: Plan, arrays: dict[str, Array]) -> tuple[Plan, dict[str, Array]]:
    """Turns each episode's one more observation into a column of next observations."""
    observed = plan.columns[Role.OBSERVATIONS]
    outcomes = [column._replace(name=f"next {column.name}") for column in observed]
    longer = {each.name for role in set(VECTORS) - {Role.ACTIONS} for each in plan.columns.get(role, ())}
    rows = arrays[observed[0].name].shape[1]
    shifted = {f"next {column.name}": arrays[column.name][:, 1:] for column in observed}
    cropped = {name: arrays[name][:, : rows - 1] for name in longer}
    return plan._replace(columns=plan.columns | {Role.NEXT_OBSERVATIONS: outcomes}), arrays | cropped | shifted


def _padding(table: Table, grid: tuple[int, ...]) -> Array:
    """Returns bool [episodes, steps]: the blank rows at an episode's end, or rows after it that repeat its flag."""
    observations, actions = (table.columns[role].reshape(*grid, -1) for role in (Role.OBSERVATIONS, Role.ACTIONS))

    def to_the_end(rows: Any) -> Array:
        return np.logical_and.accumulate(rows[:, ::-1], axis=1)[:, ::-1]

    missing = to_the_end(np.isnan(actions).all(axis=2))
    zero = to_the_end(~actions.any(axis=2) & ~observations.any(axis=2))
    flags = [table.columns[role].reshape(grid) for role in FLAGS[:3] if role in table.columns]
    if not flags:
        # An episode that comes to rest at the origin does so gradually. Padding starts from wherever it was.
        moves = np.abs(np.diff(observations, axis=1, prepend=observations[:, :1])).max(axis=2)
        abrupt = np.where(zero, moves, 0).max(axis=1) > np.where(zero, 0, moves).max(axis=1)
        padding: Array = missing | (zero & abrupt[:, None])
        return padding
    ended = np.any(flags, axis=0)
    after = (ended.cumsum(axis=1) - ended) > 0
    return np.asarray(missing | (after & (zero | to_the_end(ended))))
