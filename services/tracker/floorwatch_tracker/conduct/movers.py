"""Follows whatever moves as one, person or not. Lengths are in picture heights."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from floorwatch_common.geometry import Floats, centre_xy, size_wh
from floorwatch_tracker.conduct.corners import MIN_CORNERS, Corners

REMEMBER_PEOPLE, NEAREST_PEOPLE = 200, 15
REMEMBER_PACES, MIN_PACES = 2000, 100
MIN_PACE = 0.1  # In people's heights a second. Anything slower is not on its way anywhere.
REACH = 0.25  # Of a person's height: how far outside its box a mover's corners may be.
HIDDEN_S = 1.5
SMOOTH = 0.0024  # Of a person's height: wheels stray less than this from a straight line.
FORESHORTENED = (1, 1.5)  # The floor is seen at a slant, so going up the picture is faster.
HISTORY = 12  # Steps.


@dataclass(eq=False)
class Mover:
    corners: Corners  # As it was last seen.
    first_s: float
    seen_s: float
    person_height: float  # Of someone standing where it is.
    xyxy: Floats = field(init=False)
    velocity: Floats = field(init=False)
    # At each step: its speed, and how much it bounces, in people's heights.
    paces: deque[float] = field(default_factory=lambda: deque(maxlen=HISTORY))
    bounces: deque[float] = field(default_factory=lambda: deque(maxlen=HISTORY))

    def __post_init__(self) -> None:
        self.xyxy = self.corners.xyxy
        self.see(self.corners, self.seen_s)

    def see(self, corners: Corners, now_s: float) -> None:
        self.corners, self.seen_s, self.velocity = corners, now_s, corners.velocity
        self.xyxy = self.xyxy + 0.4 * (corners.xyxy - self.xyxy)
        self.paces.append(float(np.linalg.norm(self.velocity * FORESHORTENED)) / self.person_height)
        self.bounces.append(float(np.median(corners.bounce)) / self.person_height)

    @property
    def pace(self) -> float:
        return float(np.median(self.paces))

    @property
    def bounce(self) -> float:
        return float(np.median(self.bounces))

    @property
    def is_smooth(self) -> bool:
        return self.bounce < SMOOTH


class Movers:
    def __init__(self) -> None:
        self.all: list[Mover] = []  # Oldest first, which is who has first claim on a corner.
        self.walkers = Walkers()
        self._now_s = 0.0

    def update(self, corners: Corners, now_s: float) -> None:
        """It follows nothing until it knows how tall people look."""
        step_s, self._now_s = now_s - self._now_s, now_s
        for mover in self.all:
            mover.xyxy = mover.xyxy + np.tile(mover.velocity * step_s, 2)
            margin = REACH * mover.person_height * np.array([-1, -1, 1, 1])
            own = corners.are_in(mover.xyxy + margin) & corners.go_like(mover.velocity)
            if own.sum() >= MIN_CORNERS - 1:
                mover.person_height = self.walkers.height_at(centre_xy(mover.xyxy)[1])
                mover.see(corners[own], now_s)
                self.walkers.time(mover.paces[-1])
                corners = corners[~own]
        self.all = [mover for mover in self.all if now_s - mover.seen_s < HIDDEN_S]
        if len(corners) and self.walkers.are_known:
            middle = float(np.median(corners.xy[:, 1]))
            for group in corners.groups(self.walkers.height_at(middle)):
                height = self.walkers.height_at(centre_xy(group.xyxy)[1])
                mover = Mover(group, now_s - group.age_s.max(), now_s, height)
                self.all += [mover] * (mover.pace > MIN_PACE)


class Walkers:
    """How tall people look in each part of this picture, and how fast they usually go."""

    def __init__(self) -> None:
        self._people: Floats = np.empty((0, 2))  # The row of their middle, and their height.
        self._paces: deque[float] = deque(maxlen=REMEMBER_PACES)

    @property
    def are_known(self) -> bool:
        return len(self._people) > 0

    def measure(self, xyxy: Floats) -> None:
        """Learn from the box of someone upright."""
        person = centre_xy(xyxy)[1], size_wh(xyxy)[1]
        self._people = np.vstack([self._people, person])[-REMEMBER_PEOPLE:]

    def time(self, pace: float) -> None:
        self._paces.append(pace)

    def height_at(self, y: float) -> float:
        """Of someone whose middle is in this row."""
        rows, heights = self._people.T
        return float(np.median(heights[np.argsort(np.abs(rows - y))[:NEAREST_PEOPLE]]))

    def pace(self) -> float | None:
        """In their own heights a second."""
        return float(np.median(self._paces)) if len(self._paces) >= MIN_PACES else None
