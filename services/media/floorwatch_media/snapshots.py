"""The picture of an incident, decoded only when there is one."""

from collections import defaultdict
from collections.abc import Iterator

import cv2

from floorwatch_common.runner import Service
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.incident_pb2 import Incident, Snapshot
from floorwatch_media.pen import SEVERITY_COLOURS, Pen
from floorwatch_media.replay import Replay

MAX_SIDE = 1280
JPEG_QUALITY = 85
MAX_INCIDENTS = 10_000  # Forgetting an older one costs at most one needless picture.


class Snapshots(Service):
    """Takes a picture when an incident is raised, and again whenever its severity rises."""

    consumes = (Frame, Incident)

    def __init__(self) -> None:
        self._replays: dict[str, Replay] = defaultdict(Replay)
        self._pictured: dict[str, int] = {}  # The severity, by incident.

    def handle(self, message: Frame | Incident) -> list[Snapshot]:
        if isinstance(message, Frame):
            self._replays[message.camera_id].add(message)
            return []
        return list(self._picture(message))

    def _picture(self, incident: Incident) -> Iterator[Snapshot]:
        if incident.severity <= self._pictured.get(incident.id, -1):
            return
        if not (decoded := self._replays[incident.camera_id].at(incident.updated_s)):
            return
        pen = Pen(decoded.bgr(MAX_SIDE))
        if incident.xyxy:
            pen.box(incident.xyxy, SEVERITY_COLOURS[incident.severity])
        _, jpeg = cv2.imencode(".jpg", pen.picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
        self._pictured[incident.id] = incident.severity
        if len(self._pictured) > MAX_INCIDENTS:
            del self._pictured[next(iter(self._pictured))]
        yield Snapshot(incident_id=incident.id, jpeg=jpeg.tobytes())
