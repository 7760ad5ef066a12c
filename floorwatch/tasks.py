"""Threads that outlive their own failures, and say when they have had one."""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence

from google.protobuf.message import Message

from floorwatch_common.bus import Inbox
from floorwatch_common.runner import Runner, Service
from floorwatch_ingest.clock import now_s

log = logging.getLogger(__name__)

RESTART_AFTER_S = 1.0
UNHEALTHY_FOR_S = 60.0  # Long enough for a monitor that polls to see one failure.

Publish = Callable[[Message], object]


class Task(threading.Thread):
    """Does its work until that returns. Work that raises is begun again, until `stop` is set."""

    def __init__(self, name: str, work: Callable[[], None], stop: threading.Event) -> None:
        super().__init__(name=name, daemon=True)
        self.stop = stop
        self._work = work
        self._failed_s = -math.inf

    @property
    def healthy(self) -> bool:
        return time.monotonic() - self._failed_s > UNHEALTHY_FOR_S

    def run(self) -> None:
        while not self._attempt() and not self.stop.wait(RESTART_AFTER_S):
            pass

    def finish(self) -> None:
        self.stop.set()
        if self.is_alive():
            self.join()

    def _attempt(self) -> bool:
        try:
            self._work()
        except Exception:
            if self.healthy:  # Or a lasting fault would fill the log.
                log.exception("%s failed, and will be restarted until it works", self.name)
            self._failed_s = time.monotonic()
            return False
        return True


class Stage(Task):
    """Services that share a thread and an inbox. When one raises, all are made anew."""

    def __init__(
        self, inbox: Inbox, make: Callable[[], Sequence[Service]], publish: Publish
    ) -> None:
        super().__init__(
            inbox.reader, lambda: Runner(make(), publish).serve(inbox, now_s), threading.Event()
        )
        self.inbox = inbox

    def finish(self) -> None:
        """Wait until what is in the inbox has been dealt with."""
        self.inbox.close()
        super().finish()
