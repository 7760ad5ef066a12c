"""Cameras, people and incidents, and where they are."""

from collections.abc import Iterator, Sequence

from fastapi import APIRouter, Response
from typing_extensions import TypedDict

from floorwatch_alerts.access import Admin, TheRoom, Viewer
from floorwatch_alerts.condition import POSTURES
from floorwatch_alerts.json import as_json
from floorwatch_alerts.lifecycle import is_alarm, is_open
from floorwatch_alerts.plans import Plan, current_plan, plan_picture, replace_plan
from floorwatch_alerts.problems import Missing
from floorwatch_alerts.room import Room
from floorwatch_alerts.routes import shapes
from floorwatch_alerts.routes.shapes import CameraState, Items, Json, RawBody
from floorwatch_common.places import Coordinates
from floorwatch_common.site import Camera

Point = tuple[float, float]

router = APIRouter(tags=["map"])


class PlanPicture(TypedDict):
    url: str
    width: int
    height: int


class PlanZone(TypedDict):
    camera_id: str
    name: str
    kind: str
    plan_polygon: list[Point]


class PlanPerson(TypedDict):
    id: int
    camera_id: str
    xyxy: list[float]
    down: bool
    plan_xy: Point | None


class PlanIncident(shapes.Incident):
    plan_xy: Point | None


class MapView(TypedDict):
    time_s: float
    plan: PlanPicture | None
    coordinates: Coordinates | None
    tile_url: str | None
    attribution: str
    cameras: list[CameraState]
    zones: list[PlanZone]
    people: list[PlanPerson]
    incidents: list[PlanIncident]


@router.get("/cameras", response_model=Items[CameraState])
def list_cameras(_: Viewer, room: TheRoom) -> Json:
    return {"items": [room.presence.camera_json(camera) for camera in room.site.cameras]}


@router.get("/map", response_model=MapView)
def get_map(_: Viewer, room: TheRoom) -> Json:
    """Places on the plan are fractions of it, estimated from each camera's pin."""
    site, plan = room.site, current_plan(room.engine)
    alarms = [i for i in room.feed.timed_incidents() if is_alarm(i) or is_open(i)]
    return site.map.model_dump() | {
        "time_s": room.clock(),
        "plan": plan and _picture(plan),
        "cameras": [room.presence.camera_json(camera) for camera in site.cameras],
        "zones": [zone for camera in site.cameras for zone in _zones(camera, plan)],
        "people": [person for camera in site.cameras for person in _people(room, camera, plan)],
        "incidents": [
            as_json(each) | {"plan_xy": _feet(each.xyxy, site.camera(each.camera_id), plan)}
            for each in alarms
            if not each.handling.HasField("resolved_s")
        ],
    }


@router.get("/plan", **shapes.gives_file("image/webp"))
def get_plan(_: Viewer, room: TheRoom) -> Response:
    if not (webp := plan_picture(room.engine)):
        raise Missing("The site has no floor plan.")
    return Response(webp, media_type="image/webp")


@router.put("/plan", **shapes.takes("image/png", "image/jpeg", "image/webp"))
def upload_plan(caller: Admin, upload: RawBody, room: TheRoom) -> PlanPicture | None:
    replace_plan(room.engine, upload)
    caller.did("uploaded_plan")
    plan = current_plan(room.engine)
    return _picture(plan) if plan else None


@router.delete("/plan", status_code=204)
def remove_plan(caller: Admin, room: TheRoom) -> None:
    replace_plan(room.engine, None)
    caller.did("removed_plan")


def _picture(plan: Plan) -> PlanPicture:
    return {"url": f"/api/v1/plan?id={plan.id}", "width": plan.width, "height": plan.height}


def _zones(camera: Camera, plan: Plan | None) -> Iterator[PlanZone]:
    if camera.pin:
        for zone in camera.zones:
            corners = [camera.pin.on_plan(x, y, _aspect(plan)) for x, y in zone.polygon]
            yield PlanZone(
                camera_id=camera.id, name=zone.name, kind=zone.kind, plan_polygon=corners
            )


def _people(room: Room, camera: Camera, plan: Plan | None) -> Iterator[PlanPerson]:
    for person in room.presence.people(camera.id):
        xyxy = [round(edge, 4) for edge in person.views[0].xyxy]
        yield PlanPerson(
            id=person.id,
            camera_id=camera.id,
            xyxy=xyxy,
            down=any(item.behaviour in POSTURES for item in person.evidence),
            plan_xy=_feet(xyxy, camera, plan),
        )


def _feet(xyxy: Sequence[float], camera: Camera, plan: Plan | None) -> Point | None:
    left, _, right, bottom = xyxy or (0, 0, 1, 0.5)  # A drill is in the middle of the view.
    return camera.pin.on_plan((left + right) / 2, bottom, _aspect(plan)) if camera.pin else None


def _aspect(plan: Plan | None) -> float:
    return plan.width / plan.height if plan else 1
