"""The dashboard: what has happened, where, and how fast it was answered."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Annotated, get_args

from fastapi import APIRouter, Query
from pydantic import AwareDatetime
from sqlalchemy import Connection
from typing_extensions import TypedDict

from floorwatch_alerts import tallies
from floorwatch_alerts.access import TheRoom, Viewer
from floorwatch_alerts.names import OutcomeName, SeverityName, TypeName
from floorwatch_alerts.room import Room
from floorwatch_alerts.routes.shapes import Given, Json
from floorwatch_alerts.tallies import ANSWER_BINS_S, HOUR_S
from floorwatch_common.errors import UserError

WEEK_H = 7 * 24
MAX_STEPS = 100
MAX_HOT_SPOTS = 20

router = APIRouter(tags=["dashboard"])
Sums = Callable[[str], dict[str, float]]


class Period(Given):
    since: AwareDatetime | None = None
    """By default, a week before `until`. Both are widened to whole hours."""
    until: AwareDatetime | None = None
    """By default, now."""


class Step(TypedDict):
    start_s: int
    notice: int
    warning: int
    critical: int
    mean_people: float


class HotSpot(TypedDict):
    camera_id: str
    place: str
    alarms: int


class FalseAlarms(TypedDict):
    camera_id: str
    alarms: int
    false: int


class Bin(TypedDict):
    up_to_s: float | None
    count: int


class Acknowledgement(TypedDict):
    count: int
    mean_s: float | None
    histogram: list[Bin]


class Density(TypedDict):
    camera_id: str
    people_now: int
    mean_people: float


class Uptime(TypedDict):
    camera_id: str
    up_s: float
    down_s: float


class Dashboard(TypedDict):
    since_s: int
    until_s: int
    step_s: int
    incidents: int
    alarms: int
    by_type: dict[str, int]
    by_severity: dict[str, int]
    by_outcome: dict[str, int]
    trend: list[Step]
    hot_spots: list[HotSpot]
    false_alarms: list[FalseAlarms]
    acknowledgement: Acknowledgement
    density: list[Density]
    uptime: list[Uptime]


@router.get("/dashboard", response_model=Dashboard)
def get_dashboard(period: Annotated[Period, Query()], _: Viewer, room: TheRoom) -> Json:
    """Drills count only under by_outcome."""
    until_h = math.ceil((period.until.timestamp() if period.until else room.clock()) / HOUR_S)
    since_h = int(period.since.timestamp() // HOUR_S) if period.since else until_h - WEEK_H
    if since_h >= until_h:
        raise UserError("since must be before until")
    hours = range(since_h, until_h, _step_h(until_h - since_h))
    room.writer.settle()
    with room.engine.connect() as connection:
        sums = partial(tallies.sums, connection, since_h=since_h, until_h=until_h)
        return {
            "since_s": since_h * HOUR_S,
            "until_s": until_h * HOUR_S,
            "step_s": hours.step * HOUR_S,
            **_counts(sums),
            "trend": _trend(connection, hours, room.clock()),
            **_places(sums),
            "acknowledgement": _acknowledgement(sums),
            "density": _density(sums, room),
            "uptime": _uptime(sums, room),
        }


def _step_h(length_h: int) -> int:
    usual = (step_h for step_h in (1, 6, 24) if length_h <= step_h * MAX_STEPS)
    return next(usual, WEEK_H * math.ceil(length_h / WEEK_H / MAX_STEPS))


def _counts(sums: Sums) -> Json:
    facets = {"type": TypeName, "severity": SeverityName, "outcome": OutcomeName}
    counts = {
        f"by_{f}": dict.fromkeys(get_args(names), 0.0) | sums(f) for f, names in facets.items()
    }
    incidents = sum(counts["by_severity"].values())
    return {"incidents": incidents, "alarms": incidents - counts["by_severity"]["notice"], **counts}


def _trend(connection: Connection, hours: range, now_s: float) -> list[Json]:
    grades = tallies.series(connection, "severity", hours.start, hours.stop, hours.step)
    person_s = tallies.series(connection, "site_person_s", hours.start, hours.stop, hours.step)
    steps = []
    for number, start_h in enumerate(hours):
        length_s = min(min(start_h + hours.step, hours.stop) * HOUR_S, now_s) - start_h * HOUR_S
        mean_people = round(person_s.get((number, ""), 0) / max(length_s, 1), 2)
        counts = {grade: grades.get((number, grade), 0) for grade in get_args(SeverityName)}
        steps.append({"start_s": start_h * HOUR_S, **counts, "mean_people": mean_people})
    return steps


def _places(sums: Sums) -> Json:
    spots, by_camera, false = [], Counter[str](), sums("false")
    for name, alarms in Counter(sums("place")).most_common():
        camera_id, _, place = name.partition(tallies.SEPARATOR)
        spots.append({"camera_id": camera_id, "place": place, "alarms": alarms})
        by_camera[camera_id] += int(alarms)
    worst_first = sorted(by_camera, key=lambda camera_id: -false.get(camera_id, 0))
    return {
        "hot_spots": spots[:MAX_HOT_SPOTS],
        "false_alarms": [
            {"camera_id": each, "alarms": by_camera[each], "false": false.get(each, 0)}
            for each in worst_first
        ],
    }


def _acknowledgement(sums: Sums) -> Json:
    answers = sums("answers")
    count = sum(answers.values())
    return {
        "count": count,
        "mean_s": round(sums("answered_after_s").get("", 0) / count, 1) if count else None,
        "histogram": [
            {"up_to_s": None if math.isinf(up_to_s) else up_to_s, "count": answers.get(str(n), 0)}
            for n, up_to_s in enumerate(ANSWER_BINS_S)
        ],
    }


def _uptime(sums: Sums, room: Room) -> list[Uptime]:
    up_s, down_s = sums("up_s"), sums("down_s")
    return [
        Uptime(camera_id=each, up_s=round(up_s.get(each, 0)), down_s=round(down_s.get(each, 0)))
        for each in (camera.id for camera in room.site.cameras)
    ]


def _density(sums: Sums, room: Room) -> list[Density]:
    person_s, watched_s = sums("person_s"), sums("watched_s")
    return [
        Density(
            camera_id=camera.id,
            people_now=len(room.presence.people(camera.id)),
            mean_people=round(person_s.get(camera.id, 0) / watched_s.get(camera.id, 1), 2),
        )
        for camera in room.site.cameras
    ]
