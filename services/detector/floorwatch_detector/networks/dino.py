"""DINOv2-small, which describes a crop and each patch of it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cv2
import numpy as np

if TYPE_CHECKING:  # It imports onnx, which is slow and only needed for building.
    from floorwatch_detector.networks.graph import Graph

WIDTH, HEADS, LAYERS, PATCH_PX = 384, 6, 12, 14
GRID = 8
SIDE_PX = GRID * PATCH_PX


def build(graph: Graph) -> list[str]:
    """Its output has a row for the whole crop, then one for each patch."""
    weights = graph.weights
    name = "embeddings.patch_embeddings.projection"
    x = graph.picture(SIDE_PX, SIDE_PX)
    x = graph.conv(x, weights[f"{name}.weight"][:, ::-1], weights[f"{name}.bias"], PATCH_PX, 0)
    x = graph.op("Transpose", graph.op("Reshape", x, np.array([1, WIDTH, -1])), perm=[0, 2, 1])
    x = graph.op("Concat", weights["embeddings.cls_token"], x, axis=1)
    places = weights["embeddings.position_embeddings"][0]
    side = int(np.sqrt(len(places)))
    planes = places[1:].T.reshape(WIDTH, side, side)
    grid = np.stack([cv2.resize(p, (GRID, GRID), interpolation=cv2.INTER_CUBIC) for p in planes])
    x = graph.op("Add", x, np.vstack([places[:1], grid.reshape(WIDTH, -1).T]))
    for layer in range(LAYERS):
        x = _block(graph, x, f"encoder.layer.{layer}")
    return [graph.norm(x, "layernorm", 1e-6)]


def _block(graph: Graph, x: str, name: str) -> str:
    y = graph.norm(x, f"{name}.norm1", 1e-6)
    query, key, value = (
        graph.linear(y, f"{name}.attention.attention.{part}") for part in ("query", "key", "value")
    )
    y = graph.attention(query, key, value, HEADS, WIDTH)
    y = graph.linear(y, f"{name}.attention.output.dense")
    x = graph.op("Add", x, graph.op("Mul", y, graph.weights[f"{name}.layer_scale1.lambda1"]))
    y = graph.linear(graph.norm(x, f"{name}.norm2", 1e-6), f"{name}.mlp.fc1")
    y = graph.linear(graph.op("Gelu", y), f"{name}.mlp.fc2")
    return graph.op("Add", x, graph.op("Mul", y, graph.weights[f"{name}.layer_scale2.lambda1"]))
