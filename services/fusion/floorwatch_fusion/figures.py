"""A person as fusion knows them, and each camera's track of them."""

from bisect import bisect
from collections import deque
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from math import inf

import numpy as np

from floorwatch_common.geometry import Floats
from floorwatch_common.v1 import track_pb2
from floorwatch_common.v1.track_pb2 import Behaviour, Evidence

ON_FLOOR = {track_pb2.BEHAVIOUR_FALL, track_pb2.BEHAVIOUR_COLLAPSE, track_pb2.BEHAVIOUR_DOWN}
POSTURES = ON_FLOOR | {track_pb2.BEHAVIOUR_SLUMP, track_pb2.BEHAVIOUR_LYING_ON_SEAT}
FRESH_S = 0.5  # A view that is later than this is not waited for.
PATH_STEP_S, PATH_STEPS = 0.5, 40
TRAIL_STEPS = 24
CLOTHES_MEMORY = 0.95  # Of what was known before each new look.
NO_CLOTHES = np.zeros(0, np.float32)

Name = tuple[int, float]  # A track's id, and when it began.
Step = tuple[float, float, float]  # Time, x and y.


@dataclass(eq=False, slots=True)
class Witness:
    """One camera's track. Its times are the area's, but for those of its trail."""

    camera_id: str
    name: Name
    figure: "Figure | None" = None
    joined_s: float = inf
    former_id: int = 0  # Its number before it was taken for this person, should that be undone.
    time_s: float = -inf
    step_s: float = inf  # Since it was last reported.
    xyxy: Sequence[float] = (0, 0, 0, 0)
    score: float = 0
    quality: float = 0
    sight: int = track_pb2.SIGHT_NOBODY
    top_px: Sequence[float] = (0, 0)
    place: Sequence[float] = (0, 0, 1, 0, 0, 1)  # x, y and their covariance.
    trail: deque[Step] = field(default_factory=lambda: deque(maxlen=TRAIL_STEPS))
    timed_s: float = -inf  # When its trail was last compared with another's.
    evidence: Sequence[Evidence] = ()
    down: bool = False  # Its evidence holds a posture.
    rose_s: float = -inf  # When it saw them get up.
    outdated_s: float = -inf  # Another view saw them get up then, while this one saw nobody.

    def holds(self, behaviours: Container[Behaviour]) -> bool:
        return any(item.behaviour in behaviours for item in self.evidence)


@dataclass(eq=False, slots=True)
class Figure:
    id: int
    time_s: float
    motion: Floats
    spread: Floats
    views: dict[str, Witness] = field(default_factory=dict)  # So never two of one camera.
    sightings: int = 0
    clothes: Floats = field(default_factory=lambda: NO_CLOTHES)
    path: deque[Step] = field(default_factory=lambda: deque(maxlen=PATH_STEPS))
    lead: Witness | None = None
    down: bool = False  # Reported in a posture, and not yet seen up.
    rose_s: float = -inf

    @property
    def confirmed(self) -> bool:
        return self.sightings > 1

    @property
    def standing(self) -> tuple[bool, bool, int, int]:
        return self.down, self.lead is not None, self.sightings, -self.id

    def admit(self, witness: Witness, time_s: float) -> None:
        if witness.figure is not self:
            if witness.figure:
                witness.figure.release(witness)
            witness.figure, witness.joined_s = self, time_s
        self.views[witness.camera_id] = witness

    def release(self, witness: Witness) -> None:
        if self.views.get(witness.camera_id) is witness:
            del self.views[witness.camera_id]
        witness.figure = None

    def absorb(self, other: "Figure") -> None:
        for rank, view in enumerate(list(other.views.values())):
            self.admit(view, self.time_s)
            view.former_id = 0 if rank else other.id
        self.sightings += other.sightings
        self.dress(other.clothes)

    def belongs_to(self, witness: Witness) -> bool:
        """Whether the person goes with this view, should it part from the rest."""
        first = max(self.views.values(), key=lambda v: (v is self.lead, v.down, -v.joined_s))
        return witness is first and (len(self.views) == 2 or first is self.lead or first.down)

    def dress(self, clothes: Floats) -> None:
        if len(clothes) == len(self.clothes):
            clothes = clothes * (1 - CLOTHES_MEMORY) + self.clothes * CLOTHES_MEMORY
        if length := float(clothes @ clothes) ** 0.5:
            self.clothes = clothes / length

    def tread(self, x_m: float, y_m: float) -> None:
        """The path stops while they are down, and so keeps the way that they came."""
        if not self.path or (self.time_s - self.path[-1][0] >= PATH_STEP_S and not self.down):
            self.path.append((self.time_s, x_m, y_m))

    def fresh_views(self, time_s: float) -> list[Witness]:
        return [view for view in self.views.values() if view.time_s > time_s - FRESH_S]


def place_at(steps: deque[Step], time_s: float) -> complex | None:
    """x and y between two steps; None outside them."""
    index = bisect(steps, (time_s,))
    if not 0 < index < len(steps):
        return None
    (before_s, x0, y0), (after_s, x1, y1) = steps[index - 1], steps[index]
    share = (time_s - before_s) / (after_s - before_s)
    return complex(x0 + share * (x1 - x0), y0 + share * (y1 - y0))
