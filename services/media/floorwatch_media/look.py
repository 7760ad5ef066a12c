"""The look of a still object: a thumbnail, compared in a way that the light hardly matters to."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, Picture, grown

SIDE = 24
MIN_CONTRAST = 2.0  # Below it there is nothing to recognise, as in the dark.
LIGHT_APART = 0.6  # In standard deviations of the look's lightness.
COLOUR_APART = 12.0  # In steps of Lab.
MAX_UNLIKE = 0.05  # The share of cells. Raise it and a child lying on a poster is not noticed.
MIN_SEEN = 0.6

Cells = NDArray[np.bool_]


def look_at(picture: Picture, xyxy: Sequence[float]) -> bytes:
    height, width = picture.shape[:2]
    left, top, right, bottom = np.rint(np.clip(xyxy, 0, 1) * [width, height, width, height])
    rows = slice(min(int(top), height - 1), max(int(bottom), int(top) + 1))
    columns = slice(min(int(left), width - 1), max(int(right), int(left) + 1))
    small = cv2.resize(picture[rows, columns], (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(cv2.GaussianBlur(small, (3, 3), 0), cv2.COLOR_BGR2LAB).tobytes()


def unhidden(xyxy: Sequence[float], others: Floats) -> Cells:
    """The cells of a box that none of the other boxes comes near."""
    left, top, right, bottom = xyxy
    x, y = np.linspace(left, right, SIDE), np.linspace(top, bottom, SIDE)[:, None]
    seen = np.ones((SIDE, SIDE), bool)
    for x0, y0, x1, y1 in grown(others, 0.1):
        seen &= ~((x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1))
    return seen


def is_alike(look: bytes, other: bytes, seen: Cells) -> bool:
    """Colour counts unless one has none, as under infrared light."""
    first, second = (
        np.frombuffer(each, np.uint8).reshape(SIDE, SIDE, 3)[seen].astype(float)
        for each in (look, other)
    )
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    spreads = np.array([first.std(axis=0), second.std(axis=0)])
    if spreads[:, 0].min() < MIN_CONTRAST:
        return False
    unlike = abs(first[:, 0] / spreads[0, 0] - second[:, 0] / spreads[1, 0]) > LIGHT_APART
    if spreads[:, 1:].max(axis=1).min() > 1:
        unlike |= np.linalg.norm(first[:, 1:] - second[:, 1:], axis=1) > COLOUR_APART
    return bool(unlike.mean() <= MAX_UNLIKE)
