"""Picks varied pictures from footage of any length, in short runs that show how people move."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from floorwatch_common.decoder import Decoder
from floorwatch_common.geometry import Floats, Picture
from floorwatch_common.lessons import APART_S, PICTURES, RUN, SIDE_PX
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_detector.crop import resized
from floorwatch_media.masks import Masks, as_jpeg, painted

THUMBNAIL_WH = 64, 48
MIN_CHANGE = 12  # Grey levels, in a thumbnail.


@dataclass(frozen=True)
class Photo:
    time_s: float
    jpeg: bytes

    def picture(self) -> Picture:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR))


def runs_of(frames: Iterable[Frame], masks: Masks) -> Iterator[list[tuple[float, Picture]]]:
    decoder, due_s, run = Decoder(), -np.inf, []
    for frame in frames:
        for decoded in decoder.decode(frame):
            if decoded.time_s >= due_s:
                due_s = decoded.time_s + APART_S
                run.append((decoded.time_s, painted(decoded.bgr(SIDE_PX), masks)))
            if len(run) == RUN:
                yield run
                run = []


def varied(runs: Iterable[list[tuple[float, Picture]]], pictures: int = PICTURES) -> list[Photo]:
    """Whenever the album is full, the run that is most like another one makes room."""
    kept: list[list[Photo]] = []
    thumbnails: list[Floats] = []
    apart = np.zeros((0, 0))
    for run in runs:
        thumbnail = resized(run[len(run) // 2][1], *THUMBNAIL_WH).mean(axis=2, dtype=np.float32)
        apart = np.pad(apart, (0, 1), constant_values=np.inf)
        changed = [(np.abs(other - thumbnail) > MIN_CHANGE).sum() for other in thumbnails]
        apart[-1, :-1] = apart[:-1, -1] = changed
        thumbnails.append(thumbnail)
        kept.append([])
        spare = None
        if len(kept) > pictures // RUN:
            spare = len(kept) - 1 - int(apart.min(axis=1)[::-1].argmin())
        if spare != len(kept) - 1:
            kept[-1] = [Photo(time_s, as_jpeg(picture)) for time_s, picture in run]
        if spare is not None:
            del kept[spare], thumbnails[spare]
            apart = np.delete(np.delete(apart, spare, 0), spare, 1)
    return [photo for run in kept for photo in run]
