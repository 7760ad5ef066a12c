"""The control room with its API and its timers, opened and closed together."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import count
from pathlib import Path
from threading import Event, Thread
from typing import Self

from filelock import FileLock

from floorwatch_alerts import data_folder
from floorwatch_alerts.api import build_app
from floorwatch_alerts.exposure import LOOPBACK, Exposure
from floorwatch_alerts.room import Room
from floorwatch_alerts.server import serving
from floorwatch_common.site import Site

TICK_S = 0.25
TICKS_A_TIDY = 240

log = logging.getLogger(__name__)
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
        super().__init__(data_dir, clock)
        self._seed, self._port, self._parts, self._exposure = site, port, parts, exposure
        self.app = build_app(self, healthy)

    def __enter__(self) -> Self:
        self._exposure.check()
        with ExitStack() as opened:
            with data_folder.using(self.data_dir):
                lock = FileLock(self.data_dir / "lock", timeout=0, mode=0o600, thread_local=False)
                opened.enter_context(lock)
                listener = opened.enter_context(self._exposure.listen_on(self._port))
                self._open_state(opened, self._seed)
            port = listener.getsockname()[1]
            self.url = self._exposure.own_url(port)
            self.public_url = self._exposure.origin or self.url
            self.cookie_name = f"floorwatch_{port}"  # A host's ports share their cookies.
            for part in self._parts:
                opened.enter_context(part(self))
            opened.enter_context(self._ticking())
            opened.enter_context(serving(self.app, listener, self._exposure))
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def setup_link(self) -> str | None:
        """Makes the first admin, once. None if there is one."""
        return self.setup_token and f"{self.public_url}/#/welcome/{self.setup_token}"

    @contextmanager
    def _ticking(self) -> Iterator[None]:
        stop = Event()
        thread = Thread(target=self._keep_ticking, args=(stop,), name="timers", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            self.tidy()

    def _keep_ticking(self, stop: Event) -> None:
        for number in count(1):
            if stop.wait(TICK_S):
                return
            try:
                self.tick()
                if number % TICKS_A_TIDY == 0:
                    self.tidy()
            except Exception:
                log.exception("the alarms' timers failed, and will be run again")
