"""The live services, each group in its thread, joined by the bus."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from google.protobuf.message import Message

from floorwatch import stages
from floorwatch.school.service import School
from floorwatch.school.stage import schooling
from floorwatch.tasks import Stage
from floorwatch_alerts.desk import Desk
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.runner import Service
from floorwatch_common.state import MemoryState
from floorwatch_common.v1.health_pb2 import Signal
from floorwatch_common.v1.incident_pb2 import Resolution
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import Tracks
from floorwatch_detector.models import Models


class Pipeline:
    def __init__(self, bus: Bus, desk: Desk) -> None:
        self._bus, self._desk = bus, desk
        desk.subscribe(bus.publish)

    def camera(self, models: Models, camera_id: str, frames: Inbox) -> Stage:
        def services() -> list[Service]:
            site = self._desk.site
            return [*stages.detecting(camera_id, site, models), *stages.tracking(camera_id, site)]

        return Stage(frames, services, self._publish)

    def alerts(self, sieve: Callable[[Service], Service]) -> Stage:
        """`sieve` keeps silenced objects from the alerts service."""

        state = MemoryState()  # It outlasts a restart of the services after an error.

        def services() -> list[Service]:
            site, still_open = self._desk.site, self._desk.open_incidents()
            alerting = stages.alerting(site, still_open, sieve)
            return [*stages.fusing(site, state), *alerting, *stages.overseeing(site, still_open)]

        evidence = self._bus.subscribe(Inbox("alerts"), [Tracks, Signal, Resolution, SiteDocument])
        return Stage(evidence, services, self._publish)

    @contextmanager
    def school(self) -> Iterator[None]:
        with schooling(School(self._desk.data_dir, self._desk.site), self._publish) as inbox:
            self._bus.subscribe(inbox, School.consumes)
            yield

    def _publish(self, message: Message) -> None:
        self._desk.publish(message)
        self._bus.publish(message)
