"""The control room's state and what can be done to it, with no socket and no thread of its own."""

import logging
import secrets
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

from google.protobuf.message import Message

from floorwatch_alerts import data_folder, tallies
from floorwatch_alerts.accounts import Accounts
from floorwatch_alerts.actions import Act
from floorwatch_alerts.audit import Audit
from floorwatch_alerts.faults import Fault
from floorwatch_alerts.feed import Feed
from floorwatch_alerts.ledger import Hook, Ledger
from floorwatch_alerts.presence import Presence
from floorwatch_alerts.problems import Conflict
from floorwatch_alerts.silenced import Silenced
from floorwatch_alerts.sites.edits import edited
from floorwatch_alerts.sites.trees import Json
from floorwatch_alerts.sites.versions import Versions
from floorwatch_alerts.store import Store, forget_old_changes
from floorwatch_alerts.throttle import Throttle
from floorwatch_alerts.writer import Writer
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.incident_pb2 import Incident, Resolution, Silence, Snapshot
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import People

log = logging.getLogger(__name__)


class Room:
    public_url: str
    cookie_name: str

    def __init__(self, data_dir: Path, clock: Callable[[], float]) -> None:
        self.data_dir, self.clock = data_dir, clock
        self.presence, self.throttle = Presence(clock), Throttle(clock)
        # What needs pictures or cameras is for other services to provide.
        self.look_of: Callable[[Incident], tuple[Sequence[float], bytes]] = _has_no_cameras
        self.probe: Callable[[Camera], dict[str, Any]] = _has_no_cameras
        self.snapshot_filter: Callable[[str, bytes], bytes] = lambda camera_id, jpeg: jpeg
        self._subscribers: list[Callable[[Message], object]] = []
        self._site_checks: list[Callable[[Site, Site], object]] = []
        self._fault_reports: list[Callable[[], list[Fault]]] = []
        self._editing = Lock()

    def _open_state(self, opened: ExitStack, seed: Site | None) -> None:
        self.owner_token, self.token_path = data_folder.owner_token(self.data_dir)
        self.engine = opened.enter_context(data_folder.database(self.data_dir))
        self.versions = Versions(self.engine, self.data_dir / "key", seed)
        self.writer = opened.enter_context(closing(Writer(self.engine)))
        self.ledger = Ledger(Store(self.engine), self.writer)
        self.feed = Feed(self.ledger, self.clock, self._tell)
        self.audit = Audit(self.engine, self.writer)
        self.silenced = Silenced(self.engine, self.writer, self._tell)
        self.accounts = Accounts(self.engine, self.clock)
        has_admin = any(user["role"] == "admin" for user in self.accounts.users())
        self.setup_token = None if has_admin else secrets.token_hex(16)
        self.presence.expect(self.site)

    @property
    def site(self) -> Site:
        """With its secrets."""
        return self.versions.site

    @property
    def site_document(self) -> SiteDocument:
        return self.site.document(self.versions.version)

    def subscribe(self, hear: Callable[[Message], object]) -> None:
        """To each Change, Resolution, Silences and SiteDocument. A Change must not be waited on."""
        self._subscribers.append(hear)

    def in_transaction(self, hook: Hook) -> None:
        """Run inside the transaction that stores each change, and again if that is retried."""
        self.ledger.in_transaction.append(hook)

    def check_site(self, check: Callable[[Site, Site], object]) -> None:
        """It gets the new site and the old, and raises UserError to refuse the edit."""
        self._site_checks.append(check)

    def report_faults(self, report: Callable[[], list[Fault]]) -> None:
        self._fault_reports.append(report)

    def publish(self, message: Message) -> None:
        """Take an Incident, a Snapshot or People, from any thread. It never waits for a write."""
        if isinstance(message, Incident):
            self.feed.observe(message)
        elif isinstance(message, Snapshot):
            self.feed.illustrate(message.incident_id, message.jpeg)
        elif isinstance(message, People):
            self.presence.see(message)

    def open_incidents(self) -> list[Incident]:
        """Those that the alerts service should be following."""
        following = (incident for incident in self.feed.open_incidents() if not incident.drill)
        return [Incident.FromString(incident.SerializeToString()) for incident in following]

    def incident(self, incident_id: str) -> Incident | None:
        return self.ledger.incident(incident_id)

    def snapshot(self, incident_id: str) -> bytes | None:
        incident, jpeg = self.incident(incident_id), self.ledger.snapshot(incident_id)
        return self.snapshot_filter(incident.camera_id, jpeg) if incident and jpeg else None

    def erase_snapshot(self, incident_id: str) -> None:
        self.feed.illustrate(incident_id, b"")

    def timeline(self, incident_id: str) -> list[dict[str, Any]]:
        return self.audit.entries(incident_id=incident_id)

    def silences(self) -> list[Silence]:
        return self.silenced.items

    def faults(self) -> list[Fault]:
        unwritable = f"The database cannot be written ({self.writer.failure}). Alarms still sound."
        own = [Fault("database", unwritable)] if self.writer.failure else []
        return own + [fault for report in self._fault_reports for fault in report()]

    def act(
        self,
        incident_id: str,
        by: str,
        do: Callable[[Act], str | None],
        silence: Silence | None = None,
    ) -> Incident:
        incident = self.feed.act(incident_id, by, do)
        if silence:
            self.silenced.add(silence)
        if incident.handling.HasField("resolved_s"):
            self._tell(Resolution(incident=incident, silenced=silence is not None))
        self.writer.settle()
        return incident

    def edit_site(
        self, edit: Callable[[Json], Json], version: int | None = None, lacks_secrets: bool = False
    ) -> Site:
        """`edit` gets the settings as they are shown, and gives the new ones."""
        with self._editing:
            if version not in (None, self.versions.version):
                raise Conflict("Somebody has changed the site since; load it again.")
            site = edited(self.site, edit(self.site.model_dump(mode="json")), lacks_secrets)
            for check in self._site_checks:
                check(site, self.site)
            if site != self.site:
                self.versions.save(site)
                self.presence.expect(site)
                self._tell(self.site_document)
        return site

    def tick(self) -> None:
        self.feed.tick(self.site.alarms)
        self.presence.expect(self.site)

    def tidy(self) -> None:
        self.writer.write(partial(tallies.add, amounts=self.presence.take_amounts()))
        self.writer.write(forget_old_changes)

    def _tell(self, message: Message) -> None:
        for hear in self._subscribers:
            try:
                hear(message)
            except Exception:
                log.exception("a subscriber failed; the others are still told")


def _has_no_cameras(_: object) -> Any:
    raise Conflict("This floorwatch is connected to no cameras.")
