"""One person's recent past in one camera. Lengths are in picture heights."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import takewhile
from statistics import fmean
from typing import TypeVar

import numpy as np

from floorwatch_common.geometry import Floats
from floorwatch_common.v1.observation_pb2 import Posture
from floorwatch_common.v1.track_pb2 import (
    BEHAVIOUR_COLLAPSE,
    BEHAVIOUR_DOWN,
    BEHAVIOUR_FALL,
    BEHAVIOUR_LYING_ON_SEAT,
    BEHAVIOUR_SLUMP,
    Behaviour,
    Evidence,
)

HISTORY = 160  # Steps: 20 s.
STILL_BELOW = 0.012  # Of the box changed in a step. Breathing and noise stay below it.
SEEN_ABOVE = 0.5
LANDINGS = (BEHAVIOUR_FALL, BEHAVIOUR_COLLAPSE)
POSTURES = (*LANDINGS, BEHAVIOUR_DOWN, BEHAVIOUR_SLUMP, BEHAVIOUR_LYING_ON_SEAT)


@dataclass(frozen=True)
class Move:
    """One step. See Displaced for the measures."""

    time_s: float
    step_s: float
    xyxy: Floats
    changed: float = 0
    speed: float = 0
    sinking: float = 0
    reversal: float = 0
    sway: float = 0
    crowded: bool = False  # Someone else is in the box, so the measures may be theirs.


@dataclass(frozen=True)
class Reading:
    time_s: float
    xyxy: Floats
    posture: Posture
    crowded: bool = False

    @property
    def seen(self) -> bool:
        return self.posture.person > SEEN_ABOVE

    @property
    def clear(self) -> bool:
        return self.seen and not self.crowded

    @property
    def upright(self) -> bool:
        return self.seen and max(self.posture.standing, self.posture.sitting) > 0.6

    @property
    def height(self) -> float:
        return float(self.xyxy[3] - self.xyxy[1])


@dataclass(frozen=True)
class Hands:
    time_s: float
    clutching: float
    xyv: Floats | None  # The COCO joints, if a body was made out.


Timed = TypeVar("Timed", Move, Reading, Hands)


def since(history: deque[Timed], time_s: float) -> list[Timed]:
    return list(takewhile(lambda item: item.time_s >= time_s, reversed(history)))[::-1]


@dataclass
class Track:
    id: int
    born_s: float
    xyxy: Floats
    aspect: float
    clothes: Floats  # As they looked when last clearly upright.
    now_s: float = field(init=False)
    seen_s: float = field(init=False)  # By the teacher or the outline head.
    detected_s: float = field(init=False)  # By the teacher.
    moved_s: float = field(init=False)
    searched_s: float = field(init=False)
    turned_s: float = -np.inf
    up_s: float = -np.inf  # When they last got up.
    moves: deque[Move] = field(default_factory=lambda: deque(maxlen=HISTORY))
    readings: deque[Reading] = field(default_factory=lambda: deque(maxlen=HISTORY // 2))
    hands: deque[Hands] = field(default_factory=lambda: deque(maxlen=HISTORY // 8))
    holds: dict[Behaviour, Evidence] = field(default_factory=dict)
    stature: float = 0  # Their length when upright here, as far as it has been seen.
    apart: bool = False  # Has been seen clear of all other tracks, so is no double of one.
    vouched: bool = False  # The teacher has been sure of them.
    attending: bool = False  # Right beside someone who is down, whose body is in their crop too.
    spotted_s: float = -np.inf  # By the camera's student.
    carried: bool = False  # Plainly upright, so the student alone follows them.
    checked: Reading | None = None  # The last reading that was a real look.
    rests_on: str = ""  # The kind of rest zone that they are in.

    def __post_init__(self) -> None:
        self.now_s = self.seen_s = self.detected_s = self.moved_s = self.searched_s = self.born_s
        self.stature = self.length

    @property
    def length(self) -> float:
        left, top, right, bottom = self.xyxy.tolist()
        return float(max(right - left, bottom - top, 1e-3))

    @property
    def read_s(self) -> float:
        return self.readings[-1].time_s if self.readings else -np.inf

    @property
    def crowded(self) -> bool:
        return bool(self.moves) and self.moves[-1].crowded

    def move(self, move: Move) -> None:
        self.moves.append(move)
        self.now_s, self.xyxy = move.time_s, move.xyxy
        if move.changed > STILL_BELOW:
            self.moved_s = move.time_s

    @property
    def lost(self) -> bool:
        """The last reading showed nobody."""
        return bool(self.readings) and not self.readings[-1].seen

    @property
    def posture_since_s(self) -> float:
        """When they went down, slumped or lay on a seat. One of those must hold."""
        return min(self.holds[held].since_s for held in POSTURES if held in self.holds)

    def place(self, xyxy: Floats) -> None:
        """Correct this step's box."""
        self.xyxy = xyxy
        self.stature = max(self.stature, 0.9 * self.length)
        if self.moves:
            self.moves[-1] = replace(self.moves[-1], xyxy=xyxy)

    def holds_any(self, behaviours: Iterable[Behaviour]) -> bool:
        return not self.holds.keys().isdisjoint(behaviours)

    def lying_since(self, time_s: float) -> float:
        """How surely they lie: by each of the last two readings, or by four on average.

        In a crowd it takes twice as many, since a glimpse of legs can look like a body.
        """
        readings = since(self.readings, time_s)
        needed = 4 if any(reading.crowded for reading in readings[-4:]) else 2
        lying = [r.posture.lying * min(1, 2.5 * r.posture.person) for r in readings]
        if len(lying) < needed:
            return 0
        return max(min(lying[-needed:]), sum(lying[-2 * needed :]) / (2 * needed))

    def keeps_low(self) -> bool:
        """Seen since they last moved, and neither standing nor sitting upright."""
        still = [reading.posture for reading in since(self.readings, self.moved_s) if reading.seen]
        return bool(still) and fmean(max(each.standing, each.sitting) for each in still) < 0.4

    def moves_over(self, window_s: float) -> list[Move]:
        return since(self.moves, self.now_s - window_s)

    def readings_over(self, window_s: float) -> list[Reading]:
        return since(self.readings, self.now_s - window_s)

    def speed_over(self, window_s: float) -> float:
        """Of the moving parts, in their height a second."""
        return fmean([move.speed for move in self.moves_over(window_s)] or [0]) / self.stature

    def sunk_over(self, window_s: float) -> float:
        """How far the moving parts went down the picture, in lengths of the body."""
        return sum(move.sinking * move.step_s for move in self.moves_over(window_s)) / self.length
