"""Signs of life in, camera faults out."""

from collections.abc import Iterable, Iterator
from math import inf

from floorwatch_alerts.health.chart import RAISE_S, SILENT_S, Chart
from floorwatch_alerts.health.outage import Outage
from floorwatch_alerts.health.words import OVERLOADED, SIGNAL_LOST, WORDS
from floorwatch_common.runner import Service
from floorwatch_common.site import Site
from floorwatch_common.v1.health_pb2 import CameraFault, Signal
from floorwatch_common.v1.incident_pb2 import (
    INCIDENT_TYPE_CAMERA_FAULT,
    SEVERITY_NOTICE,
    SEVERITY_WARNING,
    Incident,
    Resolution,
)
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import People

REVIEW_S = 0.5
TRUST_S = 8.0  # That frames are arriving, unless ingest says it again. It may have died.
NO_SIGNAL = Signal()
JOIN_S = 30.0  # The same fault in another camera this soon after is the same outage.


class Health(Service):
    """One for the whole site, so that an outage of many cameras is one incident.

    Recordings are not `live`: nobody can mend their cameras now, so a fault is only a notice, and
    a gap in one is no lost signal.
    """

    consumes = (People, Signal, Resolution, SiteDocument)

    def __init__(
        self, site: Site, open_incidents: Iterable[Incident] = (), live: bool = True
    ) -> None:
        self._site, self._site_version, self._live = site, 0, live
        self._charts: dict[str, Chart] = {}
        self._signals: dict[str, tuple[Signal, float]] = {}
        faults = (each for each in open_incidents if each.type == INCIDENT_TYPE_CAMERA_FAULT)
        self._outages = list(map(Outage, faults))
        self._now_s = self._reviewed_s = -inf

    def handle(self, message: People | Signal | Resolution | SiteDocument) -> tuple[()]:
        if isinstance(message, People):
            now_s = self._now_s if self._live else message.time_s
            if not self._live and message.camera_id not in self._charts:
                self._charts[message.camera_id] = Chart(now_s)
            if chart := self._charts.get(message.camera_id):
                chart.hear(message, now_s)
        elif isinstance(message, Signal):
            self._signals[message.camera_id] = message, self._now_s
        elif isinstance(message, Resolution):
            self._dismiss(message.incident.id)
        elif message.version > self._site_version:
            self._site, self._site_version = Site.from_document(message), message.version
        return ()

    def tick(self, now_s: float) -> list[Incident]:
        if now_s - self._now_s > SILENT_S / 2:  # It was this thread that stalled, not the cameras.
            for chart in self._charts.values():
                chart.heard_s += now_s - self._now_s
        self._now_s = now_s
        if now_s - self._reviewed_s < REVIEW_S:
            return []
        self._reviewed_s = now_s
        if self._live:
            self._keep_charts()
        ignored = {camera.id: camera.ignore_faults for camera in self._site.cameras}
        for camera_id, chart in self._charts.items():
            signal, heard_s = self._signals.get(camera_id, (NO_SIGNAL, now_s))
            chart.signal = NO_SIGNAL if signal.up and now_s - heard_s > TRUST_S else signal
            chart.review(now_s, ignored.get(camera_id, ()), self._live)
        changes = [incident for fault in WORDS for incident in self._changes(fault)]
        self._outages = [each for each in self._outages if not each.incident.HasField("end_s")]
        return changes

    def _keep_charts(self) -> None:
        """One for each camera that should be watched now."""
        site, now_s = self._site, self._now_s
        wanted = [camera.id for camera in site.cameras if site.watches(camera, now_s)]
        self._charts = {each: self._charts.get(each) or self._new_chart(each) for each in wanted}

    def _new_chart(self, camera_id: str) -> Chart:
        chart = Chart(self._now_s)
        for outage in self._outages:
            if camera_id in outage.incident.camera_ids:
                chart.resume(outage.incident.fault, outage.incident.start_s, self._now_s)
        return chart

    def _changes(self, fault: CameraFault) -> Iterator[Incident]:
        outages = [each for each in self._outages if each.incident.fault == fault]
        members = {outage: self._afflicted(fault, outage.incident.camera_ids) for outage in outages}
        told = {camera_id for causes in members.values() for camera_id in causes}
        others = [camera_id for camera_id in self._charts if camera_id not in told]
        if self._afflicted(fault, others):
            self._hasten(fault, others)
            new = self._afflicted(fault, others)
            outage = self._joinable(outages) or self._begin(fault, next(iter(new)))
            members[outage] = members.get(outage, {}) | new
        for outage, causes in members.items():
            if incident := outage.tell(causes, self._site, self._now_s):
                yield incident

    def _afflicted(self, fault: CameraFault, camera_ids: Iterable[str]) -> dict[str, str]:
        """Those that have the fault, each with its cause where that is known."""
        charts = ((each, self._charts[each]) for each in camera_ids if each in self._charts)
        return {
            camera_id: chart.cause_of(fault)
            for camera_id, chart in charts
            if chart.courses[fault].is_fault and not chart.courses[fault].is_dismissed
        }

    def _hasten(self, fault: CameraFault, camera_ids: list[str]) -> None:
        """Take in those that are well on their way, so that the first message names them all."""
        for course in (self._charts[each].courses[fault] for each in camera_ids):
            is_brewing = course.since_s is not None and not course.is_fault
            if is_brewing and self._now_s - (course.since_s or 0) >= RAISE_S.get(fault, 0) / 4:
                course.confirm(self._now_s)

    def _joinable(self, outages: list[Outage]) -> Outage | None:
        if not self._live:
            return None  # Each recording has its own list of incidents.
        for outage in outages:
            incident = outage.incident
            if incident.fault == OVERLOADED or self._now_s - incident.raised_s <= JOIN_S:
                return outage
        return None

    def _begin(self, fault: CameraFault, camera_id: str) -> Outage:
        chart = self._charts[camera_id]
        start_s = chart.heard_s if fault == SIGNAL_LOST else chart.courses[fault].since_s
        grade = SEVERITY_WARNING if self._live else SEVERITY_NOTICE
        self._outages.append(Outage.begin(fault, camera_id, grade, start_s or 0, self._now_s))
        return self._outages[-1]

    def _dismiss(self, incident_id: str) -> None:
        for outage in [each for each in self._outages if each.incident.id == incident_id]:
            self._outages.remove(outage)
            for camera_id in self._charts.keys() & set(outage.incident.camera_ids):
                self._charts[camera_id].dismiss(outage.incident.fault)
