"""Writes to the database behind the caller's back, in order, and keeps trying while it cannot."""

import logging
from collections import deque
from collections.abc import Callable
from itertools import islice
from threading import Condition, Event, Thread

from prometheus_client import Counter
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError, ProgrammingError, SQLAlchemyError

from floorwatch_alerts.database import cause_of, writing

RETRY_S = 1.0
LINGER_S = 0.1  # So that a burst of warnings is announced before the writer takes the processor.
SETTLE_S = 2.0
MAX_BATCH = 200
HOPELESS_STATES = ("22", "23", "54", "P0")  # Bad data, a constraint, a limit, a trigger's refusal.

FAILURES = Counter("floorwatch_database_failures", "Writes that the database failed or refused.")

log = logging.getLogger(__name__)
Write = Callable[[Connection], object]
Then = Callable[[], object]


class Writer:
    def __init__(self, engine: Engine) -> None:
        self.failure = ""  # Why the database cannot be written, while that lasts.
        self._engine = engine
        self._waiting: deque[tuple[Write | None, Then | None]] = deque()
        self._written = self._awaited = 0
        self._changed, self._closing = Condition(), Event()
        self._thread = Thread(target=self._keep_writing, name="writer", daemon=True)
        self._thread.start()

    def write(self, write: Write | None, then: Then | None = None) -> None:
        """`write` is all or nothing, and may be run again. `then` follows its commit."""
        with self._changed:
            self._waiting.append((write, then))
            if len(self._waiting) == 1:
                self._changed.notify_all()

    def after(self, then: Then) -> None:
        """It follows the commit of all that has been handed in so far."""
        self.write(None, then)

    def settle(self) -> None:
        """Wait for what has been handed in so far, unless the database is in trouble."""
        with self._changed:
            wanted = self._awaited = self._written + len(self._waiting)
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._written >= wanted or self.failure, SETTLE_S)

    def close(self) -> None:
        with self._changed:
            self._closing.set()
            self._changed.notify_all()
        self._thread.join()
        while self._waiting:
            if not self._flush():
                log.error("%d changes could not be stored before stopping", len(self._waiting))
                return

    def _keep_writing(self) -> None:
        while not self._closing.is_set():
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closing.is_set())
                self._changed.wait_for(self._is_urgent, LINGER_S)
            if self._waiting and not self._flush():
                self._closing.wait(RETRY_S)

    def _is_urgent(self) -> bool:
        is_behind = len(self._waiting) >= MAX_BATCH
        return is_behind or self._awaited > self._written or self._closing.is_set()

    def _flush(self) -> bool:
        with self._changed:
            batch = list(islice(self._waiting, MAX_BATCH))
        try:
            with writing(self._engine) as connection:
                for write in filter(None, (write for write, _ in batch)):
                    on_its_own(write, connection)
        except SQLAlchemyError as error:  # The pool's own errors are no DBAPIError.
            FAILURES.inc()
            cause = cause_of(error)
            if not self.failure:
                log.error("cannot write to the database (%s); warnings still go out", cause)
            with self._changed:
                self.failure = cause
                self._changed.notify_all()
            return False
        if self.failure:
            log.warning("the database can be written again, and has caught up")
        self.failure = ""
        self._finish(batch)
        return True

    def _finish(self, batch: list[tuple[Write | None, Then | None]]) -> None:
        for _, then in batch:
            if then:
                then()
        with self._changed:
            for _ in batch:
                self._waiting.popleft()
            self._written += len(batch)
            self._changed.notify_all()


def on_its_own(write: Write, connection: Connection) -> None:
    """A write that can never succeed is dropped, and takes nothing else with it."""
    savepoint = connection.begin_nested()
    try:
        write(connection)
    except Exception as error:
        if isinstance(error, DBAPIError) and not _is_hopeless(error):
            raise
        savepoint.rollback()
        FAILURES.inc()
        log.exception("the database refused a write, which is dropped")
    else:
        savepoint.commit()


def _is_hopeless(error: DBAPIError) -> bool:
    """Whether it is the write's fault. psycopg2's classes do not tell: a privilege that has been
    taken away is a ProgrammingError, and a value too long for an index an OperationalError."""
    if state := getattr(error.orig, "pgcode", None):
        return state[:2] in HOPELESS_STATES
    return isinstance(error, DataError | IntegrityError | ProgrammingError)
