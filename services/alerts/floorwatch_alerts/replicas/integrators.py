"""Joins a replica's changes to the integrators' topic, and beats there while it leads."""

from functools import partial
from math import inf
from time import monotonic

from google.protobuf.message import Message

from floorwatch_alerts.replicas import cloud_events
from floorwatch_alerts.replicas.marks import read_mark, set_mark
from floorwatch_alerts.replicas.relay import Relay
from floorwatch_alerts.replicas.wire import Delivered, SharedJournal, Wire
from floorwatch_alerts.room import Room
from floorwatch_alerts.routes.shift import status_json
from floorwatch_alerts.store import KEEP_CHANGES
from floorwatch_common.v1.incident_pb2 import Change
from floorwatch_common.v1.journal_pb2 import Line

HEARTBEAT_S = 10.0


class Integrators:
    def __init__(self, room: Room, journal: SharedJournal, wire: Wire) -> None:
        self._room, self._wire = room, wire
        self._beat_s = -inf
        mark = read_mark(room.engine, "relayed")
        self._relay = Relay(
            self._send, lambda sent: journal.write(Line(relayed=sent)), lambda: room.leads, mark
        )
        self._relay.add(room.ledger.changes_after(mark, KEEP_CHANGES))
        room.subscribe(self._hear)
        room.read_journal(lambda line: self._relay.cross_off(line.relayed))
        room.when_leading_changes(self._relay.resume)

    def tick(self) -> None:
        self._relay.resume()
        if self._room.leads and monotonic() - self._beat_s >= HEARTBEAT_S:
            self._beat_s = monotonic()
            event = cloud_events.of_heartbeat(status_json(self._room), self._room.site.name)
            self._wire.emit(cloud_events.HEARTBEAT, event, lambda _: None)

    def save_mark(self) -> None:
        self._room.writer.write(partial(set_mark, "relayed", self._relay.mark))

    def _hear(self, message: Message) -> None:
        if isinstance(message, Change):
            self._relay.add([message])

    def _send(self, change: Change, delivered: Delivered) -> None:
        event = cloud_events.of_change(change, self._room.site.name)
        self._wire.emit(change.incident.id, event, delivered)
