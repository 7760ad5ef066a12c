"""The control room with its API and its timers, opened and closed together."""

import secrets
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Self

from floorwatch_alerts import data_folder
from floorwatch_alerts.accounts import Accounts
from floorwatch_alerts.api import build_app
from floorwatch_alerts.exposure import LOOPBACK, Exposure
from floorwatch_alerts.faults import Fault
from floorwatch_alerts.journal import FileJournal, make_room
from floorwatch_alerts.room import Room
from floorwatch_alerts.server import serving
from floorwatch_alerts.timers import every
from floorwatch_common.site import Site

TICK_S = 0.25
TIDY_S = 60.0

Part = Callable[["Desk"], AbstractContextManager[object]]


class Desk(Room):
    """A context manager. Leaving it stores whatever is still waiting.

    `site` is what the site file and command line say, or None for the site as it was left. Each
    of the `parts` is entered once the database is open, and may add routes to `app`.
    """

    def __init__(
        self,
        data_dir: Path,
        site: Site | None,
        port: int = 8080,
        healthy: Callable[[], bool] = lambda: True,
        parts: Sequence[Part] = (),
        exposure: Exposure = LOOPBACK,
        clock: Callable[[], float] = time.time,
    ) -> None:
        super().__init__(clock)
        self.data_dir = data_dir
        self._seed, self._port, self._parts, self._exposure = site, port, parts, exposure
        self.app = build_app(self, healthy)

    def __enter__(self) -> Self:
        self._exposure.check()
        with ExitStack() as opened:
            listener = self._open(opened)
            for part in self._parts:
                opened.enter_context(part(self))
            self._begin()
            opened.callback(self.tidy)
            opened.enter_context(every(TIDY_S, self.tidy, "tidying"))
            opened.enter_context(every(TICK_S, self.tick, "timers"))
            opened.enter_context(serving(self.app, listener, self._exposure))
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def setup_link(self) -> str | None:
        """Makes the first admin, once. None if there is one."""
        return self.setup_token and f"{self.public_url}/#/welcome/{self.setup_token}"

    def _open(self, opened: ExitStack) -> socket.socket:
        folder = self.data_dir
        with data_folder.using(folder):
            opened.enter_context(data_folder.lock(folder))
            listener = opened.enter_context(self._exposure.listen_on(self._port))
            self.owner_token, self.token_path = data_folder.owner_token(folder)
            make_room(journal := folder / data_folder.JOURNAL)
            engine = opened.enter_context(data_folder.database(folder))
            closed_after_writer = opened.enter_context(ExitStack())
            self._open_store(opened, engine, partial(data_folder.key, folder), self._seed)
            self._file = FileJournal(journal, self.writer)
            self._take_up(closed_after_writer.enter_context(closing(self._file)))
            self.accounts = Accounts(engine, self.clock)
            self.setup_token = None if self.accounts.has_admin() else secrets.token_hex(16)
        self.cookie_name = f"floorwatch_{listener.getsockname()[1]}"  # Ports share their cookies.
        self._set_urls(listener)
        self.report_faults(self._missing_database)
        return listener

    def _set_urls(self, listener: socket.socket) -> None:
        self.url = self._exposure.own_url(listener.getsockname()[1])
        self.public_url = self._exposure.origin or self.url

    def _begin(self) -> None:
        """Nothing is sent before it is known what was sent already."""
        for line in self._file.left:
            self.take_line(line)
        self._file.recovered()
        self.lead(True)

    def _missing_database(self) -> list[Fault]:
        """SQLite goes on writing to a file that has been deleted."""
        gone = "The database's file has gone, so nothing is kept. Alarms still sound. Restart."
        return [] if (self.data_dir / data_folder.DATABASE).exists() else [Fault("database", gone)]
