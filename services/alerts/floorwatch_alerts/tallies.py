"""Running sums of incidents and people, so that a year costs the dashboard no more than a week."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import inf

from sqlalchemy import ColumnElement, Connection, func, select, text, union_all

from floorwatch_alerts.lifecycle import is_alarm
from floorwatch_alerts.names import OUTCOMES, SEVERITIES, TYPES
from floorwatch_alerts.tables import incidents, tallies
from floorwatch_common.v1.incident_pb2 import OUTCOME_FALSE, Incident

HOUR_S = 3600
SPANS_H = (24 * 16, 24, 1)  # Each divides the one before.
ANSWER_BINS_S = (5, 10, 20, 30, 60, 120, 300, inf)
SEPARATOR = "\x1f"  # Between a camera and a place.

Amounts = Mapping[tuple[str, str, int], float]  # By facet, name and hour since 1970.

_ADD = text(
    "INSERT INTO tallies (facet, span_h, start_h, name, total)"
    " VALUES (:facet, :span_h, :start_h, :name, :total)"
    " ON CONFLICT (facet, span_h, start_h, name)"
    " DO UPDATE SET total = tallies.total + excluded.total"
)


def amounts_of(added: Iterable[Incident], removed: Iterable[Incident] = ()) -> Amounts:
    amounts: dict[tuple[str, str, int], float] = defaultdict(float)
    for sign, group in [(1, added), (-1, removed)]:
        for incident in group:
            hour = int(incident.start_s // HOUR_S)
            for facet, name, amount in _facets(incident):
                amounts[facet, name, hour] += sign * amount
    return amounts


def _facets(incident: Incident) -> Iterator[tuple[str, str, float]]:
    handling = incident.handling
    if handling.outcome:
        yield "outcome", OUTCOMES[handling.outcome], 1
    if incident.drill:
        return
    yield "type", TYPES[incident.type], 1
    yield "severity", SEVERITIES[incident.severity], 1
    if is_alarm(incident) and not incident.fault:
        yield "place", f"{incident.camera_id}{SEPARATOR}{incident.place}", 1
        if handling.outcome == OUTCOME_FALSE:
            yield "false", incident.camera_id, 1
    if handling.HasField("answered_after_s"):
        yield "answers", str(bisect_left(ANSWER_BINS_S, handling.answered_after_s)), 1
        yield "answered_after_s", "", handling.answered_after_s


def add(connection: Connection, amounts: Amounts) -> None:
    totals: dict[tuple[str, int, int, str], float] = defaultdict(float)
    for (facet, name, hour), amount in amounts.items():
        for span_h in SPANS_H:
            totals[facet, span_h, hour - hour % span_h, name] += amount
    rows = [
        {"facet": facet, "span_h": span_h, "start_h": start_h, "name": name, "total": total}
        for (facet, span_h, start_h, name), total in totals.items()
        if total
    ]
    if rows:
        connection.execute(_ADD, rows)


def count_stored(connection: Connection) -> None:
    """Tally incidents from before there were tallies."""
    messages = connection.scalars(select(incidents.c.message).execution_options(yield_per=1000))
    add(connection, amounts_of(map(Incident.FromString, messages)))


def sums(connection: Connection, facet: str, since_h: int, until_h: int) -> dict[str, float]:
    """The facet's total for each name."""
    parts = [
        select(tallies.c.name, tallies.c.total).where(*_within(facet, *block))
        for block in _blocks(since_h, until_h, SPANS_H)
    ]
    rows = union_all(*parts).subquery()
    totals = connection.execute(select(rows.c.name, func.sum(rows.c.total)).group_by(rows.c.name))
    return {name: total for name, total in totals if total}


def series(
    connection: Connection, facet: str, since_h: int, until_h: int, step_h: int
) -> dict[tuple[int, str], float]:
    """The facet's total for each step, counted from 0, and name."""
    step = ((tallies.c.start_h - since_h) // step_h).label("step")
    totals = select(step, tallies.c.name, func.sum(tallies.c.total))
    totals = totals.where(*_within(facet, 1, since_h, until_h)).group_by(step, tallies.c.name)
    return {(number, name): total for number, name, total in connection.execute(totals)}


def _within(facet: str, span_h: int, since_h: int, until_h: int) -> list[ColumnElement[bool]]:
    hours = tallies.c.start_h.between(since_h, until_h - 1)
    return [tallies.c.facet == facet, tallies.c.span_h == span_h, hours]


def _blocks(since_h: int, until_h: int, spans_h: tuple[int, ...]) -> Iterator[tuple[int, int, int]]:
    """The hours as runs of the longest spans that fit: span, first hour, hour after the last."""
    if since_h >= until_h:
        return
    span_h, shorter = spans_h[0], spans_h[1:]
    first_h = min(since_h + -since_h % span_h, until_h)
    last_h = max(until_h - until_h % span_h, first_h)
    yield span_h, first_h, last_h
    yield from _blocks(since_h, first_h, shorter)
    yield from _blocks(last_h, until_h, shorter)
