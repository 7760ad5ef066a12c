"""Logging in and out."""

from threading import Lock

from fastapi import APIRouter, HTTPException, Request, Response
from typing_extensions import TypedDict

from floorwatch_alerts.access import TheRoom, Viewer, csrf_token, refuse_other_origins, same
from floorwatch_alerts.accounts import Account, Role, folded
from floorwatch_alerts.audit import SYSTEM, Entry
from floorwatch_alerts.room import Room
from floorwatch_alerts.routes.shapes import Given, Name, Password

COOKIE_S = 400 * 86_400  # The most that browsers allow. The server decides when it lapses.

router = APIRouter(tags=["login"])
_first_admin = Lock()


class Login(Given):
    name: Name
    password: Password


class FirstAdmin(Login):
    token: Password
    """The end of the link that floorwatch printed."""


class NewPassword(Given):
    current: Password
    password: Password


class Session(TypedDict):
    name: str
    role: Role
    csrf_token: str | None


@router.post("/session")
def log_in(login: Login, request: Request, response: Response, room: TheRoom) -> Session:
    refuse_other_origins(request, room)
    return _open(_verified(login.name, login.password, request, room), request, response, room)


@router.get("/session")
async def who_am_i(caller: Viewer) -> Session:
    token = caller.session and csrf_token(caller.session)
    return {"name": caller.name, "role": caller.role, "csrf_token": token}


@router.delete("/session", status_code=204)
def log_out(caller: Viewer, response: Response, room: TheRoom) -> None:
    if caller.session:
        room.accounts.close_session(caller.session)
        response.delete_cookie(room.cookie_name)
        caller.did("logged_out")


@router.put("/session/password")
def change_password(
    new: NewPassword, caller: Viewer, request: Request, response: Response, room: TheRoom
) -> Session:
    """It ends the user's other sessions."""
    _verified(caller.name, new.current, request, room, refusal=422)
    account = room.accounts.change_user(caller.name, None, new.password)
    caller.did("changed_password")
    return _open(account, request, response, room)


@router.get("/setup")
def needs_first_admin(room: TheRoom) -> dict[str, bool]:
    return {"needed": room.setup_token is not None}


@router.post("/setup")
def make_first_admin(
    first: FirstAdmin, request: Request, response: Response, room: TheRoom
) -> Session:
    refuse_other_origins(request, room)
    with _first_admin:
        if not room.setup_token or not same(first.token, room.setup_token):
            raise HTTPException(403, "This link has been used, or floorwatch has restarted since.")
        room.accounts.add_user(first.name, "admin", first.password)
        room.setup_token = None
    room.audit.add(Entry(room.clock(), first.name, "added_user", detail=f"{first.name}, admin"))
    return _open(Account(first.name, "admin"), request, response, room)


def _verified(
    name: str, password: str, request: Request, room: Room, refusal: int = 401
) -> Account:
    with room.throttle.attempt(_address(request), folded(name)):
        if account := room.accounts.with_password(name, password):
            return account
        # What is no user's name may be a password, typed in the wrong box.
        known = [
            user["name"] for user in room.accounts.users() if folded(user["name"]) == folded(name)
        ]
        detail = f"{''.join(known) or 'an unknown name'}, from {_address(request)}"
        room.audit.add(Entry(room.clock(), SYSTEM, "refused_login", detail=detail))
        raise HTTPException(refusal, "The name or the password is wrong.")


def _open(account: Account, request: Request, response: Response, room: Room) -> Session:
    secret = room.accounts.open_session(account.name)
    is_https = request.url.is_secure or request.headers.get("origin", "").startswith("https://")
    response.set_cookie(room.cookie_name, secret, COOKIE_S, secure=is_https, httponly=True)
    room.audit.add(Entry(room.clock(), account.name, "logged_in", detail=_address(request)))
    return {"name": account.name, "role": account.role, "csrf_token": csrf_token(secret)}


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
