"""Acting on incidents."""

import secrets
from typing import Annotated, Literal

from fastapi import APIRouter, Body
from pydantic import Field

from floorwatch_alerts.access import Operator, TheRoom, Viewer
from floorwatch_alerts.actions import Act, drill
from floorwatch_alerts.json import as_json
from floorwatch_alerts.names import OUTCOMES, SEVERITIES, OutcomeName, number_of
from floorwatch_alerts.problems import Conflict, Missing
from floorwatch_alerts.routes import shapes
from floorwatch_alerts.routes.history import existing
from floorwatch_alerts.routes.shapes import Given, Items, Json, Name, Words
from floorwatch_alerts.silenced import silence_json
from floorwatch_common.errors import UserError
from floorwatch_common.v1.incident_pb2 import Silence

router = APIRouter(tags=["handling"])


class Assignment(Given):
    assignee: Name | None
    """Anyone's name, or null for nobody."""


class NewNote(Given):
    text: Annotated[Words, Field(min_length=1)]


class Closing(Given):
    note: Words | None = None
    confirm: bool = False
    """Needed while the person is still down."""


class Resolving(Closing):
    outcome: OutcomeName


class Shelving(Closing):
    for_s: float = Field(ge=1, le=86_400)


class Drill(Given):
    camera_id: str | None = None
    """By default, the first camera."""
    severity: Literal["warning", "critical"] = "warning"


@router.post("/incidents/{incident_id}/acknowledge", response_model=shapes.Incident)
def acknowledge(incident_id: str, caller: Operator, room: TheRoom) -> Json:
    """If somebody else was first, the reply names them."""
    return as_json(room.act(incident_id, caller.name, Act.acknowledge))


@router.post("/incidents/{incident_id}/assign", response_model=shapes.Incident)
def assign(incident_id: str, given: Assignment, caller: Operator, room: TheRoom) -> Json:
    return as_json(room.act(incident_id, caller.name, lambda act: act.assign(given.assignee or "")))


@router.post("/incidents/{incident_id}/notes", response_model=shapes.Incident)
def add_note(incident_id: str, given: NewNote, caller: Operator, room: TheRoom) -> Json:
    return as_json(room.act(incident_id, caller.name, lambda act: act.note(given.text)))


@router.post("/incidents/{incident_id}/resolve", response_model=shapes.Incident)
def resolve(incident_id: str, given: Resolving, caller: Operator, room: TheRoom) -> Json:
    """It also ends an incident that is still open."""

    def do(act: Act) -> str | None:
        return act.resolve(number_of(given.outcome, OUTCOMES), given.note or "", given.confirm)

    return as_json(room.act(incident_id, caller.name, do))


@router.post("/incidents/{incident_id}/shelve", response_model=shapes.Incident)
def shelve(incident_id: str, given: Shelving, caller: Operator, room: TheRoom) -> Json:
    """It sounds again when the time is up, or its grade rises."""

    def do(act: Act) -> str:
        return act.shelve(given.for_s, given.note or "", given.confirm)

    return as_json(room.act(incident_id, caller.name, do))


@router.post("/incidents/{incident_id}/unshelve", response_model=shapes.Incident)
def unshelve(incident_id: str, caller: Operator, room: TheRoom) -> Json:
    return as_json(room.act(incident_id, caller.name, Act.unshelve))


@router.post("/incidents/{incident_id}/silence", response_model=shapes.Silence)
def silence(
    incident_id: str,
    given: Annotated[Closing, Body(default_factory=Closing)],
    caller: Operator,
    room: TheRoom,
) -> Json:
    """Resolve as false, and ignore this still object while it keeps its look and place."""
    incident, note = existing(incident_id, room), given.note or ""
    try:
        xyxy, look = room.look_of(incident)
    except UserError as refusal:
        raise Conflict(str(refusal)) from None
    silenced = Silence(id=secrets.token_hex(8), xyxy=xyxy, look=look, note=note, by=caller.name)
    silenced.camera_id, silenced.incident_id = incident.camera_id, incident.id
    silenced.time_s = room.clock()
    room.act(incident_id, caller.name, lambda act: act.silence(note, given.confirm), silenced)
    caller.did("silenced", incident.id, incident.camera_id, note)
    return silence_json(silenced)


@router.get("/silences", response_model=Items[shapes.Silence])
def list_silences(_: Viewer, room: TheRoom) -> Json:
    return {"items": [silence_json(each) for each in room.silences()]}


@router.delete("/silences/{silence_id}", status_code=204)
def unsilence(silence_id: str, caller: Operator, room: TheRoom) -> None:
    removed = room.silenced.remove(silence_id)
    caller.did("unsilenced", removed.incident_id, removed.camera_id)


@router.post("/drills", status_code=201, response_model=shapes.Incident)
def send_drill(
    given: Annotated[Drill, Body(default_factory=Drill)], caller: Operator, room: TheRoom
) -> Json:
    """An alarm for practice. It sounds, escalates and is delivered, marked as a drill."""
    known = [camera.id for camera in room.site.cameras]
    if given.camera_id not in (None, *known):
        raise Missing("There is no camera with that id.")
    camera = room.site.camera(given.camera_id or next(iter(known), "drill"))
    alarm = drill(camera, number_of(given.severity, SEVERITIES), caller.name, room.clock())
    return as_json(room.feed.observe(alarm, caller.name))
