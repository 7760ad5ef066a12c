"""Cameras, people and incidents, and where they are."""

from collections.abc import Iterator
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from typing_extensions import TypedDict

from floorwatch_alerts.access import Admin, TheRoom, Viewer
from floorwatch_alerts.condition import POSTURES
from floorwatch_alerts.health.footprints import footprint
from floorwatch_alerts.json import as_json
from floorwatch_alerts.lifecycle import is_alarm, is_open
from floorwatch_alerts.placing import floor_id_of, outline, spot
from floorwatch_alerts.plans import Plan, current_plan, plan_picture, replace_plan
from floorwatch_alerts.problems import Missing
from floorwatch_alerts.room import Room
from floorwatch_alerts.routes import shapes
from floorwatch_alerts.routes.shapes import CameraState, Items, Json, RawBody
from floorwatch_common.floors import Point
from floorwatch_common.places import Coordinates
from floorwatch_common.site import Camera, Site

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
    floor: str | None
    floors: list[str]
    plan: PlanPicture | None
    coordinates: Coordinates | None
    tile_url: str | None
    attribution: str
    cameras: list[CameraState]
    footprints: dict[str, list[Point]]
    zones: list[PlanZone]
    people: list[PlanPerson]
    incidents: list[PlanIncident]


@router.get("/cameras", response_model=Items[CameraState])
def list_cameras(_: Viewer, room: TheRoom) -> Json:
    return {"items": [room.presence.camera_json(camera) for camera in room.site.cameras]}


@router.get("/map", response_model=MapView)
def get_map(_: Viewer, room: TheRoom, floor: str | None = None) -> Json:
    """One floor, by default the first. Places on its plan are fractions of it."""
    site, key = room.site, _plan_key(room, floor)
    plan, floors = current_plan(room.engine, key), [each.id for each in site.floors]
    floor = key or next(iter(floors), None)
    cameras = [camera for camera in site.cameras if floor_id_of(camera, site) == floor]
    people = (person for camera in cameras for person in _people(room, camera, plan))
    return site.map.model_dump() | {
        "time_s": room.clock(),
        "floor": floor,
        "floors": floors,
        "plan": plan and _picture(plan, key),
        "cameras": [room.presence.camera_json(camera) for camera in cameras],
        "footprints": {c.id: seen for c in cameras if (seen := footprint(c, site))},
        "zones": [zone for camera in cameras for zone in _zones(camera, site, plan)],
        "people": list({person["id"]: person for person in people}.values()),
        "incidents": list(_incidents(room, floor, plan)),
    }


@router.get("/plan", **shapes.gives_file("image/webp"))
def get_plan(_: Viewer, room: TheRoom, floor: str | None = None) -> Response:
    if not (webp := plan_picture(room.engine, _plan_key(room, floor))):
        raise Missing("The site has no floor plan.")
    return Response(webp, media_type="image/webp")


@router.put("/plan", **shapes.takes("image/png", "image/jpeg", "image/webp"))
def upload_plan(
    caller: Admin, upload: RawBody, room: TheRoom, floor: str | None = None
) -> PlanPicture | None:
    key = _plan_key(room, floor)
    replace_plan(room.engine, upload, key)
    caller.did("uploaded_plan")
    plan = current_plan(room.engine, key)
    return _picture(plan, key) if plan else None


@router.delete("/plan", status_code=204)
def remove_plan(caller: Admin, room: TheRoom, floor: str | None = None) -> None:
    replace_plan(room.engine, None, _plan_key(room, floor))
    caller.did("removed_plan")


def _plan_key(room: Room, floor: str | None) -> str:
    """The first floor has the plan that the site had before it named any floors."""
    if floor and not room.site.floor(floor):
        raise Missing("The site has no such floor.")
    return floor if floor and floor != room.site.floors[0].id else ""


def _picture(plan: Plan, key: str) -> PlanPicture:
    query = urlencode({"id": plan.id, "floor": key} if key else {"id": plan.id})
    return {"url": f"/api/v1/plan?{query}", "width": plan.width, "height": plan.height}


def _zones(camera: Camera, site: Site, plan: Plan | None) -> Iterator[PlanZone]:
    for zone in camera.zones:
        if corners := outline(zone.polygon, camera, site, plan):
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
            plan_xy=spot(person.position, xyxy, camera, room.site, plan),
        )


def _incidents(room: Room, floor: str | None, plan: Plan | None) -> Iterator[Json]:
    site = room.site
    for each in room.feed.timed_incidents():
        camera = site.camera(each.camera_id)
        is_current = (is_alarm(each) or is_open(each)) and not each.handling.HasField("resolved_s")
        if is_current and floor_id_of(camera, site) == floor:
            yield as_json(each) | {"plan_xy": spot(each.position, each.xyxy, camera, site, plan)}
