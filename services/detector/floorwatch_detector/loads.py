"""Finds what someone carries: foreground that touches them and is nobody's body."""

from collections.abc import Callable

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture, grown, size_wh
from floorwatch_detector.crop import Crop, inside

TOUCH, REACH = 0.2, 0.8  # Of a body's length from its box: where a thing begins, and its pieces.
MIN_BEYOND = 0.02  # Of a body's length squared: less outside its box is not worth DINOv2's time.
BODY_ABOVE = 0.35
MAX_WIDENING = 1.7  # Pieces of one thing, either side of the body, are no wider together.


def load_of(
    foreground: Picture, xyxy: Floats, others_xyxy: Floats, people_in: Callable[[Crop], Floats]
) -> Floats | None:
    """Its convex outline. All is in pixels of `foreground`; `people_in` outlines bodies."""
    foreground = foreground.copy()
    for other in grown(others_xyxy, TOUCH / 3):
        inside(foreground, other)[:] = 0
    pieces = _pieces(foreground, grown(xyxy, TOUCH))
    if not pieces:
        return None
    points = np.vstack(pieces)
    beyond = ((points < xyxy[:2]) | (points > xyxy[2:])).any(axis=1)
    if beyond.sum() < MIN_BEYOND * size_wh(xyxy).max() ** 2 / 4:
        return None
    points = np.vstack([points, xyxy.reshape(2, 2)])
    crop = Crop.around(np.concatenate([points.min(axis=0), points.max(axis=0)]), 1.25)
    foreground[_bodies(people_in(crop), crop, foreground) > 0] = 0
    if not (pieces := _pieces(foreground, grown(xyxy, TOUCH))):
        return None
    whole = _joined(pieces[0], _pieces(foreground, grown(xyxy, REACH)))
    return cv2.convexHull(whole)[:, 0].astype(float)


def _pieces(foreground: Picture, xyxy: Floats) -> list[Picture]:
    """The x and y of each piece that meets the box, largest first."""
    _, labels = cv2.connectedComponents(cv2.dilate(foreground, np.ones((3, 3), np.uint8)))
    labels = labels * foreground
    near = np.unique(inside(labels, xyxy))
    sizes = np.bincount(labels.ravel())
    largest = sorted(near[near > 0], key=lambda label: -sizes[label])[:5]
    return [np.argwhere(labels == label)[:, ::-1].astype(np.int32) for label in largest]


def _bodies(people: Floats, crop: Crop, foreground: Picture) -> Picture:
    """An outline of a crop, a cell wider all round, laid over the picture."""
    cells = cv2.dilate((people > BODY_ABOVE).astype(np.uint8), np.ones((3, 3), np.uint8))
    scale = crop.side / len(cells)
    affine = np.array([[scale, 0, crop.left + scale / 2], [0, scale, crop.top + scale / 2]])
    return cv2.warpAffine(cells, affine, foreground.shape[::-1], flags=cv2.INTER_NEAREST)


def _joined(first: Picture, pieces: list[Picture]) -> Picture:
    """A piece, with those that are in line with it, as a pole's ends are."""
    whole = first
    width = min(cv2.minAreaRect(whole)[1]) + 1
    for piece in pieces:
        together = np.vstack([whole, piece])
        if (
            len(piece) > 0.2 * len(first)
            and min(cv2.minAreaRect(together)[1]) < MAX_WIDENING * width
        ):
            whole = together
    return whole
