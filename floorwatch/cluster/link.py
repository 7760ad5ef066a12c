"""Joins an alerts replica's desk to the other services."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from google.protobuf.message import Message

from floorwatch.cluster import topics
from floorwatch.cluster.grading import Grading
from floorwatch.cluster.oversight import Oversight
from floorwatch.cluster.questions import Asker
from floorwatch.cluster.replica import Replica
from floorwatch.cluster.roster import Roster
from floorwatch.cluster.sealing import sealed
from floorwatch_alerts.desk import Desk
from floorwatch_common.site import Camera
from floorwatch_common.v1.cluster_pb2 import Question, Status, Trial
from floorwatch_common.v1.health_pb2 import Signal
from floorwatch_common.v1.incident_pb2 import Change, Incident, Resolution, Silences, Snapshot
from floorwatch_common.v1.media_pb2 import Recognised
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.teaching_pb2 import Schooling
from floorwatch_media.masks import Privacy
from floorwatch_media.sieve import Objects

CAUSE_HOLDS_S = 15.0  # Ingest repeats it every 5 s for as long as it has the camera.


class Link:
    def __init__(self, replica: Replica) -> None:
        self._replica, self._objects = replica, Objects()
        self._roster, self._asker = Roster(replica), Asker(replica)
        self._causes: dict[str, tuple[float, str]] = {}  # Why a camera is down, and when heard.

    @contextmanager
    def attach(self, desk: Desk) -> Iterator[None]:
        self._desk, replica = desk, self._replica
        desk.probe, desk.look_of = self._probe, self._look_of
        desk.snapshot_filter = Privacy(lambda: desk.site).masked_jpeg
        desk.presence.trouble_of = self._trouble_of
        desk.report_faults(self._roster.faults)
        desk.subscribe(self._tell)
        desk.when_leading_changes(self._tell_again)
        replica.describe = self._describe
        replica.follow(topics.SNAPSHOTS)
        replica.listen(self._hear)
        self._tell(desk.site_document)
        self._tell(Silences(items=desk.silences()))
        share, oversight = Grading(replica, desk, self._objects).share, Oversight(replica, desk)
        if replica.await_site():  # It says which partition each camera's people are in.
            replica.take(share)
            replica.start(oversight)
        try:
            yield
        finally:
            oversight.finish()
            share.finish()

    def _tell(self, message: Message) -> None:
        if self._desk.leads and not isinstance(message, Resolution):
            kafka = self._replica.kafka
            if isinstance(message, SiteDocument):
                kafka.publish(sealed(self._desk.site.cameras, self._replica.settings.key))
            kafka.publish(message)

    def _tell_again(self) -> None:
        """The last leader may have died before media heard of them."""
        for incident in self._desk.open_incidents():
            self._tell(Change(event="repeated", incident=incident, time_s=self._desk.clock()))

    def _hear(self, message: Message) -> None:
        if isinstance(message, Recognised):
            self._objects.add(message)
        elif isinstance(message, Snapshot | Schooling):
            self._desk.publish(message)
        elif isinstance(message, Signal):
            self._causes[message.camera_id] = time.monotonic(), message.cause

    def _describe(self, status: Status) -> None:
        still_open = self._desk.open_incidents()
        status.busy_camera_ids.extend({each.camera_id for each in still_open if not each.fault})

    def _trouble_of(self, camera_id: str) -> str:
        heard_s, cause = self._causes.get(camera_id, (0, ""))
        return cause if time.monotonic() - heard_s < CAUSE_HOLDS_S else ""

    def _probe(self, camera: Camera) -> dict[str, Any]:
        address = sealed([camera], self._replica.settings.key)
        trial = Trial(camera_json=camera.model_dump_json(), address=address)
        answer = self._asker.ask("ingest", Question(camera_id=camera.id, trial=trial))
        return dict(json.loads(answer.probe_json))

    def _look_of(self, incident: Incident) -> tuple[Sequence[float], bytes]:
        answer = self._asker.ask("media", Question(camera_id=incident.camera_id, incident=incident))
        return answer.xyxy, answer.look
