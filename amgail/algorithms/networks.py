"""Variants of upstream's networks that several algorithms share."""

import numpy as np

from mgail import ops
from mgail.discriminator import AGENT, EXPERT, Discriminator
from mgail.network import Network
from mgail.stack import tf
from mgail.types import Array, Tensor, Weights


class HeInitialized(Network):
    """He's initialisation, with outputs that start near zero."""

    def initial(self, layer: str, name: str, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        if name == "biases":
            return np.zeros(shape)
        return rng.normal(0, np.sqrt(2 / shape[-2]) * (0.05 if layer.endswith("2") else 1), shape)


class SmoothDiscriminator(HeInitialized, Discriminator):
    """Its slope between agent and expert rows is penalised, since the policy learns from that slope."""

    def penalty(self, weights: Weights, states: Tensor, actions: Tensor, blend: Tensor) -> Tensor:
        """The squared input gradient at rows that are `blend` [B, 1] of the way from agent to expert."""
        agent, expert = tf.split(tf.concat([states, actions], axis=-1), 2)
        between = agent + blend * (expert - agent)
        with tf.GradientTape() as tape:
            tape.watch(between)
            logits = ops.mlp(between, weights)
            margin = logits[:, EXPERT] - logits[:, AGENT]
        return tf.reduce_mean(tf.reduce_sum(tf.square(tape.gradient(margin, between)), axis=-1))
