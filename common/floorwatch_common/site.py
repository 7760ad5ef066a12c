"""The site: its cameras, their zones, and the durations that grade an incident."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import (
    Field,
    ModelWrapValidatorHandler,
    SerializationInfo,
    field_serializer,
    field_validator,
    model_validator,
)

from floorwatch_common.addresses import (
    HIDDEN,
    readings,
    redact,
    split_credentials,
    with_credentials,
)
from floorwatch_common.behaviours import Behaviours, Profile, check_behaviours
from floorwatch_common.calibration import Calibration
from floorwatch_common.errors import UserError
from floorwatch_common.floors import Floor
from floorwatch_common.health_settings import Heartbeat, PictureFault
from floorwatch_common.places import Coordinates, Map, Mask, Pin, Zone
from floorwatch_common.recipients import Recipient, check_recipients
from floorwatch_common.schedules import Schedule
from floorwatch_common.settings import (
    NOT_KEPT,
    VARIABLE,
    Seconds,
    Secret,
    Settings,
    Text,
    resolved,
    shown,
    with_variables,
)
from floorwatch_common.storage_settings import LiveView, Storage
from floorwatch_common.teaching_settings import Teaching
from floorwatch_common.v1.site_pb2 import SiteDocument

__all__ = ["Alarms", "Camera", "Grades", "OwnDetector", "RepeatedId", "Site", "Zone"]

Interval = Annotated[float, Field(ge=0.1, le=86_400)]


class Camera(Settings):
    """One source of video."""

    id: Text
    """A short name, unique in the site. Incidents and logs use it."""
    source: Text = Field(repr=False)
    """An RTSP or HTTP address, a video file or a USB device. May hold ${VARIABLE}."""
    place: str = ""
    """Where to send help, in the words that staff use."""
    transport: Literal["tcp", "udp"] = "tcp"
    """How RTSP carries video. UDP loses packets on a busy network, which smears the picture."""
    turn_deg: Annotated[int, Field(ge=0, le=270, multiple_of=90)] = 0
    """Turns the picture clockwise, for a camera that is mounted on its side or upside down."""
    ignore_faults: list[PictureFault] = []
    """Faults that are normal here, such as `moved` for a camera that patrols."""
    username: str | None = Field(default=None, repr=False)
    """The camera's login. May hold ${VARIABLE}."""
    password: Secret | None = Field(default=None, repr=False)
    """In a file, best given as ${VARIABLE}. Anything else is taken as typed, and is never shown."""
    zones: list[Zone] = []
    """Beds, seats, dangerous places and named areas in the picture."""
    profile: Profile | None = None
    """The usual behaviours of this kind of place. Leave it out for the site's."""
    behaviours: Behaviours = Field(default_factory=Behaviours)
    """Switches for this camera. Each takes the place of the site's for that type."""
    masks: list[Mask] = []
    """Parts of the picture that nobody is shown."""
    area: str = ""
    """The ward, floor or building. Recipients can be told of some areas only."""
    enabled: bool = True
    """False keeps the camera's settings, but does not watch it."""
    schedule: Text | None = None
    """The name of a schedule: the camera is watched only then. Leave it out for always."""
    pin: Pin | None = None
    """Where it is on the floor plan."""
    coordinates: Coordinates | None = None
    """Where it is on the geographic map."""
    calibration: Calibration | None = None
    """Ties its picture to a floor. Calibrated cameras of one floor and area work together."""

    _ambiguous: str | None = None  # The source as typed, if its %41 may mean A or itself.

    @model_validator(mode="wrap")
    @classmethod
    def _take_credentials_from_source(
        cls, given: Any, build: ModelWrapValidatorHandler[Self]
    ) -> Self:
        if not isinstance(given, dict) or not isinstance(typed := given.get("source"), str):
            return build(given)
        source, username, password = split_credentials(typed)
        login = {
            "username": given.get("username") or username or None,
            "password": given.get("password") or password or None,
        }
        camera = build(given | login | {"source": source})
        if len(readings(typed)) > 1:
            camera._ambiguous = typed
        return camera

    @field_validator("calibration")
    @classmethod
    def _describes_a_floor(cls, calibration: Calibration | None) -> Calibration | None:
        if calibration:
            from floorwatch_common.projection import check  # It loads OpenCV.

            check(calibration)
        return calibration

    @field_serializer("username", when_used="unless-none")
    def _unless_a_token(self, username: str, info: SerializationInfo) -> str:
        is_public = self.password or VARIABLE.fullmatch(username)
        return shown(username, username if is_public else HIDDEN, info)

    @field_serializer("source")
    def _without_secrets(self, source: str, info: SerializationInfo) -> str:
        hidden = redact(source)
        for parameter in re.finditer(rf"(\w+=){VARIABLE.pattern}", source):
            hidden = hidden.replace(parameter[1] + HIDDEN, parameter[0], 1)
        return shown(self._ambiguous or source, hidden, info)

    def filled_in(self, setting: str) -> str:
        """The source, username or password, with its variables resolved."""
        text: str = getattr(self, setting) or ""
        if setting == "password":
            return resolved(text)
        if HIDDEN in text:
            raise UserError(NOT_KEPT)
        return with_variables(text)

    def address(self) -> str:
        """The source with its variables and credentials filled in. For ingest alone."""
        source, username, password = split_credentials(filled := self.filled_in("source"))
        address = with_credentials(
            source, self.filled_in("username") or username, self.filled_in("password") or password
        )
        typed = self._ambiguous or filled
        return typed if address in readings(typed)[:-1] else address  # Ingest tries each reading.


class Grades(Settings):
    """How long each condition lasts before its grade rises, in seconds."""

    down_warning_s: Seconds = 10
    """On the floor with no fall seen. Lower it and people who look under furniture count."""
    clutching_warning_s: Seconds = 5
    """Clutching the chest. Lower it and a cough counts."""
    lying_on_seat_warning_s: Seconds = 300
    """Motionless on a bench or sofa. Raise it where people nap."""
    motionless_critical_s: Seconds = 10
    """Motionless while down or slumped."""
    slumped_critical_s: Seconds = 30
    """Slumped in a seat, before being motionless counts as critical."""
    down_critical_s: Seconds = 30
    """On the floor, moving or not."""
    after_clutching_s: Seconds = 60
    """Going down within this long of clutching the chest is critical at once."""


class Alarms(Settings):
    """When an alarm sounds again, and who is told next. Times are in seconds."""

    repeat_s: Interval = 30
    """An unacknowledged alarm sounds again this often."""
    escalate_s: Interval = 60
    """An unacknowledged alarm goes one step along the chain this often."""
    still_down_s: Interval = 300
    """An acknowledged alarm sounds again this often while the person is still down."""
    after_end_s: Seconds = 3600
    """This long after the person got up, an alarm stops sounding. It stays in the queue."""
    chain: list[Text] = []
    """The names of recipients, in the order in which an alarm escalates to them."""


Layout = Literal["yolov8", "yolo11", "yolox", "rt-detr", "d-fine"]


class ObjectDetector(Settings):
    """An ONNX detector that runs beside the one for people. Its classes raise incidents."""

    path: Path
    """The ONNX file."""
    layout: Layout = "yolov8"
    """The family whose output layout it has. `floorwatch train` writes yolov8."""


class OwnDetector(Settings):
    """An ONNX detector to use in place of the built-in one."""

    path: Path
    """The ONNX file."""
    layout: Layout
    """The family whose output layout it has."""
    person_class: Annotated[int, Field(ge=0)] = 0
    """The index of its class for people."""


class Site(Settings):
    """A floorwatch site."""

    name: str = ""
    """What staff call the site."""
    cameras: list[Camera] = []
    """The cameras to watch."""
    profile: Profile | None = None
    """The usual behaviours of this kind of place. With none: the health incidents and fights."""
    behaviours: Behaviours = Field(default_factory=Behaviours)
    """Switches for each type of incident, which overrule the profile."""
    floors: list[Floor] = []
    """The floors that calibrated cameras see."""
    match_clothes: bool = True
    """Use the colours of clothes, kept for a minute, to follow people between cameras."""
    grades: Grades = Field(default_factory=Grades)
    """When a condition becomes a warning, and when critical."""
    detector: OwnDetector | None = None
    """Your own detector. Leave it out to use the built-in one."""
    teaching: Teaching = Field(default_factory=Teaching)
    """Whether and how cameras teach themselves."""
    object_detectors: list[ObjectDetector] = []
    """Detectors of your own classes. Each sees every camera once a second."""
    displacement: Path | None = None
    """A taught displacement.onnx, to carry boxes between steps. Leave it out for optical flow."""
    alarms: Alarms = Field(default_factory=Alarms)
    """When an alarm sounds again or escalates."""
    timezone: str = "UTC"
    """The IANA name, such as Europe/Paris, of the zone that schedules are in."""
    schedules: list[Schedule] = []
    """Named times of the week, for cameras and recipients."""
    map: Map = Field(default_factory=Map)
    """The geographic map."""
    storage: Storage = Field(default_factory=Storage)
    """Where clips are kept, and for how long."""
    live_view: LiveView = Field(default_factory=LiveView)
    """Settings for watching cameras in the console."""
    heartbeat: Heartbeat | None = None
    """An outside monitor to call while floorwatch works. Leave it out to call nobody."""
    recipients: list[Recipient] = []
    """The phones, chats, mailboxes and systems that are told of incidents."""

    @field_validator("cameras")
    @classmethod
    def _ids_are_unique(cls, cameras: list[Camera]) -> list[Camera]:
        _refuse_repeats([camera.id for camera in cameras], "cameras have the id")
        return cameras

    @field_validator("schedules")
    @classmethod
    def _names_are_unique(cls, schedules: list[Schedule]) -> list[Schedule]:
        _refuse_repeats([schedule.name for schedule in schedules], "schedules have the name")
        return schedules

    @field_validator("recipients")
    @classmethod
    def _recipients_differ(cls, recipients: list[Recipient]) -> list[Recipient]:
        _refuse_repeats([recipient.name for recipient in recipients], "recipients have the name")
        return recipients

    @field_validator("timezone")
    @classmethod
    def _is_known(cls, name: str) -> str:
        try:
            _zone(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("unknown time zone; use a name such as Europe/Paris") from None
        return name

    @model_validator(mode="after")
    def _cameras_schedules_exist(self) -> Self:
        names = {None, *(schedule.name for schedule in self.schedules)}
        for camera in self.cameras:
            if camera.schedule not in names:
                missing = f"the schedule {camera.schedule!r}, which is not among the schedules"
                raise ValueError(f"camera {camera.id!r} has {missing}")
        return self

    @model_validator(mode="after")
    def _cameras_floors_exist(self) -> Self:
        _refuse_repeats([floor.id for floor in self.floors], "floors have the id")
        for camera in self.cameras:
            if camera.calibration and not self.floor(camera.calibration.floor):
                missing = f"the floor {camera.calibration.floor!r}, which is not among the floors"
                raise ValueError(f"camera {camera.id!r} is calibrated on {missing}")
        return self

    def floor(self, floor_id: str) -> Floor | None:
        return next((floor for floor in self.floors if floor.id == floor_id), None)

    @model_validator(mode="after")
    def _recipients_fit(self) -> Self:
        check_recipients(self)
        return self

    @model_validator(mode="after")
    def _behaviours_fit(self) -> Self:
        check_behaviours(self)
        return self

    def local_time(self, time_s: float) -> datetime:
        return datetime.fromtimestamp(time_s, _zone(self.timezone))

    def in_schedule(self, name: str | None, time_s: float) -> bool:
        """No schedule means always."""
        local = self.local_time(time_s)
        named = [schedule for schedule in self.schedules if schedule.name == name]
        return not named or any(period.covers(local) for period in named[0].periods)

    def watches(self, camera: Camera, time_s: float) -> bool:
        return camera.enabled and self.in_schedule(camera.schedule, time_s)

    def camera(self, camera_id: str) -> Camera:
        """That camera, or one with default settings if the site does not list it."""
        listed = next((camera for camera in self.cameras if camera.id == camera_id), None)
        return listed or Camera.model_construct(id=camera_id, source=camera_id)

    def document(self, version: int) -> SiteDocument:
        """The form that is stored and shared. It holds no literal password."""
        return SiteDocument(version=version, json=self.model_dump_json())

    @staticmethod
    def from_document(document: SiteDocument) -> "Site":
        return _parsed(document.json)


@lru_cache(maxsize=2)
def _parsed(json: str) -> Site:
    """Every camera's services read each new document, so a large site is parsed only once."""
    return Site.model_validate_json(json)


class RepeatedId(ValueError):
    def __init__(self, message: str, index: int) -> None:
        super().__init__(message)
        self.index = index


def _refuse_repeats(names: Sequence[str], sharing: str) -> None:
    seen = set()
    for index, name in enumerate(names):
        if name in seen:
            raise RepeatedId(f"two {sharing} {name!r}; give each its own", index)
        seen.add(name)


def _zone(name: str) -> tzinfo:
    return UTC if name == "UTC" else ZoneInfo(name)
