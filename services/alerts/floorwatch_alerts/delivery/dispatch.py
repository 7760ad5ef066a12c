"""Joins the desk's changes to the outbox and to each recipient's lane."""

import logging
from collections.abc import Iterator
from threading import Lock
from time import monotonic, time
from typing import TYPE_CHECKING

from google.protobuf.message import Message
from sqlalchemy import Connection

from floorwatch_alerts.delivery.channels import open_channel
from floorwatch_alerts.delivery.lane import Lane, Sources
from floorwatch_alerts.delivery.outbox import Outbox
from floorwatch_alerts.delivery.record import TEST, Delivery, Form
from floorwatch_alerts.delivery.routing import Router
from floorwatch_alerts.json import as_json
from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Change
from floorwatch_common.v1.journal_pb2 import Line
from floorwatch_common.v1.site_pb2 import SiteDocument

if TYPE_CHECKING:
    from floorwatch_alerts.desk import Desk

CLOSE_WAIT_S = 3.0
REMOVED = "the site no longer has this recipient"

log = logging.getLogger(__name__)


class Dispatch:
    """Sending starts when a change is announced, so a database that cannot be written delays
    nobody. The change's own transaction stores what it owes, so a restart loses nothing."""

    def __init__(self, desk: "Desk") -> None:
        self._desk = desk
        self._lock = Lock()
        self.outbox = Outbox(desk.engine, desk.writer)
        self._router = Router(self.outbox.past_alarms())
        self._site = desk.site
        self._sources = Sources(
            site=lambda: self._site,
            public_url=lambda: desk.public_url,
            snapshot=self._snapshot,
            open_incidents=self._open_incidents,
            record=self._record,
            leads=lambda: desk.leads,
        )
        self.lanes: dict[str, Lane] = {}  # Replaced whole, so it can be read without the lock.
        self._follow_site()
        waiting = self.outbox.waiting()
        self._resumed_ids = {delivery.id for delivery in waiting}
        for delivery in waiting:
            self._resume(delivery)

    def hear(self, message: Message) -> None:
        if isinstance(message, Change):
            self._route(message)
        elif isinstance(message, SiteDocument):
            self._follow_site()

    def read(self, line: Line) -> None:
        receipt = line.receipt
        if not (lane := self.lanes.get(receipt.recipient)):
            return
        if receipt.event == TEST and receipt.state == "waiting":
            if self._desk.leads:
                name, channel = receipt.recipient, lane.recipient.channel
                lane.add(Delivery(name, channel, TEST, time(), id=receipt.id))
        elif (delivery := lane.take(receipt)) and delivery.event != TEST:
            self.outbox.changed(delivery)

    def wake(self) -> None:
        for lane in self.lanes.values():
            lane.wake()

    def store(self, connection: Connection, change: Change) -> None:
        self._route(change)  # The transaction may come before the announcement.
        self.outbox.insert(connection, change.incident.id, change.incident.revision)

    def close(self) -> None:
        deadline_s = monotonic() + CLOSE_WAIT_S
        for lane in self.lanes.values():
            lane.close()
        for lane in self.lanes.values():
            lane.thread.join(deadline_s - monotonic())

    def _route(self, change: Change) -> None:
        with self._lock:
            if self.lanes:
                incident = as_json(change.incident)
                made_s = time() - (self._desk.clock() - change.time_s)  # It may be read late.
                for delivery in self._router.route(self._site, change.event, incident, made_s):
                    if delivery.id not in self._resumed_ids:
                        self.outbox.add(delivery)
                        self.lanes[delivery.recipient].add(delivery)

    def _record(self, delivery: Delivery) -> None:
        with self._desk.journal.noting(Line(receipt=delivery.receipt)):
            if delivery.event != TEST:
                self.outbox.changed(delivery)

    def _resume(self, delivery: Delivery) -> None:
        if lane := self.lanes.get(delivery.recipient):
            lane.add(delivery)
        else:
            delivery.state, delivery.error = "abandoned", REMOVED
            self.outbox.changed(delivery)

    def _follow_site(self) -> None:
        with self._lock:
            self._site, former, lanes = self._desk.site, dict(self.lanes), {}
            for recipient in self._site.recipients:
                if not (lane := former.pop(recipient.name, None)):
                    lane = Lane(recipient, self._sources)
                    lane.thread.start()
                lane.configure(recipient)
                lanes[recipient.name] = lane
            self.lanes = lanes
        for lane in former.values():
            lane.abandon(REMOVED)
            lane.close()

    def _snapshot(self, incident_id: str) -> bytes | None:
        try:
            incident = self._desk.incident(incident_id)  # A new alarm never asks the database.
            return self._desk.snapshot(incident_id) if incident and incident.has_snapshot else None
        except Exception:
            log.exception("the snapshot cannot be had; the message goes without it")
            return None

    def _open_incidents(self, recipient: str) -> Iterator[Form]:
        incidents = self._desk.feed.open_incidents()
        with self._lock:
            told = [each for each in incidents if self._router.has_told(recipient, each.id)]
        yield from map(as_json, told)


def check_addresses(site: Site, before: Site) -> None:
    """Refuses an edit that adds a recipient to whom nothing could be sent."""
    for recipient in site.recipients:
        if recipient not in before.recipients:
            try:
                open_channel(recipient).close()
            except UserError as error:
                raise UserError(f"recipient {recipient.name!r}: {error}") from None
