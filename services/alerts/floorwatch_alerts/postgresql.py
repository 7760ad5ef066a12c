"""PostgreSQL, reached in such a way that nobody waits long for a server that has gone.

libpq has no read timeout, and a cut link can stay silent for minutes. So a thread takes the
server's pulse, and every other call gives up as soon as that fails. Slow queries are left alone.
"""

import logging
import os
import select
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from threading import Event, Thread
from time import monotonic
from typing import Any

import psycopg2
from prometheus_client import Gauge
from psycopg2 import extensions
from sqlalchemy import Engine, create_engine, event

from floorwatch_alerts.database import bring_up_to_date
from floorwatch_alerts.exposure import is_loopback
from floorwatch_common.addresses import split_credentials, with_credentials
from floorwatch_common.errors import UserError

PULSE_S = 0.5
SILENT_S = 3.0  # Lower it and a busy server is taken for a lost one.
FIRST_ANSWER_S = 15.0
POLL_MS = 100
FORM = "the database's URL should look like postgresql://user:password@host:5432/name"
DEFAULTS = {
    "application_name": "floorwatch",
    "client_encoding": "utf8",
    # For one connection that a firewall or a failover has dropped, while the pulse goes on.
    "tcp_user_timeout": "10000",
    "keepalives_idle": "10",
    "keepalives_interval": "2",
}

UP = Gauge("floorwatch_database_up", "Whether PostgreSQL answers.")

log = logging.getLogger(__name__)


@contextmanager
def connected(url: str) -> Iterator[Engine]:
    """Raises UserError unless the server answers now."""
    extensions.set_wait_callback(_wait)
    dsn = _dsn(url)
    with closing(_Pulse(dsn)) as pulse:
        engine = create_engine(
            "postgresql+psycopg2://",
            creator=partial(_Connection, dsn, lambda _: pulse.failure),
            pool_pre_ping=True,  # Or each idle connection fails once after an outage.
            executemany_mode="values_plus_batch",  # Or each tally is a round trip.
            hide_parameters=True,
            execution_options={"pulse": pulse},
        )
        event.listen(engine, "before_cursor_execute", _without_nul, retval=True)
        try:
            yield engine
        finally:
            engine.dispose()


@contextmanager
def migrated(url: str) -> Iterator[Engine]:
    with connected(url) as engine:
        bring_up_to_date(engine, "PostgreSQL")
        yield engine


def trouble(engine: Engine) -> str:
    """Why the server cannot be reached, while that lasts."""
    return str(engine.get_execution_options()["pulse"].failure)


def _dsn(url: str) -> str:
    """libpq's own default accepts any certificate, or none."""
    if not url.strip().startswith(("postgresql://", "postgres://")):
        raise UserError(FORM)
    try:
        given = extensions.parse_dsn(with_credentials(*split_credentials(url.strip())))
    except psycopg2.Error:
        raise UserError(f"{FORM}, with only libpq's settings after a ?") from None
    defaults = dict(DEFAULTS)
    if not (is_loopback(given.get("host", "localhost")) or "PGSSLMODE" in os.environ):
        defaults["sslmode"] = "verify-full"
    return extensions.make_dsn(**defaults | given)


class _Pulse:
    def __init__(self, dsn: str) -> None:
        self.failure = ""
        self._dsn, self._patience_s = dsn, FIRST_ANSWER_S
        self._connection: _Connection | None = None
        self._closing = Event()
        if cause := self._take():
            raise UserError(f"cannot reach PostgreSQL: {cause}")
        self._patience_s = SILENT_S
        UP.set_function(lambda: not self.failure)
        self._thread = Thread(target=self._keep_taking, name="pulse", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._hang_up()

    def _keep_taking(self) -> None:
        while not self._closing.wait(PULSE_S):
            cause = self._take()
            if cause and not self.failure:
                log.error("cannot reach PostgreSQL: %s", cause)
            elif self.failure and not cause:
                log.warning("PostgreSQL can be reached again")
            self.failure = cause

    def _take(self) -> str:
        try:
            self._connection = self._connection or _Connection(self._dsn, self._out_of_patience)
            self._connection.autocommit = True
            self._connection.cursor().execute("SELECT 1")
        except psycopg2.Error as error:
            self._hang_up()
            return str(error).strip().partition("\n")[0].rpartition("failed: ")[2]
        return ""

    def _out_of_patience(self, waited_s: float) -> str:
        return "no answer in time" if waited_s > self._patience_s else ""

    def _hang_up(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


class _Connection(extensions.connection):
    def __init__(self, dsn: str, gives_up: Callable[[float], str]) -> None:
        self.gives_up = gives_up  # The cause, given how long it has waited.
        super().__init__(dsn)


def _wait(connection: Any) -> None:
    """psycopg2 calls this in place of blocking, and closes the connection if it raises."""
    began_s, gives_up = monotonic(), getattr(connection, "gives_up", lambda _: "")
    while (state := connection.poll()) != extensions.POLL_OK:
        poller, is_reading = select.poll(), state == extensions.POLL_READ
        poller.register(connection, select.POLLIN if is_reading else select.POLLOUT)
        while not (cause := gives_up(monotonic() - began_s)):
            if poller.poll(POLL_MS) or is_reading:  # TLS may hold bytes that the socket does not.
                break
        if cause:
            raise psycopg2.OperationalError(cause)


def _without_nul(*call: Any) -> tuple[str, Any]:
    """PostgreSQL's text cannot hold NUL. SQLite's can, and a name or a query may have one."""

    def cleaned(row: Any) -> Any:
        if not isinstance(row, dict):
            return [cleaned(each) for each in row] if isinstance(row, list | tuple) else row
        return {k: v.replace("\0", "\ufffd") if isinstance(v, str) else v for k, v in row.items()}

    _connection, _cursor, statement, parameters, *_ = call
    return statement, cleaned(parameters)
