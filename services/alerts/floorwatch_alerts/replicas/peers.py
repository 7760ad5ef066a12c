"""One replica's dealings with the others: beats, the lead, and what it reads from them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Lock
from time import monotonic

from prometheus_client import Gauge

from floorwatch_alerts.delivery.dispatch import Dispatch
from floorwatch_alerts.delivery.health import Health
from floorwatch_alerts.faults import Fault
from floorwatch_alerts.replicas.election import BEAT_S, Election
from floorwatch_alerts.replicas.feed import SharedFeed
from floorwatch_alerts.replicas.marks import read_mark, set_mark
from floorwatch_alerts.replicas.wire import SharedJournal, Wire
from floorwatch_alerts.room import Room
from floorwatch_alerts.timers import every
from floorwatch_common.v1.journal_pb2 import STANCE_RESIGNS, Beat, InView, Line

CAMERAS_A_MESSAGE = 100
CUT_OFF = "This server cannot reach the other alerts servers, so it may be missing alarms."

LEADS = Gauge("floorwatch_desk_leads", "Whether this replica leads. Exactly one should.")

log = logging.getLogger(__name__)


class Peers:
    def __init__(self, room: Room, feed: SharedFeed, journal: SharedJournal, offset: int) -> None:
        self.election = Election(journal.replica, read_mark(room.engine, "term"))
        self.offset = offset  # Of the first line that it has yet to deal with.
        self._room, self._feed, self._journal = room, feed, journal
        self._voting = Lock()
        feed.is_cut_off = self.is_cut_off
        room.report_faults(self._faults)
        LEADS.set_function(lambda: room.leads)

    @contextmanager
    def attach(self, wire: Wire, dispatch: Dispatch) -> Iterator[None]:
        self._dispatch = dispatch
        with (
            wire.reading(self.offset, self._hear, self._see),
            every(BEAT_S, partial(self._beat, wire), "beats"),
        ):
            yield

    def is_cut_off(self) -> bool:
        return self.election.is_cut_off(monotonic())

    def check_term(self) -> None:
        if self._room.leads and self.is_cut_off():
            term = read_mark(self._room.engine, "term")
            self._vote(lambda: self.election.learn_of(term, monotonic()))

    def resign(self) -> None:
        if self._room.leads:
            self._room.lead(False)
            self._journal.write(Line(beat=Beat(term=self.election.term, stance=STANCE_RESIGNS)))

    def _beat(self, wire: Wire) -> None:
        beat = self.election.beat()
        if self._room.leads:
            beat.recipients.extend(lane.health.message for lane in self._dispatch.lanes.values())
        self._journal.write_again()
        self._journal.write(Line(beat=beat))
        steps = [] if self.is_cut_off() else self._room.presence.take_news()
        for first in range(0, len(steps), CAMERAS_A_MESSAGE):
            some = steps[first : first + CAMERAS_A_MESSAGE]
            wire.show(InView(replica=self._journal.replica, steps=some))

    def _see(self, view: InView) -> None:
        if view.replica != self._journal.replica:
            for people in view.steps:
                self._room.presence.hear_of(people)

    def _hear(self, line: Line, next_offset: int) -> None:
        if line.HasField("beat"):
            self._vote(partial(self._hear_beat, line.replica, line.beat))
        elif line.HasField("request"):
            self._feed.grant(line.request)
        elif line.replica != self._journal.replica:
            if line.HasField("sighting"):
                self._feed.sight(line.sighting)
            elif line.HasField("decision"):
                self._feed.reconcile(line.decision)
            self._room.take_line(line)
        self.offset = next_offset

    def _hear_beat(self, replica: str, beat: Beat) -> None:
        if claim := self.election.hear(replica, beat, monotonic()):
            self._journal.write(Line(beat=claim))
        if replica == self.election.leader != self._journal.replica:
            for health in beat.recipients:
                if lane := self._dispatch.lanes.get(health.name):
                    lane.health = Health.of(health)

    def _vote(self, count: Callable[[], None]) -> None:
        with self._voting:
            count()
            if (leads := self.election.leads) != self._room.leads:
                log.warning("this replica %s", "leads now" if leads else "no longer leads")
                self._room.writer.write(partial(set_mark, "term", self.election.term))
                self._room.lead(leads)
                self._feed.lead(leads)

    def _faults(self) -> list[Fault]:
        return [Fault("cluster", CUT_OFF)] if self.is_cut_off() and not self._room.leads else []
