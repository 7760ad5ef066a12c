"""Boxes, as rows of left, top, right, bottom."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Picture = NDArray[Any]  # Rows of uint8 pixels: BGR, or grey.


def boxes(flat: Iterable[float]) -> Floats:
    """A message's column of boxes, as rows."""
    return np.array(list(flat), dtype=np.float64).reshape(-1, 4)


def size_wh(xyxy: Floats) -> Floats:
    return xyxy[..., 2:] - xyxy[..., :2]


def centre_xy(xyxy: Floats) -> Floats:
    return (xyxy[..., :2] + xyxy[..., 2:]) / 2


def area(xyxy: Floats) -> Floats:
    return (xyxy[..., 2] - xyxy[..., 0]) * (xyxy[..., 3] - xyxy[..., 1])


def grown(xyxy: Floats, share: float) -> Floats:
    """Each box with a margin all round, of this share of its longer side."""
    margin = share * size_wh(xyxy).max(axis=-1, keepdims=True)
    return np.asarray(xyxy + margin * np.array([-1, -1, 1, 1]))


def intersection(a: Floats, b: Floats) -> Floats:
    """The area that each box of `a` shares with each box of `b`."""
    width = np.minimum(a[:, None, 2], b[:, 2]) - np.maximum(a[:, None, 0], b[:, 0])
    height = np.minimum(a[:, None, 3], b[:, 3]) - np.maximum(a[:, None, 1], b[:, 1])
    shared: Floats = np.maximum(width, 0) * np.maximum(height, 0)
    return shared


def iou(a: Floats, b: Floats) -> Floats:
    shared = intersection(a, b)
    return shared / (area(a)[:, None] + area(b) - shared + 1e-12)


def share_inside(a: Floats, b: Floats) -> Floats:
    """The share of each box of `a` that lies in each box of `b`."""
    return intersection(a, b) / (area(a)[:, None] + 1e-12)
