"""Users, tokens and the audit log."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from typing_extensions import TypedDict

from floorwatch_alerts.access import Admin, TheRoom, Viewer
from floorwatch_alerts.accounts import Role, token_id
from floorwatch_alerts.routes.shapes import Given, Items, Json, Limit, Name, Page, Password, Words

router = APIRouter(tags=["access"])


class User(TypedDict):
    name: str
    role: Role


class Token(User):
    id: str
    created_s: float


class NewToken(Token):
    token: str


class AuditEntry(TypedDict):
    id: int
    time_s: float
    actor: str
    action: str
    incident_id: str | None
    camera_id: str | None
    detail: str


class Holder(Given):
    name: Name
    role: Role


class NewUser(Holder):
    password: Password


class UserChange(Given):
    role: Role | None = None
    password: Password | None = None


class AuditFilters(Given):
    incident_id: Words | None = None
    actor: Words | None = None
    action: Words | None = None
    limit: Limit = 50
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,18}$")


@router.get("/users", response_model=Items[User])
def list_users(_: Admin, room: TheRoom) -> Json:
    return {"items": room.accounts.users()}


@router.get("/operators", response_model=Items[User])
def list_operators(_: Viewer, room: TheRoom) -> Json:
    """The users who can act on an alarm."""
    return {"items": [user for user in room.accounts.users() if user["role"] != "viewer"]}


@router.post("/users", status_code=201)
def add_user(user: NewUser, caller: Admin, room: TheRoom) -> User:
    room.accounts.add_user(user.name, user.role, user.password)
    _close_setup(user.role, room)
    caller.did("added_user", detail=f"{user.name}, {user.role}")
    return {"name": user.name, "role": user.role}


@router.patch("/users/{name}")
def change_user(name: str, change: UserChange, caller: Admin, room: TheRoom) -> User:
    user = room.accounts.change_user(name, change.role, change.password)
    _close_setup(user.role, room)
    new_password = ", with a new password" if change.password else ""
    caller.did("changed_user", detail=f"{user.name}, {user.role}{new_password}")
    return {"name": user.name, "role": user.role}


@router.delete("/users/{name}", status_code=204)
def remove_user(name: str, caller: Admin, room: TheRoom) -> None:
    room.accounts.remove_user(name)
    caller.did("removed_user", detail=name)


@router.get("/tokens", response_model=Items[Token])
def list_tokens(_: Admin, room: TheRoom) -> Json:
    return {"items": room.accounts.tokens()}


@router.post("/tokens", status_code=201, response_model=NewToken)
def create_token(holder: Holder, caller: Admin, room: TheRoom) -> Json:
    """The token is shown this once."""
    token = room.accounts.create_token(holder.name, holder.role)
    caller.did("created_token", detail=f"{token_id(token)}, {holder.name}, {holder.role}")
    made = next(each for each in room.accounts.tokens() if each["id"] == token_id(token))
    return made | {"token": token}


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: str, caller: Admin, room: TheRoom) -> None:
    room.accounts.revoke_token(token_id)
    caller.did("revoked_token", detail=token_id)


@router.get("/audit", response_model=Page[AuditEntry])
def read_audit_log(filters: Annotated[AuditFilters, Query()], _: Admin, room: TheRoom) -> Json:
    """Newest first."""
    equal = filters.model_dump(exclude={"limit", "cursor"})
    after = int(filters.cursor) if filters.cursor else None
    found = room.audit.entries(filters.limit + 1, after, newest_first=True, **equal)
    page = found[: filters.limit]
    return {"items": page, "next_cursor": str(page[-1]["id"]) if len(found) > len(page) else None}


def _close_setup(role: Role, room: TheRoom) -> None:
    """The one-time link dies as soon as there is an admin, however they were made."""
    if role == "admin":
        room.setup_token = None
