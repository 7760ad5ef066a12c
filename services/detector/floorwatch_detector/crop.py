"""Square crops round a person, of one size however large the person or the picture."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture, centre_xy, size_wh

OUTSIDE = (116, 116, 116)  # What a crop shows beyond the picture's edge.


@dataclass(frozen=True)
class Crop:
    left: int
    top: int
    side: int

    @classmethod
    def around(cls, xyxy: Floats, scale: float, min_length: float = 0) -> Self:
        side = max(round(max(float(size_wh(xyxy).max()), min_length) * scale), 16)
        left, top = np.round(centre_xy(xyxy) - side / 2).astype(int)
        return cls(int(left), int(top), side)

    def of(self, picture: Picture, side_px: int, outside: tuple[int, ...] = OUTSIDE) -> Picture:
        height, width = picture.shape[:2]
        left = min(max(self.left, 0), width - 1)
        top = min(max(self.top, 0), height - 1)
        right = max(min(self.left + self.side, width), left + 1)
        bottom = max(min(self.top + self.side, height), top + 1)
        margins = (
            top - self.top,
            self.top + self.side - bottom,
            left - self.left,
            self.left + self.side - right,
        )
        above, below, before, after = (max(margin, 0) for margin in margins)
        part = picture[top:bottom, left:right]
        part = cv2.copyMakeBorder(
            part, above, below, before, after, cv2.BORDER_CONSTANT, value=outside
        )
        return resized(part, side_px, side_px)

    def to_picture(self, shares: Floats) -> Floats:
        """Points or a box, from fractions of the crop to pixels of the picture."""
        pixels: Floats = shares * self.side + np.resize([self.left, self.top], shares.shape)
        return pixels

    def from_picture(self, pixels: Floats) -> Floats:
        shares: Floats = (pixels - np.resize([self.left, self.top], pixels.shape)) / self.side
        return shares


def resized(picture: Picture, width: int, height: int) -> Picture:
    """Area averaging is slow, and only needed where plain interpolation would skip pixels."""
    while picture.shape[1] >= 2 * width and picture.shape[0] >= 2 * height:
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
    return cv2.resize(picture, (width, height))


def inside(picture: Picture, xyxy: Floats) -> Picture:
    """The part of a picture in a box: at least one pixel."""
    height, width = picture.shape[:2]
    left, top = min(max(int(xyxy[0]), 0), width - 1), min(max(int(xyxy[1]), 0), height - 1)
    return picture[top : max(round(xyxy[3]), top + 1), left : max(round(xyxy[2]), left + 1)]
