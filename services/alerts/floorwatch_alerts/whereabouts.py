"""Where an incident is, which cameras see it and how the person came there."""

from typing import Any

from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.track_pb2 import Person, Position, View


def has_new_view(incident: Incident, person: Person) -> bool:
    listed = {view.camera_id for view in incident.views}
    return person.HasField("lead") and any(view.camera_id not in listed for view in person.views)


def locate(incident: Incident, person: Person) -> None:
    """A camera that has lost the person stays listed, since its clip may show the fall."""
    if not person.HasField("lead"):
        return
    views = {
        view.camera_id: View(camera_id=view.camera_id, xyxy=view.xyxy) for view in incident.views
    }
    for view in person.views:
        views[view.camera_id] = View(camera_id=view.camera_id, xyxy=view.xyxy, quality=view.quality)
    del incident.views[:]
    incident.views.extend(sorted(views.values(), key=lambda view: -view.quality))
    if person.HasField("position"):
        incident.position.CopyFrom(person.position)
        del incident.path[:]
        incident.path.extend(person.path)


def whereabouts_json(incident: Incident) -> dict[str, Any]:
    at = incident.position
    latitude, longitude = (round(deg, 7) for deg in at.on_earth) if at.on_earth else (None, None)
    position = {"floor": at.floor_id, **_point(at), "latitude": latitude, "longitude": longitude}
    return {
        "position": position if incident.HasField("position") else None,
        "views": [
            {
                "camera_id": view.camera_id,
                "xyxy": [round(edge, 4) for edge in view.xyxy],
                "quality": round(view.quality, 2),
            }
            for view in incident.views
        ],
        "path": [{"time_s": round(step.time_s, 3), **_point(step)} for step in incident.path],
    }


def _point(at: Position) -> dict[str, Any]:
    plan_xy = [round(fraction, 4) for fraction in at.plan_xy]
    return {"x_m": round(at.x_m, 2), "y_m": round(at.y_m, 2), "plan_xy": plan_xy}
