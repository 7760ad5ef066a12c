"""What holds for one person now, gathered from evidence that comes and goes."""

from collections.abc import Iterable, Sequence
from copy import copy
from math import inf
from typing import Self

from floorwatch_common.v1 import track_pb2
from floorwatch_common.v1.track_pb2 import Behaviour, Evidence

CLUTCHING_CHEST = track_pb2.BEHAVIOUR_CLUTCHING_CHEST
COLLAPSE = track_pb2.BEHAVIOUR_COLLAPSE
CONVULSING = track_pb2.BEHAVIOUR_CONVULSING
DOWN = track_pb2.BEHAVIOUR_DOWN
FALL = track_pb2.BEHAVIOUR_FALL
LYING_ON_SEAT = track_pb2.BEHAVIOUR_LYING_ON_SEAT
MOTIONLESS = track_pb2.BEHAVIOUR_MOTIONLESS
SLUMP = track_pb2.BEHAVIOUR_SLUMP
STAGGERING = track_pb2.BEHAVIOUR_STAGGERING
STUMBLE = track_pb2.BEHAVIOUR_STUMBLE
SURROUNDED = track_pb2.BEHAVIOUR_SURROUNDED
UP = track_pb2.BEHAVIOUR_UP

ON_FLOOR = (DOWN, FALL, COLLAPSE)  # Best witness of the landing first.
POSTURES = (FALL, COLLAPSE, SLUMP, DOWN, LYING_ON_SEAT)  # These hold until the person is up.
# These hold until they go quiet.
PASSING = (CONVULSING, CLUTCHING_CHEST, STUMBLE, STAGGERING, SURROUNDED)
QUIET_S = 5.0  # Lower it and a sign that falters ends its incident.


class Condition:
    def __init__(self) -> None:
        self._held: dict[Behaviour, Evidence] = {}
        self._seen_s: dict[Behaviour, float] = {}
        self.landed_s = inf  # Infinity unless the person is on the floor.

    def observe(self, evidence: Sequence[Evidence], now_s: float) -> None:
        """Take all of one step's evidence for the person."""
        if any(item.behaviour == UP for item in evidence) and self.has(*POSTURES):
            self._held.clear()
            self.landed_s = inf
        self._held.pop(MOTIONLESS, None)
        for item in evidence:
            self._hold(item)
            self._seen_s[item.behaviour] = now_s
        self.landed_s = min(self.landed_s, self.since_s(*ON_FLOOR)) if self.has(*ON_FLOOR) else inf

    def _hold(self, item: Evidence) -> None:
        if item.behaviour in ON_FLOOR:
            self._held.pop(LYING_ON_SEAT, None)
        elif item.behaviour == LYING_ON_SEAT and not self.has(FALL, COLLAPSE):
            self._held.pop(DOWN, None)  # What looked like the floor is a seat.
        if item.behaviour in POSTURES:
            self._held.setdefault(item.behaviour, item)  # Flicker never restarts its clock.
        elif item.behaviour != UP:
            self._held[item.behaviour] = item

    def age(self, now_s: float) -> None:
        for behaviour in PASSING:
            if now_s - self.last_seen_s(behaviour) > QUIET_S:
                self._held.pop(behaviour, None)

    def drop_postures(self) -> None:
        self.landed_s = inf
        for behaviour in (*POSTURES, MOTIONLESS):
            self._held.pop(behaviour, None)

    def without(self, behaviours: Iterable[Behaviour]) -> Self:
        rest, left_out = copy(self), set(behaviours)
        rest._held = {key: item for key, item in self._held.items() if key not in left_out}
        return rest

    def is_clear(self) -> bool:
        return not self._held

    def has(self, *behaviours: Behaviour) -> bool:
        return any(behaviour in self._held for behaviour in behaviours)

    def since_s(self, *behaviours: Behaviour) -> float:
        """When the first of these that holds began; infinity if none does."""
        return next((self._held[each].since_s for each in behaviours if each in self._held), inf)

    def last_seen_s(self, behaviour: Behaviour) -> float:
        return self._seen_s.get(behaviour, -inf)

    def evidence(self) -> list[Evidence]:
        """What holds, most telling first. A fall or collapse already says that they are down."""
        implied = DOWN if self.has(FALL, COLLAPSE) else None
        order = (*POSTURES, *PASSING, MOTIONLESS)
        return [self._held[each] for each in order if each in self._held and each != implied]
