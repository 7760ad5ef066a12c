"""The journal as replicas share it: every one of them reads the same lines in the same order."""

import secrets
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Event
from typing import Protocol

from floorwatch_common.v1.journal_pb2 import InView, Line

TAKEN_S = 0.25  # The longest that a warning waits to be safe with the brokers.

Delivered = Callable[[str | None], object]  # It gets None, or why not.


class Wire(Protocol):
    """Nothing here waits to send."""

    def write(self, line: Line, delivered: Delivered) -> None: ...

    def show(self, view: InView) -> None:
        """To the other replicas. It may be lost."""

    def emit(self, key: str, cloud_event: bytes, delivered: Delivered) -> None:
        """To integrators."""

    def reading(
        self, offset: int, hear: Callable[[Line, int], None], see: Callable[[InView], None]
    ) -> AbstractContextManager[object]:
        """Each line from that offset on, with the offset after it; and what is shown from now."""


class SharedJournal:
    def __init__(self, wire: Wire) -> None:
        self.replica = secrets.token_hex(8)
        self._wire = wire
        self._refused: deque[Line] = deque()
        self._is_prompt = True  # Whether the last line that was waited for has been taken.

    def write(self, line: Line) -> Event:
        """The event is set when the brokers have it."""
        line.replica, taken = self.replica, Event()

        def delivered(error: str | None) -> None:
            if not error:
                self._is_prompt = True
                taken.set()
            elif not line.HasField("beat"):
                self._refused.append(line)

        self._wire.write(line, delivered)
        return taken

    @contextmanager
    def noting(self, line: Line) -> Iterator[None]:
        """A decision outlives this replica before anyone hears of it, unless Kafka is away."""
        taken = self.write(line)
        if line.HasField("decision") and self._is_prompt and not taken.wait(TAKEN_S):
            self._is_prompt = False
        yield

    def write_again(self) -> None:
        for _ in range(len(self._refused)):
            self.write(self._refused.popleft())
