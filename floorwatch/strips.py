"""A row of pictures from around one moment of a recording."""

from pathlib import Path

import cv2
import numpy as np

from floorwatch.terminal import minutes
from floorwatch_common.decoder import Decoded, Decoder
from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Picture
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.recording import Recording

PICTURES = 6
HEIGHT_PX = 240


def write_strip(video: Path, start_s: float, end_s: float, to: Path) -> None:
    times_s = np.linspace(max(start_s, 0), end_s, PICTURES).tolist()
    strip = np.hstack([_tile(picture) for picture in _pictures_at(video, times_s)])
    try:
        to.write_bytes(cv2.imencode(".jpg", strip)[1].tobytes())
    except OSError as error:
        raise UserError(f"cannot write {to}: {error.strerror}") from None


def _pictures_at(video: Path, times_s: list[float]) -> list[Decoded]:
    """The first picture at or after each time. The last one stands for any time past the end."""
    decoder = Decoder()
    found: list[Decoded] = []
    latest: list[Decoded] = []
    for frame in _frames_between(video, times_s[0], times_s[-1] + 1):
        for picture in decoder.decode(frame):
            latest = [picture]
            found += latest * (sum(time_s <= picture.time_s for time_s in times_s) - len(found))
    if not latest:
        raise UserError(f"{video}: no picture can be decoded at {minutes(times_s[0])}")
    return found + latest * (len(found) < len(times_s))


def _frames_between(video: Path, start_s: float, end_s: float) -> list[Frame]:
    """From the last key frame before `start_s`."""
    frames: list[Frame] = []
    with Recording(video, "") as recording:
        for frame in recording.frames():
            if frame.key and frame.time_s <= start_s:
                frames.clear()
            frames.append(frame)
            if frame.time_s > end_s:
                break
    return frames


def _tile(picture: Decoded) -> Picture:
    width, height = picture.size_wh
    size_wh = max(1, width * HEIGHT_PX // height), HEIGHT_PX
    tile = cv2.resize(picture.bgr(), size_wh, interpolation=cv2.INTER_AREA)
    cv2.rectangle(tile, (0, 0), (76, 22), (0, 0, 0), cv2.FILLED)
    font, white = cv2.FONT_HERSHEY_SIMPLEX, (255, 255, 255)
    return cv2.putText(tile, minutes(picture.time_s), (4, 16), font, 0.5, white, 1, cv2.LINE_AA)
