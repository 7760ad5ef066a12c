"""Turns one camera's encoded frames back into pictures."""

from collections import deque
from dataclasses import dataclass

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation

from floorwatch_common.geometry import Picture
from floorwatch_common.hardware import decoding_context
from floorwatch_common.pixels import CODEC_OPTIONS, scaled
from floorwatch_common.v1.frame_pb2 import Frame

_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
MAX_PIXEL_ASPECT = 4.0  # Anything beyond it, either way, is a damaged header.
_HIDDEN_PTS = -1  # A packet's pts comes back on its picture, however the codec reorders them.


@dataclass(frozen=True)
class Decoded:
    """A picture in the codec's own layout. It costs nothing more until `bgr` is called."""

    time_s: float
    damaged_before: int  # Pictures left out since the last one given.
    _planes: av.VideoFrame
    _pixel_aspect: float
    _rotation_deg: int
    _mirrored: bool

    @property
    def size_wh(self) -> tuple[int, int]:
        """Upright, in square pixels."""
        width, height = self._unturned_wh(None)
        return (height, width) if self._rotation_deg in (90, 270) else (width, height)

    @property
    def key(self) -> bool:
        return bool(self._planes.key_frame)

    def bgr(self, max_side: int | None = None) -> Picture:
        """A new upright array, shrunk if a side is over `max_side`. One thread at a time."""
        return self._scaled(max_side, "bgr24", Interpolation.AREA)

    def grey(self, max_side: int) -> Picture:
        return self._scaled(max_side, "gray", Interpolation.AREA)

    def sample(self, max_side: int) -> Picture:
        """Grey, from single pixels, so that the sensor's noise is not averaged away."""
        return self._scaled(max_side, "gray", Interpolation.POINT)

    def _scaled(self, max_side: int | None, layout: str, way: Interpolation) -> Picture:
        picture = scaled(self._planes, self._unturned_wh(max_side), layout, way)
        if self._rotation_deg in _TURNS:
            picture = cv2.rotate(picture, _TURNS[self._rotation_deg])
        return cv2.flip(picture, 1) if self._mirrored else np.ascontiguousarray(picture)

    def _unturned_wh(self, max_side: int | None) -> tuple[int, int]:
        width, height = self._planes.width * self._pixel_aspect, self._planes.height
        scale = min(1.0, max_side / max(width, height)) if max_side else 1.0
        return max(1, round(width * scale)), max(1, round(height * scale))


class Decoder:
    """Decodes one camera, from its next key frame on."""

    def __init__(self) -> None:
        self._stream: _Stream | None = None

    def decode(self, frame: Frame) -> list[Decoded]:
        """The pictures that this frame completes, in the order shown. Damaged ones are left out."""
        held = []
        if self._stream and not self._stream.goes_on_with(frame):
            held, self._stream = self._stream.flush(), None
        if frame.key and not self._stream:
            self._stream = _Stream(frame)
        return held + self._stream.decode(frame) if self._stream and frame.data else held


class _Stream:
    """A run of frames that one codec context can decode."""

    def __init__(self, key: Frame) -> None:
        self._key, self._damaged = key, 0
        self._times_s: deque[float] = deque()
        self._codec = decoding_context(key.codec)
        self._codec.extradata = key.extradata or None
        self._codec.options = dict(CODEC_OPTIONS)

    def goes_on_with(self, frame: Frame) -> bool:
        if frame.end or (frame.connection, frame.codec) != (self._key.connection, self._key.codec):
            return False
        return not frame.key or _settings(frame) == _settings(self._key)

    def decode(self, frame: Frame) -> list[Decoded]:
        packet = av.Packet(len(frame.data))  # FFmpeg's own buffer has the padding that it reads.
        packet.update(frame.data)
        packet.is_keyframe = frame.key
        if frame.hidden:
            packet.pts = _HIDDEN_PTS
        else:
            self._times_s.append(frame.time_s)
        pictures = self._pictures(packet)
        while len(self._times_s) > self._codec.reorder_depth:  # Those frames gave no picture.
            self._times_s.popleft()
        return pictures

    def flush(self) -> list[Decoded]:
        return self._pictures(None)

    def _pictures(self, packet: "av.Packet[av.stream.Stream] | None") -> list[Decoded]:
        try:
            shown = [planes for planes in self._codec.decode(packet) if planes.pts != _HIDDEN_PTS]
        except av.FFmpegError:
            self._damaged += 1
            return []
        timed = [(self._times_s.popleft(), planes) for planes in shown if self._times_s]
        aspect = self._key.pixel_aspect or float(self._codec.sample_aspect_ratio or 1)
        aspect = aspect if 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT else 1
        shape = aspect, self._key.rotation_deg % 360, self._key.mirrored
        whole = []
        for time_s, planes in timed:
            if not planes.is_corrupt:
                whole.append(Decoded(time_s, self._damaged, planes, *shape))
            self._damaged = self._damaged + 1 if planes.is_corrupt else 0
        return whole


def _settings(key: Frame) -> tuple[object, ...]:
    return key.extradata, key.rotation_deg, key.mirrored, key.pixel_aspect
