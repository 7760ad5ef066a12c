"""What a trained network is shown, in training and at work alike."""

from collections.abc import Sequence

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture, centre_xy, size_wh

HEAT_SPREAD = 1 / 6  # Of a box.
GREY = 114


def planes_of(
    picture: Picture, background: Picture | None, earlier_xyxy: Sequence[Floats] = ()
) -> Picture:
    """Red, green and blue; the difference from the background; a heat map of each earlier step."""
    if background is None:
        planes = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
    else:
        planes = cv2.cvtColor(picture, cv2.COLOR_BGR2RGBA)
        cv2.insertChannel(difference(picture, background), planes, 3)
    heat = [_heat_map(xyxy, *picture.shape[:2]) for xyxy in earlier_xyxy]
    return np.dstack([planes, *heat]) if heat else planes


def difference(picture: Picture, background: Picture) -> Picture:
    return cv2.cvtColor(cv2.absdiff(picture, background), cv2.COLOR_BGR2GRAY)


def fitted(planes: Picture, size_wh: tuple[int, int]) -> Picture:
    """Padded below and to the right, to a network's size."""
    below, right = size_wh[1] - planes.shape[0], size_wh[0] - planes.shape[1]
    return np.pad(planes, ((0, below), (0, right), (0, 0)), constant_values=GREY)


def _heat_map(xyxy: Floats, height: int, width: int) -> Picture:
    spread = np.maximum(HEAT_SPREAD * size_wh(xyxy), 1)
    across, down = (
        np.exp(-0.5 * ((np.arange(side) + 0.5 - centre[:, None]) / sigma[:, None]) ** 2)
        for side, centre, sigma in zip((width, height), centre_xy(xyxy).T, spread.T, strict=True)
    )
    heat: Floats = down.astype(np.float32).T @ across.astype(np.float32)
    return cv2.convertScaleAbs(heat, alpha=255)
