"""Outline and posture of one person: two small fitted heads on DINOv2's view of a crop."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture
from floorwatch_detector.crop import Crop, inside
from floorwatch_detector.linear import sigmoid
from floorwatch_detector.networks.dino import GRID, SIDE_PX
from floorwatch_detector.runtime import Infer

POSTURES = ("person", "standing", "sitting", "lying", "slumped", "clutching")
CROP_SCALE = 1.45  # Room for the body to have moved or stretched out since its box was known.
CELLS_A_PATCH = 4
CELLS = GRID * CELLS_A_PATCH  # The outline's resolution.
MIN_BODY_CELLS = 10
BODY_ABOVE = 0.4


@dataclass(frozen=True)
class Glance:
    xyxy: Floats | None  # Pixels; None when nobody is there.
    scores: dict[str, float]


class Postures:
    def __init__(self, dino: Infer, heads: Mapping[str, Floats]) -> None:
        self._dino = dino
        self._heads = {name: heads[name].astype(np.float32) for name in heads}

    def glance(
        self, picture: Picture, xyxy: Floats, others_xyxy: Floats, length_px: float = 0
    ) -> Glance:
        """Read the person in `xyxy`, leaving out what belongs to other people's boxes."""
        crop = Crop.around(xyxy, CROP_SCALE, length_px)
        tokens = self._dino(crop.of(picture, SIDE_PX)[None])[0][0]
        people = outline(tokens, self._heads)
        own = crop.from_picture(xyxy) * CELLS
        kept = inside(people, own).copy()
        for other in crop.from_picture(others_xyxy) * CELLS:
            left, top, right, bottom = np.round(other).clip(0, CELLS).astype(int)
            people[top:bottom, left:right] = 0
        inside(people, own)[:] = kept
        body = body_at(people, own)
        logits = describe(tokens, body) @ self._heads["posture"] + self._heads["posture_bias"]
        scores = dict(zip(POSTURES, sigmoid(logits).tolist(), strict=True))
        if not body.any():
            return Glance(None, scores | {"person": 0.0})
        found = crop.to_picture(bounds(body) / CELLS)
        return Glance(found.clip(0, np.tile(picture.shape[1::-1], 2)), scores)

    def people(self, picture: Picture, crop: Crop) -> Floats:
        """How likely each cell of the crop is to show anybody."""
        return outline(self._dino(crop.of(picture, SIDE_PX)[None])[0][0], self._heads)


def chest_of(xyxy: Floats) -> Floats:
    """The part of an upright person's box that is cropped to see what their hands are doing."""
    left, top, right, bottom = xyxy
    middle, side = (left + right) / 2, 0.42 * (bottom - top)
    return np.array([middle - side / 2, top + side / 8, middle + side / 2, top + side * 9 / 8])


def outline(tokens: Floats, heads: Mapping[str, Floats]) -> Floats:
    """How likely each cell of the crop is to show a person."""
    hidden = np.maximum(tokens[1:] @ heads["hidden"] + heads["hidden_bias"], 0)
    cells = sigmoid(hidden @ heads["outline"] + heads["outline_bias"])
    by_patch = cells.reshape(GRID, GRID, CELLS_A_PATCH, CELLS_A_PATCH)
    return by_patch.swapaxes(1, 2).reshape(CELLS, CELLS)


def body_at(people: Floats, xyxy: Floats) -> Floats:
    """The outline of one body: the piece that fills most of a box of cells, and those inside it."""
    solid = (people > BODY_ABOVE).astype(np.uint8)
    count, pieces = cv2.connectedComponents(cv2.dilate(solid, np.ones((2, 2), np.uint8)))
    pieces = pieces * solid
    cells = np.bincount(pieces.ravel(), minlength=count)
    in_box = np.bincount(inside(pieces, xyxy).ravel(), minlength=count)
    in_box[0] = 0
    kept = (in_box > 0) & ((in_box == in_box.max()) | (in_box > np.maximum(0.6 * cells, 3)))
    body: Floats = people * kept[pieces] * bool(cells[kept].sum() >= MIN_BODY_CELLS)
    return body


def bounds(body: Floats) -> Floats:
    left, top, width, height = cv2.boundingRect((body > 0).astype(np.uint8))
    return np.array([left, top, left + width, top + height], float)


def describe(tokens: Floats, body: Floats) -> Floats:
    """The crop as a whole, the body's patches, their upper half, and the body's shape."""
    weights = cv2.resize(body, (GRID, GRID), interpolation=cv2.INTER_AREA) + 1e-4
    moments = cv2.moments(body + 1e-6)
    xx, yy, xy = (moments[name] / moments["m00"] for name in ("mu20", "mu02", "mu11"))
    middle_row = moments["m01"] / moments["m00"] / CELLS_A_PATCH
    upper = weights * np.clip(middle_row - np.arange(GRID, dtype=np.float32), 1e-3, 1)[:, None]
    shape = [(yy - xx) / (xx + yy), abs(2 * xy) / (xx + yy), body.mean() ** 0.5, body.max()]
    pooled = [part.ravel() @ tokens[1:] / part.sum() for part in (weights, upper)]
    return np.concatenate([tokens[0], *pooled, shape], dtype=np.float32)
