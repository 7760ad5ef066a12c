"""A camera's last moments, kept encoded."""

from collections import deque
from collections.abc import Iterable

from floorwatch_common.decoder import Decoded, Decoder
from floorwatch_common.v1.frame_pb2 import Frame

KEEP_S = 10.0  # How late an incident may arrive and still get the picture of its moment.
MAX_BYTES = 24_000_000  # KEEP_S at 19 Mbit/s.
MAX_FRAMES = 900  # Also bounds the decoding that one picture can need.


class Replay:
    """Old frames are dropped undecoded, up to a key frame.

    When key frames are too far apart for that, the oldest frames go into a decoder instead, which
    then stands in for their key frame. That decoder only goes forwards.
    """

    def __init__(self) -> None:
        self._frames: deque[Frame] = deque()
        self._keys: deque[Frame] = deque()
        self._bytes = 0
        self._decoder = Decoder()
        self._passed: Decoded | None = None

    def add(self, frame: Frame) -> None:
        self._frames.append(frame)
        self._bytes += len(frame.data)
        if frame.key:
            self._keys.append(frame)
        self._drop_before(frame.time_s - KEEP_S)
        while self._bytes > MAX_BYTES or len(self._frames) > MAX_FRAMES:
            self._shrink()

    def at(self, time_s: float) -> Decoded | None:
        """The picture of that time or, failing that, the nearest that is still kept."""
        frames = list(self._frames)
        starts = [i for i, frame in enumerate(frames) if frame.key and frame.time_s <= time_s]
        for start in reversed(starts):
            if found := _last_until(time_s, frames[start:]):
                return found
        if frames and frames[0].key and (found := _last_until(frames[0].time_s, frames)):
            return found
        while self._frames and not (self._passed and self._passed.time_s >= time_s):
            self._pass_one()
        return self._passed

    def _drop_before(self, time_s: float) -> None:
        """Keep from the last key frame that is at least this old."""
        while len(self._keys) > 1 and self._keys[1].time_s <= time_s:
            self._drop_up_to(self._keys[1])
        if self._keys and self._keys[0].time_s <= time_s:
            self._drop_up_to(self._keys[0])

    def _shrink(self) -> None:
        """Skip to the next key frame if that keeps most of what is here."""
        oldest = self._frames[0]
        middle_s = (oldest.time_s + self._frames[-1].time_s) / 2
        key = next((key for key in self._keys if key is not oldest), None)
        if key and key.time_s <= middle_s:
            self._drop_up_to(key)
        else:
            self._pass_one()

    def _drop_up_to(self, key: Frame) -> None:
        while self._frames[0] is not key:
            self._pop()
            self._decoder, self._passed = Decoder(), None

    def _pass_one(self) -> None:
        for decoded in self._decoder.decode(self._pop()):
            self._passed = decoded

    def _pop(self) -> Frame:
        frame = self._frames.popleft()
        self._bytes -= len(frame.data)
        if frame.key:
            self._keys.popleft()
        return frame


def _last_until(time_s: float, frames: Iterable[Frame]) -> Decoded | None:
    decoder, last = Decoder(), None
    for frame in [*frames, Frame(end=True)]:
        for decoded in decoder.decode(frame):
            if decoded.time_s > time_s:
                return last
            last = decoded
    return last
