"""Shows the teacher a part of the picture, upright or turned, at a size that it sees well."""

import numpy as np

from floorwatch_common.geometry import Floats, Picture, area, centre_xy, size_wh
from floorwatch_detector.crop import inside, resized
from floorwatch_detector.detections import Detections, Teacher

# DETR's precision halves below the smaller size, and its cost grows with the area.
PART_WH = np.array([320, 256])
WHOLE_PX = 640 * 384
SIDE_STEP_PX = 32
SURROUNDINGS = 1.8  # A part is this much larger than what it is about.
MIN_PART_SHARE = 0.3  # Of the picture's width, since a patch of motion may be one hand.


def part_around(xyxy: Floats, picture_wh: Floats) -> Floats:
    """The part to search for all of these boxes; the whole picture, if that is most of it."""
    span = np.concatenate([xyxy[:, :2].min(axis=0), xyxy[:, 2:].max(axis=0)])
    needed = size_wh(span) + (SURROUNDINGS - 1) * size_wh(xyxy).max()
    scale = max((needed / PART_WH).max(), MIN_PART_SHARE * picture_wh[0] / PART_WH[0])
    size = np.minimum(PART_WH * scale, picture_wh)
    if size.prod() > 0.6 * picture_wh.prod():
        size = picture_wh
    corner = np.clip(centre_xy(span) - size / 2, 0, picture_wh - size)
    return np.concatenate([corner, corner + size]).round()


def search(teacher: Teacher, picture: Picture, part: Floats, turns: int = 0) -> Detections:
    """What is in `part`, in pixels of the picture, seen after quarter turns anticlockwise."""
    size = size_wh(part)
    pixels = np.clip(area(part), PART_WH.prod(), WHOLE_PX)
    steps = np.maximum(np.round(size * np.sqrt(pixels / area(part)) / SIDE_STEP_PX), 1)
    shown = np.rot90(resized(inside(picture, part), *(steps * SIDE_STEP_PX).astype(int)), turns)
    found = teacher.detect(np.ascontiguousarray(shown))
    left, top, right, bottom = (found.xyxy / np.tile(shown.shape[1::-1], 2)).T
    for _ in range(turns):
        left, top, right, bottom = 1 - bottom, left, 1 - top, right
    xyxy = np.stack([left, top, right, bottom], 1) * np.tile(size, 2) + np.tile(part[:2], 2)
    cut = (np.abs(xyxy - part) < 0.01 * np.tile(size, 2)) & _inner_edges(part, picture)
    return Detections(xyxy, found.scores, found.kinds)[~cut.any(axis=1)]


def _inner_edges(part: Floats, picture: Picture) -> Floats:
    """Which edges of the part run through the picture, where they may cut a person in two."""
    return np.asarray(part != (0, 0, *picture.shape[1::-1]))
