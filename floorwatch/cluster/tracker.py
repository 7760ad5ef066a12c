"""`serve tracker`: observations in, tracks and attention out, with each camera's state in Redis."""

import math
from collections.abc import Sequence

from floorwatch import stages
from floorwatch.cluster import keeping, topics
from floorwatch.cluster.benches import Benches
from floorwatch.cluster.readers import Share
from floorwatch.cluster.replica import Replica
from floorwatch_common.runner import Runner, Service
from floorwatch_common.state import State
from floorwatch_common.v1.cluster_pb2 import Forgotten
from floorwatch_common.v1.observation_pb2 import Observation

KEEP_EVERY_S = 2.0
REPLAY_S = 2 * KEEP_EVERY_S  # So that a replacement has every step since the last keeping.
KEEP_FOR_S = 600.0


def serve(replica: Replica) -> None:
    state = keeping.state_of(replica)
    stages.tracking("", replica.site)  # Its imports are slow, and a first camera would wait.
    if replica.await_site():
        Trackers(replica, state).start()
        replica.stop.wait()


class Trackers:
    def __init__(self, replica: Replica, state: State) -> None:
        self._replica, self._state = replica, state
        self._benches = Benches(replica, self._services, replica.kafka.publish)
        self._benches.failed = self._forget
        self._kept_s: dict[str, float] = {}  # The last step that Redis has, by camera.

    def start(self) -> None:
        kafka = self._replica.kafka
        share = Share(kafka, "tracker", topics.OBSERVATIONS, self._step, self._move, REPLAY_S)
        share.tick = self._benches.tick
        self._replica.listen(self._benches.hear)
        self._replica.take(share)

    def _step(self, seen: Observation) -> None:
        camera_id, benches = seen.camera_id, self._benches
        benches.open(camera_id)
        if (kept_s := self._kept_s[camera_id]) == -math.inf:
            self._replica.kafka.publish(Forgotten(camera_id=camera_id, time_s=seen.time_s))
        if seen.time_s > kept_s:
            benches.deliver(camera_id, seen)
        if seen.time_s - kept_s >= KEEP_EVERY_S and camera_id in benches.services:
            self._kept_s[camera_id] = seen.time_s
            kept = keeping.kept(seen.time_s, benches.services[camera_id])
            self._state.put(keeping.key_of(camera_id), kept, KEEP_FOR_S)

    def _services(self, camera_id: str) -> Sequence[Service]:
        replica = self._replica
        data = self._state.get(keeping.key_of(camera_id))
        if found := data and keeping.restored(data, replica.site):
            self._kept_s[camera_id], services = found
            Runner(services, replica.kafka.publish).deliver(replica.document)
            return services
        self._kept_s[camera_id] = -math.inf
        return stages.tracking(camera_id, replica.site)

    def _forget(self, camera_id: str) -> None:
        """What was kept may be why it failed."""
        self._state.put(keeping.key_of(camera_id), b"", KEEP_FOR_S)

    def _move(self, gained: set[int], lost: set[int]) -> None:
        self._benches.close(lambda camera_id: self._replica.kafka.partition_of(camera_id) in lost)
