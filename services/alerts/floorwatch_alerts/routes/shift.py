"""What a shift needs to see: the queue, the handover, and whether all is well."""

from collections import defaultdict
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from typing_extensions import TypedDict

from floorwatch_alerts.access import TheRoom, Viewer
from floorwatch_alerts.faults import Fault
from floorwatch_alerts.json import as_json
from floorwatch_alerts.lifecycle import state
from floorwatch_alerts.room import Room
from floorwatch_alerts.routes import shapes
from floorwatch_alerts.routes.shapes import NUMBER, CameraState, Given, Json, Limit, Page
from floorwatch_alerts.search import Queue, Search, queue_rank
from floorwatch_alerts.silenced import silence_json
from floorwatch_common.v1.incident_pb2 import SEVERITY_WARNING

FLOOD_ALARMS, FLOOD_S = 10, 600  # As in ISA-18.2.
MAX_LISTED = 500

router = APIRouter(tags=["shift"])


class Paging(Given):
    limit: Limit = MAX_LISTED
    cursor: str | None = Field(None, pattern=rf"^[0-3]_{NUMBER}_[\w-]+$")


class Group(TypedDict):
    camera_id: str
    place: str
    alarms: int
    incident_ids: list[str]


class Flood(TypedDict):
    alarms: int
    since_s: float
    groups: list[Group]


class QueuePage(Page[shapes.Incident]):
    flood: Flood | None


class Status(TypedDict):
    time_s: float
    site_name: str
    site_version: int
    faults: list[Fault]
    cameras: int
    cameras_up: int


class Handover(TypedDict):
    time_s: float
    open: list[shapes.Incident]
    more_open: bool
    shelved: list[shapes.Incident]
    silenced: list[shapes.Silence]
    unwatched: list[CameraState]
    faults: list[Fault]


@router.get("/queue", response_model=QueuePage)
def get_queue(paging: Annotated[Paging, Query()], _: Viewer, room: TheRoom) -> Json:
    """Unresolved alarms that are not shelved: those still down first, then by grade and age."""
    queue = Queue()
    if paging.cursor:
        rank, start_s, incident_id = paging.cursor.split("_", 2)
        queue = Queue(after=(int(rank), float(start_s), incident_id))
    found = room.pressing(queue, paging.limit + 1)
    page, cursor = found[: paging.limit], None
    if len(found) > len(page):
        cursor = f"{queue_rank(page[-1])}_{page[-1].start_s!r}_{page[-1].id}"
    return {"items": list(map(as_json, page)), "next_cursor": cursor, "flood": _flood(room)}


@router.get("/handover", response_model=Handover)
def get_handover(_: Viewer, room: TheRoom) -> Json:
    queue = room.pressing(Queue(), MAX_LISTED + 1)
    cameras = map(room.presence.camera_json, room.site.cameras)
    return {
        "time_s": room.clock(),
        "open": [as_json(incident) for incident in queue[:MAX_LISTED]],
        "more_open": len(queue) > MAX_LISTED,
        "shelved": [as_json(i) for i in room.feed.timed_incidents() if state(i) == "shelved"],
        "silenced": [silence_json(silence) for silence in room.silences()],
        "unwatched": [camera for camera in cameras if camera["state"] != "up"],
        "faults": room.faults(),
    }


@router.get("/status", response_model=Status)
def get_status(_: Viewer, room: TheRoom) -> Json:
    return status_json(room)


def status_json(room: Room) -> Json:
    states = [room.presence.state(camera)[0] for camera in room.site.cameras]
    return {
        "time_s": room.clock(),
        "site_name": room.site.name,
        "site_version": room.versions.version,
        "faults": [asdict(fault) for fault in room.faults()],
        "cameras": len(states),
        "cameras_up": states.count("up"),
    }


def _flood(room: Room) -> Flood | None:
    """The recent alarms by place, if there are too many to take one by one."""
    since_s = room.clock() - FLOOD_S
    recent = Search(min_severity=SEVERITY_WARNING, since_s=since_s)
    if len(alarms := room.pressing(recent, MAX_LISTED)) < FLOOD_ALARMS:
        return None
    places: dict[tuple[str, str], list[str]] = defaultdict(list)
    for alarm in alarms:
        places[alarm.camera_id, alarm.place].append(alarm.id)
    groups = [
        Group(camera_id=camera_id, place=place, alarms=len(ids), incident_ids=ids)
        for (camera_id, place), ids in sorted(places.items(), key=lambda item: -len(item[1]))
    ]
    return Flood(alarms=len(alarms), since_s=alarms[-1].start_s, groups=groups)
