"""Makes H.264 that every browser plays out of any stream, with masks painted in."""

import math
from fractions import Fraction
from threading import RLock
from typing import Protocol

import av
from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter

from floorwatch_common.decoder import Decoder
from floorwatch_common.geometry import Picture
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_media.masks import Masks, painted
from floorwatch_media.reel import KEEP_S, Cursor, Reel
from floorwatch_media.writer import SMPTE170M, planes_of

MAX_SIDE = 1280
KEY_INTERVAL_S = 2.0
LIVE_STEP_S = 0.06  # Every other picture at 25 or 30 a second, since a wall shows many cameras.
_OPTIONS = {
    "preset": "ultrafast",
    "tune": "zerolatency",
    "crf": "26",
    "profile": "baseline",
    "forced-idr": "1",
}


class Frames(Protocol):
    def next(self) -> Frame | None:
        """The next frame, or None if there is none yet. The first is a key frame."""


class Transcoding:
    """It has no thread: whichever of its readers is furthest ahead does the work for all."""

    def __init__(
        self, source: Frames, since_s: float, masks: Masks = frozenset(), live: bool = False
    ) -> None:
        self.since_s = since_s  # Earlier pictures are decoded, but not encoded.
        self.masks, self.live = masks, live
        self.reel = Reel()
        self.lock = RLock()
        self._source = source
        self._decoder = Decoder()
        self._encoder = _Encoder()

    def has(self, time_s: float) -> bool:
        """Whether a new reader can start at that time, without a long wait."""
        reached_s = self.reel.newest.time_s if self.reel.newest else self.since_s
        return max(self.since_s, reached_s - KEEP_S) <= time_s <= reached_s + KEEP_S

    def advance(self) -> bool:
        """Take one more frame from the source, if it has one."""
        with self.lock:
            if not (frame := self._source.next()):
                return False
            for decoded in self._decoder.decode(frame):
                if decoded.time_s >= self.since_s and not self._is_too_soon(decoded.time_s):
                    picture = painted(decoded.bgr(MAX_SIDE), self.masks)
                    self.reel.add(self._encoder.encode(picture, decoded.time_s))
            return True

    def rest(self) -> None:
        """Encode nothing until `since_s` is set again, and then begin with a key frame."""
        with self.lock:
            self.since_s, self._encoder = math.inf, _Encoder()
            self.reel.clear()

    def _is_too_soon(self, time_s: float) -> bool:
        last = self.reel.newest
        return self.live and last is not None and time_s - last.time_s < LIVE_STEP_S


class Transcoded:
    """One reader of a transcoding."""

    def __init__(self, transcoding: Transcoding, since_s: float, live: bool = False) -> None:
        self._transcoding, self._since_s, self._live = transcoding, since_s, live
        self._cursor: Cursor | None = None

    def next(self) -> Frame | None:
        self._cursor = self._cursor or self._start()
        while not (frame := self._cursor.next()) and self._transcoding.advance():
            pass
        return frame

    def _start(self) -> Cursor:
        reel = self._transcoding.reel
        while not (reel.newest and reel.newest.time_s >= self._since_s):
            if not self._transcoding.advance():
                break
        return Cursor(reel, reel.key_for(self._since_s), self._live)


class _Encoder:
    """Each picture gives its frame at once."""

    def __init__(self) -> None:
        self._codec: av.VideoCodecContext | None = None
        self._scaler = VideoReformatter()
        self._count = 0
        self._key_s = -math.inf

    def encode(self, picture: Picture, time_s: float) -> Frame:
        planes = planes_of(picture, self._scaler)
        size_wh = planes.width, planes.height
        if not self._codec or (self._codec.width, self._codec.height) != size_wh:
            self._codec = _open(*size_wh)
        planes.pts, self._count = self._count, self._count + 1
        if time_s - self._key_s >= KEY_INTERVAL_S:
            planes.pict_type = PictureType.I
        (packet,) = self._codec.encode(planes)
        if packet.is_keyframe:
            self._key_s = time_s
        return Frame(time_s=time_s, data=bytes(packet), key=packet.is_keyframe, codec="h264")


def _open(width: int, height: int) -> av.VideoCodecContext:
    codec = av.CodecContext.create("libx264", "w")
    codec.width, codec.height, codec.pix_fmt, codec.colorspace = width, height, "yuv420p", SMPTE170M
    codec.time_base = Fraction(1, 25)  # Nominal: frames carry their own times.
    codec.thread_count = 1
    codec.options = dict(_OPTIONS)
    return codec
