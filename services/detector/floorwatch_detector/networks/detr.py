"""DETR-R50, the teacher."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from floorwatch_common.geometry import Picture
from floorwatch_detector.coco import THINGS
from floorwatch_detector.detections import Detections, Kind
from floorwatch_detector.runtime import Infer

if TYPE_CHECKING:  # It imports onnx, which is slow and only needed for building.
    from floorwatch_detector.networks.graph import Array, Graph

BACKBONE = "model.backbone.conv_encoder.model"
BLOCKS = (3, 4, 6, 3)
WIDTH, HEADS, LAYERS = 256, 8, 6
STRIDE_PX = 32
COCO_IDS = {
    Kind.PERSON: [1],
    Kind.BED: [65],
    Kind.SOFA: [63],
    Kind.BENCH: [15],
    Kind.CHAIR: [62],
    Kind.FIGURE: [4, 5, 11, 16, 38, 88],  # Motorcycle, aeroplane, hydrant, bird, kite, teddy bear.
}
MIN_SCORE = 0.1


class Detr:
    thing_names: Mapping[int, str] = {number: name for name, (number, _) in THINGS.items()}

    def __init__(self, network: Infer) -> None:
        self._network = network

    def detect(self, picture: Picture) -> Detections:
        return self._find(picture, {int(kind): ids for kind, ids in COCO_IDS.items()})

    def things(self, picture: Picture) -> Detections:
        return self._find(picture, {number: [number] for number in self.thing_names})

    def _find(self, picture: Picture, kinds: Mapping[int, list[int]]) -> Detections:
        logits, centre_size = (output[0] for output in self._network(*inputs(picture)))
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        scores = np.stack([odds[:, ids].sum(axis=1) for ids in kinds.values()], axis=1)
        centre, size = centre_size[:, :2], centre_size[:, 2:]
        xyxy = np.hstack([centre - size / 2, centre + size / 2]).clip(0, 1)
        xyxy *= np.tile(picture.shape[1::-1], 2)
        found = Detections(xyxy, scores.max(axis=1), np.array(list(kinds))[scores.argmax(1)])
        return found[found.scores >= MIN_SCORE].without_duplicates(0.55)


def inputs(picture: Picture) -> tuple[Array, Array]:
    """The picture, and the sine waves that tell each cell of its feature map where it is."""
    rows, columns = (-(-side // STRIDE_PX) for side in picture.shape[:2])
    y, x = (np.mgrid[1 : rows + 1, 1 : columns + 1].reshape(2, -1).T / (rows, columns)).T
    angles = np.stack([y, x], 1)[..., None] * 2 * np.pi / 10_000 ** (np.arange(64) / 64)
    waves = np.stack([np.sin(angles), np.cos(angles)], -1).reshape(1, -1, WIDTH)
    return picture[None], waves.astype(np.float32)


def build(graph: Graph) -> list[str]:
    x = _backbone(graph, graph.picture("height", "width"))
    places = graph.input("places", np.float32, [1, "cells", WIDTH])
    weight, bias = (graph.weights[f"model.input_projection.{part}"] for part in ("weight", "bias"))
    x = graph.op("Reshape", graph.conv(x, weight, bias, 1, 0), np.array([1, WIDTH, -1]))
    x = graph.op("Transpose", x, perm=[0, 2, 1])
    for layer in range(LAYERS):
        name = f"model.encoder.layers.{layer}"
        placed = graph.op("Add", x, places)
        x = _feed_forward(graph, _attend(graph, f"{name}.self_attn", x, placed, placed, x), name)
    x = _decoder(graph, x, graph.op("Add", x, places))
    box = x
    for layer in range(2):
        box = graph.op("Relu", graph.linear(box, f"bbox_predictor.layers.{layer}"))
    box = graph.op("Sigmoid", graph.linear(box, "bbox_predictor.layers.2"))
    return [graph.linear(x, "class_labels_classifier"), box]


def _backbone(graph: Graph, x: str) -> str:
    x = _conv_norm(graph, graph.quantised(x, "picture"), f"{BACKBONE}.conv1", f"{BACKBONE}.bn1", 2)
    x = graph.quantised(graph.op("Relu", x), "stem")
    x = graph.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    x = graph.quantised(x, "stem")
    for stage, count in enumerate(BLOCKS, 1):
        for block in range(count):
            stride = 2 if stage > 1 and block == 0 else 1
            x = _bottleneck(graph, x, f"{BACKBONE}.layer{stage}.{block}", stride)
    return x


def _bottleneck(graph: Graph, x: str, name: str, stride: int) -> str:
    y = x
    for part, step in ((1, 1), (2, stride)):
        y = _conv_norm(graph, y, f"{name}.conv{part}", f"{name}.bn{part}", step)
        y = graph.quantised(graph.op("Relu", y), f"{name}.conv{part}")
    y = _conv_norm(graph, y, f"{name}.conv3", f"{name}.bn3", 1)
    if f"{name}.downsample.0.weight" in graph.weights:
        x = _conv_norm(graph, x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
    return graph.quantised(graph.op("Relu", graph.op("Add", y, x)), name)


def _conv_norm(graph: Graph, x: str, conv: str, norm: str, stride: int) -> str:
    weight = graph.weights[f"{conv}.weight"]
    if weight.shape[1] == 3:
        weight = weight[:, ::-1]  # Pictures are BGR.
    gain, shift, mean, variance = (
        graph.weights[f"{norm}.{part}"]
        for part in ("weight", "bias", "running_mean", "running_var")
    )
    gain = gain / np.sqrt(variance + 1e-5)
    pad = weight.shape[-1] // 2
    return graph.conv(x, weight * gain[:, None, None, None], shift - mean * gain, stride, pad)


def _decoder(graph: Graph, memory: str, placed_memory: str) -> str:
    queries = graph.weights["model.query_position_embeddings.weight"][None]
    x = graph.op("Identity", np.zeros_like(queries))
    for layer in range(LAYERS):
        name = f"model.decoder.layers.{layer}"
        placed = graph.op("Add", x, queries)
        x = _attend(graph, f"{name}.self_attn", x, placed, placed, x)
        placed = graph.op("Add", x, queries)
        x = _attend(graph, f"{name}.encoder_attn", x, placed, placed_memory, memory)
        x = _feed_forward(graph, x, name)
    return graph.norm(x, "model.decoder.layernorm")


def _attend(graph: Graph, name: str, x: str, query: str, key: str, value: str) -> str:
    query = graph.linear(query, f"{name}.q_proj")
    key = graph.linear(key, f"{name}.k_proj")
    value = graph.linear(value, f"{name}.v_proj")
    y = graph.linear(graph.attention(query, key, value, HEADS, WIDTH), f"{name}.out_proj")
    return graph.norm(graph.op("Add", x, y), f"{name}_layer_norm")


def _feed_forward(graph: Graph, x: str, name: str) -> str:
    y = graph.linear(graph.op("Relu", graph.linear(x, f"{name}.fc1")), f"{name}.fc2")
    return graph.norm(graph.op("Add", x, y), f"{name}.final_layer_norm")
