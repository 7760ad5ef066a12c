"""The alerts replicas' own topics, and the integrators', on Kafka."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from threading import Event
from typing import TypeVar

import confluent_kafka
from confluent_kafka import OFFSET_END, Consumer, KafkaError, KafkaException, TopicPartition
from google.protobuf.message import DecodeError, Message

from floorwatch.cluster import topics
from floorwatch.cluster.kafka import Kafka
from floorwatch.cluster.readers import CONSUMING
from floorwatch.cluster.records import count_malformed
from floorwatch.tasks import Task
from floorwatch_alerts.json import as_json
from floorwatch_alerts.replicas.cloud_events import CONTENT_TYPE
from floorwatch_alerts.replicas.wire import Delivered
from floorwatch_common.runner import TICK_S
from floorwatch_common.v1.journal_pb2 import InView, Line

ALONE = {"group.id": "floorwatch.followers", "enable.auto.commit": False}

Kind = TypeVar("Kind", bound=Message)


class KafkaWire:
    def __init__(self, kafka: Kafka) -> None:
        self._kafka = kafka

    def write(self, line: Line, delivered: Delivered) -> None:
        self._kafka.send(topics.DESK.name, "", line.SerializeToString(), delivered, partition=0)

    def show(self, view: InView) -> None:
        value = view.SerializeToString()
        self._kafka.send(topics.PRESENCE.name, "", value, lambda _: None, partition=0)

    def emit(self, key: str, cloud_event: bytes, delivered: Delivered) -> None:
        headers = {"content-type": CONTENT_TYPE}
        self._kafka.send(topics.INCIDENTS.name, key, cloud_event, delivered, headers=headers)

    @contextmanager
    def reading(
        self, offset: int, hear: Callable[[Line, int], None], see: Callable[[InView], None]
    ) -> Iterator[None]:
        self._offset, self._hear, self._see = offset, hear, see
        self._task = Task("the desk's journal", self._read, Event())
        self._task.start()
        try:
            yield
        finally:
            self._task.finish()

    def _read(self) -> None:
        """A line that raises is logged, and reading begins anew after it."""
        with closing(Consumer(CONSUMING | self._kafka.config | ALONE)) as consumer:
            journal = TopicPartition(topics.DESK.name, 0, self._offset)
            consumer.assign([journal, TopicPartition(topics.PRESENCE.name, 0, OFFSET_END)])
            while not self._task.stop.is_set():
                if (record := consumer.poll(TICK_S)) is not None:
                    self._take(record)

    def _take(self, record: confluent_kafka.Message) -> None:
        if error := record.error():
            if error.fatal() or error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
                raise KafkaException(error)
        elif record.topic() == topics.DESK.name:
            self._offset = (record.offset() or 0) + 1
            if line := _parsed(Line, record):
                self._hear(line, self._offset)
        elif view := _parsed(InView, record):
            self._see(view)


def _parsed(kind: type[Kind], record: confluent_kafka.Message) -> Kind | None:
    try:
        message = kind.FromString(record.value() or b"")
        if isinstance(message, Line):
            _check(message)
    except (DecodeError, KeyError, ValueError, OverflowError) as error:
        count_malformed(record.topic() or "", error)
        return None
    return message


def _check(line: Line) -> None:
    """An incident that cannot be shown would spoil every list that it is in."""
    incidents = {
        "decision": line.decision.change.incident,
        "request": line.request.decision.change.incident,
        "sighting": line.sighting,
    }
    if (incident := incidents.get(line.WhichOneof("what") or "")) and not as_json(incident)["id"]:
        raise ValueError("its incident has no id")
