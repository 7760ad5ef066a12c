"""The desk as one of several replicas, on PostgreSQL and a shared journal."""

import hmac
import secrets
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import gettempdir
from threading import Event
from typing import Any, cast

from sqlalchemy.exc import SQLAlchemyError

from floorwatch_alerts import delivery, postgresql
from floorwatch_alerts.database import cause_of
from floorwatch_alerts.desk import Desk
from floorwatch_alerts.faults import Fault
from floorwatch_alerts.replicas.feed import SharedFeed
from floorwatch_alerts.replicas.integrators import Integrators
from floorwatch_alerts.replicas.logins import RememberedAccounts
from floorwatch_alerts.replicas.marks import read_mark, set_mark
from floorwatch_alerts.replicas.peers import Peers
from floorwatch_alerts.replicas.shared import Shared
from floorwatch_alerts.replicas.wire import SharedJournal, Wire
from floorwatch_alerts.timers import every
from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Silences

COOKIE = "floorwatch"
FOLLOW_S = 0.5  # The longest that another replica's edit of the site takes to get here.
LOGINS_S = 2.0
MARKS_S = 5.0


class Stopped(Exception):
    """It was told to stop before it had caught up with the others."""


class ReplicaDesk(Desk):
    """It brings its own delivery. Entering waits until it has read all that the others wrote."""

    def __init__(
        self, shared: Shared, wire: Wire, stop: Event, site: Site | None, **options: Any
    ) -> None:
        super().__init__(Path(gettempdir()), site, **options)
        self._shared, self._wire, self._stop = shared, wire, stop
        self._setup_token: str | None = hmac.digest(shared.key.encode(), b"setup", "sha256").hex()

    @property
    def setup_token(self) -> str | None:
        if self._setup_token and self.accounts.has_admin():  # Perhaps made through another.
            self._setup_token = None
        return self._setup_token

    @setup_token.setter
    def setup_token(self, token: str | None) -> None:
        self._setup_token = token

    def tick(self) -> None:
        super().tick()
        self._integrators.tick()

    def _open(self, opened: ExitStack) -> socket.socket:
        listener = opened.enter_context(self._exposure.listen_on(self._port))
        self.cookie_name = COOKIE
        self.owner_token = self._shared.owner_token or secrets.token_hex(32)
        self._set_urls(listener)  # A leader's first messages link to them.
        try:
            self._join(opened)
        except SQLAlchemyError as error:
            raise UserError(f"PostgreSQL: {cause_of(error)}") from None
        while not self._peers.election.has_caught_up:
            if self._stop.wait(0.05):
                raise Stopped
        self._peers.election.stands = True
        return listener

    def _join(self, opened: ExitStack) -> None:
        engine = opened.enter_context(postgresql.migrated(self._shared.database_url))
        offset = read_mark(engine, "offset")  # First, so that no line falls between the two.
        self._open_store(opened, engine, lambda: self._shared.key, self._seed)
        self.accounts = logins = RememberedAccounts(engine, self.clock)
        journal = SharedJournal(self._wire)
        self._take_up(journal, SharedFeed)
        self._feed = cast(SharedFeed, self.feed)
        self._peers = Peers(self, self._feed, journal, offset)
        self._integrators = Integrators(self, journal, self._wire)
        self.report_faults(self._lost_database)
        self.when_leading_changes(self._tell_again)
        opened.callback(self._peers.resign)  # Once its last messages have been tried.
        dispatch = opened.enter_context(delivery.attach(self))
        opened.enter_context(self._peers.attach(self._wire, dispatch))
        opened.enter_context(every(FOLLOW_S, _unless_away(self._follow), "following"))
        opened.enter_context(every(LOGINS_S, _unless_away(logins.refresh), "logins"))
        opened.enter_context(every(MARKS_S, self._save_marks, "marks"))

    def _begin(self) -> None:
        """Whether it leads is for the election to say."""

    def _follow(self) -> None:
        self._peers.check_term()
        self._follow_site()

    def _save_marks(self) -> None:
        """Behind all that the lines so far have handed to the writer."""
        offset = self._peers.offset
        if not (self._feed.awaits_decisions or self.writer.failure):
            self._integrators.save_mark()
            self.writer.write(partial(set_mark, "offset", offset))

    def _tell_again(self) -> None:
        """The last leader may have died before it passed them on."""
        if self.leads:
            self._tell(self.site_document)
            self._tell(Silences(items=self.silences()))

    def _lost_database(self) -> list[Fault]:
        cause = "" if self.writer.failure else postgresql.trouble(self.engine)
        words = f"The database cannot be reached ({cause}). Alarms still sound."
        return [Fault("database", words)] if cause else []


def _unless_away(work: Callable[[], None]) -> Callable[[], None]:
    def attempt() -> None:
        with suppress(SQLAlchemyError):  # The outage is shown already.
            work()

    return attempt
