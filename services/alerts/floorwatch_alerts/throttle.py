"""Slows the guessing of passwords, without letting one machine lock an operator out."""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

from fastapi import HTTPException

WINDOW_S = 300
Key = tuple[str | None, str | None]  # An address and a name. None is any.


class Throttle:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._lock = Lock()
        self._attempts: deque[tuple[float, dict[Key, int]]] = deque()

    @contextmanager
    def attempt(self, address: str, name: str) -> Iterator[None]:
        """It counts from its start, so that guesses made at once count too, unless it succeeds."""
        limits: dict[Key, int] = {(address, name): 5, (address, None): 20, (None, name): 50}
        attempt = self._clock(), limits
        with self._lock:
            self._admit(*attempt)
            self._attempts.append(attempt)
        yield
        with self._lock:
            self._attempts = deque(
                each for each in self._attempts if (address, name) not in each[1]
            )

    def _admit(self, now_s: float, limits: dict[Key, int]) -> None:
        while self._attempts and now_s - self._attempts[0][0] >= WINDOW_S:
            self._attempts.popleft()
        counts = Counter(key for _, keys in self._attempts for key in keys)
        if spent := {key for key, limit in limits.items() if counts[key] >= limit}:
            first_s = next(time_s for time_s, keys in self._attempts if spent & keys.keys())
            wait_s = math.ceil(first_s + WINDOW_S - now_s)
            detail = f"Too many failed logins. Try again in {wait_s} s."
            raise HTTPException(429, detail, {"Retry-After": str(wait_s)})
