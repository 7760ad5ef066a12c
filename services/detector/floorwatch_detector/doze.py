"""Decodes only the key frames of an empty, calm place, and catches up when anything stirs."""

from collections import deque
from collections.abc import Iterator
from math import inf

from floorwatch_common.decoder import Decoded, Decoder
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_detector.calm import Calm

EMPTY_S = 10.0  # With nobody in view, before calm is looked for.
# Between key frames. What sizes do not show waits for the next one; nearer, little is saved.
MIN_GAP_S, MAX_GAP_S = 0.9, 2.2
SIDE_PX = 320


class Doze:
    """No frame is given up until the key frame after it has shown that nothing happened."""

    def __init__(self) -> None:
        self._decoder, self._calm = Decoder(), Calm()
        self._held: list[Frame] = []  # From the last key frame on, while it dozes.
        self._frames: deque[Frame] = deque()
        self._pictures: deque[Decoded] = deque()
        self._empty_s, self._key_s, self._given_s = inf, -inf, -inf

    def take(self, frame: Frame, is_empty: bool) -> None:
        self._empty_s = min(self._empty_s, frame.time_s) if is_empty and not frame.end else inf
        gap_s = frame.time_s - self._key_s
        self._key_s = frame.time_s if frame.key else self._key_s
        if frame.time_s - self._empty_s < EMPTY_S or not self._can_wait(frame, gap_s):
            if self._held:
                self._decoder = Decoder()
            self._frames.extend([*self._held, frame])
            self._held = []

    def pictures(self) -> Iterator[Decoded]:
        """Those that are ready, in order. The caller may stop, and ask for the rest later."""
        while self._pictures or self._frames:
            if not self._pictures:
                self._pictures.extend(self._decoder.decode(self._frames.popleft()))
            elif (picture := self._pictures.popleft()).time_s != self._given_s:
                self._given_s = picture.time_s
                yield picture

    def _can_wait(self, frame: Frame, gap_s: float) -> bool:
        if gap_s > MAX_GAP_S or (frame.key and gap_s < MIN_GAP_S):
            self._calm = Calm()
            return False
        if frame.key:
            return self._dozes_from(frame)
        if waits := self._calm.holds_at(len(frame.data)) and bool(self._held):
            self._held.append(frame)
        return waits

    def _dozes_from(self, key: Frame) -> bool:
        alone = Decoder()
        pictures = alone.decode(key) + alone.decode(Frame(end=True))
        if not pictures or not self._calm.holds_at_key(pictures[0].grey(SIDE_PX), len(key.data)):
            return False
        if self._frames or self._pictures:
            return False  # It is still catching up.
        self._held = [key]
        self._pictures.extend(pictures)
        return True
