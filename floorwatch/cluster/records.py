"""Messages out of Kafka's records. Anyone with access may have written one, so each is checked."""

import logging
import math
import time
from collections.abc import Iterable

import confluent_kafka
from google.protobuf import descriptor_pool, message_factory
from google.protobuf.message import DecodeError, Message
from prometheus_client import Counter

from floorwatch.cluster import topics
from floorwatch_common.site import Site
from floorwatch_common.v1.observation_pb2 import Attention, Observation
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import People, Tracks

log = logging.getLogger(__name__)

TYPE_HEADER = "type"
MAX_AHEAD_S = 60.0  # A message from further in the future would make all later ones look stale.
COMPLAIN_S = 60.0

MALFORMED = Counter("floorwatch_malformed_messages", "Messages skipped as unreadable.", ["topic"])
_complained_s: dict[str, float] = {}


def message_of(record: confluent_kafka.Message) -> Message | None:
    """None if it is malformed, or is an event of a kind that no service here has imported."""
    topic = record.topic() or ""
    try:
        name = dict(record.headers() or ())[TYPE_HEADER]
        if (kind := _kind(name)) is None and topic in (topics.EVENTS.name, topics.LATEST.name):
            return None
        if kind is None or topics.topic_of(kind).name != topic:
            raise ValueError("its type does not belong there")
        message = kind.FromString(record.value() or b"")
        _check(message)
    except (KeyError, TypeError, ValueError, DecodeError) as error:
        count_malformed(topic, "it has no type" if isinstance(error, KeyError) else error)
        return None
    return message


def count_malformed(topic: str, cause: object) -> None:
    MALFORMED.labels(topic).inc()
    if time.monotonic() - _complained_s.get(topic, -math.inf) > COMPLAIN_S:
        _complained_s[topic] = time.monotonic()
        log.warning("skipped a malformed message on %s: %s", topic, str(cause).partition("\n")[0])


def _kind(name: str | bytes | None) -> type[Message] | None:
    try:
        described = descriptor_pool.Default().FindMessageTypeByName(name)  # type: ignore[arg-type]
    except KeyError:
        return None
    return message_factory.GetMessageClass(described)


def _check(message: Message) -> None:
    if not -math.inf < getattr(message, "time_s", 0) < time.time() + MAX_AHEAD_S:
        raise ValueError("its time is in the future; set all the machines' clocks by NTP")
    if isinstance(message, SiteDocument):
        Site.from_document(message)
    elif isinstance(message, Observation):
        moved, found = message.displaced, message.detected
        _check_boxes(moved.xyxy, moved.ids, moved.changed, moved.speed, moved.sinking)
        _check_boxes(found.xyxy, found.scores)
        if not 0 < message.aspect < math.inf:
            raise ValueError("its picture has no shape")
    elif isinstance(message, Attention):
        _check_boxes(message.xyxy, message.ids)
    elif isinstance(message, Tracks):
        _check_boxes(message.xyxy, message.ids, message.born_s, message.scores)
    elif isinstance(message, People) and not all(person.views for person in message.people):
        raise ValueError("it has a person whom no camera sees")


def _check_boxes(xyxy: Iterable[float], *columns: Iterable[float]) -> None:
    corners = list(xyxy)
    if any(4 * len(list(column)) != len(corners) for column in columns):
        raise ValueError("its columns differ in length")
    if not math.isfinite(sum(corners)):
        raise ValueError("a box is not a number")
