"""The HTTP and WebSocket API."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response, WebSocket
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from floorwatch_alerts.access import SUBPROTOCOL, shows_token
from floorwatch_alerts.feed import Feed, Listener
from floorwatch_alerts.json import as_json
from floorwatch_alerts.ledger import Ledger
from floorwatch_alerts.problems import problem, report_problems
from floorwatch_alerts.store import Position, Search
from floorwatch_common.v1.incident_pb2 import IncidentType, Severity

NO_TOKEN = 401, "Send the header `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"}
TRY_AGAIN_LATER = 1013  # The WebSocket close code.
CLOSE_WAIT_S = 1.0


class Filters(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    open: bool | None = None
    """True for those that have not ended."""
    camera_id: str | None = None
    type: Literal["fall", "collapse", "person_down", "distress"] | None = None
    severity: Literal["notice", "warning", "critical"] | None = None
    since: AwareDatetime | None = None
    """Started at or after: ISO 8601 with an offset, or Unix time."""
    until: AwareDatetime | None = None
    """Started before."""
    limit: int = Field(50, ge=1, le=500)
    cursor: str | None = Field(None, pattern=r"^-?[0-9]+(\.[0-9]+)?(e-?[0-9]+)?_[\w-]+$")
    """The next_cursor of the page before."""

    def search(self) -> Search:
        return Search(
            open=self.open,
            camera_id=self.camera_id,
            type=IncidentType.Value(f"INCIDENT_TYPE_{self.type.upper()}") if self.type else None,
            severity=Severity.Value(f"SEVERITY_{self.severity.upper()}") if self.severity else None,
            since_s=self.since.timestamp() if self.since else None,
            until_s=self.until.timestamp() if self.until else None,
            before=_position(self.cursor) if self.cursor else None,
        )


def _position(cursor: str) -> Position:
    start_s, _, incident_id = cursor.partition("_")
    return float(start_s), incident_id


def build_app(ledger: Ledger, feed: Feed, token: str, healthy: Callable[[], bool]) -> FastAPI:
    app = FastAPI(title="floorwatch", version="1", openapi_url=None)
    report_problems(app)

    async def require_token(request: Request) -> None:
        if not shows_token(request, token):
            raise HTTPException(*NO_TOKEN)

    documented = Depends(HTTPBearer(auto_error=False))
    private = APIRouter(dependencies=[documented, Depends(require_token)])
    private.include_router(_incident_routes(ledger))

    @private.get("/metrics", response_class=Response)
    def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @private.get("/api/v1/openapi.json", include_in_schema=False)
    def openapi() -> dict[str, Any]:
        return app.openapi()

    @app.get("/healthz")
    def health() -> dict[str, str]:
        if not healthy():
            raise HTTPException(503, "Not watching as it should. The log has the cause.")
        return {"status": "ok"}

    @app.websocket("/api/v1/ws")
    async def changes(websocket: WebSocket) -> None:
        if not shows_token(websocket, token):
            await websocket.send_denial_response(problem(*NO_TOKEN))
            return
        with feed.listen() as listener:
            await _stream(websocket, listener)

    app.include_router(private)
    return app


def _incident_routes(ledger: Ledger) -> APIRouter:
    routes = APIRouter(prefix="/api/v1/incidents")

    @routes.get("")
    def list_incidents(filters: Annotated[Filters, Query()]) -> dict[str, Any]:
        """Newest first."""
        found = ledger.find(filters.search(), filters.limit + 1)
        page = found[: filters.limit]
        cursor = f"{page[-1].start_s!r}_{page[-1].id}" if len(found) > len(page) else None
        return {"items": [as_json(incident) for incident in page], "next_cursor": cursor}

    @routes.get("/{incident_id}")
    def get_incident(incident_id: str) -> dict[str, Any]:
        if not (incident := ledger.incident(incident_id)):
            raise HTTPException(404, "There is no incident with that id.")
        return as_json(incident)

    @routes.get("/{incident_id}/snapshot", response_class=Response)
    def get_snapshot(incident_id: str) -> Response:
        if not (jpeg := ledger.snapshot(incident_id)):
            raise HTTPException(404, "There is no snapshot of an incident with that id.")
        return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "no-store"})

    return routes


async def _stream(websocket: WebSocket, listener: Listener) -> None:
    async def send() -> None:
        while True:
            await websocket.send_text(await listener.unread.get())

    async def await_leaving() -> None:
        while (await websocket.receive())["type"] != "websocket.disconnect":
            pass

    await websocket.accept(SUBPROTOCOL if SUBPROTOCOL in websocket.scope["subprotocols"] else None)
    jobs = [asyncio.create_task(j) for j in (send(), await_leaving(), listener.fell_behind.wait())]
    await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
    for job in jobs:
        job.cancel()
    await asyncio.gather(*jobs, return_exceptions=True)
    if listener.fell_behind.is_set():
        with suppress(TimeoutError, RuntimeError):  # It is not reading, or has just left.
            await asyncio.wait_for(websocket.close(TRY_AGAIN_LATER, "too slow"), CLOSE_WAIT_S)
