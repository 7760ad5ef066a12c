"""The connection to Kafka: its address, its topics, and sending."""

import logging
import math
import threading
import time
from collections.abc import Callable
from typing import Any, Self
from urllib.parse import parse_qsl
from zlib import crc32

from confluent_kafka import KafkaError, KafkaException, Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic
from google.protobuf.message import Message
from prometheus_client import Counter

from floorwatch.cluster import topics
from floorwatch.cluster.records import TYPE_HEADER
from floorwatch.cluster.topics import MAX_MESSAGE_BYTES, Topic
from floorwatch_common.addresses import split_credentials
from floorwatch_common.errors import UserError

log = logging.getLogger(__name__)

AWAY_AFTER_S = 4.0  # With something sent, and nothing acknowledged.
ASK_S = 5.0
LAST_SEND_S = 3.0

UNSENT = Counter("floorwatch_unsent_messages", "Messages that Kafka never took.", ["topic"])

Delivered = Callable[[str | None], object]


def config_of(url: str) -> dict[str, Any]:
    """librdkafka's settings. Those in the address's query come last, and so win."""
    bare, user, password = split_credentials(url)
    scheme, _, rest = bare.partition("://")
    servers, _, query = rest.partition("?")
    if scheme.lower() not in ("kafka", "kafkas") or not servers or "@" in servers:
        raise UserError("the Kafka address must be like kafka://HOST:9092, or kafkas:// for TLS")
    protocol = "ssl" if scheme.lower() == "kafkas" else "plaintext"
    login = {"sasl.mechanism": "SCRAM-SHA-512", "sasl.username": user, "sasl.password": password}
    return {
        "bootstrap.servers": servers.rstrip("/"),
        "security.protocol": f"sasl_{protocol}" if user else protocol,
        **(login if user else {}),
        "client.id": "floorwatch",
        "message.max.bytes": MAX_MESSAGE_BYTES,
        "socket.nagle.disable": True,
        "socket.keepalive.enable": True,
        "reconnect.backoff.max.ms": 1000,
        "enable.metrics.push": False,
        "log_level": 0,  # It would log each attempt to connect. `trouble` has the cause.
        **dict(parse_qsl(query)),
    }


class Kafka:
    """A context manager. Leaving it sends what still waits, if the brokers answer."""

    def __init__(self, url: str) -> None:
        self.config: dict[str, Any] = config_of(url) | {"error_cb": self._note}
        self.area_of: Callable[[str], str] = lambda camera_id: camera_id
        self._partitions: dict[str, int] = {}
        self._cause = "it does not answer"
        self._unanswered_s = -math.inf  # Since when an acknowledgement is due.
        self._closed = threading.Event()
        self._reporter = threading.Thread(target=self._report, name="kafka", daemon=True)
        try:
            self._producer = self._new_producer()
        except KafkaException as error:
            raise UserError(f"the Kafka address: {error.args[0].str()}") from None

    def __enter__(self) -> Self:
        self._reporter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._reporter.join()
        self._producer.flush(LAST_SEND_S)
        self._producer.purge()

    @property
    def trouble(self) -> str:
        """Why Kafka cannot be used now, or nothing."""
        return self._cause if time.monotonic() - self._unanswered_s > AWAY_AFTER_S else ""

    @property
    def waiting(self) -> int:
        """How many messages it has yet to take. They are given up after 5 minutes."""
        return len(self._producer)

    def make_topics(self, partitions: int, replication: int = -1) -> bool:
        """Those that are missing. False if that cannot be done now: `trouble` says why."""
        admin = AdminClient(self.config)
        try:
            counts = _counts(admin)
            if missing := [topic for topic in topics.ALL if topic.name not in counts]:
                _create(admin, missing, partitions, replication)
                counts = _counts(admin)
        except KafkaException as error:
            self._note(error.args[0])
            admin.poll(0)  # The reports of its attempts to connect say more.
            return False
        if any(topic.name not in counts for topic in topics.ALL):
            return False
        if len({counts[topic.name] for topic in (*topics.BY_CAMERA, *topics.BY_AREA)}) > 1:
            names = ", ".join(topic.name for topic in (*topics.BY_CAMERA, *topics.BY_AREA))
            raise UserError(f"these topics must have the same number of partitions: {names}")
        self._partitions, self._unanswered_s = counts, math.inf
        return True

    def partitions(self, topic: Topic) -> int:
        return self._partitions[topic.name]

    def partition_of(self, key: str, topic: Topic = topics.FRAMES) -> int:
        return crc32(key.encode()) % self.partitions(topic) if topic.is_split else 0

    def publish(self, message: Message) -> bool:
        """Never waits. False if there is no room to keep it until Kafka takes it."""
        topic, name = topics.topic_of(type(message)), message.DESCRIPTOR.full_name
        key = getattr(message, "camera_id", "")
        if topic in topics.BY_AREA:
            key = self.area_of(key)
        elif topic is topics.LATEST:
            key = f"{name}/{key}"
        partition = self.partition_of(key, topic)
        value, headers = message.SerializeToString(), {TYPE_HEADER: name}
        return self._produce(topic.name, key, value, None, partition=partition, headers=headers)

    def send(self, topic: str, key: str, value: bytes, delivered: Delivered, **more: Any) -> None:
        """In order for each key. `delivered` gets None, or why it failed. `more` is `headers`."""
        self._produce(topic, key, value, delivered, **more)

    def _produce(
        self, topic: str, key: str, value: bytes, delivered: Delivered | None, **more: Any
    ) -> bool:
        def done(error: KafkaError | str | None, _: object = None) -> None:
            if error:
                UNSENT.labels(topic).inc()
            else:
                self._unanswered_s, self._cause = math.inf, "it does not answer"
            if delivered:
                delivered(str(error) if error else None)

        self._unanswered_s = min(self._unanswered_s, time.monotonic())
        try:
            self._producer.produce(topic, value, key, on_delivery=done, **more)
        except (BufferError, KafkaException) as error:
            done(str(error))
            return False
        return True

    def _new_producer(self) -> Producer:
        own = {"enable.idempotence": True, "linger.ms": 2, "queue.buffering.max.kbytes": 256 * 1024}
        return Producer(own | self.config)

    def _report(self) -> None:
        while not self._closed.is_set():
            try:
                self._producer.poll(0.1)
            except KafkaException as error:  # A fatal one, as when a broker has lost its data.
                log.error("Kafka: %s; connecting anew", error.args[0].str())
                failed, self._producer = self._producer, self._new_producer()
                failed.purge()
                failed.flush(0)  # Or those who wait for what was purged would never hear.

    def _note(self, error: KafkaError) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._cause = error.str()


def _counts(admin: AdminClient) -> dict[str, int]:
    listed = admin.list_topics(timeout=ASK_S).topics.items()
    return {name: len(topic.partitions) for name, topic in listed if topic.partitions}


def _create(admin: AdminClient, missing: list[Topic], partitions: int, replication: int) -> None:
    new = [
        NewTopic(each.name, partitions if each.is_split else 1, replication, config=each.config)
        for each in missing
    ]
    for creation in admin.create_topics(new, request_timeout=6 * ASK_S).values():
        try:
            creation.result()
        except KafkaException as error:
            if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:  # Another replica's doing.
                raise
