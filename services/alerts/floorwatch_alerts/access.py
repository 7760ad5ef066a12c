"""Who is calling, and whether they may. A route takes a Viewer, an Operator or an Admin."""

import asyncio
import hmac
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import Depends, HTTPException, Security, WebSocket
from fastapi.openapi.models import HTTPBearer
from fastapi.security.base import SecurityBase
from sqlalchemy.exc import DBAPIError
from starlette.requests import HTTPConnection

from floorwatch_alerts.accounts import ROLES, Account, Role
from floorwatch_alerts.audit import Entry
from floorwatch_alerts.room import Room

SUBPROTOCOL = "bearer"  # Browsers set no headers on a WebSocket: they offer this, then the token.
OWNER = Account("token:owner", "admin")
RENEW_S = 600
RECHECK_S = 2.0
NO_LOGIN = "Log in, or send the header `Authorization: Bearer TOKEN`."


async def _room(connection: HTTPConnection) -> Room:
    room: Room = connection.app.state.room
    return room


TheRoom = Annotated[Room, Depends(_room)]


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role
    session: str | None  # None for a token.
    _room: Room
    _holds: Callable[[], bool]

    def did(
        self,
        action: str,
        incident_id: str | None = None,
        camera_id: str | None = None,
        detail: str = "",
    ) -> None:
        self._room.audit.add(
            Entry(self._room.clock(), self.name, action, incident_id, camera_id, detail)
        )

    def watched(
        self, what: str, incident_id: str | None = None, camera_id: str | None = None
    ) -> None:
        self._room.audit.add_viewing(
            Entry(self._room.clock(), self.name, "watched", incident_id, camera_id, what)
        )

    async def lapse(self) -> None:
        """Returns when the login has ended. A database in trouble ends nobody's."""
        while True:
            await asyncio.sleep(RECHECK_S)
            with suppress(DBAPIError):
                if not await asyncio.to_thread(self._holds):
                    return


class _Needs(SecurityBase):
    """As a security scheme, so that OpenAPI says which role a route needs."""

    model = HTTPBearer(description="A token. A browser may log in and use its cookie instead.")
    scheme_name = "bearer"

    def __init__(self, role: Role) -> None:
        self._roles = ROLES[ROLES.index(role) :]

    def __call__(self, connection: HTTPConnection, room: TheRoom) -> Caller:
        tokens = _tokens(connection)
        session = None if tokens else connection.cookies.get(room.cookie_name)
        identify = partial(_account, room, tokens, session)
        if not (account := identify()):
            raise HTTPException(401, NO_LOGIN, {"WWW-Authenticate": "Bearer"})
        if session:
            _refuse_forgery(connection, room, session)
        if not self._allows(account):
            needed = f"This needs the role {self._roles[0]}; yours is {account.role}."
            raise HTTPException(403, needed)
        return Caller(account.name, account.role, session, room, lambda: self._allows(identify()))

    def _allows(self, account: Account | None) -> bool:
        return account is not None and account.role in self._roles


Viewer = Annotated[Caller, Security(_Needs("viewer"), scopes=["viewer"])]
Operator = Annotated[Caller, Security(_Needs("operator"), scopes=["operator"])]
Admin = Annotated[Caller, Security(_Needs("admin"), scopes=["admin"])]


async def accept(websocket: WebSocket) -> None:
    await websocket.accept(SUBPROTOCOL if SUBPROTOCOL in websocket.scope["subprotocols"] else None)


def csrf_token(session: str) -> str:
    return hmac.digest(session.encode(), b"csrf", "sha256").hex()


def refuse_other_origins(connection: HTTPConnection, room: Room) -> None:
    """A page from anywhere else, even another port of this machine, cannot use the cookie."""
    origin = connection.headers.get("origin")
    scheme = "https" if connection.url.is_secure else "http"
    if origin not in (None, room.public_url, f"{scheme}://{connection.headers.get('host')}"):
        hint = "Behind a proxy, start floorwatch with --url."
        raise HTTPException(403, f"This request comes from another site's page. {hint}")


def same(shown: str, secret: str) -> bool:
    return hmac.compare_digest(shown.encode(errors="replace"), secret.encode())


def _refuse_forgery(connection: HTTPConnection, room: Room, session: str) -> None:
    refuse_other_origins(connection, room)
    only_reads = connection.scope.get("method", "GET") in ("GET", "HEAD")
    if not (only_reads or same(connection.headers.get("x-csrf-token", ""), csrf_token(session))):
        raise HTTPException(403, "Send the csrf_token of /api/v1/session as X-CSRF-Token.")


def _tokens(connection: HTTPConnection) -> list[str]:
    scheme, _, credentials = connection.headers.get("authorization", "").partition(" ")
    shown = [credentials.strip()] if scheme.lower() == "bearer" else []
    if connection.scope["type"] == "websocket":
        shown += connection.query_params.getlist("token")[:1]
        if SUBPROTOCOL in (offered := connection.scope["subprotocols"]):
            shown += [each for each in offered if each != SUBPROTOCOL][:1]
    return shown


def _account(room: Room, tokens: list[str], session: str | None) -> Account | None:
    if not session:
        if any(same(token, room.owner_token) for token in tokens):
            return OWNER
        return next(filter(None, map(room.accounts.with_token, tokens)), None)
    account = room.accounts.with_session(session)
    if account and room.clock() - (account.used_s or 0) > RENEW_S and not room.writer.failure:
        room.writer.write(partial(room.accounts.renew_session, session))
    return account
