"""The control room's state and what can be done to it, with no socket and no thread of its own."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from threading import Lock
from typing import Any

from google.protobuf.message import Message
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from floorwatch_alerts import tallies
from floorwatch_alerts.accounts import Accounts
from floorwatch_alerts.audit import Audit
from floorwatch_alerts.faults import Fault
from floorwatch_alerts.feed import Do, Feed
from floorwatch_alerts.journal import Journal
from floorwatch_alerts.ledger import Hook, Ledger
from floorwatch_alerts.presence import Presence
from floorwatch_alerts.problems import Conflict
from floorwatch_alerts.search import Queue, Search
from floorwatch_alerts.silenced import Silenced
from floorwatch_alerts.sites.edits import edited
from floorwatch_alerts.sites.secrets import Key
from floorwatch_alerts.sites.trees import Json
from floorwatch_alerts.sites.versions import OVERTAKEN, Versions
from floorwatch_alerts.store import Store, forget_old_changes
from floorwatch_alerts.throttle import Throttle
from floorwatch_alerts.writer import Writer
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.incident_pb2 import Incident, Resolution, Silence, Snapshot
from floorwatch_common.v1.journal_pb2 import Decision, Line
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.teaching_pb2 import Schooling
from floorwatch_common.v1.track_pb2 import People

log = logging.getLogger(__name__)


class Room:
    """Where it keeps things is for a subclass to say."""

    public_url: str
    cookie_name: str
    owner_token: str
    setup_token: str | None  # Makes the first admin. None once there is one.
    journal: Journal
    accounts: Accounts
    feed: Feed

    def __init__(self, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.leads = False  # Whether it is the one that decides, and sends to recipients.
        self.presence, self.throttle = Presence(clock), Throttle(clock)
        # What needs pictures or cameras is for other services to provide.
        self.look_of: Callable[[Incident], tuple[Sequence[float], bytes]] = _has_no_cameras
        self.probe: Callable[[Camera], dict[str, Any]] = _has_no_cameras
        self.snapshot_filter: Callable[[str, bytes], bytes] = lambda camera_id, jpeg: jpeg
        self._subscribers: list[Callable[[Message], object]] = []
        self._site_checks: list[Callable[[Site, Site], object]] = []
        self._fault_reports: list[Callable[[], list[Fault]]] = []
        self._readers: list[Callable[[Line], object]] = []
        self._on_leading: list[Callable[[], object]] = []
        self._editing = Lock()

    def _open_store(self, opened: ExitStack, engine: Engine, key: Key, seed: Site | None) -> None:
        self.engine, self.versions = engine, Versions(engine, key, seed)
        self.writer = opened.enter_context(closing(Writer(engine)))
        self.ledger = Ledger(Store(engine), self.writer)
        self.audit = Audit(engine, self.writer)
        self.presence.expect(self.site)

    def _take_up(self, journal: Journal, feed: type[Feed] = Feed) -> None:
        self.journal = journal
        self.feed = feed(self.ledger, journal, self.clock, self._tell, self._resolved)
        self.silenced = Silenced(self.engine, self.writer, journal, self._tell)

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

    def read_journal(self, hear: Callable[[Line], object]) -> None:
        """Each line that the last run left, or that another replica writes."""
        self._readers.append(hear)

    def when_leading_changes(self, then: Callable[[], object]) -> None:
        self._on_leading.append(then)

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
        elif isinstance(message, Schooling):
            self.presence.hear_of_teaching(message)

    def open_incidents(self) -> list[Incident]:
        """Those that the alerts service should be following."""
        following = (incident for incident in self.feed.open_incidents() if not incident.drill)
        return [Incident.FromString(incident.SerializeToString()) for incident in following]

    def incident(self, incident_id: str) -> Incident | None:
        return self.feed.incident(incident_id)

    def pressing(self, search: Search | Queue, limit: int) -> list[Incident]:
        """For the shift's own lists. With the database away, the recent ones are still given."""
        try:
            return self.ledger.find(search, limit)
        except DBAPIError:
            return search.in_order(filter(search.matches, self.feed.recent_incidents()))[:limit]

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

    def act(self, incident_id: str, by: str, do: Do, silence: Silence | None = None) -> Incident:
        incident = self.feed.act(incident_id, by, do, silence)
        self.writer.settle()
        return incident

    def edit_site(
        self, edit: Callable[[Json], Json], version: int | None = None, lacks_secrets: bool = False
    ) -> Site:
        """`edit` gets the settings as they are shown, and gives the new ones."""
        self._follow_site()
        with self._editing:
            if version not in (None, self.versions.version):
                raise Conflict(OVERTAKEN)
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
        self.presence.expect(self.site, counts_uptime=self.leads)

    def tidy(self) -> None:
        self.writer.write(partial(tallies.add, amounts=self.presence.take_amounts()))
        self.writer.write(forget_old_changes)

    def lead(self, leads: bool) -> None:
        self.leads = leads
        for then in self._on_leading:
            then()

    def take_line(self, line: Line) -> None:
        """One from the journal."""
        if line.HasField("decision"):
            self.feed.adopt(line.decision)
        elif line.unsilenced:
            self.silenced.lift(line.unsilenced)
        for hear in self._readers:
            hear(line)

    def _follow_site(self) -> None:
        """Another replica may have changed it."""
        with self._editing:
            if self.versions.refresh():
                self.presence.expect(self.site)
                self._tell(self.site_document)

    def _resolved(self, decision: Decision) -> None:
        if silenced := decision.HasField("silence"):
            self.silenced.add(decision.silence)
        self._tell(Resolution(incident=decision.change.incident, silenced=silenced))

    def _tell(self, message: Message) -> None:
        for hear in self._subscribers:
            try:
                hear(message)
            except Exception:
                log.exception("a subscriber failed; the others are still told")


def _has_no_cameras(_: object) -> Any:
    raise Conflict("This floorwatch is connected to no cameras.")
