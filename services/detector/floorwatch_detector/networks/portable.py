"""Rewrites a cached network to take a batch of pictures, in the precision that a back end wants."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from floorwatch_detector.networks import detr, tflite
from floorwatch_detector.networks.graph import Array, Graph, Value
from floorwatch_detector.networks.served import ANY, INPUT, Served

Precision = Literal["int8", "float", "half"]


def portable(folder: Path, served: Served, precision: Precision) -> onnx.ModelProto:
    """In `int8`, the layers that have 8 bits in the cache keep them."""
    path = folder / served.file
    source = onnx.load(path) if path.suffix == ".onnx" else tflite.read(path, len(served.outputs))
    graph = _Rewrite(precision)
    sides = zip(served.size_hw, ("height", "width"), strict=True)
    shape: list[int | str] = ["batch", *(name if size == ANY else size for size, name in sides), 3]
    values: dict[str, Value] = {INPUT: graph.input(INPUT, np.uint8, shape)}
    values |= {tensor.name: numpy_helper.to_array(tensor) for tensor in source.graph.initializer}
    if len(source.graph.input) > 1:
        values["places"] = graph.op("Cast", _places(graph), to=graph.element)
    for node in source.graph.node:
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        inputs = [values[name] for name in node.input]
        values[node.output[0]] = graph.rewritten(node.op_type, inputs, attributes)
    outputs = [graph.op("Cast", values[x.name], to=TensorProto.FLOAT) for x in source.graph.output]
    return _with_ports(graph.model([]), outputs, served)


class _Rewrite(Graph):
    def __init__(self, precision: Precision) -> None:
        super().__init__({}, {})
        self._keeps_8_bits = precision == "int8"
        self.element = TensorProto.FLOAT16 if precision == "half" else TensorProto.FLOAT

    def rewritten(self, kind: str, inputs: list[Any], attributes: dict[str, Any]) -> Value:
        if kind == "Cast":
            attributes = {"to": self.element}
        elif kind == "Reshape":
            inputs = [inputs[0], np.array([0, *inputs[1][1:]])]  # 0 keeps the batch.
        elif kind == "Concat":
            inputs = [self._for_each(self._cast(inputs[0]), inputs[1]), inputs[1]]
        elif kind == "QuantizeLinear" and not self._keeps_8_bits:
            # The heads were fitted to values that stop at the ends of the 8-bit range.
            x, step, zero = inputs
            kind, inputs = "Clip", [x, *(np.array(step * (end - int(zero))) for end in (0, 255))]
        elif kind == "DequantizeLinear" and not self._keeps_8_bits:
            x, step, *_ = inputs
            return x if isinstance(x, str) else x * step.reshape(-1, 1, 1, 1)
        if kind != "Resize":  # Its scales are always single precision.
            inputs = [x if isinstance(x, str) else self._cast(x) for x in inputs]
        return self.op(kind, *inputs, **attributes)

    def _cast(self, constant: Array) -> Array:
        is_float = constant.dtype.kind == "f"
        return (
            constant.astype(helper.tensor_dtype_to_np_dtype(self.element)) if is_float else constant
        )

    def _for_each(self, constant: Array, batch: str) -> str:
        shape = self.op("Concat", self.op("Shape", batch, end=1), np.array([1, 1]), axis=0)
        return self.op("Expand", constant, shape)


def _places(graph: Graph) -> str:
    """The waves of `detr.inputs`, worked out from the picture's size so that they are not sent."""
    stride = np.array(detr.STRIDE_PX)
    cells = graph.op("Add", graph.op("Shape", INPUT, start=1, end=3), stride - 1)
    cells = graph.op("Div", cells, stride)
    turns = np.repeat(2 * np.pi / 10_000 ** (np.arange(64) / 64), 2)
    phases = np.tile([0, np.pi / 2], 64)  # Sine, cosine, sine...
    angles: Value = np.tile(phases, 2).astype(np.float32)
    for axis, shape in enumerate(([-1, 1, 1], [1, -1, 1])):
        count = graph.op("Gather", cells, np.array(axis))
        steps = graph.op("Range", np.array(1), graph.op("Add", count, np.array(1)), np.array(1))
        shares = graph.op("Div", *(graph.op("Cast", x, to=1) for x in (steps, count)))
        own_half = np.kron(np.eye(2)[axis], turns).astype(np.float32)
        along = graph.op("Mul", graph.op("Reshape", shares, np.array(shape)), own_half)
        angles = graph.op("Add", angles, along)
    return graph.op("Reshape", graph.op("Sin", angles), np.array([1, -1, detr.WIDTH]))


def _with_ports(model: onnx.ModelProto, outputs: list[str], served: Served) -> onnx.ModelProto:
    for output, (name, shape) in zip(outputs, served.outputs.items(), strict=True):
        model.graph.node.append(helper.make_node("Identity", [output], [name]))
        port = helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])
        model.graph.output.append(port)
    return model
