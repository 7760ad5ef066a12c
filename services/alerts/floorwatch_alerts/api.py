"""The HTTP and WebSocket API."""

from collections.abc import Callable
from typing import Any

from fastapi import FastAPI, HTTPException, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from floorwatch_alerts.access import Viewer
from floorwatch_alerts.guard import Guard
from floorwatch_alerts.problems import DOCUMENTED, report_problems
from floorwatch_alerts.room import Room
from floorwatch_alerts.routes import (
    calibration,
    cameras,
    dashboard,
    handling,
    history,
    maps,
    session,
    shapes,
    shift,
    site,
    stream,
    users,
)

SET_UP = site, cameras, calibration
ROUTES = session, users, history, handling, stream, shift, dashboard, maps, *SET_UP


def build_app(room: Room, healthy: Callable[[], bool]) -> FastAPI:
    app = FastAPI(title="floorwatch", version="1", openapi_url=None, responses=DOCUMENTED)
    app.state.room = room
    app.add_middleware(Guard)
    report_problems(app)
    for module in ROUTES:
        app.include_router(module.router, prefix="/api/v1")

    @app.get("/metrics", response_class=Response)
    def metrics(_: Viewer) -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/api/v1/openapi.json", include_in_schema=False)
    def openapi(_: Viewer) -> dict[str, Any]:
        described = app.openapi()
        described["components"]["schemas"].update(shapes.settings_schemas())
        return described

    @app.get("/healthz")
    def health() -> dict[str, str]:
        if not healthy():
            raise HTTPException(503, "Not watching as it should. The log has the cause.")
        return {"status": "ok"}

    return app
