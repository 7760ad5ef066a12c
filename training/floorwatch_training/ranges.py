"""Measures the range of each layer's input, which the 8-bit networks are built from.

python -m floorwatch_training.ranges PHOTOS
"""

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np
import onnx
import typer
from safetensors.numpy import load_file

from floorwatch_detector import cache
from floorwatch_detector.crop import resized
from floorwatch_detector.networks import detr, dino
from floorwatch_detector.networks.graph import Array, Graph
from floorwatch_detector.runtime import Network

PHOTO_COUNT = 48
CLIPPED_SHARE = 0.1  # Of photos, whose extremes fall outside the range: finer steps for the rest.


def measure(
    checkpoint: cache.Checkpoint,
    build: Callable[[Graph], list[str]],
    examples: Iterable[tuple[Array, ...]],
) -> dict[str, Array]:
    """Lowest and highest values: of each channel for a linear layer, of all for planes."""
    with tempfile.TemporaryDirectory() as scratch:
        graph = Graph(load_file(checkpoint.download(Path(scratch))), {})
        build(graph)
        probes = list(dict.fromkeys(graph.layer_inputs.values()))
        onnx.save(graph.model(probes), Path(scratch) / "probed.onnx")
        network = Network(Path(scratch) / "probed.onnx")
        seen = [[_extremes(values) for values in network(*example)] for example in examples]
    ranges = {}
    for name, probe in graph.layer_inputs.items():
        low, high = np.stack([example[probes.index(probe)] for example in seen], axis=1)
        ends = np.quantile(low, CLIPPED_SHARE, 0), np.quantile(high, 1 - CLIPPED_SHARE, 0)
        ranges[name] = np.array(ends, np.float16)
    return ranges


def _extremes(values: Array) -> Array:
    rows = values.reshape(-1, 1) if values.ndim == 4 else values[0]
    return np.array([rows.min(axis=0), rows.max(axis=0)])


def main(photos: Path) -> None:
    pictures = [np.asarray(cv2.imread(str(p))) for p in sorted(photos.glob("*.jpg"))[:PHOTO_COUNT]]
    ranges = measure(cache.DETR, detr.build, (detr.inputs(resized(p, 320, 256)) for p in pictures))
    # DETR's attention stays in float: it is a small part of the cost.
    ranges = {name: ends for name, ends in ranges.items() if ends.size == 2 or ".fc" in name}
    np.savez_compressed(cache.WEIGHTS / "detr-ranges.npz", allow_pickle=False, **ranges)
    crops = ((resized(picture, dino.SIDE_PX, dino.SIDE_PX)[None],) for picture in pictures)
    ranges = measure(cache.DINO, dino.build, crops)
    np.savez_compressed(cache.WEIGHTS / "dino-ranges.npz", allow_pickle=False, **ranges)


if __name__ == "__main__":
    typer.run(main)
