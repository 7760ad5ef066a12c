"""`serve media`: snapshots, clips and live view for this replica's share of the cameras."""

import socket
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import FastAPI
from google.protobuf.message import Message
from sqlalchemy.exc import SQLAlchemyError

from floorwatch.cluster import topics
from floorwatch.cluster.outpost import Outpost
from floorwatch.cluster.questions import answer_questions
from floorwatch.cluster.readers import Share
from floorwatch.cluster.replica import Replica
from floorwatch.folders import data_dir
from floorwatch.pictures import Pictures
from floorwatch_alerts import data_folder
from floorwatch_alerts.guard import Guard
from floorwatch_alerts.problems import report_problems
from floorwatch_alerts.server import serving
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.v1.cluster_pb2 import Answer, Question
from floorwatch_common.v1.track_pb2 import People, Tracks
from floorwatch_media.reel import KEEP_S
from floorwatch_media.snapshots import UNPICTURED

ATTEND_S = 1.0
SNAPSHOT_S = 5.0  # One that alerts has not got by then is taken again.


def serve(replica: Replica) -> None:
    exposure = replace(replica.settings.exposure, certificate=None, key=None)
    exposure.check()
    with ExitStack() as opened:
        listener = opened.enter_context(exposure.listen_on(replica.settings.port))
        own_url = replica.settings.own_url or _url_of(listener)
        replica.describe = lambda status: setattr(status, "url", own_url)
        if replica.await_site():
            media = Media(replica, Outpost(replica, opened))
            media.open(opened)
            opened.enter_context(serving(media.app, listener, exposure))
            while not replica.stop.wait(ATTEND_S):
                media.attend()


class Media:
    def __init__(self, replica: Replica, room: Outpost) -> None:
        self._replica, self._room, self._bus = replica, room, Bus()
        self._pictures = Pictures(self._bus, Inbox("pictures", lossy=True))
        self._pictures.may_be_recorded_elsewhere = room.may_be_recorded
        self._area_partitions: set[int] = set()
        self._recalled_s: dict[str, float] = {}
        self.app = FastAPI(openapi_url=None)
        self.app.state.room = room
        self.app.add_middleware(Guard)
        report_problems(self.app)

    def open(self, opened: ExitStack) -> None:
        """Whoever takes a camera over reads again all that a clip can begin with."""
        replica = self._replica
        with data_folder.using(folder := data_dir()):
            scratch = Path(opened.enter_context(TemporaryDirectory()))
        opened.enter_context(self._pictures.serve(self._room, self.app, folder, scratch))
        keep = self._pictures.footage.handle
        replica.past_s |= {topics.PEOPLE: KEEP_S, topics.EVENTS: KEEP_S}
        for topic in topics.BY_AREA:
            replica.follow(topic, lambda: self._area_partitions)
        replica.listen(self._hear)
        replica.report_faults(self._room.faults)
        answer_questions(replica, "incident", self._look)
        share = Share(replica.kafka, "media", topics.FRAMES, keep, self._move, only_s=KEEP_S)
        replica.take(share)
        opened.callback(share.finish)

    def attend(self) -> None:
        kafka, holds = self._replica.kafka, self._replica.holds
        held = (camera.id for camera in self._replica.site.cameras if holds(camera.id))
        self._area_partitions = {kafka.partition_of(kafka.area_of(each)) for each in held}
        still_open = [each for each in self._room.open_incidents() if holds(each.camera_id)]
        now_s, known_s = time.monotonic(), self._recalled_s
        self._recalled_s = {each.id: known_s.get(each.id, now_s) for each in still_open}
        for incident in still_open:
            if not incident.has_snapshot and now_s - self._recalled_s[incident.id] > SNAPSHOT_S:
                self._recalled_s[incident.id] = now_s
                self._room.recall(incident, UNPICTURED)
            elif incident.id not in known_s:
                self._room.recall(incident, "repeated")
        with suppress(SQLAlchemyError):  # Alerts shows that outage.
            self._room.accounts.refresh()

    def _hear(self, message: Message) -> None:
        if not isinstance(message, People | Tracks):
            self._room.hear(message)
        elif not self._replica.holds(message.camera_id):
            return
        elif isinstance(message, People):
            self._pictures.footage.handle(message)
        else:
            self._bus.publish(message)

    def _move(self, gained: set[int], lost: set[int]) -> None:
        partition_of = self._replica.kafka.partition_of
        self._pictures.footage.give_up(lambda camera_id: partition_of(camera_id) in lost)

    def _look(self, question: Question) -> Answer:
        xyxy, look = self._room.look_of(question.incident)
        return Answer(xyxy=xyxy, look=look)


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = socket.gethostbyname(socket.gethostname()) if host in ("0.0.0.0", "::") else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
