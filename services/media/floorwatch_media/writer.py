"""Writes pictures as an H.264 MP4 that any player shows."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Picture

TICKS_PER_S = 90_000
_OPTIONS = {"preset": "veryfast", "crf": "21", "bf": "0"}
SMPTE170M = 6  # The colour matrix used here. Untagged, players guess it from the size.


class VideoWriter:
    """A context manager. The first picture sets the size; later ones are fitted inside it."""

    def __init__(self, path: str | os.PathLike[str], fps: float) -> None:
        self._path = Path(path)
        self._scaler = VideoReformatter()
        self._last_pts = -1
        self._opened = ExitStack()
        with self._reporting():
            file = self._opened.enter_context(self._path.open("wb"))
        self._container = self._opened.enter_context(av.open(file, "w", format="mp4"))
        rate = Fraction(fps).limit_denominator(1001)
        self._stream = self._container.add_stream("libx264", rate, dict(_OPTIONS))
        self._stream.codec_context.time_base = Fraction(1, TICKS_PER_S)
        self._stream.thread_count = 1
        self._stream.codec_context.colorspace = SMPTE170M

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(self, picture: Picture, time_s: float) -> None:
        if self._last_pts < 0:  # H.264 needs even sides.
            self._stream.height, self._stream.width = (n + n % 2 for n in picture.shape[:2])
        fitted = _fitted(picture, self._stream.width, self._stream.height)
        planes = planes_of(fitted, self._scaler)
        planes.pts = self._last_pts = max(round(time_s * TICKS_PER_S), self._last_pts + 1)
        with self._reporting():
            self._container.mux(self._stream.encode(planes))

    def close(self) -> None:
        with self._reporting(), self._opened:
            if self._last_pts >= 0:
                self._last_pts = -1
                self._container.mux(self._stream.encode(None))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"{self._path}: {str(error.strerror).lower()}") from None


def planes_of(picture: Picture, scaler: VideoReformatter) -> av.VideoFrame:
    """As H.264 takes it, with even sides."""
    height, width = (n + n % 2 for n in picture.shape[:2])
    return scaler.reformat(
        av.VideoFrame.from_ndarray(picture, "bgr24"),
        width,
        height,
        "yuv420p",
        dst_colorspace=Colorspace.ITU601,
        dst_color_range=ColorRange.MPEG,
        threads=1,
    )


def _fitted(picture: Picture, width: int, height: int) -> Picture:
    if picture.shape[:2] == (height, width):
        return picture
    scale = min(width / picture.shape[1], height / picture.shape[0])
    scaled = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    canvas = np.zeros((height, width, 3), np.uint8)
    top, left = (height - scaled.shape[0]) // 2, (width - scaled.shape[1]) // 2
    canvas[top : top + scaled.shape[0], left : left + scaled.shape[1]] = scaled
    return canvas
