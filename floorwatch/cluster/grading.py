"""An alerts replica's share of the areas: their people in, their incidents to the desk."""

import time
from collections.abc import Sequence

from google.protobuf.message import Message
from prometheus_client import Counter

from floorwatch import stages
from floorwatch.cluster import topics
from floorwatch.cluster.benches import Benches
from floorwatch.cluster.readers import Share
from floorwatch.cluster.replica import Replica
from floorwatch_alerts.audit import SYSTEM, Entry
from floorwatch_alerts.desk import Desk
from floorwatch_common.runner import Service
from floorwatch_common.v1.cluster_pb2 import Pulses
from floorwatch_common.v1.incident_pb2 import Resolution
from floorwatch_common.v1.track_pb2 import People
from floorwatch_media.sieve import Objects, Sieve

PULSE_S = 0.5
GAP_S = 3.0  # An empty camera has a step every 2 s.

GAPS = Counter("floorwatch_gap_seconds", "Time in which a camera was not analysed.", ["camera"])


class Grading:
    """Each partition has its own services, so that one that moves disturbs no other."""

    def __init__(self, replica: Replica, desk: Desk, objects: Objects) -> None:
        self._replica, self._desk, self._objects = replica, desk, objects
        self._benches = Benches(replica, self._services, desk.publish)
        self._partitions: dict[str, int] = {}  # By camera.
        self._stepped_s: dict[str, float] = {}
        self._pulses: dict[str, People] = {}
        self._pulsed_s = 0.0
        self.share = Share(replica.kafka, "alerts", topics.PEOPLE, self._step, self._move)
        self.share.tick = self._tick
        desk.subscribe(self._hear_desk)
        replica.listen(self._benches.hear)

    def _hear_desk(self, message: Message) -> None:
        if isinstance(message, Resolution):
            self._benches.hear(message)

    def _step(self, people: People) -> None:
        partition = self._partition_of(people.camera_id)
        if (before := self._partitions.setdefault(people.camera_id, partition)) != partition:
            self._partitions[people.camera_id] = partition  # Its area has changed.
            self._benches.close(lambda each: each in (before, partition))
        if partition in self.share.partitions:
            self._benches.deliver(partition, people)
        self._desk.publish(people)
        self._record_gap(people.camera_id, people.time_s)
        pulse = self._pulses.setdefault(people.camera_id, People(camera_id=people.camera_id))
        pulse.time_s = people.time_s
        if people.HasField("vitals"):
            pulse.vitals.CopyFrom(people.vitals)

    def _tick(self) -> None:
        """An incident's clock runs whether or not its camera sends anything."""
        for partition in self.share.partitions:
            self._benches.open(partition)
        self._benches.tick()
        if self._pulses and time.monotonic() - self._pulsed_s >= PULSE_S:
            self._replica.kafka.publish(Pulses(steps=self._pulses.values()))
            self._pulses, self._pulsed_s = {}, time.monotonic()

    def _move(self, gained: set[int], lost: set[int]) -> None:
        """With Kafka away nobody can take an area over, so its incidents are still graded here."""
        if gained or not self._replica.kafka.trouble:
            staying = self.share.partitions - gained
            self._benches.close(lambda partition: partition not in staying)
            held = self.share.partitions
            self._stepped_s = {
                k: s for k, s in self._stepped_s.items() if self._partitions[k] in held
            }

    def _services(self, partition: int) -> Sequence[Service]:
        still_open = self._desk.open_incidents()
        own = [each for each in still_open if self._partition_of(each.camera_id) == partition]
        return stages.alerting(self._desk.site, own, lambda alerts: Sieve(alerts, self._objects))

    def _partition_of(self, camera_id: str) -> int:
        kafka = self._replica.kafka
        return kafka.partition_of(kafka.area_of(camera_id))

    def _record_gap(self, camera_id: str, time_s: float) -> None:
        since_s, self._stepped_s[camera_id] = self._stepped_s.get(camera_id, time_s), time_s
        site, gap_s = self._desk.site, time_s - since_s
        if gap_s > GAP_S and site.watches(site.camera(camera_id), since_s + gap_s / 2):
            GAPS.labels(camera_id).inc(gap_s)
            detail = f"not analysed for {gap_s:.0f} s"
            self._desk.audit.add(Entry(since_s, SYSTEM, "gap", None, camera_id, detail))
