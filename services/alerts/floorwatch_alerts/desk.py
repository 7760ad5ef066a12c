"""Where incidents are kept and served: the store and the API, opened and closed together."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from google.protobuf.message import Message
from sqlalchemy.exc import DBAPIError

from floorwatch_alerts.access import load_token
from floorwatch_alerts.api import build_app
from floorwatch_alerts.database import open_sqlite
from floorwatch_alerts.feed import Feed
from floorwatch_alerts.ledger import Ledger
from floorwatch_alerts.server import listen_on, serving
from floorwatch_alerts.store import Search, Store
from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Incident, Snapshot
from floorwatch_common.v1.site_pb2 import SiteDocument


class Desk:
    """A context manager. Leaving it stores whatever is still waiting."""

    url: str
    token_path: Path | None  # None when FLOORWATCH_TOKEN gives the token.
    site_document: SiteDocument

    def __init__(
        self,
        data_dir: Path,
        site: Site,
        port: int = 8080,
        healthy: Callable[[], bool] = lambda: True,
    ) -> None:
        self._data_dir, self._site, self._port, self._healthy = data_dir, site, port, healthy

    def __enter__(self) -> Self:
        with ExitStack() as opened:
            try:
                self._open(opened)
            except Timeout:
                fix = "stop it, or set FLOORWATCH_DATA_DIR to another folder"
                raise UserError(f"another floorwatch is using {self._data_dir}; {fix}") from None
            except (OSError, DBAPIError) as error:
                cause = error.strerror if isinstance(error, OSError) else error.orig
                raise UserError(f"cannot use the data folder {self._data_dir}: {cause}") from None
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def _open(self, opened: ExitStack) -> None:
        _make_private(self._data_dir)
        lock = FileLock(self._data_dir / "lock", timeout=0, mode=0o600, thread_local=False)
        opened.enter_context(lock)
        listener = opened.enter_context(listen_on(self._port))
        token, self.token_path = load_token(self._data_dir)
        engine = open_sqlite(self._data_dir / "floorwatch.db")
        opened.callback(engine.dispose)
        store = Store(engine)
        self.site_document = store.import_site(self._site)
        ledger = opened.enter_context(closing(Ledger(store)))
        self._feed = Feed(ledger, store.find(Search(open=True)))
        app = build_app(ledger, self._feed, token, self._healthy)
        self.url = opened.enter_context(serving(app, listener))

    def open_incidents(self) -> list[Incident]:
        return self._feed.open_incidents()

    def publish(self, message: Message) -> None:
        """Announce and keep an Incident or Snapshot, from any thread. It never waits."""
        if isinstance(message, Incident):
            self._feed.change(message)
        elif isinstance(message, Snapshot):
            self._feed.illustrate(message)


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(folder.iterdir()):  # A folder that holds other things may be shared on purpose.
        folder.chmod(0o700)
