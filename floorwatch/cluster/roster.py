"""Which replicas there are, by the statuses that they send, and what operators must hear of."""

import time
from collections.abc import Sequence

from google.protobuf.message import Message

from floorwatch.cluster import topics
from floorwatch.cluster.replica import Replica
from floorwatch_alerts.faults import Fault
from floorwatch_common.v1.cluster_pb2 import Status

GONE_AFTER_S = 5.0  # Two statuses missed.
FORGET_AFTER_S = 3600.0
MAX_NAMED = 5
UNWATCHED = "Falls there raise no alarm."
LOSSES = {
    "ingest": UNWATCHED,
    "detector": UNWATCHED,
    "tracker": UNWATCHED,
    "fusion": UNWATCHED,
    "alerts": UNWATCHED,
    "media": "Alarms still sound, with no pictures.",
}
BY_AREA = "fusion", "alerts"


class Roster:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._heard: dict[str, tuple[float, Status]] = {}  # Replaced, never changed.
        self._listening_s = time.monotonic()
        replica.past_s[topics.STATUS] = GONE_AFTER_S
        replica.follow(topics.STATUS)
        replica.listen(self._hear)

    def present(self, service: str | None = None, within_s: float = GONE_AFTER_S) -> list[Status]:
        """The last heard first."""
        since_s = time.monotonic() - within_s
        heard = sorted(self._heard.values(), key=lambda each: -each[0])
        return [each for at_s, each in heard if at_s > since_s and service in (None, each.service)]

    def faults(self) -> list[Fault]:
        if trouble := self._replica.kafka.trouble:
            self._listening_s = time.monotonic()
            return [Fault("kafka", f"Kafka cannot be used, so no camera is watched: {trouble}")]
        is_known = time.monotonic() - self._listening_s > GONE_AFTER_S
        absences = [fault for service in LOSSES if is_known for fault in self._absences(service)]
        reported = [
            Fault(fault.kind, f"{status.service.capitalize()}: {fault.message}")
            for status in self.present()
            for fault in status.faults
        ]
        return absences + sorted(set(reported), key=lambda fault: fault.message)

    def _absences(self, service: str) -> list[Fault]:
        kafka = self._replica.kafka
        held = {number for status in self.present(service) for number in status.partitions}
        if len(held) == kafka.partitions(topics.FRAMES):
            return []
        key_of = kafka.area_of if service in BY_AREA else str
        cameras = (camera.id for camera in self._replica.site.cameras if camera.enabled)
        if lost := [each for each in cameras if kafka.partition_of(key_of(each)) not in held]:
            return [Fault(service, f"No {service} replica has {named(lost)}. {LOSSES[service]}")]
        return []

    def _hear(self, status: Message) -> None:
        if isinstance(status, Status):
            now_s = time.monotonic()
            heard = {k: v for k, v in self._heard.items() if now_s - v[0] < FORGET_AFTER_S}
            heard[status.replica] = now_s, status
            if status.leaving:
                del heard[status.replica]
            self._heard = heard


def named(names: Sequence[str]) -> str:
    more = len(names) - MAX_NAMED
    return ", ".join(names[:MAX_NAMED]) + (f" and {more} more" if more > 0 else "")
