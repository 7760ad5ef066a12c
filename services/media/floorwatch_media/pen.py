"""Draws in fractions of a picture, with lines and letters to suit its size."""

from collections.abc import Sequence

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture
from floorwatch_common.v1 import incident_pb2

Colour = tuple[int, int, int]  # Blue, green, red.

SEVERITY_COLOURS: dict[int, Colour] = {
    incident_pb2.SEVERITY_UNSPECIFIED: (220, 220, 220),
    incident_pb2.SEVERITY_NOTICE: (80, 230, 255),
    incident_pb2.SEVERITY_WARNING: (0, 150, 255),
    incident_pb2.SEVERITY_CRITICAL: (70, 70, 255),
}
_INK = (0, 0, 0)
_FONT = cv2.FontFace("sans")


class Pen:
    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        height, width = picture.shape[:2]
        self._size_wh = np.array([width, height])
        self._line_px = max(1, round(max(width, height) / 480))
        self._letter_px = max(11, round(max(width, height) / 64))
        self._labels: list[tuple[int, int, int, int]] = []

    def box(self, xyxy: Sequence[float], colour: Colour) -> None:
        first, second = self._pixels(xyxy).tolist()
        cv2.rectangle(self.picture, first, second, colour, self._line_px + 1)

    def line(self, xy: Floats, colour: Colour) -> None:
        cv2.polylines(self.picture, [self._pixels(xy)], False, colour, self._line_px, cv2.LINE_AA)

    def dots(self, xy: Floats, colour: Colour) -> None:
        for centre in self._pixels(xy).tolist():
            cv2.circle(self.picture, centre, self._line_px + 1, colour, cv2.FILLED, cv2.LINE_AA)

    def label(self, lines: Sequence[str], xyxy: Sequence[float], colour: Colour) -> None:
        """Write above the box or else below it, inside the picture and clear of other labels."""
        pad_px, row_px = self._letter_px // 4, self._letter_px * 5 // 4
        width = max(map(self._width_px, lines)) + 2 * pad_px
        x, y = self._place(xyxy, width, row_px * len(lines) + 1)
        self.picture[y : y + row_px * len(lines) + 1, x : x + width] = colour
        for row, text in enumerate(lines):
            origin = (x + pad_px, y + row * row_px + self._letter_px)
            cv2.putText(self.picture, text, origin, _INK, _FONT, self._letter_px, 500)

    def _place(self, xyxy: Sequence[float], width: int, height: int) -> tuple[int, int]:
        (left, top), (_, bottom) = self._pixels(xyxy).tolist()
        max_x, max_y = np.maximum(self._size_wh - (width, height), 0).tolist()
        x = min(max(left, 0), max_x)
        tops = [top - height, bottom, top, top - 2 * height, bottom + height]
        free = (y for y in tops if 0 <= y <= max_y and self._is_free(x, y, width, height))
        y = next(free, min(max(top, 0), max_y))
        self._labels.append((x, y, x + width, y + height))
        return x, y

    def _is_free(self, x: int, y: int, width: int, height: int) -> bool:
        return not any(
            x < right and left < x + width and y < bottom and top < y + height
            for left, top, right, bottom in self._labels
        )

    def _width_px(self, text: str) -> int:
        return cv2.getTextSize((0, 0), text, (0, 0), _FONT, self._letter_px, 500)[2]

    def _pixels(self, fractions: Sequence[float] | Floats) -> Picture:
        xy = np.nan_to_num(np.array(fractions).reshape(-1, 2)).clip(-1, 2)
        pixels: Picture = np.rint(xy * self._size_wh).astype(np.int32)
        return pixels
