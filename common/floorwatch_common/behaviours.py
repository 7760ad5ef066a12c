"""The switches for each type of incident, and the profiles that set the usual ones."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, model_validator

from floorwatch_common.errors import UserError
from floorwatch_common.incident_types import ConductName, SeverityName
from floorwatch_common.recipients import area_key, require
from floorwatch_common.settings import Seconds, Settings, Text

if TYPE_CHECKING:
    from floorwatch_common.site import Camera, Site

Profile = Literal["care", "station", "campus", "walkway", "bus", "sports"]

# What is on beside the health incidents, which no profile switches off.
PROFILES: dict[Profile | None, tuple[ConductName, ...]] = {
    None: ("fight",),
    "care": ("fight", "restricted_zone"),
    "station": ("fight", "climbing", "restricted_zone", "running", "phone_use", "crowding"),
    "campus": ("fight", "climbing", "restricted_zone", "vehicle_on_walkway", "crowding"),
    "walkway": ("fight", "restricted_zone", "vehicle_on_walkway"),
    "bus": ("fight", "no_mask", "oversized_object"),
    "sports": ("climbing", "restricted_zone", "crowding"),  # Tackles look like fights.
}


class Switch(Settings):
    """Where and when one type is watched for. A bare true or false is short for `enabled`."""

    enabled: bool = True
    """False switches it off."""
    zones: list[Text] = Field(default=[])
    """The names of the only zones to watch for it in."""
    schedule: Text | None = None
    """The name of a schedule: it is watched for only then. Leave it out for always."""

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, given: Any) -> Any:
        return {"enabled": given} if isinstance(given, bool | str) else given


class ConductSwitch(Switch):
    """Where and when one behaviour is watched for, and how it is graded."""

    grade: SeverityName | None = None
    """In place of the type's usual grade."""
    after_s: Seconds | None = None
    """It is only a notice until it has lasted this long."""
    classes: list[Text] = Field(default=[])
    """Classes of your own detector that raise it, beside one that has the type's name."""


class VehicleSwitch(ConductSwitch):
    """The same, for vehicles."""

    pushed: bool = False
    """Also log wheelchairs and pushcarts, as notices."""


class CrowdSwitch(ConductSwitch):
    """The same, for crowds."""

    max_per_m2: Annotated[float, Field(gt=0, le=10)] = 2
    """People on a square metre. Above 2 nobody walks freely, and 5 is a crush."""
    max_people: Annotated[int, Field(ge=1)] | None = None
    """People in one zone, or in the picture if it is not limited to zones."""


class Behaviours(Settings):
    """A switch for each type of incident. One that is left out follows the profile."""

    fall: Switch | None = None
    """Going down suddenly."""
    collapse: Switch | None = None
    """Sinking to the floor, or slumping in a seat."""
    person_down: Switch | None = None
    """Lying there, with no fall seen."""
    distress: Switch | None = None
    """Staggering, or clutching the chest."""
    fight: ConductSwitch | None = None
    """People in contact whose limbs move violently."""
    climbing: ConductSwitch | None = None
    """Rising off the floor at a barrier zone."""
    phone_use: ConductSwitch | None = None
    """A phone at the ear or before the face."""
    vehicle_on_walkway: VehicleSwitch | None = None
    """A bicycle, skateboard, cart or car."""
    restricted_zone: ConductSwitch | None = None
    """Feet in a restricted or dangerous zone."""
    running: ConductSwitch | None = None
    """Faster than people walk."""
    no_mask: ConductSwitch | None = None
    """A face with no mask."""
    oversized_object: ConductSwitch | None = None
    """Carrying something large or long."""
    crowding: CrowdSwitch | None = None
    """Too many people, or people gathering round someone who is down."""
    own_class: ConductSwitch | None = None
    """A class of your own detector that no other type stands for."""


def class_key(name: str) -> str:
    """Names of classes match whatever their case, and whatever stands between their words."""
    return re.sub(r"[\W_]+", "_", name.strip().casefold())


def profile_named(typed: str) -> Profile:
    known = [name for name in PROFILES if name]
    for name in known:
        if name == typed.strip().lower():
            return name
    raise UserError(f"there is no profile {typed!r}; use one of {', '.join(known)}")


def check_behaviours(site: "Site") -> None:
    """A misspelt name would leave something unwatched, and nothing would show it."""
    schedules = [schedule.name for schedule in site.schedules]
    _check(site.behaviours, "the site", site.cameras, schedules)
    for camera in site.cameras:
        _check(camera.behaviours, f"camera {camera.id!r}", [camera], schedules)


def _check(
    behaviours: Behaviours, whose: str, cameras: Collection["Camera"], schedules: Collection[str]
) -> None:
    zones = {area_key(zone.name) for camera in cameras for zone in camera.zones}
    for name, switch in behaviours:
        watches = f"{whose} watches for {name}"
        for zone in switch.zones if switch else ():
            require(area_key(zone), zones, f"{watches} in {zone!r}, which is not among its zones")
        if switch and switch.schedule:
            missing = f"{watches} during {switch.schedule!r}, which is not among the schedules"
            require(switch.schedule, schedules, missing)
