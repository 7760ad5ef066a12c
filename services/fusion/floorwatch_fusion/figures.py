"""A person as fusion knows them, and each camera's track of them."""

from bisect import bisect
from collections import deque
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from math import inf, sqrt

from floorwatch_common.geometry import Floats
from floorwatch_common.v1 import track_pb2
from floorwatch_common.v1.track_pb2 import Behaviour, Evidence

LANDINGS = {track_pb2.BEHAVIOUR_FALL, track_pb2.BEHAVIOUR_COLLAPSE}
ON_FLOOR = LANDINGS | {track_pb2.BEHAVIOUR_DOWN}
POSTURES = ON_FLOOR | {track_pb2.BEHAVIOUR_SLUMP, track_pb2.BEHAVIOUR_LYING_ON_SEAT}
FRESH_S = 0.5  # A view that is later than this is not waited for.
RISING_S = 3.0  # One view may still show someone down this long after another saw them up.
PATH_STEP_S, PATH_STEPS = 0.5, 40
TRAIL_STEPS = 24
OUTFIT_LOOKS = 150  # How many an identity remembers.

Name = tuple[int, float]  # A track's id, and when it began.
Step = tuple[float, float, float]  # Time, x and y.


@dataclass(eq=False, slots=True)
class Identity:
    """A person's number, and how each camera has seen their clothes."""

    id: int
    outfits: dict[str, Floats] = field(default_factory=dict)
    looks: int = 0
    step: Step = (-inf, 0, 0)  # When and where they were last recognised.

    def learn(self, camera_id: str, outfit: Floats) -> None:
        self.looks += 1
        share = max(2 / (self.looks + 1), 1 / OUTFIT_LOOKS)
        self.outfits[camera_id] = blended(self.outfits.pop(camera_id, None), outfit, share)

    def outfit_for(self, camera_id: str, otherwise: Floats) -> Floats:
        """As that camera saw it, or else as the latest did."""
        if camera_id in self.outfits:
            return self.outfits[camera_id]
        return next(reversed(self.outfits.values()), otherwise)


@dataclass(eq=False, slots=True)
class Witness:
    """One camera's track. Its times are the area's, but for those of its trail."""

    camera_id: str
    name: Name
    figure: "Figure | None" = None
    joined_s: float = inf
    former: Identity | None = None  # Before it was taken for this person, should that be undone.
    time_s: float = -inf
    xyxy: Sequence[float] = (0, 0, 0, 0)
    score: float = 0
    quality: float = 0
    sight: int = track_pb2.SIGHT_NOBODY
    top_px: Sequence[float] = (0, 0)
    place: Sequence[float] = (0, 0, 1, 0, 0, 1)  # x, y and their covariance.
    outfit: Floats | None = None  # As it has looked lately.
    trail: deque[Step] = field(default_factory=lambda: deque(maxlen=TRAIL_STEPS))
    timed_s: float = -inf  # When its trail was last compared with another's.
    evidence: Sequence[Evidence] = ()
    down: bool = False  # Its evidence holds a posture.
    rose_s: float = -inf  # When it saw them get up.
    outdated_s: float = -inf  # Another view saw them get up then, while this one saw nobody.

    def is_fresh(self, time_s: float) -> bool:
        return self.time_s > time_s - FRESH_S

    def holds(self, behaviours: Container[Behaviour]) -> bool:
        return any(item.behaviour in behaviours for item in self.evidence)


@dataclass(eq=False, slots=True)
class Figure:
    identity: Identity
    time_s: float
    motion: Floats
    spread: Floats
    views: dict[str, Witness] = field(default_factory=dict)  # So never two of one camera.
    sightings: int = 0
    path: deque[Step] = field(default_factory=lambda: deque(maxlen=PATH_STEPS))
    lead: Witness | None = None
    down: bool = False  # Reported in a posture, and not yet seen up.
    seen_down_s: float = -inf
    fell: bool = False  # They were seen to go down, so they were no trick of the light.

    @property
    def step(self) -> Step:
        x_m, y_m = self.motion[:2].tolist()
        return self.time_s, x_m, y_m

    @property
    def confirmed(self) -> bool:
        return self.sightings > 1

    @property
    def is_troubled(self) -> bool:
        return bool(self.down or self.lead or any(view.evidence for view in self.views.values()))

    @property
    def standing(self) -> tuple[bool, bool, int, int]:
        return self.down, self.lead is not None, self.identity.looks, self.sightings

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
            view.former = None if rank else other.identity
        self.sightings += other.sightings

    def belongs_to(self, witness: Witness) -> bool:
        """Whether the person goes with this view, should it part from the rest."""
        if self.down and not witness.down:
            return False
        views = self.views.values()
        first = max(views, key=lambda v: (v is self.lead, v.down, -v.joined_s, not v.former))
        return witness is first and (len(self.views) == 2 or first is self.lead or first.down)

    def tread(self, x_m: float, y_m: float) -> None:
        """The path stops while they are down, and so keeps the way that they came."""
        if not self.path or (self.time_s - self.path[-1][0] >= PATH_STEP_S and not self.down):
            self.path.append((self.time_s, x_m, y_m))


def blended(known: Floats | None, outfit: Floats, share: float) -> Floats:
    """Of unit length."""
    mean = outfit if known is None else known * (1 - share) + outfit * share
    return mean / sqrt(mean @ mean)


def place_at(steps: deque[Step], time_s: float) -> complex | None:
    """x and y between two steps; None outside them."""
    index = bisect(steps, (time_s,))
    if not 0 < index < len(steps):
        return None
    (before_s, x0, y0), (after_s, x1, y1) = steps[index - 1], steps[index]
    share = (time_s - before_s) / (after_s - before_s)
    return complex(x0 + share * (x1 - x0), y0 + share * (y1 - y0))
