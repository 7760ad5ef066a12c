"""The last moments of one stream, kept encoded, which many threads read at their own pace."""

from bisect import bisect_left, bisect_right
from collections import deque
from itertools import islice
from threading import Lock

from floorwatch_common.v1.frame_pb2 import Frame

KEEP_S = 25.0  # A clip's 10 s of lead, the 10 s that a warning can take, and some delay.
MAX_BYTES = 32_000_000  # KEEP_S at 10 Mbit/s.
MAX_FRAMES = 1500  # Also bounds the decoding that one picture can need.
MAX_LAG_S = 2.0  # A live reader this far behind jumps to the newest key frame.


class Reel:
    """Frames are numbered as they come. Old ones are dropped, up to a key frame."""

    def __init__(self) -> None:
        self.first = 0  # The number of the oldest frame kept.
        self.newest: Frame | None = None
        self.newest_key: Frame | None = None
        self._frames: deque[Frame] = deque()
        self._keys: deque[int] = deque()
        self._bytes = 0
        self._lock = Lock()

    @property
    def overflows(self) -> bool:
        """The key frames are too far apart for `add` to keep it within bounds."""
        return self._bytes > MAX_BYTES or len(self._frames) > MAX_FRAMES

    def add(self, frame: Frame) -> None:
        with self._lock:
            if frame.key:
                self._keys.append(self.first + len(self._frames))
                self.newest_key = frame
            self._frames.append(frame)
            self._bytes += len(frame.data)
            self.newest = frame
            self._drop_to_key_by(frame.time_s - KEEP_S)
            while self.overflows and (key := self._next_key_if_early()):
                self._drop_to(key)

    def drop_oldest(self) -> None:
        with self._lock:
            self._drop_to(self.first + 1)

    def clear(self) -> None:
        with self._lock:
            self._drop_to(self.first + len(self._frames))
            self.newest = self.newest_key = None

    def key_for(self, time_s: float) -> int | None:
        """Where to start decoding for the first picture from that time on, or else the last."""
        with self._lock:
            at = bisect_left(self._frames, time_s, key=lambda frame: frame.time_s)
            keys_before = bisect_right(self._keys, self.first + at)
            return self._keys[keys_before - 1] if keys_before else None

    def since(self, number: int) -> list[Frame]:
        with self._lock:
            return list(islice(self._frames, max(number - self.first, 0), None))

    def read(self, number: int, live: bool) -> tuple[int, Frame] | None:
        """That frame, or a later key frame if it is gone or too old, with its number."""
        with self._lock:
            if number < self.first and self._keys:
                number = self._keys[0]
            if not self.first <= number < self.first + len(self._frames):
                return None
            if live and self._keys and self._frames[-1].time_s - self._time_s(number) > MAX_LAG_S:
                number = max(number, self._keys[-1])
            return number, self._frames[number - self.first]

    def _time_s(self, number: int) -> float:
        return self._frames[number - self.first].time_s

    def _next_key_if_early(self) -> int | None:
        """None if skipping to it would lose most of what is here."""
        key = next((key for key in self._keys if key > self.first), None)
        return key if key and key <= self.first + len(self._frames) / 2 else None

    def _drop_to_key_by(self, time_s: float) -> None:
        if keys_before := bisect_right(self._keys, time_s, key=self._time_s):
            self._drop_to(self._keys[keys_before - 1])

    def _drop_to(self, number: int) -> None:
        while self.first < number:
            self._bytes -= len(self._frames.popleft().data)
            self.first += 1
        while self._keys and self._keys[0] < number:
            self._keys.popleft()


class Cursor:
    """One reader's place in a reel. With no number, it starts at the first key frame there is."""

    def __init__(self, reel: Reel, number: int | None, live: bool = False) -> None:
        self.number = -1 if number is None else number
        self._reel = reel
        self._live = live

    def next(self) -> Frame | None:
        """None when it has caught up. It never waits."""
        if not (found := self._reel.read(self.number, self._live)):
            return None
        self.number = found[0] + 1
        return found[1]
