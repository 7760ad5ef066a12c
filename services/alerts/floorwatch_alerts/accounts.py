"""Users, their sessions, and the tokens of programs."""

import secrets
import time
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from threading import BoundedSemaphore
from typing import Any, Literal, Self, get_args

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import Connection, Engine, Select, delete, insert, select, update

from floorwatch_alerts.audit import SYSTEM
from floorwatch_alerts.database import writing
from floorwatch_alerts.problems import Conflict, Missing
from floorwatch_alerts.tables import sessions, tokens, users
from floorwatch_common.errors import UserError

Role = Literal["viewer", "operator", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)  # Each may do all that those before it may.
IDLE_S = 12 * 3600  # An open console is never idle.
MIN_PASSWORD = 10

_hasher = PasswordHasher(parallelism=1)  # Argon2id with 64 MiB, on one core.
_one_hash_at_a_time = BoundedSemaphore()  # The cameras need the cores more.


@dataclass(frozen=True)
class Account:
    name: str
    role: Role
    used_s: float | None = None  # When its session was last renewed.

    @classmethod
    def of_token(cls, row: dict[str, Any]) -> Self:
        return cls(f"token:{row['name']}", row["role"])


class Accounts:
    def __init__(self, engine: Engine, clock: Callable[[], float] = time.time) -> None:
        self._engine, self._clock = engine, clock

    def users(self) -> list[dict[str, Any]]:
        return self._rows(select(users.c.name, users.c.role).order_by(users.c.folded_name))

    def has_admin(self) -> bool:
        return any(user["role"] == "admin" for user in self.users())

    def add_user(self, name: str, role: Role, password: str) -> None:
        if folded(name) in (SYSTEM, ".", "..") or not name.isprintable() or set(name) & set(":/\\"):
            raise UserError(f"a user's name cannot be {SYSTEM} or a dot, or hold any of : / \\")
        row = {"name": name, "role": role, "password_hash": _hash(password)}
        with writing(self._engine) as connection:
            if connection.scalar(select(users.c.name).where(_named(name))):
                raise Conflict("There is already a user with that name.")
            connection.execute(insert(users), row | {"folded_name": folded(name)})

    def change_user(self, name: str, role: Role | None, password: str | None) -> Account:
        """A new password ends the user's sessions."""
        password_hash = None if password is None else _hash(password)
        with writing(self._engine) as connection:
            user = _user(connection, name, stays_admin=role in (None, "admin"))
            account = Account(user.name, role or user.role)
            row = {"role": account.role, "password_hash": password_hash or user.password_hash}
            connection.execute(update(users).where(_named(name)), row)
            if password_hash:
                connection.execute(delete(sessions).where(sessions.c.folded_name == folded(name)))
        return account

    def remove_user(self, name: str) -> None:
        with writing(self._engine) as connection:
            _user(connection, name, stays_admin=False)
            connection.execute(delete(users).where(_named(name)))

    def with_password(self, name: str, password: str) -> Account | None:
        """An unknown name takes as long as a wrong password."""
        found = self._rows(select(users).where(_named(name)))
        with _one_hash_at_a_time:
            if not found:
                _hasher.hash(password)
                return None
            try:
                _hasher.verify(found[0]["password_hash"], _as_typed_anywhere(password))
            except VerifyMismatchError:
                return None
        return Account(found[0]["name"], found[0]["role"])

    def open_session(self, name: str) -> str:
        secret, now_s = secrets.token_hex(32), self._clock()
        row = {"digest": digest(secret), "folded_name": folded(name), "used_s": now_s}
        with writing(self._engine) as connection:
            connection.execute(delete(sessions).where(sessions.c.used_s < now_s - IDLE_S))
            connection.execute(insert(sessions), row)
        return secret

    def with_session(self, secret: str) -> Account | None:
        in_use = sessions.c.digest == digest(secret), sessions.c.used_s > self._clock() - IDLE_S
        joined = select(users.c.name, users.c.role, sessions.c.used_s).join_from(sessions, users)
        return next((Account(**row) for row in self._rows(joined.where(*in_use))), None)

    def renew_session(self, secret: str, connection: Connection) -> None:
        same = sessions.c.digest == digest(secret)
        connection.execute(update(sessions).where(same), {"used_s": self._clock()})

    def close_session(self, secret: str) -> None:
        with writing(self._engine) as connection:
            connection.execute(delete(sessions).where(sessions.c.digest == digest(secret)))

    def tokens(self) -> list[dict[str, Any]]:
        shown = select(tokens.c.id, tokens.c.name, tokens.c.role, tokens.c.created_s)
        return self._rows(shown.order_by(tokens.c.created_s))

    def create_token(self, name: str, role: Role) -> str:
        token = secrets.token_hex(32)
        row = {"digest": digest(token), "id": token_id(token), "created_s": self._clock()}
        with writing(self._engine) as connection:
            connection.execute(insert(tokens), row | {"name": name or row["id"], "role": role})
        return token

    def with_token(self, token: str) -> Account | None:
        found = self._rows(select(tokens).where(tokens.c.digest == digest(token)))
        return next(map(Account.of_token, found), None)

    def revoke_token(self, id_: str) -> None:
        with writing(self._engine) as connection:
            if not connection.execute(delete(tokens).where(tokens.c.id == id_)).rowcount:
                raise Missing("There is no token with that id.")

    def _rows(self, statement: Select[*tuple[Any, ...]]) -> list[dict[str, Any]]:
        with self._engine.connect() as connection:
            return [dict(row) for row in connection.execute(statement).mappings()]


def folded(name: str) -> str:
    """Phones capitalise a name, and add a space after it."""
    return _as_typed_anywhere(name).casefold().strip()


def token_id(token: str) -> str:
    return digest(token)[:12]


def _named(name: str) -> Any:
    return users.c.folded_name == folded(name)


def _user(connection: Connection, name: str, stays_admin: bool) -> Any:
    if not (user := connection.execute(select(users).where(_named(name))).first()):
        raise Missing("There is no user with that name.")
    others = select(users.c.name).where(users.c.role == "admin", ~_named(name))
    if user.role == "admin" and not stays_admin and not connection.scalar(others):
        raise Conflict("This is the only admin; make another first.")
    return user


def _hash(password: str) -> str:
    if len(password) < MIN_PASSWORD:
        raise UserError(f"a password needs at least {MIN_PASSWORD} characters")
    with _one_hash_at_a_time:
        return _hasher.hash(_as_typed_anywhere(password))


def _as_typed_anywhere(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
