"""Who is told of each change of an incident."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256

from floorwatch_alerts.delivery.record import ALARMS, PICTURED, Delivery, Form
from floorwatch_common.recipients import Recipient, area_key
from floorwatch_common.site import Site

SEVERITIES = ["notice", "warning", "critical"]
REMINDERS = frozenset({"repeated", "reminded", "escalated"})  # These wake nobody who is off duty.
REMEMBER_INCIDENTS = 10_000


@dataclass
class _Told:
    revision: int = 0
    alarmed_s: dict[str, float] = field(default_factory=dict)  # The latest, for each recipient.


class Router:
    """Whoever was told of an incident hears how it goes on, even after their shift."""

    def __init__(self, past_alarms: Iterable[tuple[str, str, float]] = ()) -> None:
        self._told: dict[str, _Told] = {}
        for incident_id, recipient, time_s in past_alarms:
            self._recall(incident_id).alarmed_s[recipient] = time_s

    def route(self, site: Site, event: str, incident: Form, now_s: float) -> list[Delivery]:
        """What this change owes. A change seen before owes nothing."""
        told = self._recall(incident["id"])
        if incident["revision"] <= told.revision:
            return []
        told.revision = incident["revision"]
        due = due_now(site, incident, now_s)
        owed = []
        for recipient in site.recipients:
            is_due, alarmed_s = recipient in due, told.alarmed_s.get(recipient.name)
            if alarmed_s is None:
                news = _first_word(event, incident) if is_due else None
            else:
                news = _next_word(event, recipient, is_due, since_alarm_s=now_s - alarmed_s)
            if news:
                id_ = _message_id(incident, event, recipient)
                owed.append(Delivery(recipient.name, recipient.channel, news, now_s, incident, id_))
            if news in ALARMS:
                told.alarmed_s[recipient.name] = now_s
        return owed

    def has_told(self, recipient: str, incident_id: str) -> bool:
        return recipient in self._told.get(incident_id, _Told()).alarmed_s

    def _recall(self, incident_id: str) -> _Told:
        told = self._told[incident_id] = self._told.pop(incident_id, _Told())
        if len(self._told) > REMEMBER_INCIDENTS:
            del self._told[next(iter(self._told))]
        return told


def due_now(site: Site, incident: Form, now_s: float) -> list[Recipient]:
    """Those outside the chain, and one more from it at each escalation. The chain passes over
    anyone who is off duty or not concerned, so that no step is wasted."""
    concerned = {
        recipient.name: recipient
        for recipient in site.recipients
        if site.in_schedule(recipient.schedule, now_s) and concerns(recipient, site, incident)
    }
    chain = [concerned.pop(name) for name in site.alarms.chain if name in concerned]
    return [*concerned.values(), *chain[: incident["escalation"] or 0]]


def concerns(recipient: Recipient, site: Site, incident: Form) -> bool:
    camera = site.camera(incident["camera_id"])
    place = f", {incident['place']}"
    zones = [zone.name for zone in camera.zones if place.endswith(f", {zone.name}")]
    cameras = map(site.camera, incident.get("camera_ids", [camera.id]))  # An outage has many.
    names = [name for each in cameras for name in (each.id, each.area, each.place)]
    here = set(map(area_key, [*names, *zones]))
    return (
        SEVERITIES.index(incident["severity"]) >= SEVERITIES.index(recipient.min_severity)
        and (not recipient.types or incident["type"] in recipient.types)
        and (not recipient.areas or not here.isdisjoint(map(area_key, recipient.areas)))
    )


def _message_id(incident: Form, event: str, recipient: Recipient) -> str:
    """The same after a crash and on every replica, so that a repeat can be told for one."""
    name = repr((incident["id"], incident["revision"], event, recipient.name))
    return f"msg_{sha256(name.encode()).hexdigest()[:32]}"


def _first_word(event: str, incident: Form) -> str | None:
    """Someone may first be concerned midway: the grade rose, the type changed, a shift began."""
    if event in ("escalated", "reminded", "noticed"):
        return event
    return "raised" if event in ALARMS or incident["state"] == "unacknowledged" else None


def _next_word(event: str, recipient: Recipient, is_due: bool, since_alarm_s: float) -> str | None:
    is_unwanted = (
        event == "updated"
        or (event == PICTURED and not recipient.snapshot)
        or (event in REMINDERS and not is_due)
        or (event == "repeated" and since_alarm_s < recipient.repeat_s)
    )
    return None if is_unwanted else event
