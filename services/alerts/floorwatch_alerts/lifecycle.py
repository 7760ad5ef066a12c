"""An alarm's life in the control room: when it sounds, and when it sounds again.

What was seen and what was done about it are separate: an alarm that clears unseen still needs an
answer. Each function changes the incident that it is given, and names the event.
"""

from copy import deepcopy
from typing import Literal

from floorwatch_common.site import Alarms
from floorwatch_common.v1.incident_pb2 import SEVERITY_WARNING, Incident

State = Literal["logged", "unacknowledged", "acknowledged", "shelved", "resolved"]
SOUNDING = ("raised", "rose", "reopened")
OBSERVED = (*SOUNDING, "noticed", "updated", "ended")  # Events that the cameras cause.


def is_open(incident: Incident) -> bool:
    return not incident.HasField("end_s")


def is_alarm(incident: Incident) -> bool:
    return incident.severity >= SEVERITY_WARNING


def state(incident: Incident) -> State:
    if incident.handling.HasField("resolved_s"):
        return "resolved"
    if incident.handling.HasField("shelved_until_s"):
        return "shelved"
    if incident.handling.HasField("acknowledged_s"):
        return "acknowledged"
    return "unacknowledged" if is_alarm(incident) else "logged"


def outdates(seen: Incident, resolved: Incident) -> bool:
    """Whether new trouble crossed with the resolution, so that the operator cannot have known."""
    return is_open(seen) and (
        is_alarm(seen) > is_alarm(resolved) or not resolved.handling.cut_short
    )


def observe(incident: Incident, seen: Incident, now_s: float) -> str | None:
    """Take what the alerts service now says. `incident` is empty if this is the first of it."""
    before = deepcopy(incident)
    if before.id and seen.revision <= before.handling.observed_revision:
        return None  # A replay.
    if state(before) == "resolved" and not outdates(seen, before):
        return None
    incident.CopyFrom(seen)
    incident.handling.CopyFrom(before.handling)
    incident.handling.observed_revision = seen.revision
    incident.has_snapshot = before.has_snapshot
    incident.revision = max(before.revision, seen.revision - 1)
    event = _event(before, seen)
    if event in SOUNDING or state(before) == "resolved":
        _forget(incident, "resolved_s", "resolved_by", "outcome", "cut_short")
    if event in SOUNDING:
        ask_anew(incident, now_s, was_answered=state(before) != "unacknowledged")
    return event


def _event(before: Incident, seen: Incident) -> str:
    if is_alarm(seen) and not is_alarm(before):
        return "raised"
    if not before.id:
        return "noticed"
    if is_alarm(seen) and is_open(seen) and not is_open(before):
        return "reopened"
    if seen.severity > before.severity:
        return "rose"
    return "ended" if is_open(before) and not is_open(seen) else "updated"


def due(incident: Incident, after: Alarms, now_s: float) -> str | None:
    """The event that time alone has brought, if any. It changes nothing."""
    handling, now = incident.handling, state(incident)
    if now == "shelved" and now_s >= handling.shelved_until_s:
        return "unshelved"
    if now == "acknowledged" and is_open(incident) and is_alarm(incident):
        return "reminded" if now_s - handling.acknowledged_s >= after.still_down_s else None
    if now != "unacknowledged" or not has_timers(incident, after, now_s):
        return None
    has_next_step = handling.escalation < max(len(after.chain), 1)
    if has_next_step and now_s - handling.waiting_since_s >= after.escalate_s:
        return "escalated"
    return "repeated" if now_s - handling.sounded_s >= after.repeat_s else None


def let_time_pass(incident: Incident, after: Alarms, now_s: float) -> str | None:
    event, handling = due(incident, after, now_s), incident.handling
    if event == "escalated":
        handling.escalated_to = after.chain[handling.escalation] if after.chain else ""
        handling.escalation += 1
    if event:
        ask_anew(incident, now_s, was_answered=event != "repeated")
    return event


def has_timers(incident: Incident, after: Alarms, now_s: float) -> bool:
    if is_open(incident) or state(incident) == "shelved":
        return True
    return state(incident) == "unacknowledged" and now_s - incident.end_s < after.after_end_s


def ask_anew(incident: Incident, now_s: float, was_answered: bool) -> None:
    """Sound, and want an answer. The wait for the next escalation runs on if none has come."""
    _forget(incident, "acknowledged_s", "acknowledged_by", "shelved_until_s", "shelved_by")
    incident.handling.soundings += is_alarm(incident)
    incident.handling.sounded_s = now_s
    if was_answered:
        incident.handling.waiting_since_s = now_s


def _forget(incident: Incident, *fields: str) -> None:
    for name in fields:
        incident.handling.ClearField(name)
