"""Writes ONNX graphs, in float or with 8-bit layers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]
Value = str | Array  # A node's output, or a constant.

WEIGHT_LEVELS = 63  # Seven bits: with eight, sums overflow on processors that lack VNNI.
IMAGENET_MEAN_BGR = np.array([103.53, 116.28, 123.675], np.float32)
IMAGENET_STD_BGR = np.array([57.375, 57.12, 58.395], np.float32)


class Graph:
    """A layer whose name is in `ranges` (its input's lowest and highest values) runs in 8 bits."""

    def __init__(self, weights: Mapping[str, Array], ranges: Mapping[str, Array]) -> None:
        self.weights = weights
        self.layer_inputs: dict[str, str] = {}  # Where ranges are measured.
        self._ranges = ranges
        self._quantised: set[str] = set()
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, dtype: type, shape: Sequence[int | str]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def picture(self, height: int | str, width: int | str) -> str:
        """Takes BGR bytes and gives normalised planes, still in BGR order."""
        x = self.op("Cast", self.input("picture", np.uint8, [1, height, width, 3]), to=1)
        x = self.op("Div", self.op("Sub", x, IMAGENET_MEAN_BGR), IMAGENET_STD_BGR)
        return self.op("Transpose", x, perm=[0, 3, 1, 2])

    def op(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        names = [self._name(value) for value in inputs]
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def conv(self, x: str, weight: Array, bias: Array, stride: int, pad: int) -> str:
        kernel = self._quantised_weight(weight, axis=0) if x in self._quantised else weight
        x = self.op("Conv", x, kernel, strides=[stride] * 2, pads=[pad] * 4)
        return self.op("Add", x, bias.reshape(1, -1, 1, 1))

    def quantised(self, x: str, name: str) -> str:
        """Planes rounded to 8 bits. Convolutions that take them run in 8 bits too."""
        self.layer_inputs[name] = x
        if name not in self._ranges:
            return x
        return self._rounded(x, *self._ranges[name].astype(np.float32).ravel())

    def linear(self, x: str, name: str) -> str:
        self.layer_inputs[name] = x
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        if name not in self._ranges:
            return self.op("Add", self.op("MatMul", x, weight.T), bias)
        # A few channels dwarf the rest, so the weights take over half of each one's size.
        low, high = self._ranges[name].astype(np.float32)
        size = np.sqrt((np.maximum(-low, high) + 1e-3) / (np.abs(weight).max(axis=0) + 1e-5))
        # In 8 bits, a 1x1 convolution runs twice as fast as the same matrix product.
        x = self.op("Reshape", self.op("Mul", x, 1 / size), np.array([1, 1, -1, len(size)]))
        x = self.op("Transpose", x, perm=[0, 3, 1, 2])
        x = self._rounded(x, min((low / size).min(), 0), (high / size).max())
        x = self.conv(x, (weight * size)[..., None, None], bias, 1, 0)
        x = self.op("Transpose", x, perm=[0, 2, 3, 1])
        return self.op("Reshape", x, np.array([1, -1, len(bias)]))

    def norm(self, x: str, name: str, epsilon: float = 1e-5) -> str:
        scale, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.op("LayerNormalization", x, scale, bias, epsilon=epsilon)

    def attention(self, query: str, key: str, value: str, heads: int, width: int) -> str:
        def split(x: str, *order: int) -> str:
            x = self.op("Reshape", x, np.array([1, -1, heads, width // heads]))
            return self.op("Transpose", x, perm=order)

        query = self.op("Mul", query, np.array((width // heads) ** -0.5, np.float32))
        scores = self.op("MatMul", split(query, 0, 2, 1, 3), split(key, 0, 2, 3, 1))
        x = self.op("MatMul", self.op("Softmax", scores, axis=-1), split(value, 0, 2, 1, 3))
        x = self.op("Transpose", x, perm=[0, 2, 1, 3])
        return self.op("Reshape", x, np.array([1, -1, width]))

    def model(self, outputs: Sequence[str]) -> onnx.ModelProto:
        ports = [helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, None) for x in outputs]
        graph = helper.make_graph(self._nodes, "floorwatch", self._inputs, ports, self._constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)

    def _name(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def _rounded(self, x: str, low: float, high: float) -> str:
        step = np.array((high - low) / 255, np.float32)
        zero = np.array(np.round(-low / step), np.uint8)
        x = self.op("DequantizeLinear", self.op("QuantizeLinear", x, step, zero), step, zero)
        self._quantised.add(x)
        return x

    def _quantised_weight(self, weight: Array, axis: int) -> str:
        others = tuple(other for other in range(weight.ndim) if other != axis)
        step = np.abs(weight).max(axis=others, keepdims=True) / WEIGHT_LEVELS + 1e-12
        levels = np.round(weight / step).astype(np.int8)
        return self.op("DequantizeLinear", levels, step.ravel().astype(np.float32), axis=axis)
