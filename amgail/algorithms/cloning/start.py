"""The untrained policy, whose shape and units come from the demonstrations."""

import numpy as np

from amgail.algorithms.cloning.measures import Measures, ridge
from amgail.algorithms.cloning.settings import ClonerSettings
from amgail.policies import network
from amgail.policies.policy import Policy, action_bounds
from mgail.common import Normalization
from mgail.environment import Environment
from mgail.randomness import stream
from mgail.types import Array

USUAL_PLANS = 4
RIDGE = 1e-4
# Plans that start apart each come to serve a strategy of their own.
OUTPUT_GAIN = 0.3
# Of half an action's range. It leaves room to explore where a linear controller gave the demonstrations.
LEAST_SPREAD = 0.05
# A range this many times the demonstrations' deviation says nothing about the size of a sensible action.
_NO_REAL_BOUND = 50


def untrained_policy(measures: Measures, env: Environment, settings: ClonerSettings, noise: float) -> Policy:
    """With continuous actions, it starts as the best linear policy, and its unit is the spread of what that misses.

    So where actions are target positions, the layers learn the small step from the present position.
    """
    continuous, rng = env.continuous_actions, stream(settings.seed, "policy")
    steps = (settings.plan_steps or measures.plan_steps()) if continuous else 1
    # Where actions jump about, several plans would only divide the demonstrator's noise among them.
    plans = (settings.plans or (USUAL_PLANS if steps > 1 else 1)) if continuous else 1
    hidden = (*settings.p_size, settings.p_size[-1])
    shapes = network.shapes(env.state_size, hidden, steps * env.action_size, plans, continuous)
    weights = {}
    for name, layer in shapes.items():
        gain = OUTPUT_GAIN if name in (f"dense{len(hidden)}", network.CHOICE) else 1
        drawn = rng.normal(0, gain * np.sqrt(2 / layer["weights"][0]), layer["weights"])
        weights[name] = {"weights": drawn.astype(np.float32), "biases": np.zeros(layer["biases"], np.float32)}

    mean, spread = np.zeros(env.action_size, np.float32), np.ones(env.action_size, np.float32)
    if continuous:
        slopes, spread = _linear_policy(measures, steps, noise, _least_spread(measures, env))
        mean, weights[network.SKIP]["weights"] = measures.actions_mean, slopes
        if not settings.clone_steps:
            slopes[:], spread = 0, measures.actions_std
    return Policy.of(weights, Normalization(measures.states_mean, measures.states_std, mean, spread), env, steps)


def _least_spread(measures: Measures, env: Environment) -> Array:
    low, high = (bound.ravel() for bound in action_bounds(env.action_space))
    half_range, deviation = high / 2 - low / 2, measures.actions_std
    bounded = (half_range > 0) & (half_range < _NO_REAL_BOUND * deviation)
    return (LEAST_SPREAD * np.where(bounded, half_range, deviation)).astype(np.float32)


def _linear_policy(measures: Measures, steps: int, noise: float, least: Array) -> tuple[Array, Array]:
    """Returns ridge regression's slopes [S, H·A], in units of the spread [A] of its errors, and that spread."""
    memory, rows = measures.memory, measures.rows
    states = measures.states(rows)
    plans = (memory.actions[memory.following(rows, steps)] - measures.actions_mean).reshape(len(rows), -1)
    slopes = ridge(states, plans, RIDGE + noise**2)
    errors = (plans - states @ slopes).reshape(-1, len(measures.actions_mean))
    spread = np.maximum(np.sqrt(np.square(errors).mean(axis=0)), least)
    return slopes / np.tile(spread, steps), spread
