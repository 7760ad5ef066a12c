"""`serve detector`: frames in, observations out. Each camera has a thread, as in one process."""

from collections.abc import Sequence

from google.protobuf.message import Message

from floorwatch import stages
from floorwatch.cluster import topics
from floorwatch.cluster.lane import DistantTracker, Lane
from floorwatch.cluster.readers import Share
from floorwatch.cluster.replica import Replica
from floorwatch.cluster.roster import named
from floorwatch.cores import threads_each, usable_cores
from floorwatch.tasks import UNHEALTHY_FOR_S, Stage
from floorwatch_alerts.faults import Fault
from floorwatch_common.runner import Service
from floorwatch_common.v1.cluster_pb2 import Forgotten
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.observation_pb2 import Attention
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_detector import inference
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models
from floorwatch_ingest.clock import now_s

TAKE_OVER_S = 3.0  # Far enough back for a key frame. Anything older is a stale backlog.
IDLE_S = 60.0  # With no frame. Then a camera's thread and pictures are let go.


def serve(replica: Replica) -> None:
    folder, cores = fetch(), usable_cores()
    if replica.await_site():
        models = Models(folder, replica.site.detector, threads_each(cores), cores)
        models.add_own(replica.site)
        Detectors(replica, models).start()
        replica.stop.wait()


class Detectors:
    def __init__(self, replica: Replica, models: Models) -> None:
        self._replica, self._models = replica, models
        self._lanes: dict[str, Lane] = {}  # Replaced, never changed: other threads read it.
        self._stages: dict[Lane, Stage] = {}
        self._fed_s: dict[str, float] = {}
        self._attention: dict[str, Attention] = {}  # The newest, which may come before a frame.
        self._kinds: set[type[Message]] = set()

    def start(self) -> None:
        replica = self._replica
        share = Share(
            replica.kafka, "detector", topics.FRAMES, self._feed, self._move, only_s=TAKE_OVER_S
        )
        share.tick = self._tidy
        replica.past_s[topics.ATTENTION] = TAKE_OVER_S
        replica.follow(topics.ATTENTION, lambda: share.partitions)
        replica.follow(topics.EVENTS)
        replica.listen(self._hear)
        replica.report_faults(self._faults)
        replica.opened.callback(self._finish)
        replica.take(share)

    def _feed(self, frame: Frame) -> None:
        self._fed_s[frame.camera_id] = now_s()
        (self._lanes.get(frame.camera_id) or self._open(frame.camera_id)).put(frame)

    def _open(self, camera_id: str) -> Lane:
        lane = Lane(camera_id)
        stage = Stage(lane, lambda: self._services(camera_id, lane), self._publish)
        self._lanes, self._stages = self._lanes | {camera_id: lane}, self._stages | {lane: stage}
        if attention := self._attention.get(camera_id):
            lane.hear(attention)
        for message in self._replica.latest():
            if not isinstance(message, SiteDocument):
                lane.put(message)
        stage.start()
        return lane

    def _services(self, camera_id: str, lane: Lane) -> Sequence[Service]:
        services = stages.detecting(camera_id, self._replica.site, self._models)
        self._kinds = self._kinds.union(*(service.consumes for service in services))
        self._replica.follow_shared(self._kinds)
        return [*services, DistantTracker(lane)]

    def _publish(self, message: Message) -> None:
        if not isinstance(message, Attention):
            self._replica.kafka.publish(message)

    def _hear(self, message: Message) -> None:
        if isinstance(message, Attention):
            self._attention[message.camera_id] = message
        lanes, camera_id = self._lanes, getattr(message, "camera_id", None)
        for lane in filter(None, [lanes.get(camera_id)] if camera_id else lanes.values()):
            if isinstance(message, Attention | Forgotten):
                lane.hear(message)
            elif type(message) in self._kinds:
                lane.put(message)

    def _move(self, gained: set[int], lost: set[int]) -> None:
        partition_of = self._replica.kafka.partition_of
        self._close([camera_id for camera_id in self._lanes if partition_of(camera_id) in lost])

    def _tidy(self) -> None:
        if idle := [key for key, fed_s in self._fed_s.items() if now_s() - fed_s > IDLE_S]:
            self._close(idle)

    def _close(self, camera_ids: Sequence[str]) -> None:
        lanes = dict(self._lanes)
        for camera_id in camera_ids:
            del self._fed_s[camera_id]
            lanes.pop(camera_id).close()
        alive = {lane: stage for lane, stage in self._stages.items() if stage.is_alive()}
        self._lanes, self._stages = lanes, alive

    def _finish(self) -> None:
        """Exiting with a thread still inside a network would abort."""
        for stage in self._stages.values():
            stage.inbox.close()
        for stage in self._stages.values():
            stage.finish()

    def _faults(self) -> list[Fault]:
        faults = [Fault("inference", trouble)] if (trouble := inference.trouble()) else []
        if behind := [
            camera_id
            for camera_id, lane in self._lanes.items()
            if now_s() - lane.dropped_s < UNHEALTHY_FOR_S and lane.dropped_s > lane.unanswered_s
        ]:
            faults.append(Fault("overload", f"Overloaded, and may miss a fall on {named(behind)}."))
        if failed := [stage.name for stage in self._stages.values() if not stage.healthy]:
            faults.append(Fault("cluster", f"Failed lately: {named(failed)}. See its log."))
        return faults
