"""Logins that hold while the database is away, so that operators can still answer alarms."""

from collections.abc import Callable

from sqlalchemy import Engine, select
from sqlalchemy.exc import DBAPIError

from floorwatch_alerts.accounts import IDLE_S, Account, Accounts, digest
from floorwatch_alerts.tables import sessions, tokens, users


class RememberedAccounts(Accounts):
    """The database is asked first. `refresh` it often: a login ended since then holds too."""

    def __init__(self, engine: Engine, clock: Callable[[], float]) -> None:
        super().__init__(engine, clock)
        self.refresh()

    def refresh(self) -> None:
        columns = sessions.c.digest, users.c.name, users.c.role, sessions.c.used_s
        in_use = sessions.c.used_s > self._clock() - IDLE_S
        logged_in = self._rows(select(*columns).join_from(sessions, users).where(in_use))
        self._sessions = {row.pop("digest"): Account(**row) for row in logged_in}
        self._tokens = {row["digest"]: Account.of_token(row) for row in self._rows(select(tokens))}

    def with_session(self, secret: str) -> Account | None:
        return _asking(super().with_session, self._sessions, secret)

    def with_token(self, token: str) -> Account | None:
        return _asking(super().with_token, self._tokens, token)


def _asking(
    database: Callable[[str], Account | None], remembered: dict[str, Account], secret: str
) -> Account | None:
    """An unknown one may be newer than the memory, so it is an error and not a refusal."""
    try:
        return database(secret)
    except DBAPIError:
        if account := remembered.get(digest(secret)):
            return account
        raise
