"""Starting upstream's policy network, of two hidden layers, from a saved policy."""

import dataclasses

import numpy as np

from amgail.policies.policy import Policy
from mgail.config import PolicyConfig
from mgail.errors import InputError
from mgail.imitator import Imitator

_LAYERS = ("dense0", "dense1", "dense2")


def sized_for[Config: PolicyConfig](policy: Policy | None, settings: Config) -> Config:
    """Returns the settings with the policy's own widths."""
    if policy is None:
        return settings
    if policy.weights.keys() != set(_LAYERS) or policy.plan_steps != 1:
        raise InputError(
            f"init_policy has the layers {', '.join(policy.weights)} and plans {policy.plan_steps} action(s) at once. "
            "This algorithm takes only three dense layers that give one action. "
            "Continue with --algorithm=amgail --recipe=tuned, or with bc."
        )
    first, second = (len(policy.weights[name]["biases"]) for name in _LAYERS[:2])
    return dataclasses.replace(settings, p_size=(first, second))


def start_from(policy: Policy | None, networks: Imitator) -> None:
    """Makes the network act as `policy` does. Its first and last layers take up any change of normalisation."""
    if policy is None:
        return
    old, new, network = policy.normalization, networks.normalization, networks.policy
    if not policy.continuous:  # logits have no normalisation
        old = dataclasses.replace(old, actions_mean=new.actions_mean, actions_std=new.actions_std)
    first, middle, last = (policy.weights[name] for name in _LAYERS)
    weights = np.zeros_like(network.arrays["dense0"]["weights"])  # InfoGAIL's codes start without effect
    weights[: policy.state_size] = first["weights"] * (new.states_std / old.states_std)[:, None]
    layers = (
        (weights, first["biases"] + old.states(new.states_mean) @ first["weights"]),
        (middle["weights"], middle["biases"]),
        (last["weights"] * (old.actions_std / new.actions_std), new.actions(old.raw_actions(last["biases"]))),
    )
    for name, values in zip(_LAYERS, layers, strict=True):
        network.arrays[name]["weights"][:], network.arrays[name]["biases"][:] = values
    network.parameters.assign(network.flat)
