"""What the teacher's looks at one mover add up to. Lengths are in picture heights."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from statistics import mode

import numpy as np

from floorwatch_common.geometry import Floats, centre_xy, grown, intersection, share_inside, size_wh
from floorwatch_tracker.conduct.found import Found
from floorwatch_tracker.conduct.movers import Mover
from floorwatch_tracker.conduct.scene import span

# The least score at which each class is believed. The first that fits a mover names it.
CLASSES = {
    "bicycle": 0.93,
    "motorcycle": 0.9,
    "car": 0.9,
    "truck": 0.85,
    "bus": 0.9,
    "chair": 0.6,
    "suitcase": 0.8,
    "skateboard": 0.9,
}
ROADWORTHY = ("bicycle", "motorcycle", "car", "truck", "bus")
WHEELCHAIR, PUSHCART = PUSHED = ("a wheelchair", "something pushed along")
SKATEBOARD, BULK = "a skateboard", "something larger than anyone on foot"
SEATED = 0.85  # Of a person's height. A cyclist's head is as high as a walker's.
MIN_LOAD_CORNERS = 10
SOON_S, AGAIN_S = 0.3, 2.0  # Between looks.
PATIENCE = 4  # Looks at a suspect, after which it is looked at less often.


@dataclass(frozen=True)
class Glimpse:
    what: str
    what_if_fast: str  # Nobody pushes anything fast.
    time_s: float
    xy: Floats  # Its own middle.
    xyxy: Floats  # With its rider.


class Dossier:
    def __init__(self) -> None:
        self.looks, self._looked_s = 0, -inf
        self.noticed_s = inf  # When it first stood out from the walkers.
        self.proof: Glimpse | None = None  # The latest that had moved as the mover had.
        self._glimpses: deque[Glimpse] = deque(maxlen=5)

    def due_s(self, is_suspect: bool) -> float:
        """When it should next be looked at."""
        is_doubtful = is_suspect or any(each.what != SKATEBOARD for each in self._glimpses)
        if self.proof or (is_doubtful and self.looks >= PATIENCE):
            return self._looked_s + AGAIN_S
        return self._looked_s + SOON_S if is_doubtful else inf

    def note(self, mover: Mover, found: Found, now_s: float) -> None:
        self.looks, self._looked_s = self.looks + 1, now_s
        if glimpse := next(_glimpses(mover, found, now_s), None):
            if any(_has_kept_up(earlier, glimpse, mover) for earlier in self._glimpses):
                self.proof = glimpse
            if glimpse.what != SKATEBOARD:
                self.noticed_s = min(self.noticed_s, now_s)
            self._glimpses.append(glimpse)

    def name(self, is_fast: bool) -> str:
        """What most glimpses say. In a tie it is pushed, which sounds no alarm."""
        names = [each.what_if_fast if is_fast else each.what for each in self._glimpses]
        return mode(sorted(names, key=lambda name: (name != WHEELCHAIR, name != PUSHCART)))

    def box(self, mover: Mover) -> Floats:
        """Corners are found on only a part of a thing, so the teacher's box has the say on size."""
        if self.proof is None:
            return mover.xyxy
        half = size_wh(self.proof.xyxy) / 2
        return np.concatenate([centre_xy(mover.xyxy) - half, centre_xy(mover.xyxy) + half])


def _glimpses(mover: Mover, found: Found, now_s: float) -> Iterator[Glimpse]:
    people = found.boxes_of("person", 0.5)
    for name, min_score in CLASSES.items():
        for xyxy in found.boxes_of(name, min_score):
            rider = next((person for person in people if _is_over(person, xyxy)), None)
            whole = xyxy if rider is None else span([xyxy, rider])
            own, its = mover.xyxy[None], whole[None]
            if max(share_inside(own, its).item(), share_inside(its, own).item()) > 0.6:
                what = _slow_name(name, xyxy, rider, mover.person_height)
                if_fast = f"a {name}" if name in ROADWORTHY else what
                yield Glimpse(what, if_fast, now_s, centre_xy(xyxy), whole)
    if load := _by_size(mover, people):
        yield Glimpse(load, load, now_s, centre_xy(mover.xyxy), mover.xyxy)


def _slow_name(name: str, xyxy: Floats, rider: Floats | None, person_height: float) -> str:
    """The teacher takes a wheelchair for a bicycle or a chair, and a cart for a suitcase."""
    if rider is None:
        is_low = size_wh(xyxy)[1] < SEATED * person_height
        return PUSHCART if is_low and name != "skateboard" else f"a {name}"
    tall = size_wh(span([xyxy, rider]))[1] / person_height
    is_compact = size_wh(xyxy)[0] < 1.45 * size_wh(rider)[0] and tall < 0.97
    if name != "skateboard" and (tall < SEATED or is_compact):
        return WHEELCHAIR
    return PUSHCART if name in ("chair", "suitcase") else f"a {name}"


def _by_size(mover: Mover, people: Floats) -> str | None:
    """For what the teacher has no class for: the corners that lie on nobody."""
    rest = mover.corners
    for person in grown(people, 0.03):
        rest = rest[~rest.are_in(person)]
    if len(rest) < max(MIN_LOAD_CORNERS, 0.25 * len(mover.corners)) or not mover.is_smooth:
        return None
    width, height = size_wh(rest.xyxy) / mover.person_height
    is_pushed = intersection(grown(rest.xyxy, 0.5)[None], people).any()
    if is_pushed and min(width, height) > 0.12 and height < SEATED:
        return PUSHCART
    return BULK if width > 1.2 and height > 0.6 else None


def _is_over(person: Floats, vehicle: Floats) -> bool:
    """With their feet no lower than its wheels."""
    left, top, right, bottom = vehicle
    x, reach = centre_xy(person)[0], 0.2 * size_wh(person)[1]
    return bool(left < x < right and top - reach < person[3] < bottom + reach and person[1] < top)


def _has_kept_up(earlier: Glimpse, later: Glimpse, mover: Mover) -> bool:
    """A parked bicycle, with someone walking past it, has not."""
    expected = mover.velocity * (later.time_s - earlier.time_s)
    moved = later.xy - earlier.xy
    return bool(np.linalg.norm(moved - expected) < 0.7 * np.linalg.norm(expected))
