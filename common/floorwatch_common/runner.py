"""Services, and the one runner that hands them messages and time."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from google.protobuf.message import Message

from floorwatch_common.bus import Inbox

TICK_S = 0.1  # Live, the longest that a due timer waits.


class Service:
    """Messages in, messages out, with no socket and no clock inside."""

    consumes: ClassVar[tuple[type[Message], ...]] = ()

    def handle(self, message: Any) -> Iterable[Message]:
        """Answer one message of a type in `consumes`."""
        return ()

    def tick(self, now_s: float) -> Iterable[Message]:
        """Let time pass: wall time live, media time from files."""
        return ()


class Runner:
    """Runs services in one thread. Their replies reach each other, in order, before it returns."""

    def __init__(self, services: Sequence[Service], publish: Callable[[Message], object]) -> None:
        self._services = services
        self._publish = publish
        self._consumers: dict[type[Message], list[Service]] = defaultdict(list)
        for service in services:
            for kind in service.consumes:
                self._consumers[kind].append(service)

    def deliver(self, message: Message) -> None:
        pending = deque([message])
        while pending:
            message = pending.popleft()
            for service in self._consumers[type(message)]:
                for reply in service.handle(message):
                    self._publish(reply)
                    pending.append(reply)

    def tick(self, now_s: float) -> None:
        for service in self._services:
            for reply in service.tick(now_s):
                self._publish(reply)
                self.deliver(reply)

    def serve(self, inbox: Inbox, clock: Callable[[], float]) -> None:
        """Live: tick before each message, and while none comes, until the inbox is closed."""
        while (message := inbox.get(TICK_S)) is not None or not inbox.finished:
            self.tick(clock())
            if message is not None:
                self.deliver(message)
