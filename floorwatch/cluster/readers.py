"""Reading from Kafka: a share of a topic, as one of a group, or chosen partitions, alone."""

import math
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable
from typing import Any

import confluent_kafka
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition
from prometheus_client import Gauge, Histogram

from floorwatch.cluster import topics
from floorwatch.cluster.kafka import ASK_S, Kafka
from floorwatch.cluster.records import message_of
from floorwatch.cluster.topics import Topic
from floorwatch.tasks import Task
from floorwatch_common.runner import TICK_S

COMMIT_S = 1.0
STUCK_AFTER_S = 120.0
CONSUMING = {
    "session.timeout.ms": 6000,  # The least that brokers allow. A dead replica's cameras wait it.
    "heartbeat.interval.ms": 1000,
    "partition.assignment.strategy": "cooperative-sticky",  # Cameras that stay are not broken off.
    "auto.offset.reset": "earliest",
    "auto.commit.interval.ms": 1000 * COMMIT_S,
    "enable.auto.offset.store": False,
    "fetch.wait.max.ms": 100,  # A partition that has just been given waits this long at most.
    "fetch.error.backoff.ms": 100,
    "fetch.queue.backoff.ms": 10,
}
STEPS = topics.OBSERVATIONS.kinds + topics.TRACKS.kinds + topics.PEOPLE.kinds

AGE = Histogram("floorwatch_message_age_seconds", "From capture until read here.", ["topic"])
LAG = Gauge("floorwatch_consumer_lag_messages", "Waiting in this replica's partitions.", ["topic"])

Hear = Callable[[Any], object]
Moved = Callable[[set[int], set[int]], object]  # The partitions gained, and those lost.
Place = tuple[Topic, int]


class _Reader(Task):
    """`hear` and `tick` are called in its thread. When one raises, reading begins anew."""

    def __init__(self, kafka: Kafka, name: str, hear: Hear, config: dict[str, Any]) -> None:
        super().__init__(name, self._read, threading.Event())
        self.tick: Callable[[], object] = lambda: None
        self._kafka, self._hear = kafka, hear
        self._config = CONSUMING | kafka.config | config
        self._newest_s: dict[tuple[type, str], float] = {}
        self._since_ms: dict[tuple[str | None, int | None], int] = {}  # By topic and partition.
        self._ticked_s = time.monotonic()

    @property
    def is_stuck(self) -> bool:
        return self.is_alive() and time.monotonic() - self._ticked_s > STUCK_AFTER_S

    def finish(self) -> None:
        self.stop.set()
        if self.is_alive():
            self.join(ASK_S)  # With Kafka away, leaving the group would take much longer.

    def _read(self) -> None:
        consumer = Consumer(self._config)
        try:
            self._begin(consumer)
            while not self.stop.is_set():
                if time.monotonic() - self._ticked_s >= TICK_S:
                    self._ticked_s = time.monotonic()
                    self._attend(consumer)
                    self.tick()
                if (record := consumer.poll(TICK_S)) is not None:
                    self._take(record)
        finally:
            consumer.close()

    def _take(self, record: confluent_kafka.Message) -> None:
        if error := record.error():
            if error.fatal() or error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
                raise KafkaException(error)
        elif record.timestamp()[1] < self._since_ms.get((record.topic(), record.partition()), -1):
            return  # Tansu gives a partition's beginning if it has nothing as new as is asked for.
        elif (message := message_of(record)) is not None and self._is_news(message):
            if time_s := getattr(message, "time_s", 0):
                AGE.labels(record.topic()).observe(time.time() - time_s)
            self._hear(message)

    def _is_news(self, step: Any) -> bool:
        """A replacement repeats the last steps of the replica before it."""
        if type(step) not in STEPS:
            return True
        stream = type(step), step.camera_id
        if step.time_s <= self._newest_s.get(stream, -math.inf):
            return False
        self._newest_s[stream] = step.time_s
        return True

    def _ago(
        self, consumer: Consumer, places: list[TopicPartition], ago_s: float
    ) -> list[TopicPartition]:
        since_ms = int(1000 * (time.time() - ago_s))
        self._since_ms |= {(each.topic, each.partition): since_ms for each in places}
        times = [TopicPartition(each.topic, each.partition, since_ms) for each in places]
        return consumer.offsets_for_times(times, timeout=ASK_S) if times else []

    def _begin(self, consumer: Consumer) -> None:
        raise NotImplementedError

    def _attend(self, consumer: Consumer) -> None:
        raise NotImplementedError


class Share(_Reader):
    """This replica's share of a topic.

    Whoever takes a partition over reads the last `replay_s` of it again, and all that has come
    since. With `only_s`, it reads just that much of the past, however much has gone unread.
    """

    def __init__(
        self,
        kafka: Kafka,
        service: str,
        topic: Topic,
        hear: Hear,
        moved: Moved = lambda gained, lost: None,
        replay_s: float = 0,
        only_s: float | None = None,
    ) -> None:
        super().__init__(kafka, f"{service}'s reader", hear, {"group.id": f"floorwatch.{service}"})
        self.partitions: frozenset[int] = frozenset()
        self.topic, self._moved, self._replay_s, self._only_s = topic, moved, replay_s, only_s
        self._next: dict[int, int] = {}  # The offset after the last one heard.
        self._marks: deque[tuple[float, dict[int, int]]] = deque()
        self._marked_s = -math.inf

    def _begin(self, consumer: Consumer) -> None:
        consumer.subscribe([self.topic.name], on_assign=self._gain, on_revoke=self._lose)

    def _gain(self, consumer: Consumer, given: list[TopicPartition]) -> None:
        consumer.incremental_assign(
            given if self._only_s is None else self._ago(consumer, given, self._only_s)
        )
        gained = {each.partition for each in given}
        self.partitions |= gained
        self._moved(gained, set())

    def _lose(self, consumer: Consumer, taken: list[TopicPartition]) -> None:
        lost = {each.partition for each in taken}
        self.partitions -= lost
        self._newest_s.clear()
        for offsets in [self._next, *(offsets for _, offsets in self._marks)]:
            for partition in lost & offsets.keys():
                del offsets[partition]
        self._moved(set(), lost)

    def _take(self, record: confluent_kafka.Message) -> None:
        super()._take(record)
        if not record.error():
            self._next[record.partition() or 0] = (record.offset() or 0) + 1

    def _attend(self, consumer: Consumer) -> None:
        now_s = time.monotonic()
        if now_s - self._marked_s >= COMMIT_S:
            self._marked_s = now_s
            self._marks.append((now_s, dict(self._next)))
            LAG.labels(self.topic.name).set(self._lag(consumer))
        while self._marks and now_s - self._marks[0][0] >= self._replay_s:
            if places := self._places(self._marks.popleft()[1]):
                consumer.store_offsets(offsets=places)

    def _lag(self, consumer: Consumer) -> int:
        places = self._places(self._next)
        ends = (consumer.get_watermark_offsets(place, cached=True)[1] for place in places)
        return sum(max(end - place.offset, 0) for end, place in zip(ends, places, strict=True))

    def _places(self, offsets: dict[int, int]) -> list[TopicPartition]:
        return [TopicPartition(self.topic.name, *place) for place in offsets.items()]


class Follow(_Reader):
    """Reads the partitions that `wanted` gives, each from `since_s` before it was first wanted.

    A topic that keeps only the newest of each key is read from its beginning, and what is
    superseded there is left out. `caught_up` is set once that has been heard.
    """

    def __init__(
        self,
        kafka: Kafka,
        hear: Hear,
        wanted: Callable[[], Iterable[Place]],
        since_s: Callable[[Topic], float] = lambda topic: 0,
    ) -> None:
        alone = {"enable.auto.commit": False, "enable.partition.eof": True}
        super().__init__(kafka, "follower", hear, {"group.id": "floorwatch.followers", **alone})
        self.caught_up = threading.Event()
        self._wanted, self._since_s = wanted, since_s
        self._assigned: set[Place] = set()
        self._newest: dict[Any, confluent_kafka.Message] = {}  # By key, until it has caught up.

    def _begin(self, consumer: Consumer) -> None:
        self._assigned = set()
        self.caught_up.clear()

    def _attend(self, consumer: Consumer) -> None:
        wanted = set(self._wanted())
        if gone := self._assigned - wanted:
            consumer.incremental_unassign(_partitions(gone))
            self._assigned -= gone
        new: dict[Topic, set[Place]] = defaultdict(set)
        for place in wanted - self._assigned:
            new[place[0]].add(place)
        for topic, places in new.items():
            starts = _partitions(places)
            starts = self._ago(consumer, starts, self._since_s(topic)) if topic.keep_s else starts
            consumer.incremental_assign(starts)
            self._assigned |= places

    def _take(self, record: confluent_kafka.Message) -> None:
        if record.topic() != topics.LATEST.name or self.caught_up.is_set():
            super()._take(record)
        elif (error := record.error()) and error.code() == KafkaError._PARTITION_EOF:
            while self._newest:
                super()._take(self._newest.pop(next(iter(self._newest))))
            self.caught_up.set()
        elif error:
            super()._take(record)
        elif message_of(record) is not None:
            self._newest[record.key()] = record


def _partitions(places: Collection[Place]) -> list[TopicPartition]:
    return [TopicPartition(topic.name, number, OFFSET_BEGINNING) for topic, number in places]
