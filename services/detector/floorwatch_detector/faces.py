"""Finds a person's face with BlazeFace, and whether it is bare. It identifies nobody."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture, centre_xy, size_wh
from floorwatch_detector.crop import Crop
from floorwatch_detector.linear import chances
from floorwatch_detector.networks import dino
from floorwatch_detector.runtime import Infer

SIDE_PX, STRIDE_PX = 192, 4
ANCHORS_XY = (np.mgrid[0:SIDE_PX:STRIDE_PX, 0:SIDE_PX:STRIDE_PX].reshape(2, -1).T[:, ::-1]) + 2
MIN_LOGIT = -1.5  # Low, since masks hide faces from BlazeFace. The head has the last word.
MIN_FACE_PX = 12
CROP_SCALE = 1.35
ASIDE_COST = 6  # Logits for each box's width from its middle: a neighbour's face is off to a side.


@dataclass(frozen=True)
class Face:
    xyxy: Floats
    bare: float  # The probability that nothing covers the nose and mouth.


class Faces:
    def __init__(self, finder: Infer, describer: Infer, head: Mapping[str, Floats]) -> None:
        self._finder, self._describer, self._head = finder, describer, dict(head)

    def of(self, picture: Picture, person_xyxy: Floats) -> Face | None:
        """None when they look away, or are too small to tell."""
        xyxy = locate(self._finder, picture, person_xyxy)
        if xyxy is None or size_wh(xyxy).max() < MIN_FACE_PX:
            return None
        is_face, bare = self.judge(picture, xyxy)
        return Face(xyxy, bare) if is_face > 0.5 else None

    def judge(self, picture: Picture, face_xyxy: Floats) -> Floats:
        """The probabilities that it is a face, and that it is bare."""
        square = Crop.around(face_xyxy, CROP_SCALE).of(picture, dino.SIDE_PX)
        return chances(describe(self._describer, square), self._head)


def locate(finder: Infer, picture: Picture, person_xyxy: Floats) -> Floats | None:
    """The likeliest face in the top of a person's box."""
    left, top, right, bottom = person_xyxy
    side = max(min(right - left, bottom - top), 0.45 * (bottom - top))
    crop = Crop.around(np.array([left, top, right, top + side]), 1.3, side)
    rgb = cv2.cvtColor(crop.of(picture, SIDE_PX), cv2.COLOR_BGR2RGB)
    offsets, logits = finder(rgb[None].astype(np.float32) / 127.5 - 1)
    centre, size = ANCHORS_XY + offsets[0, :, :2], offsets[0, :, 2:4]
    xyxy = crop.to_picture(np.hstack([centre - size / 2, centre + size / 2]) / SIDE_PX)
    aside = np.abs(centre_xy(xyxy)[:, 0] - (left + right) / 2) / max(right - left, 1)
    theirs = (logits.ravel() > MIN_LOGIT) & (aside < 0.5) & (centre_xy(xyxy)[:, 1] > top)
    ranks = logits.ravel() - ASIDE_COST * aside
    return xyxy[theirs][ranks[theirs].argmax()] if theirs.any() else None


def describe(describer: Infer, square: Picture) -> Floats:
    """The crop as a whole, and four bands from nose to chin: a mask must cover them all."""
    tokens = describer(square[None])[0][0]
    patches = tokens[1:].reshape(dino.GRID, dino.GRID, -1)
    return np.concatenate(
        [tokens[0], *patches[3:6, 3:5].mean(axis=1), patches[6, 2:6].mean(axis=0)]
    )
