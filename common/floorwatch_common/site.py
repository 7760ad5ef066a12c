"""The site: its cameras, their zones, and the durations that grade an incident."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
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
from floorwatch_common.errors import UserError
from floorwatch_common.v1.site_pb2 import SiteDocument

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")


def _fraction(value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError(
            f"{value:g} is not a fraction of the picture, from 0 to 1; "
            "divide pixels by the picture's width or height"
        )
    return value


Fraction = Annotated[
    float, AfterValidator(_fraction), Field(json_schema_extra={"minimum": 0, "maximum": 1})
]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Text = Annotated[str, Field(min_length=1)]


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        hide_input_in_errors=True,  # It may be a password.
        defer_build=True,
    )


class Zone(Settings):
    """A named part of one camera's picture."""

    name: Text
    """Added to the place of incidents in it."""
    kind: Literal["bed", "sofa", "bench", "dangerous", "area"]
    """A bed, sofa or bench excuses lying down on purpose. Being down in a dangerous zone is
    critical at once. An area only names the place."""
    polygon: Annotated[list[tuple[Fraction, Fraction]], Field(min_length=3)]
    """Corners in order, as [x, y] in fractions of the upright picture; [0, 0] is top left."""

    @field_validator("polygon")
    @classmethod
    def _encloses_something(cls, corners: list[tuple[float, float]]) -> list[tuple[float, float]]:
        edges = zip(corners, corners[1:] + corners[:1], strict=True)
        if abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in edges)) < 1e-9:
            raise ValueError("the corners enclose nothing; list them in order round the zone")
        return corners

    def contains(self, x: float, y: float) -> bool:
        """Whether a ray from the point to the right crosses an odd number of edges."""
        edges = zip(self.polygon, self.polygon[1:] + self.polygon[:1], strict=True)
        crossings = sum(
            (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
            for (x0, y0), (x1, y1) in edges
        )
        return crossings % 2 == 1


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
    username: str | None = Field(default=None, repr=False)
    """The camera's login. May hold ${VARIABLE}."""
    password: str | None = Field(default=None, repr=False)
    """Best given as ${VARIABLE}. Anything else is taken as typed, and is never stored."""
    zones: list[Zone] = []
    """Beds, seats, dangerous places and named areas in the picture."""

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

    @field_serializer("password")
    def _only_a_reference(self, password: str | None) -> str | None:
        return password if password and VARIABLE.fullmatch(password) else None

    @field_serializer("username")
    def _unless_a_token(self, username: str | None) -> str | None:
        return username if self.password else self._only_a_reference(username)

    @field_serializer("source")
    def _without_secrets(self, source: str) -> str:
        shown = redact(source)
        for parameter in re.finditer(rf"(\w+=){VARIABLE.pattern}", source):
            shown = shown.replace(parameter[1] + HIDDEN, parameter[0], 1)
        return shown

    def filled_in(self, setting: str) -> str:
        """The source, username or password, with its variables resolved."""
        text: str = getattr(self, setting) or ""
        return text if setting == "password" and not VARIABLE.fullmatch(text) else _resolve(text)

    def address(self) -> str:
        """The source with its variables and credentials filled in. For ingest alone."""
        source, username, password = split_credentials(resolved := self.filled_in("source"))
        address = with_credentials(
            source, self.filled_in("username") or username, self.filled_in("password") or password
        )
        typed = self._ambiguous or resolved
        return typed if address in readings(typed)[:-1] else address  # Ingest tries each reading.


def _resolve(text: str) -> str:
    def value(reference: re.Match[str]) -> str:
        name = reference[1]
        if name not in os.environ:
            raise UserError(f"the variable {name} is not set; export it before starting")
        is_parameter = "://" in text and text[: reference.start()].endswith("=")
        return quote(os.environ[name], safe="") if is_parameter else os.environ[name]

    return VARIABLE.sub(value, text)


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


class OwnDetector(Settings):
    """An ONNX detector to use in place of the built-in one."""

    path: Path
    """The ONNX file."""
    layout: Literal["yolov8", "yolo11", "yolox", "rt-detr", "d-fine"]
    """The family whose output layout it has."""
    person_class: Annotated[int, Field(ge=0)] = 0
    """The index of its class for people."""


class Site(Settings):
    """A floorwatch site."""

    name: str = ""
    """What staff call the site."""
    cameras: list[Camera] = []
    """The cameras to watch."""
    grades: Grades = Field(default_factory=Grades)
    """When a condition becomes a warning, and when critical."""
    detector: OwnDetector | None = None
    """Your own detector. Leave it out to use the built-in one."""

    @field_validator("cameras")
    @classmethod
    def _ids_are_unique(cls, cameras: list[Camera]) -> list[Camera]:
        seen = set()
        for index, camera in enumerate(cameras):
            if camera.id in seen:
                raise RepeatedId(camera.id, index)
            seen.add(camera.id)
        return cameras

    def camera(self, camera_id: str) -> Camera:
        """That camera, or one with default settings if the site does not list it."""
        listed = next((camera for camera in self.cameras if camera.id == camera_id), None)
        return listed or Camera.model_construct(id=camera_id, source=camera_id)

    def document(self, version: int) -> SiteDocument:
        """The form that is stored and shared. It holds no literal password."""
        return SiteDocument(version=version, json=self.model_dump_json())

    @classmethod
    def from_document(cls, document: SiteDocument) -> Self:
        return cls.model_validate_json(document.json)


class RepeatedId(ValueError):
    def __init__(self, camera_id: str, index: int) -> None:
        super().__init__(f"two cameras have the id {camera_id!r}; give each its own")
        self.index = index
