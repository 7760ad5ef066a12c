"""Many sets of services in one reader's thread: a set for each camera, area or partition."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from google.protobuf.message import Message

from floorwatch.cluster.replica import Replica
from floorwatch.tasks import UNHEALTHY_FOR_S
from floorwatch_alerts.faults import Fault
from floorwatch_common.runner import Runner, Service
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_ingest.clock import now_s

log = logging.getLogger(__name__)

BEHIND_AFTER_S = 2.0  # Then timers go by the backlog's time, or a stumble would grade as critical.
CAUGHT_UP_AFTER_S = 1.0  # With no message.

Key = TypeVar("Key", bound=Hashable)


class Benches(Generic[Key]):
    """A set that raises is made anew, and the others go on. Only `hear` is for other threads."""

    def __init__(
        self,
        replica: Replica,
        make: Callable[[Key], Sequence[Service]],
        publish: Callable[[Message], object],
    ) -> None:
        self.services: dict[Key, Sequence[Service]] = {}
        self.failed: Callable[[Key], object] = lambda key: None
        self._replica, self._make, self._publish = replica, make, publish
        self._runners: dict[Key, Runner] = {}
        self._kinds: set[type[Message]] = set()
        self._heard: deque[Message] = deque()
        self._failed_s = self._delivered_s = -math.inf
        self._behind_s = 0.0
        replica.report_faults(self._faults)

    def open(self, key: Key) -> Runner:
        if key not in self._runners:
            services = self.services[key] = self._make(key)
            self._kinds = self._kinds.union(*(service.consumes for service in services))
            self._replica.follow_shared(self._kinds)
            runner = self._runners[key] = Runner(services, self._publish)
            for message in self._replica.latest():
                if not isinstance(message, SiteDocument):  # They are made with the site.
                    runner.deliver(message)
        return self._runners[key]

    def close(self, is_closing: Callable[[Key], bool]) -> None:
        for key in [key for key in self._runners if is_closing(key)]:
            del self._runners[key], self.services[key]

    def deliver(self, key: Key, step: Message) -> None:
        self._delivered_s = now_s()
        behind_s = self._delivered_s - getattr(step, "time_s", math.inf)
        self._behind_s = behind_s if behind_s > BEHIND_AFTER_S else 0
        self._attempt(key, step)

    def hear(self, message: Message) -> None:
        """For every set, at the next tick."""
        if type(message) in self._kinds:
            self._heard.append(message)

    def tick(self) -> None:
        if now_s() - self._delivered_s > CAUGHT_UP_AFTER_S:
            self._behind_s = 0
        heard = [self._heard.popleft() for _ in range(len(self._heard))]
        for key in list(self._runners):
            self._attempt(key, *heard)

    def _attempt(self, key: Key, *messages: Message) -> None:
        try:
            runner = self.open(key)
            runner.tick(now_s() - self._behind_s)
            for message in messages:
                runner.deliver(message)
        except Exception:
            if not self._faults():  # Or a lasting fault would fill the log.
                log.exception("the services of %s failed, and are made anew", key)
            self._failed_s = time.monotonic()
            self.close(lambda each: each == key)
            self.failed(key)

    def _faults(self) -> list[Fault]:
        has_failed = time.monotonic() - self._failed_s < UNHEALTHY_FOR_S
        return [Fault("cluster", "Failed lately. Its log has the cause.")] if has_failed else []
