"""Moves frames back to when they were taken, where a camera's RTCP reports can be believed."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from statistics import quantiles

from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.packets import Stamped

MAX_DELAY_S = 1.0  # A camera that claims to take longer has the wrong time.
MAX_SCATTER_S = 0.25  # B-frames scatter the delays by a few frames; a wandering clock, by more.
MIN_FRAMES, MAX_FRAMES = 10, 50
SLEW = 0.1  # Seconds of correction a second, so that nobody seems to hurry or stop.


def reported(
    source: Iterable[Stamped], by_arrival: Callable[[Iterable[Stamped]], Iterator[Frame]]
) -> Iterator[Frame]:
    """The frames of `by_arrival`, earlier by the delay between the camera's lens and here."""
    to_place, stamps = tee(source)
    delays_s: deque[float] = deque(maxlen=MAX_FRAMES)
    delay_s, last_s = 0.0, None
    for frame, each in zip(by_arrival(to_place), stamps, strict=False):
        if each.taken_s is not None:
            delays_s.append(frame.time_s - each.taken_s)
        most_s = 0 if last_s is None else SLEW * (frame.time_s - last_s)
        delay_s += min(max(_believed_s(delays_s) - delay_s, -most_s), most_s)
        last_s = frame.time_s
        frame.time_s, frame.delay_s = last_s - delay_s, delay_s
        yield frame


def _believed_s(delays_s: deque[float]) -> float:
    if len(delays_s) < MIN_FRAMES:
        return 0
    low_s, median_s, high_s = quantiles(delays_s)
    return median_s if 0 < median_s <= MAX_DELAY_S and high_s - low_s <= MAX_SCATTER_S else 0
