"""Whose look comes next, when cameras want more than the networks can serve."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

FADES_OVER_S = 10.0  # What a camera has had counts against it for about this long.
GRACE_S = 0.2  # As if each had had this much, so that urgency tells among those that had nothing.


@dataclass(order=True)
class _Wait:
    rank: float
    granted: threading.Event = field(default_factory=threading.Event, compare=False)


class Turns:
    """Runs `at_once` looks at a time. Next is the camera that has had least, by weight.

    A crowd on one camera therefore cannot blind a quiet ward on another.
    """

    def __init__(self, at_once: int) -> None:
        self._free = at_once
        self._waiting: list[_Wait] = []
        self._had: dict[str, tuple[float, float]] = {}  # Seconds of work, as of when.
        self._lock = threading.Lock()

    def run(self, camera_id: str, look: Callable[[], object], weight: float, wait_s: float) -> bool:
        """Whether its turn came within `wait_s`."""
        if not self._await(_Wait((self._had_s(camera_id) + GRACE_S) / weight), wait_s):
            return False
        began_s = time.monotonic()
        try:
            look()
        finally:
            ended_s = time.monotonic()
            self._had[camera_id] = self._had_s(camera_id) + ended_s - began_s, ended_s
            self._pass_on()
        return True

    def _had_s(self, camera_id: str) -> float:
        had_s, as_of_s = self._had.get(camera_id, (0, -math.inf))
        return had_s * math.exp((as_of_s - time.monotonic()) / FADES_OVER_S)

    def _await(self, wait: _Wait, wait_s: float) -> bool:
        with self._lock:
            if self._free:
                self._free -= 1
                return True
            self._waiting.append(wait)
        wait.granted.wait(min(wait_s, threading.TIMEOUT_MAX))
        with self._lock:
            self._waiting = [each for each in self._waiting if each is not wait]
            return wait.granted.is_set()

    def _pass_on(self) -> None:
        with self._lock:
            if self._waiting:
                self._waiting.sort()
                self._waiting.pop(0).granted.set()
            else:
                self._free += 1
