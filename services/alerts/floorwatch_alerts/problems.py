"""Every error, as application/problem+json (RFC 9457)."""

import json
import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import DBAPIError
from starlette.exceptions import HTTPException

from floorwatch_alerts.database import cause_of
from floorwatch_common.errors import UserError

MEDIA_TYPE = "application/problem+json"
MAX_CAUSES = 5

log = logging.getLogger(__name__)

_FIELDS = {"type": "string", "title": "string", "status": "integer", "detail": "string"}
_SCHEMA = {
    "type": "object",
    "required": list(_FIELDS),
    "properties": {name: {"type": kind} for name, kind in _FIELDS.items()},
}
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "default": {"description": "A problem", "content": {MEDIA_TYPE: {"schema": _SCHEMA}}}
}


class Missing(UserError):
    status = 404


class Conflict(UserError):
    """It cannot be done as things now stand, often since somebody else was first."""

    status = 409


class StillDown(Conflict):
    kind = "urn:floorwatch:still-down"


def problem(
    status: int, detail: str, headers: Mapping[str, str] | None = None, kind: str = "about:blank"
) -> Response:
    body = {"type": kind, "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return Response(json.dumps(body), status, headers, media_type=MEDIA_TYPE)


def report_problems(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(UserError)
    async def mistaken(_: Request, error: UserError) -> Response:
        status, kind = getattr(error, "status", 422), getattr(error, "kind", "about:blank")
        return problem(status, str(error), kind=kind)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        causes = [f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()[:MAX_CAUSES]]
        return problem(422, "; ".join(causes))

    @app.exception_handler(DBAPIError)
    async def unusable(_: Request, error: DBAPIError) -> Response:
        log.warning("a request could not use the database: %s", cause_of(error))
        return problem(503, "The database cannot be used. The WebSocket still carries warnings.")

    @app.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> Response:
        return problem(500, "The server's log has the cause.")
