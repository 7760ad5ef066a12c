"""Which replica leads. Every replica beats in the journal, and reads all the beats.

A follower claims the lead only on reading a beat of its own, which proves that it can reach the
journal and has read all that came before. So nobody is deposed while Kafka is away from everyone.
"""

from math import inf

from floorwatch_common.v1.journal_pb2 import (
    STANCE_CLAIMS,
    STANCE_FOLLOWS,
    STANCE_LEADS,
    STANCE_RESIGNS,
    Beat,
)

BEAT_S = 0.5
LOST_S = 3.0  # Lower it and a leader that is only busy is replaced.
AFTER_OUTAGE_S = 10.0  # The leader may take this much longer than its followers to reconnect.


class Election:
    def __init__(self, me: str, term: int) -> None:
        self.me, self.term = me, term
        self.leader = ""
        self.stands = False  # Whether this replica is ready to lead.
        self._own_beat_s = -inf
        self._vacant_s = inf  # When the lead is free, unless the leader beats again.

    @property
    def leads(self) -> bool:
        return self.leader == self.me

    @property
    def has_caught_up(self) -> bool:
        return self._own_beat_s > -inf

    def is_cut_off(self, now_s: float) -> bool:
        return now_s - self._own_beat_s > LOST_S

    def beat(self) -> Beat:
        return Beat(term=self.term, stance=STANCE_LEADS if self.leads else STANCE_FOLLOWS)

    def hear(self, replica: str, beat: Beat, now_s: float) -> Beat | None:
        """Gives this replica's claim, when it is time for one."""
        wins = beat.stance == STANCE_CLAIMS and beat.term > self.term
        reigns = beat.stance == STANCE_LEADS and beat.term >= self.term and replica != self.me
        if wins or reigns:
            self.term, self.leader, self._vacant_s = beat.term, replica, now_s + LOST_S
        elif beat.stance == STANCE_RESIGNS and beat.term == self.term:
            self.leader, self._vacant_s = "", now_s
        return self._hear_own(now_s) if replica == self.me else None

    def learn_of(self, term: int, now_s: float) -> None:
        """From the database: a leader that is cut off from the journal hears of no claim."""
        if term > self.term and self.leads:
            self.leader, self._vacant_s = "", now_s + LOST_S

    def _hear_own(self, now_s: float) -> Beat | None:
        if not self.has_caught_up:
            self._vacant_s = min(self._vacant_s, now_s + LOST_S)
        elif self.is_cut_off(now_s):
            self._vacant_s = now_s + AFTER_OUTAGE_S
        self._own_beat_s = now_s
        if self.stands and not self.leads and now_s >= self._vacant_s:
            return Beat(term=self.term + 1, stance=STANCE_CLAIMS)
        return None
