"""What cloning takes from the demonstrations themselves, in place of a setting for each task."""

import numpy as np

from amgail.algorithms.cloning.examples import WIDE
from amgail.algorithms.cloning.memory import Memory
from mgail import common
from mgail.types import Array

# Each measure is taken on a sample of at most this many rows, and fewer where the rows are long.
SAMPLE_ROWS, SAMPLE_VALUES = 50_000, 10_000_000
MOST_PLAN_STEPS = 8
# A plan reaches as far as an action's correlation with the first stays above this.
PLAN_CORRELATION = 0.7
# A step is a pause if the state and the action change by less than these shares of their median change.
PAUSE_MOTION, PAUSE_ACTION_CHANGE = 0.4, 0.5
# A demonstrator is a controller if a nonlinear fit leaves less than this share of a linear fit's error.
CONTROLLER_SHARE = 0.45
_NEIGHBOUR_QUERIES = 300
_FITTED_ROWS, _FEATURES, _BLOCK = 10_000, 300, 50


class Measures:
    """Of a memory's demonstrations. States are measured in units of their deviation."""

    def __init__(self, memory: Memory, rng: np.random.Generator) -> None:
        self.memory = memory
        size = memory.observations.shape[1]
        self.rows = memory.draw(rng, 0, memory.demo_rows, min(SAMPLE_ROWS, max(SAMPLE_VALUES // size, 1000)))
        observed = memory.observations[np.append(self.rows, memory.stops[self.rows[:100]])]
        self.states_mean, self.states_std = common.moments(observed)
        self.actions_mean, self.actions_std = common.moments(memory.actions[self.rows])
        self.by_controller = self._state_explains_actions(rng)

    def states(self, rows: Array) -> Array:
        states: Array = common.normalize(self.memory.observations[rows], self.states_mean, self.states_std)
        return states

    def _state_explains_actions(self, rng: np.random.Generator) -> bool:
        """A controller's action is a function of the state. A person's also follows an intent that no state shows."""
        rows = np.unique(self.rows[:_FITTED_ROWS])
        fitted = np.arange(len(rows)) // _BLOCK % 2 == 0
        if fitted.all():
            return False
        states, actions = self.states(rows), (self.memory.actions[rows] - self.actions_mean) / self.actions_std

        def error(*columns: Array) -> float:
            inputs = np.hstack([*columns, np.ones((len(rows), 1))], dtype=np.float32)
            slopes = ridge(inputs[fitted], actions[fitted], 1e-3)
            return float(np.square(inputs[~fitted] @ slopes - actions[~fitted]).mean())

        mixing = rng.normal(0, states.shape[1] ** -0.5, (states.shape[1], _FEATURES)).astype(np.float32)
        features = np.maximum(states @ mixing + rng.normal(0, 0.7, _FEATURES), 0)
        return error(states, features) < CONTROLLER_SHARE * error(states)

    def plan_steps(self) -> int:
        """People move smoothly and keep to a strategy, which a plan can follow."""
        if self.by_controller:
            return 1
        actions = self.memory.actions[self.memory.following(self.rows[:5000], MOST_PLAN_STEPS)]
        scaled = (actions - self.actions_mean) / self.actions_std
        products = (scaled * scaled[:, :1]).mean(axis=(0, 2))
        return max(int(np.cumprod(products > PLAN_CORRELATION * products[0]).sum()), 1)

    def spacing(self) -> float:
        """The median distance from a state to the nearest of another episode, for each observed value."""
        states, stops = self.states(self.rows), self.memory.stops[self.rows]
        asked, squares = slice(_NEIGHBOUR_QUERIES), np.square(states).sum(axis=1)
        distances = squares[asked, None] + squares - 2 * states[asked] @ states.T
        if self.memory.demos > 1:
            distances[stops[asked, None] == stops] = np.inf
        else:
            distances[np.abs(self.rows[asked, None] - self.rows) <= MOST_PLAN_STEPS] = np.inf
        nearest = np.median(distances.min(axis=1))
        return float(np.sqrt(max(nearest, 0) / states.shape[1])) if np.isfinite(nearest) else 0.0

    def mark_pauses(self) -> None:
        """Leaves out the steps that would teach a clone to stand still. Holding still at an episode's end stays."""
        memory = self.memory
        motion, change = self._changes(self.rows)
        # Where most of a log is idle, its median says nothing about moving.
        usual_motion, usual_change = max(np.median(motion), 0.2 * np.quantile(motion, 0.9)), np.median(change)
        for record in memory.records[: memory.demos]:
            rows = np.arange(record.start, record.rows.stop)
            motion, change = self._changes(rows)
            active = (motion >= PAUSE_MOTION * usual_motion) | (change > PAUSE_ACTION_CHANGE * usual_change)
            active[np.flatnonzero(active).max(initial=0) :] = True
            record.active = int(active.sum())
            memory.active_rows[record.start : record.start + record.active] = rows[active]

    def _changes(self, rows: Array) -> tuple[Array, Array]:
        """How far each step moves the state, and how far its action is from the one before."""
        observations, actions, stops = self.memory.observations, self.memory.actions, self.memory.stops
        before = np.where((rows > 0) & (stops[rows - 1] == stops[rows]), rows - 1, rows)
        motion = np.linalg.norm((observations[rows + 1] - observations[rows]) / self.states_std, axis=1)
        return motion, np.linalg.norm((actions[rows] - actions[before]) / self.actions_std, axis=1)


def ridge(inputs: Array, targets: Array, penalty: float) -> Array:
    rows, columns = inputs.shape
    if columns > max(rows, WIDE + _FEATURES + 1):
        # The same slopes come from a system as large as the rows, whose cost grows only linearly with the columns.
        inputs = inputs.astype(np.float64)
        shares = np.linalg.solve(inputs @ inputs.T + rows * penalty * np.eye(rows), targets)
        slopes: Array = (inputs.T @ shares).astype(np.float32)
        return slopes
    covariance = inputs.T @ inputs / len(inputs) + penalty * np.eye(inputs.shape[1])
    return np.linalg.solve(covariance, inputs.T @ targets / len(inputs)).astype(np.float32)
