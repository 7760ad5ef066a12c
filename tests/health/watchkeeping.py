"""Tells the health service what cameras send, a second at a time."""

from floorwatch_alerts.health.service import Health
from floorwatch_alerts.json import as_json
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.health_pb2 import Signal, Vitals
from floorwatch_common.v1.incident_pb2 import Resolution
from floorwatch_common.v1.track_pb2 import People

NOON_S = 1_800_014_400.0  # Friday 2027-01-15T12:00:00Z
TICK_S = 0.5


def site_of(count=1, **each):
    cameras = [
        Camera(id=f"c{n}", source="rtsp://camera.test/", place=f"Room {n}", **each)
        for n in range(count)
    ]
    return Site(cameras=cameras)


class Watch:
    def __init__(self, site, open_incidents=(), now_s=NOON_S, hear=lambda message: None):
        self.site, self.now_s, self.messages, self._hear = site, now_s, [], hear
        self.health = Health(site, open_incidents)

    def sees(self, for_s, silent=(), late_s=0, signal=None, **vitals):
        """Each camera that is not `silent` shows these vitals."""
        for _ in range(round(for_s / TICK_S)):
            for incident in self.health.tick(self.now_s):
                self.messages.append(incident)
                self._hear(incident)
            for camera in self.site.cameras:
                if signal:
                    self.health.handle(Signal(camera_id=camera.id, **signal))
                if camera.id not in silent:
                    step = People(camera_id=camera.id, time_s=self.now_s - late_s)
                    step.vitals.CopyFrom(Vitals(level=100, **vitals))
                    self.health.handle(step)
                    self._hear(step)
            self.now_s += TICK_S
        return self

    def loses_all(self, for_s, **how):
        return self.sees(for_s, silent=[camera.id for camera in self.site.cameras], **how)

    def resolve(self):
        self.health.handle(Resolution(incident=self.messages[-1]))
        return self

    def restarted(self):
        still_open = [each for each in self._latest() if not each.HasField("end_s")]
        return Watch(self.site, still_open, self.now_s + 60)

    def incidents(self):
        return list(map(as_json, self._latest()))

    def faults(self):
        return [(each["fault"], "open" if each["open"] else "over") for each in self.incidents()]

    def _latest(self):
        return {message.id: message for message in self.messages}.values()
