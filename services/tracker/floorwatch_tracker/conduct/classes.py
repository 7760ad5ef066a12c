"""Raises a type when the user's own detector finds a class that stands for it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from floorwatch_common.geometry import Floats, grown, intersection, share_inside
from floorwatch_common.v1.observation_pb2 import Thing
from floorwatch_common.v1.track_pb2 import Conduct
from floorwatch_tracker.conduct.scene import Scene

MIN_SCORE = 0.5
MIN_LOOKS = 2  # One look may be a slip.
FORGET_S = 3.0  # Looks come once a second.
REACH = 0.7  # Of its longer side: how far it may go between looks.


@dataclass(frozen=True)
class Find:
    name: str
    xyxy: Floats
    first_s: float
    last_s: float
    looks: int

    def may_be(self, thing: Thing) -> bool:
        near = intersection(grown(self.xyxy, REACH)[None], np.array([thing.xyxy]))
        return thing.name == self.name and bool(near.any())


class Classes:
    def __init__(self) -> None:
        self._finds: list[Find] = []

    def conduct(self, scene: Scene, things: Iterable[Thing]) -> Iterator[Conduct]:
        earlier = [find for find in self._finds if scene.now_s - find.last_s <= FORGET_S]
        self._finds = []
        for thing in things:
            xyxy = np.array(thing.xyxy)
            people = [each for each in scene.everyone if _together(xyxy, scene.box(each))]
            stands_there = not {each.id for each in scene.tracks}.isdisjoint(p.id for p in people)
            if thing.score < MIN_SCORE or not (stands_there or scene.covers(xyxy)):
                continue
            row = next((row for row, find in enumerate(earlier) if find.may_be(thing)), None)
            known = Find("", xyxy, scene.now_s, 0, 0) if row is None else earlier.pop(row)
            self._finds.append(Find(thing.name, xyxy, known.first_s, scene.now_s, known.looks + 1))
            if known.looks + 1 >= MIN_LOOKS:
                because = f"your detector found {thing.name}"
                yield scene.tell(people, known.first_s, thing.score, because, xyxy)
        self._finds += earlier


def _together(thing: Floats, person: Floats) -> bool:
    """One lies mostly in the other, as a face in a body or a fighter in a fight."""
    a, b = thing[None], person[None]
    return bool(max(share_inside(a, b).item(), share_inside(b, a).item()) > 0.5)
