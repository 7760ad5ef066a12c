"""`serve ingest`: holds this replica's share of the cameras, and publishes their frames."""

import json
from contextlib import closing

from google.protobuf.message import Message

from floorwatch.cameras import Cameras
from floorwatch.cluster import topics
from floorwatch.cluster.kafka import Kafka
from floorwatch.cluster.questions import answer_questions
from floorwatch.cluster.readers import Share
from floorwatch.cluster.replica import Replica
from floorwatch.cluster.roster import Roster
from floorwatch.cluster.sealing import opened
from floorwatch.feeds import feed_of
from floorwatch.probe import probe
from floorwatch.tasks import Stage
from floorwatch_alerts.faults import Fault
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.errors import UserError
from floorwatch_common.runner import Service
from floorwatch_common.site import Camera
from floorwatch_common.v1.cluster_pb2 import Answer, Question, SealedCameras
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_ingest.clock import now_s

FOLLOW_S = 0.25


def serve(replica: Replica) -> None:
    if replica.await_site():
        with closing(Cameras(_Outlet(replica.kafka), feed_of)) as cameras:
            Ingest(replica, cameras).run()


class Ingest:
    def __init__(self, replica: Replica, cameras: Cameras) -> None:
        self._replica, self._cameras, self._roster = replica, cameras, Roster(replica)
        self._sealed = SealedCameras()
        self._listed: list[Camera] = []  # With their passwords.
        self._faults: list[Fault] = []

    def run(self) -> None:
        replica = self._replica
        replica.report_faults(lambda: self._faults)
        answer_questions(replica, "trial", self._try)
        replica.listen(self._hear)
        replica.take(Share(replica.kafka, "ingest", topics.CAMERAS, lambda message: None))
        while not replica.stop.wait(FOLLOW_S):
            held = [camera for camera in self._listed if replica.holds(camera.id)]
            site = replica.site.model_copy(update={"cameras": held})
            busy = {key for each in self._roster.present("alerts") for key in each.busy_camera_ids}
            self._cameras.follow(site, self._relay, busy)

    def _hear(self, message: Message) -> None:
        """With the wrong key, the cameras that need no password are still watched."""
        self._sealed = message if isinstance(message, SealedCameras) else self._sealed
        if isinstance(message, SealedCameras | SiteDocument):
            cameras, key = self._replica.site.cameras, self._replica.settings.key
            try:
                self._listed, self._faults = opened(cameras, self._sealed, key), []
            except UserError as error:
                self._listed, self._faults = list(cameras), [Fault("ingest", str(error))]

    def _relay(self, camera_id: str, frames: Inbox) -> Stage:
        return Stage(frames, lambda: [Relay(self._replica.kafka)], lambda message: None)

    def _try(self, question: Question) -> Answer:
        camera = Camera.model_validate_json(question.trial.camera_json)
        [camera] = opened([camera], question.trial.address, self._replica.settings.key)
        return Answer(probe_json=json.dumps(probe(camera)))


class Relay(Service):
    """While Kafka is away frames are dropped, up to a key frame, since they would come too late."""

    consumes = (Frame,)

    def __init__(self, kafka: Kafka) -> None:
        self._kafka = kafka
        self._breaks = int(now_s())  # So that no replica's connection passes for another's.
        self._is_broken = False

    def handle(self, frame: Frame) -> tuple[()]:
        if self._kafka.trouble or (self._is_broken and not frame.key):
            self._is_broken = True
        else:
            self._breaks += self._is_broken
            frame.connection = (frame.connection + self._breaks) % 2**32
            self._is_broken = not self._kafka.publish(frame)
        return ()


class _Outlet(Bus):
    """Frames go to their camera's relay, and all else straight to Kafka."""

    def __init__(self, kafka: Kafka) -> None:
        super().__init__()
        self._kafka = kafka

    def publish(self, message: Message) -> None:
        if isinstance(message, Frame):
            super().publish(message)
        else:
            self._kafka.publish(message)
