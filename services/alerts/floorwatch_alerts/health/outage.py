"""One kind of fault in one or more cameras, told as one incident."""

from copy import deepcopy
from hashlib import sha256
from typing import Self

from floorwatch_alerts.health.words import WORDS
from floorwatch_common.site import Site
from floorwatch_common.v1.health_pb2 import CameraFault
from floorwatch_common.v1.incident_pb2 import INCIDENT_TYPE_CAMERA_FAULT, Incident, Severity

NO_TRACK = 2**61  # With the fault added, it takes a track's place in the database's constraint.
MAX_NAMED = 10


class Outage:
    def __init__(self, incident: Incident) -> None:
        self.incident = incident
        self._ever = dict.fromkeys(incident.camera_ids)

    @classmethod
    def begin(
        cls, fault: CameraFault, camera_id: str, grade: Severity, start_s: float, now_s: float
    ) -> Self:
        incident = Incident(
            id=sha256(repr((fault, camera_id, now_s)).encode()).hexdigest()[:20],
            type=INCIDENT_TYPE_CAMERA_FAULT,
            fault=fault,
            severity=grade,
            confidence=1,
            track_id=NO_TRACK + fault,
            track_born_s=now_s,
            start_s=start_s,
            raised_s=now_s,
        )
        return cls(incident)

    def tell(self, causes: dict[str, str], site: Site, now_s: float) -> Incident | None:
        """The incident, if it has changed. `causes` has each camera that is still at fault."""
        incident = deepcopy(self.incident)
        self._ever |= dict.fromkeys(causes)
        if not causes:
            incident.end_s = now_s
        incident.camera_ids[:] = causes or self._ever
        incident.camera_id = incident.camera_ids[0]
        if causes or len(self._ever) > 1:
            _describe(incident, causes, site)
        if incident == self.incident:
            return None
        incident.revision += 1
        incident.updated_s = now_s
        self.incident = incident
        return incident


def _describe(incident: Incident, causes: dict[str, str], site: Site) -> None:
    known = {camera.id: camera for camera in site.cameras}
    cameras = [known.get(each) or site.camera(each) for each in incident.camera_ids]
    reasons = [WORDS[incident.fault], *filter(None, dict.fromkeys(causes.values()))][:MAX_NAMED]
    incident.place = cameras[0].place
    if len(cameras) > 1:
        areas = {camera.area for camera in cameras}
        shared_area = areas.pop() if len(areas) == 1 else ""
        incident.place = f"{len(cameras)} cameras" + f" in {shared_area}" * bool(shared_area)
        named = ", ".join(camera.place or camera.id for camera in cameras[:MAX_NAMED])
        others = len(cameras) - MAX_NAMED
        reasons.append(f"at {named}" + f" and {others} more" * (others > 0))
    incident.reasons[:] = reasons
