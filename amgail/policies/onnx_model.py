"""A policy as an ONNX graph."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from amgail.policies import network
from amgail.policies.observations import Part
from amgail.policies.policy import Policy
from mgail.types import Weights

# onnx's defaults are newer than onnxruntime reads.
OPSET, IR_VERSION = 17, 8


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *operands: Any, output: str = "", **attributes: Any) -> str:
        """Takes the names of values, or constant arrays, and returns the name of the result."""
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        output = output or f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def write(policy: Policy, names: Sequence[str], path: Path) -> None:
    graph, statistics = _Graph(), policy.normalization
    named = list(zip(names, policy.parts, strict=True))
    x = graph.add("Concat", *(_flatten(graph, name, part) for name, part in named), axis=1)
    x = graph.add("Div", graph.add("Sub", x, statistics.states_mean), statistics.states_std)
    x = graph.add("Reshape", _best_plan(graph, x, policy.weights), [0, policy.plan_steps, -1])
    if policy.continuous:
        x = graph.add("Add", graph.add("Mul", x, statistics.actions_std), statistics.actions_mean)
        x = graph.add("Reshape", x, [-1, policy.plan_steps, *policy.low.shape])
        x = graph.add("Max", x, policy.low.astype(np.float32))
        graph.add("Min", x, policy.high.astype(np.float32), output="plan")
    else:
        graph.add("Add", graph.add("ArgMax", x, axis=2, keepdims=0), policy.low, output="plan")
    graph.add("Gather", "plan", 0, axis=1, output="action")

    inputs = [_batch(name, part.shape, whole=bool(part.choices)) for name, part in named]
    outputs = [_batch("action", policy.low.shape, whole=not policy.continuous)]
    if policy.plan_steps > 1:
        outputs.append(_batch("plan", (policy.plan_steps, *policy.low.shape), whole=not policy.continuous))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "policy", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="amgail",
    )
    path.write_bytes(model.SerializeToString())


def _best_plan(graph: _Graph, state: str, weights: Weights) -> str:
    def dense(x: str, layer: str) -> str:
        return graph.add("Gemm", x, weights[layer]["weights"], weights[layer]["biases"])

    *hidden_layers, last = network.dense_layers(weights)
    hidden = state
    for layer in hidden_layers:
        hidden = graph.add("Relu", dense(hidden, layer))
    plan = dense(hidden, last)
    if network.CHOICE in weights:
        plans = graph.add("Reshape", plan, [0, network.plan_count(weights), -1])
        plan = graph.add("GatherND", plans, graph.add("ArgMax", dense(hidden, network.CHOICE), axis=1), batch_dims=1)
    return graph.add("Add", plan, dense(state, network.SKIP)) if network.SKIP in weights else plan


def _flatten(graph: _Graph, name: str, part: Part) -> str:
    entries = graph.add("Reshape", name, [-1, part.entries])
    if not part.choices:
        return entries
    columns, values = part.one_hot
    hot = graph.add("Equal", graph.add("Gather", entries, columns, axis=1), values)
    return graph.add("Cast", hot, to=TensorProto.FLOAT)


def _batch(name: str, shape: tuple[int, ...], whole: bool) -> Any:
    return helper.make_tensor_value_info(name, TensorProto.INT64 if whole else TensorProto.FLOAT, ["batch", *shape])
