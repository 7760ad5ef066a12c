"""Which incidents to list, and in what order: the same in SQL and for those not yet stored."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, get_args

from sqlalchemy import Select, select, tuple_

from floorwatch_alerts.lifecycle import State, is_alarm, is_open, state
from floorwatch_alerts.tables import IS_OPEN, IS_QUEUED, incidents
from floorwatch_common.incident_types import is_conduct
from floorwatch_common.v1.incident_pb2 import SEVERITY_CRITICAL, Incident

STATES: tuple[State, ...] = get_args(State)  # The database holds the index, so only append.


def position(incident: Incident) -> tuple[float, str]:
    """History is in this order. It never changes, so paging skips and repeats nothing."""
    return incident.start_s, incident.id


def queue_rank(incident: Incident) -> int | None:
    """Those still down come first, then the higher grade. None is not in the queue."""
    if not is_alarm(incident) or state(incident) in ("shelved", "resolved"):
        return None
    if incident.fault or (is_conduct(incident) and incident.severity < SEVERITY_CRITICAL):
        # These never go before someone who is down.
        return 2 if is_open(incident) else 3
    return SEVERITY_CRITICAL - incident.severity + (0 if is_open(incident) else 2)


def row_of(incident: Incident) -> dict[str, Any]:
    derived = {
        "end_s": None if is_open(incident) else incident.end_s,
        "state": STATES.index(state(incident)),
        "outcome": incident.handling.outcome,
        "queue_rank": queue_rank(incident),
        "message": incident.SerializeToString(),
    }
    names = (column.name for column in incidents.c)
    return {name: getattr(incident, name) for name in names if name not in derived} | derived


@dataclass(frozen=True)
class Search:
    """History, newest first. None lets all through."""

    open: bool | None = None
    camera_id: str | None = None
    type: int | None = None
    severity: int | None = None
    min_severity: int | None = None
    state: State | None = None
    outcome: int | None = None
    drill: bool | None = None
    since_s: float | None = None
    until_s: float | None = None
    before: tuple[float, str] | None = None

    def matches(self, incident: Incident) -> bool:
        row = row_of(incident)
        return (
            self.open in (None, is_open(incident))
            and (self.before is None or position(incident) < self.before)
            and all(test(row[name], value) for name, test, value in self._tests())
        )

    def in_order(self, found: Iterable[Incident]) -> list[Incident]:
        return sorted(found, key=position, reverse=True)

    def statement(self) -> Select[Any]:
        wanted = [test(incidents.c[name], value) for name, test, value in self._tests()]
        if self.open is not None:
            wanted.append(IS_OPEN if self.open else incidents.c.end_s.is_not(None))
        if self.before is not None:
            wanted.append(tuple_(incidents.c.start_s, incidents.c.id) < self.before)
        newest_first = incidents.c.start_s.desc(), incidents.c.id.desc()
        return select(incidents.c.message).where(*wanted).order_by(*newest_first)

    def _tests(self) -> list[tuple[str, Callable[[Any, Any], Any], object]]:
        tests = [
            ("camera_id", operator.eq, self.camera_id),
            ("type", operator.eq, self.type),
            ("severity", operator.eq, self.severity),
            ("severity", operator.ge, self.min_severity),
            ("state", operator.eq, self.state and STATES.index(self.state)),
            ("outcome", operator.eq, self.outcome),
            ("drill", operator.eq, self.drill),
            ("start_s", operator.ge, self.since_s),
            ("start_s", operator.lt, self.until_s),
        ]
        return [(name, test, value) for name, test, value in tests if value is not None]


@dataclass(frozen=True)
class Queue:
    """The alarms that want an operator, by rank and then oldest first."""

    after: tuple[int, float, str] = (-1, 0, "")

    def matches(self, incident: Incident) -> bool:
        return queue_rank(incident) is not None and self._place(incident) > self.after

    def in_order(self, found: Iterable[Incident]) -> list[Incident]:
        return sorted(found, key=self._place)

    def statement(self) -> Select[Any]:
        order = incidents.c.queue_rank, incidents.c.start_s, incidents.c.id
        later = tuple_(*order) > self.after
        return select(incidents.c.message).where(IS_QUEUED, later).order_by(*order)

    def _place(self, incident: Incident) -> tuple[int, float, str]:
        return queue_rank(incident) or 0, *position(incident)
