"""The table of grades."""

from collections.abc import Collection
from dataclasses import dataclass

from floorwatch_alerts.condition import (
    CLUTCHING_CHEST,
    COLLAPSE,
    CONVULSING,
    DOWN,
    FALL,
    LYING_ON_SEAT,
    MOTIONLESS,
    ON_FLOOR,
    SLUMP,
    STAGGERING,
    STUMBLE,
    SURROUNDED,
    Condition,
)
from floorwatch_alerts.names import TYPES
from floorwatch_common.site import Grades
from floorwatch_common.v1.incident_pb2 import (
    INCIDENT_TYPE_COLLAPSE,
    INCIDENT_TYPE_DISTRESS,
    INCIDENT_TYPE_FALL,
    INCIDENT_TYPE_PERSON_DOWN,
    SEVERITY_CRITICAL,
    SEVERITY_NOTICE,
    SEVERITY_WARNING,
    IncidentType,
    Severity,
)

TOLD_BY = {"fall": (FALL, STUMBLE), "collapse": (COLLAPSE, SLUMP)}


@dataclass(frozen=True)
class Grade:
    severity: Severity
    type: IncidentType
    rule: str


def grade(
    seen: Condition, in_danger: bool, now_s: float, after: Grades, off: Collection[str] = ()
) -> Grade | None:
    """With the types in `off` left out. A fall that is not watched for is still someone down."""
    if off:
        seen = seen.without(each for name in off for each in TOLD_BY.get(name, ()))
    graded = _by_the_table(seen, in_danger, now_s, after)
    return None if graded and TYPES[graded.type] in off else graded


def _by_the_table(seen: Condition, in_danger: bool, now_s: float, after: Grades) -> Grade | None:
    """The first rule that applies. Each duration is minus infinity unless its behaviour holds."""
    down = seen.has(*ON_FLOOR)
    down_s = now_s - seen.landed_s
    slumped_s = now_s - seen.since_s(SLUMP)
    still_s = now_s - seen.since_s(MOTIONLESS)
    clutching_s = seen.last_seen_s(CLUTCHING_CHEST) - seen.since_s(CLUTCHING_CHEST)
    kind = _type(seen)

    if seen.has(CONVULSING):
        return Grade(SEVERITY_CRITICAL, kind, "convulsing")
    if went_down_after_clutching(seen, after):
        return Grade(SEVERITY_CRITICAL, kind, "down after clutching the chest")
    if down and in_danger:
        return Grade(SEVERITY_CRITICAL, kind, "down in a dangerous zone")
    if seen.has(SURROUNDED) and (down or seen.has(SLUMP)):
        return Grade(SEVERITY_CRITICAL, kind, "people have gathered round them")
    if (down or slumped_s >= after.slumped_critical_s) and still_s >= after.motionless_critical_s:
        return Grade(SEVERITY_CRITICAL, kind, f"motionless for {after.motionless_critical_s:g} s")
    if down_s >= after.down_critical_s:
        return Grade(SEVERITY_CRITICAL, kind, f"down for {after.down_critical_s:g} s")

    if seen.has(FALL, COLLAPSE):
        return Grade(SEVERITY_WARNING, kind, "landed on the floor")
    if seen.has(SLUMP):
        return Grade(SEVERITY_WARNING, kind, "slumped in a seat")
    if down_s >= after.down_warning_s:
        rule = f"on the floor for {after.down_warning_s:g} s with no fall seen"
        return Grade(SEVERITY_WARNING, kind, rule)
    if seen.has(LYING_ON_SEAT) and still_s >= after.lying_on_seat_warning_s:
        rule = f"lying motionless on a seat for {after.lying_on_seat_warning_s:g} s"
        return Grade(SEVERITY_WARNING, INCIDENT_TYPE_PERSON_DOWN, rule)
    if clutching_s >= after.clutching_warning_s:
        rule = f"clutching the chest for {after.clutching_warning_s:g} s"
        return Grade(SEVERITY_WARNING, kind, rule)
    if seen.has(SURROUNDED) and seen.has(LYING_ON_SEAT, CLUTCHING_CHEST):
        kind = INCIDENT_TYPE_PERSON_DOWN if seen.has(LYING_ON_SEAT) else kind
        return Grade(SEVERITY_WARNING, kind, "people have gathered round them")

    if seen.has(STUMBLE):
        return Grade(SEVERITY_NOTICE, INCIDENT_TYPE_FALL, "stumbled and was straight up again")
    if seen.has(STAGGERING):
        return Grade(SEVERITY_NOTICE, INCIDENT_TYPE_DISTRESS, "staggering")
    return None


def went_down_after_clutching(seen: Condition, after: Grades) -> bool:
    return seen.landed_s - seen.last_seen_s(CLUTCHING_CHEST) <= after.after_clutching_s


def _type(seen: Condition) -> IncidentType:
    if seen.has(FALL):
        return INCIDENT_TYPE_FALL
    if seen.has(COLLAPSE, SLUMP):
        return INCIDENT_TYPE_COLLAPSE
    return INCIDENT_TYPE_PERSON_DOWN if seen.has(DOWN) else INCIDENT_TYPE_DISTRESS
