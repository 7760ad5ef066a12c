"""One recipient's own thread, so that nobody else waits for it."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from threading import Condition, Thread
from time import time

from prometheus_client import Counter

from floorwatch_alerts.delivery.backlog import Backlog
from floorwatch_alerts.delivery.causes import NO_ANSWER, Gone, cause_of
from floorwatch_alerts.delivery.channels import Channel, open_channel
from floorwatch_alerts.delivery.health import Health
from floorwatch_alerts.delivery.message import Message
from floorwatch_alerts.delivery.record import NEWS, PICTURED, TEST, Delivery, Form, State
from floorwatch_common.recipients import Recipient
from floorwatch_common.site import Site
from floorwatch_common.v1.journal_pb2 import Receipt

TEND_EVERY_S = 2.0
TEST_WAIT_S = 30.0
REMEMBER_PICTURES = 1000

ATTEMPTS = Counter("floorwatch_delivery_attempts", "Messages tried.", ["channel", "result"])


@dataclass(frozen=True)
class Sources:
    """What a lane needs of the desk."""

    site: Callable[[], Site]
    public_url: Callable[[], str]
    snapshot: Callable[[str], bytes | None]
    open_incidents: Callable[[str], Iterable[Form]]  # Those that the recipient was told of.
    record: Callable[[Delivery], None]
    leads: Callable[[], bool]  # If not, the lane only keeps account, ready to take over.


class Lane:
    def __init__(self, recipient: Recipient, sources: Sources) -> None:
        self.recipient, self.health = recipient, Health(recipient.name)
        self._sources = sources
        self._backlog = Backlog()
        self._changed = Condition()  # Guards the backlog. Never held while sending.
        self._channel: Channel | None = None
        self._pictured: deque[str] = deque(maxlen=REMEMBER_PICTURES)
        self._gone: Recipient | None = None  # The settings with which it asked for no more.
        self._closing = False
        self.thread = Thread(target=self._run, name="delivery", daemon=True)

    @property
    def waiting(self) -> int:
        with self._changed:
            return sum(1 for _ in self._backlog)

    def add(self, delivery: Delivery) -> None:
        with self._changed:
            if delivery.event == TEST:
                self._gone = None
            for outdated in self._backlog.add(delivery):
                self._record(outdated)
            self._changed.notify_all()

    def take(self, receipt: Receipt) -> Delivery | None:
        """Of an attempt before a crash, or by another replica. Gives the message, if it is owed."""
        with self._changed:
            if delivery := next((each for each in self._backlog if each.id == receipt.id), None):
                delivery.take(receipt)
                if delivery.state != "waiting":
                    self._backlog.settle(delivery, delivery.state)
                self._changed.notify_all()
        return delivery

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def configure(self, recipient: Recipient) -> None:
        with self._changed:
            if recipient != self.recipient:
                self.recipient = recipient
                self._backlog.hurry()
                self._changed.notify_all()

    def test(self) -> str | None:
        """Sends a test message, and gives the cause if it fails."""
        delivery = Delivery(self.recipient.name, self.recipient.channel, TEST, time())
        self.add(delivery)
        if not self._sources.leads():
            self._sources.record(delivery)  # The leader reads that as a request.
        with self._changed:
            is_done = self._changed.wait_for(lambda: delivery.state != "waiting", TEST_WAIT_S)
        return delivery.error if is_done else NO_ANSWER

    def close(self) -> None:
        """The thread ends once each message has been tried. The rest are owed at next start."""
        with self._changed:
            self._closing = True
            self._backlog.hurry()
            self._changed.notify_all()

    def abandon(self, cause: str) -> None:
        with self._changed:
            for delivery in list(self._backlog):
                delivery.error = cause
                self._settle(delivery, "abandoned")

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._sources.leads() or self._closing)
            self._serve()
            if self._closing:
                return

    def _serve(self) -> None:
        while self._sources.leads():
            with self._changed:
                delivery = self._backlog.next(time())
                if self._closing and (delivery is None or delivery.attempts):
                    break
            if delivery:
                self._attempt(delivery)
            if not (delivery and delivery.error):
                self._tend()
            with self._changed:
                if not self._closing:
                    self._changed.wait(min(self._backlog.next_due_s() - time(), TEND_EVERY_S))
        if self._channel:
            self._channel.close()
        self._channel = None

    def _attempt(self, delivery: Delivery) -> None:
        if self._gone == self.recipient:
            self.abandon(self.health.error or "")
            return
        try:
            channel = self._opened()
            if message := self._compose(delivery, channel):
                channel.send(message)
                self._sent(message)
        except (
            Exception
        ) as error:  # Whatever a channel's library raises, the message is still owed.
            self._failed(delivery, error)

    def _compose(self, delivery: Delivery, channel: Channel) -> Message | None:
        """None if it is not to be sent now. Every other retry leaves the picture out, in case that
        is what fails. A picture that misses its alarm follows in a message of its own."""
        jpeg, is_wanted = None, channel.takes_pictures and self.recipient.snapshot
        if delivery.event == PICTURED:
            if is_wanted and delivery.incident_id not in self._pictured:
                jpeg = self._sources.snapshot(delivery.incident_id)
            if jpeg is None:
                self._settle(delivery, "superseded")
                return None
        elif is_wanted and delivery.event in NEWS and delivery.attempts % 2 == 0:
            jpeg = self._sources.snapshot(delivery.incident_id)
            last_call_s = delivery.created_s + channel.picture_wait_s
            is_early = 0 < last_call_s - time() <= channel.picture_wait_s
            if jpeg is None and is_early and not self._closing:
                delivery.due_s = last_call_s
                return None
        return Message(delivery, self._sources.site(), self._sources.public_url(), time(), jpeg)

    def _sent(self, message: Message) -> None:
        ATTEMPTS.labels(message.delivery.channel, "sent").inc()
        if message.jpeg:
            self._pictured.append(message.delivery.incident_id)
        self._reached()
        with self._changed:
            self._backlog.sent(message.delivery, time())
            self._record(message.delivery)

    def _failed(self, delivery: Delivery, error: Exception) -> None:
        ATTEMPTS.labels(delivery.channel, "failed").inc()
        if delivery.event != PICTURED:
            self.health.failed(cause_of(error), time())
        if isinstance(error, Gone):
            self._gone = self.recipient
        with self._changed:
            self._backlog.failed(delivery, cause_of(error), time())
            self._record(delivery)

    def _tend(self) -> None:
        try:
            down = self._sources.open_incidents(self.recipient.name)
            if self._opened().tend(self._sources.site(), down) and not self.waiting:
                self._reached()
        except Exception as error:
            self.health.failed(cause_of(error), time())

    def _reached(self) -> None:
        if self.health.error:
            with self._changed:
                self._backlog.hurry()
        self.health.succeeded(time())

    def _opened(self) -> Channel:
        if self._channel and self._channel.recipient != self.recipient:
            self._channel.close()
            self._channel = None
        if self._channel is None:
            self._channel = open_channel(self.recipient)
            self.health = Health(self.recipient.name)
        return self._channel

    def _settle(self, delivery: Delivery, state: State) -> None:
        with self._changed:
            self._backlog.settle(delivery, state)
            self._record(delivery)

    def _record(self, delivery: Delivery) -> None:
        self._sources.record(delivery)
        self._changed.notify_all()
