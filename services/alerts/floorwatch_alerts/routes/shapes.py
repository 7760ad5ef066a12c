"""What several routes take and give."""

from typing import Annotated, Any, Generic, Literal, TypeVar

from fastapi import Depends, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, with_config
from typing_extensions import TypedDict

from floorwatch_alerts.lifecycle import State
from floorwatch_alerts.names import OutcomeName, SeverityName
from floorwatch_common.places import Coordinates, Mask, Pin, Zone
from floorwatch_common.site import Site

Json = dict[str, Any]
Item = TypeVar("Item")
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]*$"
    ),
]
Words = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=1000, pattern=r"^[^\x00]*$")
]
Password = Annotated[str, Field(max_length=1000)]
Limit = Annotated[int, Field(ge=1, le=500)]
NUMBER = r"-?[0-9]{1,20}(\.[0-9]+)?(e-?[0-9]{1,2})?"


class Given(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class Items(TypedDict, Generic[Item]):
    items: list[Item]


class Page(Items[Item]):
    next_cursor: str | None


class Note(TypedDict):
    by: str
    time_s: float
    text: str


class Position(TypedDict):
    floor: str
    x_m: float
    y_m: float
    plan_xy: list[float]
    latitude: float | None
    longitude: float | None


class View(TypedDict):
    camera_id: str
    xyxy: list[float]
    quality: float


class Step(TypedDict):
    time_s: float
    x_m: float
    y_m: float
    plan_xy: list[float]


@with_config(extra="allow")
class Incident(TypedDict, total=False):
    """docs/incidents.md describes the fields."""

    id: str
    revision: int
    type: str
    severity: SeverityName
    fault: str
    camera_ids: list[str]
    signs: list[str]
    open: bool
    camera_id: str
    place: str
    person_id: int
    confidence: float
    reasons: list[str]
    xyxy: list[float]
    has_snapshot: bool
    position: Position | None
    views: list[View]
    path: list[Step]
    start_s: float
    down_s: float | None
    raised_s: float
    updated_s: float
    end_s: float | None
    state: State
    drill: bool
    soundings: int
    escalation: int
    escalated_to: str | None
    acknowledged_by: str | None
    acknowledged_s: float | None
    answered_after_s: float | None
    assignee: str | None
    shelved_by: str | None
    shelved_until_s: float | None
    outcome: OutcomeName | None
    resolved_by: str | None
    resolved_s: float | None
    notes: list[Note]


class Silence(TypedDict):
    id: str
    camera_id: str
    incident_id: str
    xyxy: list[float]
    by: str
    time_s: float
    note: str


class TeachingState(TypedDict):
    state: Literal["off", "idle", "collecting", "waiting", "learning", "taught"]
    cause: str | None
    progress: float
    agreement: float


class CameraState(TypedDict):
    id: str
    place: str
    area: str
    state: Literal["up", "connecting", "down", "disabled", "off_schedule"]
    cause: str | None
    since_s: float | None
    people: int
    masked: bool
    teaching: TeachingState | None
    zones: list[Zone]
    masks: list[Mask]
    pin: Pin | None
    coordinates: Coordinates | None


def gives_file(media_type: str) -> Json:
    """The arguments of a route whose reply is not JSON."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


def takes(*media_types: str) -> Json:
    """The arguments of a route that reads its own body."""
    return _documented_body({each: {"schema": {"type": "string"}} for each in media_types})


def takes_settings(name: str) -> Json:
    """The arguments of a route whose JSON is checked only once it has joined the site's."""
    reference = {"$ref": f"#/components/schemas/{name}"}
    return _documented_body({"application/json": {"schema": {"allOf": [reference]}}})


def settings_schemas() -> Json:
    """What `takes_settings` can name."""
    site = Site.model_json_schema(ref_template="#/components/schemas/{model}")
    parts: Json = site.pop("$defs")
    return parts | {"Site": site, "CameraChange": parts["Camera"] | {"required": []}}


def _documented_body(content: Json) -> Json:
    return {"openapi_extra": {"requestBody": {"required": True, "content": content}}}


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


async def _body(request: Request) -> bytes:
    return await request.body()


RawBody = Annotated[bytes, Depends(_body)]
