"""Reading incidents."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import AwareDatetime, Field

from floorwatch_alerts.access import TheRoom, Viewer
from floorwatch_alerts.json import as_json, iso
from floorwatch_alerts.ledger import Ledger
from floorwatch_alerts.lifecycle import State
from floorwatch_alerts.names import (
    OUTCOMES,
    SEVERITIES,
    TYPES,
    OutcomeName,
    SeverityName,
    TypeName,
    number_of,
)
from floorwatch_alerts.problems import Missing
from floorwatch_alerts.routes import shapes
from floorwatch_alerts.routes.shapes import NUMBER, Given, Items, Json, Limit, Page
from floorwatch_alerts.routes.users import AuditEntry
from floorwatch_alerts.search import Search, position
from floorwatch_common.v1.incident_pb2 import Incident

CSV_BATCH = 500
CSV_COLUMNS = (
    *("id", "start_time", "raised_time", "end_time", "type", "severity", "signs", "camera_id"),
    *("place", "state", "outcome", "drill", "acknowledged_by", "answered_after_s", "assignee"),
    *("resolved_by", "resolved_time", "reasons", "notes"),
)

_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+@-])")

router = APIRouter(tags=["incidents"])


class Filters(Given):
    open: bool | None = None
    """True for those that have not ended."""
    camera_id: str | None = None
    type: TypeName | None = None
    severity: SeverityName | None = None
    state: State | None = None
    outcome: OutcomeName | None = None
    drill: bool | None = None
    since: AwareDatetime | None = None
    """Started at or after: ISO 8601 with an offset, or Unix time."""
    until: AwareDatetime | None = None
    """Started before."""

    def search(self) -> Search:
        return Search(
            **self.model_dump(include={"open", "camera_id", "state", "drill"}),
            type=number_of(self.type, TYPES),
            severity=number_of(self.severity, SEVERITIES),
            outcome=number_of(self.outcome, OUTCOMES),
            since_s=self.since.timestamp() if self.since else None,
            until_s=self.until.timestamp() if self.until else None,
        )


class PageFilters(Filters):
    limit: Limit = 50
    cursor: str | None = Field(None, pattern=rf"^{NUMBER}_[\w-]+$")
    """The next_cursor of the page before."""


@router.get("/incidents", response_model=Page[shapes.Incident])
def list_incidents(filters: Annotated[PageFilters, Query()], _: Viewer, room: TheRoom) -> Json:
    """Newest first."""
    search = filters.search()
    if filters.cursor:
        start_s, _underscore, incident_id = filters.cursor.partition("_")
        search = replace(search, before=(float(start_s), incident_id))
    found = room.ledger.find(search, filters.limit + 1)
    page = found[: filters.limit]
    cursor = f"{page[-1].start_s!r}_{page[-1].id}" if len(found) > len(page) else None
    return {"items": [as_json(incident) for incident in page], "next_cursor": cursor}


@router.get("/incidents.csv", **shapes.gives_file("text/csv"))
def export_incidents(
    filters: Annotated[Filters, Query()], caller: Viewer, room: TheRoom
) -> Response:
    """All that match, newest first."""
    caller.did("exported_history", detail=filters.model_dump_json(exclude_none=True))
    rows = _csv(room.ledger, filters.search())
    return StreamingResponse(
        rows, headers=shapes.attachment("incidents.csv"), media_type="text/csv"
    )


@router.get("/incidents/{incident_id}", response_model=shapes.Incident)
def get_incident(incident_id: str, _: Viewer, room: TheRoom) -> Json:
    return as_json(existing(incident_id, room))


@router.get("/incidents/{incident_id}/snapshot", **shapes.gives_file("image/jpeg"))
def get_snapshot(incident_id: str, caller: Viewer, room: TheRoom) -> Response:
    if not (jpeg := room.snapshot(incident_id)):
        raise Missing("There is no snapshot of an incident with that id.")
    caller.watched("snapshot", incident_id)
    return Response(jpeg, media_type="image/jpeg")


@router.get("/incidents/{incident_id}/timeline", response_model=Items[AuditEntry])
def get_timeline(incident_id: str, _: Viewer, room: TheRoom) -> Json:
    """The incident's entries in the audit log, oldest first."""
    return {"items": room.timeline(existing(incident_id, room).id)}


def existing(incident_id: str, room: TheRoom) -> Incident:
    if not (incident := room.incident(incident_id)):
        raise Missing("There is no incident with that id.")
    return incident


def _csv(ledger: Ledger, search: Search) -> Iterator[str]:
    yield "\ufeff" + ",".join(CSV_COLUMNS) + "\r\n"  # The mark tells Excel that it is UTF-8.
    while batch := ledger.find(search, CSV_BATCH):
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_row, batch))
        yield text.getvalue()
        search = replace(search, before=position(batch[-1]))


def _row(incident: Incident) -> list[object]:
    form = as_json(incident)
    form["resolved_time"] = iso(form.get("resolved_s"))
    form["notes"] = [f"{note.by}: {note.text}" for note in incident.handling.notes]
    return [_cell(form.get(column)) for column in CSV_COLUMNS]


def _cell(value: object) -> object:
    """A spreadsheet runs text that begins like a formula, also after a ; that it splits at."""
    text = " | ".join(value) if isinstance(value, list) else value
    return _FORMULA.sub(r"\1'", text) if isinstance(text, str) else text
