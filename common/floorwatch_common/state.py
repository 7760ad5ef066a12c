"""What a service keeps so that its replacement can carry on. All of it expires."""

import time
from collections.abc import Callable
from typing import Protocol


class State(Protocol):
    def put(self, key: str, value: bytes, keep_s: float) -> None:
        """Never waits and never fails, since a warning may be next."""

    def get(self, key: str) -> bytes | None:
        """None if it has expired, or cannot be had now."""


class MemoryState:
    def __init__(self, clock_s: Callable[[], float] = time.monotonic) -> None:
        self._clock_s = clock_s
        self._values: dict[str, tuple[bytes, float]] = {}

    def put(self, key: str, value: bytes, keep_s: float) -> None:
        self._expire()
        self._values[key] = value, self._clock_s() + keep_s

    def get(self, key: str) -> bytes | None:
        self._expire()
        return self._values[key][0] if key in self._values else None

    def _expire(self) -> None:
        now_s = self._clock_s()
        self._values = {key: kept for key, kept in self._values.items() if kept[1] > now_s}
