"""Who is told of incidents away from the console, and of which."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, field_validator, model_validator

from floorwatch_common.incident_types import SeverityName, TypeName
from floorwatch_common.settings import VARIABLE, Seconds, Secret, Settings, Text

if TYPE_CHECKING:
    from floorwatch_common.site import Site

# Each is a module in floorwatch_alerts.delivery.channels.
ChannelName = Literal[
    "apprise",
    "mqtt",
    "webhook",
]


class Recipient(Settings):
    """A person, group or system that is sent messages."""

    name: Text
    """Unique in the site. The escalation chain and the console use it."""
    channel: ChannelName = "apprise"
    """Apprise reaches phones, chat and mail."""
    address: Secret = Field(min_length=1, repr=False)
    """An Apprise URL, a webhook's URL, or mqtt://user:password@host:port/prefix. In a file, best
    given as ${VARIABLE}."""
    secret: Secret | None = Field(default=None, repr=False)
    """The key that signs a webhook: whsec_ and then base64."""
    proxy: Secret | None = Field(default=None, repr=False)
    """An HTTP proxy, as http://host:port. Those in the environment are never used."""
    min_severity: SeverityName = "warning"
    """The lowest grade to be told of."""
    types: list[TypeName] = Field(default=[])
    """The types to be told of. Leave it out for all."""
    areas: list[Text] = Field(default=[])
    """Each a camera's area, id or place, or a zone's name. Leave it out for the whole site."""
    schedule: Text | None = None
    """The name of a schedule: alarms come only then. Leave it out for always."""
    snapshot: bool = True
    """Whether to send the picture. It leaves the site if the messages do."""
    repeat_s: Seconds = 300
    """The least time between reminders of one unacknowledged alarm."""

    @field_validator("address", "secret", "proxy")
    @classmethod
    def _is_whole(cls, secret: str | None) -> str | None:
        if secret and VARIABLE.search(secret) and not VARIABLE.fullmatch(secret):
            raise ValueError("a ${VARIABLE} must stand alone; put the whole value in it")
        return secret

    @model_validator(mode="after")
    def _suits_its_channel(self) -> Self:
        if self.channel == "webhook" and not self.secret:
            raise ValueError(f"the webhook {self.name!r} needs a secret to sign with")
        if self.channel != "webhook" and self.secret:
            raise ValueError(f"{self.name!r} has a secret, which needs `channel: webhook`")
        if self.channel == "mqtt" and self.proxy:
            raise ValueError(f"{self.name!r} has a proxy, which MQTT cannot use")
        return self


def area_key(name: str) -> str:
    """Names of areas match whatever their case and spacing."""
    return " ".join(name.casefold().split())


def check_recipients(site: "Site") -> None:
    """A misspelt name would leave somebody untold, and nothing would show it."""
    areas = {
        area_key(name)
        for camera in site.cameras
        for name in (camera.id, camera.area, camera.place, *(zone.name for zone in camera.zones))
    } - {""}
    for recipient in site.recipients:
        whose = f"recipient {recipient.name!r} has the"
        for area in recipient.areas:
            require(area_key(area), areas, f"{whose} area {area!r}, which no camera or zone has")
        if schedule := recipient.schedule:
            missing = f"{whose} schedule {schedule!r}, which is not among the schedules"
            require(schedule, [each.name for each in site.schedules], missing)
    if names := [recipient.name for recipient in site.recipients]:
        for name in site.alarms.chain:
            require(name, names, f"the chain has {name!r}, who is not among the recipients")


def require(name: str, known: Collection[str], complaint: str) -> None:
    if name not in known:
        nearest = get_close_matches(name, known, n=1)
        raise ValueError(f"{complaint}; did you mean {nearest[0]!r}?" if nearest else complaint)
