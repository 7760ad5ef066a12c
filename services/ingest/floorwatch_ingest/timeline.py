"""Sane times for a recording, whatever its timestamps do."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.packets import Stamped

MAX_REORDER_FRAMES = 16  # The most that H.264 and H.265 allow.
MIN_STEP_S = 1e-4


def timed(source: Iterator[Stamped], step_s: float, max_gap_s: float) -> Iterator[Frame]:
    """The frames, with times that rise from 0. Each break in the timestamps lasts one step."""
    return _in_rising_order(_mended(_with_stamps(source), step_s, max_gap_s))


def _with_stamps(source: Iterator[Stamped]) -> Iterator[tuple[Frame, float | None]]:
    """Presentation times are exact, but some containers, such as AVI, keep only decoding times."""
    first = list(islice(source, MAX_REORDER_FRAMES))
    presented = all(each.pts_s is not None for each in first)
    for each in chain(first, source):
        yield each.frame, each.pts_s if presented else each.dts_s


def _mended(
    source: Iterable[tuple[Frame, float | None]], step_s: float, max_gap_s: float
) -> Iterator[Frame]:
    latest_s, offset_s, previous_s = -step_s, None, None
    for frame, stamp_s in source:
        frame.time_s = latest_s + step_s
        if stamp_s is not None and stamp_s != previous_s:
            # B-frames step back a little; a key frame never does.
            min_gap_s = 0 if frame.key else -max(1, MAX_REORDER_FRAMES * step_s)
            if offset_s is None or not min_gap_s < stamp_s + offset_s - latest_s <= max_gap_s:
                offset_s = frame.time_s - stamp_s
            frame.time_s, previous_s = stamp_s + offset_s, stamp_s
        frame.hidden |= frame.time_s < 0  # It leans on pictures from before the file began.
        latest_s = max(latest_s, frame.time_s)
        yield frame


def _in_rising_order(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Deal the times out again, sorted, and count them from the first picture shown."""
    times_s: list[float] = []
    origin_s, last_s = None, -MIN_STEP_S
    for frame in _looking_ahead(frames, times_s):
        if not frame.hidden:
            time_s = heapq.heappop(times_s)
            origin_s = time_s if origin_s is None else origin_s
            last_s = max(round(time_s - origin_s, 6), last_s + MIN_STEP_S)
        frame.time_s = max(last_s, 0)
        yield frame


def _looking_ahead(frames: Iterator[Frame], times_s: list[float]) -> Iterator[Frame]:
    """Hold each frame back until the heap has every time that could come before its own."""
    held: deque[Frame] = deque()
    for frame in frames:
        held.append(frame)
        if not frame.hidden:
            heapq.heappush(times_s, frame.time_s)
        if len(held) > MAX_REORDER_FRAMES:
            yield held.popleft()
    yield from held
