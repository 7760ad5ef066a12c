"""Times for a live stream: spaced as its timestamps say, and placed by when frames arrive."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.packets import Stamped
from floorwatch_ingest.timeline import MAX_REORDER_FRAMES, MIN_STEP_S

MAX_LAG_S = 5.0  # No frame is dated further back, and a longer step is a jump of the clock.
SETTLE_S = 1.0  # Lag fades over this long. Lower it and network jitter shows in the spacing.
MAX_BURST_GAP_S = 0.012  # Frames closer than this were already waiting.
MAX_BACKLOG_FRAMES = 100


@dataclass(frozen=True)
class _Arrival:
    frame: Frame
    at_s: float
    waited_s: float
    step_s: float | None  # Since the frame before, by the camera's clock.


def placed(
    source: Iterable[Stamped], now_s: Callable[[], float], after_s: float
) -> Iterator[Frame]:
    """The frames, with times that rise from `after_s` and keep just behind the clock."""
    arrivals = _arrivals(source, now_s)
    last_s, last_waited_s = after_s, 0.0
    for frame, time_s in _backlog(arrivals):
        frame.time_s = last_s = max(time_s, last_s + MIN_STEP_S)
        yield frame
    for each in arrivals:
        lag_s = 0 if each.step_s is None else each.at_s - last_s - each.step_s
        # One long wait is a stall, whose frames are truly late. A steady lag is drift.
        lag_s *= 1 - min(each.waited_s, last_waited_s, SETTLE_S) / SETTLE_S
        time_s = each.at_s - min(max(lag_s, 0), MAX_LAG_S)
        each.frame.time_s = last_s = max(time_s, last_s + MIN_STEP_S)
        last_waited_s = each.waited_s
        yield each.frame


def _backlog(arrivals: Iterator[_Arrival]) -> list[tuple[Frame, float]]:
    """Servers open with a burst of old frames: date them back from the first that was awaited."""
    burst = []
    for each in arrivals:
        burst.append(each)
        awaited = each.waited_s > MAX_BURST_GAP_S
        if (awaited and len(burst) > 1) or len(burst) == MAX_BACKLOG_FRAMES:
            break
    dated, time_s = [], float("inf")
    for each in reversed(burst):
        time_s = min(time_s, each.at_s)
        dated.append((each.frame, time_s))
        time_s -= each.step_s or 0
    return dated[::-1]


def _arrivals(source: Iterable[Stamped], now_s: Callable[[], float]) -> Iterator[_Arrival]:
    steps, last_s = _Steps(), now_s()
    for each in source:
        at_s, stamp_s = now_s(), each.dts_s if each.pts_s is None else each.pts_s
        yield _Arrival(each.frame, at_s, at_s - last_s, steps.to(stamp_s))
        last_s = at_s


class _Steps:
    """The gaps between timestamps once sorted, learning how far B-frames put them out of order."""

    def __init__(self) -> None:
        self._unsorted_s: list[float] = []
        self._depth = 0
        self._last_s = float("-inf")

    def to(self, stamp_s: float | None) -> float | None:
        if stamp_s is None:
            return None
        if abs(stamp_s - self._last_s) > MAX_LAG_S:
            self._unsorted_s, self._last_s = [], stamp_s
            return None
        if stamp_s < self._last_s:
            self._depth = min(self._depth + 1, MAX_REORDER_FRAMES)
            return None
        heapq.heappush(self._unsorted_s, stamp_s)
        if len(self._unsorted_s) <= self._depth:
            return None
        before_s, self._last_s = self._last_s, heapq.heappop(self._unsorted_s)
        return self._last_s - before_s or None
