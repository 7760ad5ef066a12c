"""What every service's process has: Kafka, the site, its status, and a port for monitors."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Self

from google.protobuf.message import Message
from prometheus_client import Gauge

from floorwatch.cluster import topics
from floorwatch.cluster.kafka import Kafka
from floorwatch.cluster.monitor import monitored
from floorwatch.cluster.readers import Follow, Hear, Place, Share
from floorwatch.cluster.settings import Settings
from floorwatch.cluster.topics import Topic
from floorwatch.tasks import Task
from floorwatch_alerts.faults import Fault
from floorwatch_common.site import Site
from floorwatch_common.v1.cluster_pb2 import Status
from floorwatch_common.v1.site_pb2 import SiteDocument

log = logging.getLogger(__name__)

STATUS_S = 2.0
RETRY_S = 1.0

LINK_UP = Gauge("floorwatch_link_up", "Whether a server answers this replica.", ["link"])
HELD = Gauge("floorwatch_cameras_held", "Cameras of the site that are this replica's.")
PARTITIONS = Gauge("floorwatch_partitions_held", "Of the topic that its service shares out.")


class Replica:
    """A context manager. Whatever is entered into `opened` is left before Kafka is."""

    def __init__(self, service: str, settings: Settings) -> None:
        self.service, self.settings = service, settings
        self.name = f"{socket.gethostname()}/{os.getpid()}"
        self.stop, self.opened = threading.Event(), ExitStack()
        self.kafka = Kafka(settings.kafka_url)
        self.kafka.area_of = lambda camera_id: self._areas.get(camera_id, camera_id)
        self.site, self.document = Site(), SiteDocument()  # Version 0 until alerts has sent one.
        self.share: Share | None = None
        self.describe: Callable[[Status], object] = lambda status: None
        self.past_s: dict[Topic, float] = {}  # How far back a followed topic is read at first.
        self._areas: dict[str, str] = {}
        self._latest: dict[tuple[type, str], Message] = {}
        self._listeners: list[Hear] = []
        self._hearing = threading.RLock()
        self._wanted: dict[Topic, Callable[[], Iterable[int]]] = {}
        self._readiness: list[Callable[[], object]] = []
        self._fault_reports: list[Callable[[], list[Fault]]] = []
        self._tasks: list[Task] = []
        self._follower = Follow(self.kafka, self._hear, self._places, self._past_s)

    def __enter__(self) -> Self:
        with ExitStack() as opened:
            opened.enter_context(monitored(self.settings, self._is_alive, self._is_ready))
            opened.enter_context(self.kafka)
            LINK_UP.labels("kafka").set_function(lambda: not self.kafka.trouble)
            HELD.set_function(lambda: sum(self.holds(each.id) for each in self.site.cameras))
            PARTITIONS.set_function(lambda: len(self.share.partitions) if self.share else 0)
            self.opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop.set()
        self.opened.close()

    def connect(self) -> bool:
        """Waits for Kafka and its topics. False if it is stopped first."""
        complaint = ""
        while not self.kafka.make_topics(self.settings.partitions, self.settings.replication):
            if not complaint:
                log.warning(complaint := f"waiting for Kafka: {self.kafka.trouble}")
            if self.stop.wait(RETRY_S):
                return False
        self.follow(topics.LATEST)
        self.opened.callback(self._send_status, leaving=True)
        self.start(Task("status", self._keep_sending_status, self.stop))
        self.start(self._follower)
        return True

    def await_site(self) -> bool:
        """False if it is stopped before alerts has sent the site."""
        while not (self._follower.caught_up.is_set() and self.document.version):
            if self.stop.wait(0.05):
                return False
        return True

    def start(self, task: Task) -> None:
        """It is stopped with the replica, and operators hear if it fails."""
        self._tasks.append(task)
        task.start()
        self.opened.callback(task.finish)

    def take(self, share: Share) -> None:
        self.share = share
        self.start(share)

    def holds(self, camera_id: str) -> bool:
        if not self.share:
            return False
        by_area = self.share.topic in topics.BY_AREA
        key = self.kafka.area_of(camera_id) if by_area else camera_id
        return self.kafka.partition_of(key) in self.share.partitions

    def follow(self, topic: Topic, partitions: Callable[[], Iterable[int]] = lambda: [0]) -> None:
        with self._hearing:
            self._wanted = self._wanted | {topic: partitions}

    def follow_shared(self, kinds: Iterable[type[Message]]) -> None:
        """The topics of these kinds that are for every replica, not for one."""
        for topic in {topics.topic_of(kind) for kind in kinds} - self._wanted.keys():
            if not topic.is_split:
                self.follow(topic)

    def listen(self, hear: Hear) -> None:
        """To all that is followed, beginning with the newest of each kind that is kept."""
        with self._hearing:
            self._listeners = [*self._listeners, hear]
            for message in self.latest():
                hear(message)

    def latest(self) -> list[Message]:
        return list(self._latest.values())

    def ready_when(self, is_ready: Callable[[], object]) -> None:
        self._readiness.append(is_ready)

    def report_faults(self, report: Callable[[], list[Fault]]) -> None:
        self._fault_reports.append(report)

    def faults(self) -> list[Fault]:
        failed = [task.name for task in self._tasks if not task.healthy]
        own = [
            Fault("cluster", f"Failed lately: {name}. Its log has the cause.") for name in failed
        ]
        return own + [fault for report in self._fault_reports for fault in report()]

    def _hear(self, message: Message) -> None:
        with self._hearing:
            if isinstance(message, SiteDocument):
                message.version = self.document.version
                if message == self.document:
                    return
                # Numbered here, since a database that is restored gives old numbers again.
                message.version = max(time.time_ns() // 1000, self.document.version + 1)
                site = Site.from_document(message)
                self._areas = {camera.id: topics.area_of(camera) for camera in site.cameras}
                self.site, self.document = site, message
            if type(message) in topics.LATEST.kinds:
                key = type(message), getattr(message, "camera_id", "")
                self._latest = self._latest | {key: message}
            for hear in self._listeners:
                hear(message)

    def _places(self) -> list[Place]:
        return [(topic, number) for topic, numbers in self._wanted.items() for number in numbers()]

    def _past_s(self, topic: Topic) -> float:
        return self.past_s.get(topic, 0)

    def _keep_sending_status(self) -> None:
        trouble = ""
        while not self.stop.is_set():
            if bool(trouble) != bool(trouble := self.kafka.trouble):
                log.warning("Kafka %s", f"cannot be used: {trouble}" if trouble else "is back")
            if not (trouble and self.kafka.waiting):  # One is enough to learn that it is back.
                self._send_status()
            self.stop.wait(STATUS_S)

    def _send_status(self, leaving: bool = False) -> None:
        status = Status(service=self.service, replica=self.name, leaving=leaving)
        if not leaving:
            status.partitions.extend(self.share.partitions if self.share else ())
            for fault in self.faults():
                status.faults.add(kind=fault.kind, message=fault.message)
            self.describe(status)
        self.kafka.publish(status)

    def _is_alive(self) -> bool:
        return not any(each and each.is_stuck for each in (self._follower, self.share))

    def _is_ready(self) -> bool:
        """Once ready, it stays so with Kafka away: the consoles must still be served."""
        began = bool(self._readiness or self.share)
        return began and not self.stop.is_set() and all(check() for check in self._readiness)
