"""Turns BlazePose, as OpenVINO reads it from TensorFlow Lite, into ONNX that takes bytes."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx

from floorwatch_detector.networks.graph import Array, Graph, Value
from floorwatch_detector.networks.served import INPUT
from floorwatch_detector.runtime import openvino


def read(path: Path, output_count: int) -> onnx.ModelProto:
    """With only its first outputs, and only the layers that they need."""
    graph, model = Graph({}, {}), openvino.Core().read_model(path)
    needed = openvino.Model(model.get_results()[:output_count], model.get_parameters())
    values: dict[str, Value] = {}
    for layer in needed.get_ordered_ops():
        inputs = [values[port.get_node().get_name()] for port in layer.input_values()]
        if layer.get_type_name() != "Parameter" and not any(isinstance(x, str) for x in inputs):
            values[layer.get_name()] = _constant(layer, inputs)
        else:
            values[layer.get_name()] = _layer(graph, layer, inputs)
    return graph.model([str(values[result.get_name()]) for result in needed.get_results()])


def _constant(layer: Any, inputs: list[Any]) -> Array:
    match layer.get_type_name():
        case "Constant":
            return np.array(layer.get_data())
        case "Convert":
            return np.asarray(inputs[0], np.float32)
        case "Transpose":
            return np.transpose(inputs[0], inputs[1])
        case "Reshape" | "Unsqueeze":
            return np.reshape(inputs[0], tuple(layer.get_output_shape(0)))
    raise NotImplementedError(layer.get_type_name())


def _layer(graph: Graph, layer: Any, inputs: list[Any]) -> str:
    kind, given = layer.get_type_name(), layer.get_attributes()
    shape = list(layer.get_output_shape(0))
    pads = [*given.get("pads_begin", ()), *given.get("pads_end", ())]
    match kind:
        case "Parameter":
            x = graph.op("Cast", graph.input(INPUT, np.uint8, shape), to=1)
            return graph.op("Div", x, np.array(255, np.float32))
        case "Add" | "Sigmoid":
            return graph.op(kind, *inputs)
        case "Clamp":
            ends = (np.array(given[end], np.float32) for end in ("min", "max"))
            return graph.op("Clip", inputs[0], *ends)
        case "Convolution":
            return graph.op("Conv", *inputs, strides=given["strides"], pads=pads)
        case "GroupConvolution":
            kernels, groups = np.concatenate(inputs[1]), len(inputs[1])
            return graph.op(
                "Conv", inputs[0], kernels, group=groups, strides=given["strides"], pads=pads
            )
        case "Interpolate":
            scales = np.divide(shape, list(layer.get_input_shape(0)), dtype=np.float32)
            return graph.op("Resize", inputs[0], np.zeros(0, np.float32), scales, mode="linear")
        case "MaxPool":
            window = {"kernel_shape": given["kernel"], "strides": given["strides"], "pads": pads}
            return graph.op(kind, inputs[0], **window)
        case "Pad":
            return graph.op(kind, inputs[0], np.concatenate(inputs[1:3]).astype(np.int64))
        case "Reshape":
            return graph.op(kind, inputs[0], np.array(shape))
        case "Result":
            return str(inputs[0])
        case "Transpose":
            return graph.op(kind, inputs[0], perm=inputs[1].tolist())
    raise NotImplementedError(kind)
