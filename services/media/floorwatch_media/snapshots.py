"""The picture of an incident, decoded only when there is one."""

from collections.abc import Iterator, Sequence

import numpy as np

from floorwatch_common.geometry import Picture, grown
from floorwatch_common.runner import Service
from floorwatch_common.v1.incident_pb2 import INCIDENT_TYPE_NO_MASK, Change, Snapshot
from floorwatch_media.footage import Footage
from floorwatch_media.masks import as_jpeg
from floorwatch_media.pen import SEVERITY_COLOURS, Pen
from floorwatch_media.reel import KEEP_S

MAX_INCIDENTS = 10_000  # Forgetting an older one costs at most one needless picture.
UNPICTURED = "unpictured"  # The event that says that a snapshot never reached the desk.


class Snapshots(Service):
    """Takes a picture when an incident is raised, and again whenever its severity rises."""

    consumes = (Change,)

    def __init__(self, footage: Footage) -> None:
        self._footage = footage
        self._pictured: dict[str, int] = {}  # The severity, by incident.

    def handle(self, change: Change) -> Iterator[Snapshot]:
        incident = change.incident
        if change.event == UNPICTURED:
            self._pictured.pop(incident.id, None)
        elif incident.has_snapshot:  # Perhaps from before a restart.
            self._pictured.setdefault(incident.id, incident.severity - (change.event == "rose"))
        if incident.severity <= self._pictured.get(incident.id, -1):
            return
        if incident.HasField("end_s") and change.time_s > incident.end_s + KEEP_S:
            return  # Whoever is in the picture now has nothing to do with it.
        if (picture := self._footage.of(incident.camera_id).picture(incident.updated_s)) is None:
            return
        if incident.type == INCIDENT_TYPE_NO_MASK and incident.xyxy:
            picture = _close_up(picture, incident.xyxy)
        elif incident.xyxy:
            Pen(picture).box(incident.xyxy, SEVERITY_COLOURS[incident.severity])
        self._pictured[incident.id] = incident.severity
        if len(self._pictured) > MAX_INCIDENTS:
            del self._pictured[next(iter(self._pictured))]
        yield Snapshot(incident_id=incident.id, jpeg=as_jpeg(picture))


def _close_up(picture: Picture, xyxy: Sequence[float]) -> Picture:
    """The head alone, so that the other passengers are in no picture."""
    pixels = grown(np.multiply(xyxy, picture.shape[1::-1] * 2), 0.3).clip(0).astype(int)
    return picture[pixels[1] : pixels[3] + 1, pixels[0] : pixels[2] + 1].copy()
