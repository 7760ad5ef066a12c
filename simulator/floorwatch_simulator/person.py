"""A person's script: each action follows the last, and returns the person for the next."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats
from floorwatch_simulator import choreography as steps
from floorwatch_simulator import poses, rhythms
from floorwatch_simulator.acts import Act
from floorwatch_simulator.exertion import Run, climbing_over
from floorwatch_simulator.figure import Figure
from floorwatch_simulator.furniture import BEDS, SEATS, Furniture, towards
from floorwatch_simulator.poses import Pose
from floorwatch_simulator.rhythms import Rhythm
from floorwatch_simulator.skeleton import Angle
from floorwatch_simulator.timeline import Ease, Timeline, dropping, smoothly
from floorwatch_simulator.walk import Walk

Place = tuple[float, float]
SLOW_HZ = (0.08, 0.3)


@dataclass(frozen=True)
class Event:
    person_id: int
    action: str  # The name of the method, such as "falls".
    start_s: float
    end_s: float  # For a fall or a faint, the landing.


class Person:
    """Someone who must be on their feet for an action stands up first."""

    def __init__(self, id: int, pose: Pose, enters_s: float, random: np.random.Generator) -> None:
        self.id = id
        self.figure = Figure(random)
        self.timeline = Timeline(pose, enters_s)
        self.events: list[Event] = []
        self.enters_s, self.leaves_s = enters_s, np.inf
        self._random = random
        self._pace = random.uniform(0.92, 1.08)
        self._action = "waits"
        self._at_ease = pose  # What a gesture is made from, and what waiting returns to.

    @property
    def time_s(self) -> float:
        """When the script so far ends."""
        return self.timeline.end_s

    @property
    def position(self) -> Place:
        """Where the script so far leaves the hips."""
        return self._pose["x"], self._pose["y"]

    def waits(self, for_s: float) -> Self:
        """Stay as they are: fidgeting a little, unless lying or slumped."""
        with self._doing("waits"):
            relaxing_s = 0 if self._pose is self._at_ease else min(for_s, 0.6)
            self._move(relaxing_s, self._at_ease)
            awake = self._pose.posture not in ("lying", "slumped")
            self._move(for_s - relaxing_s, rhythm=self._wobble(rhythms.FIDGET * awake))
        return self

    def waits_until(self, time_s: float) -> Self:
        return self.waits(time_s - self.time_s)

    def leaves(self) -> Self:
        """Vanish, as through a door. Otherwise a person keeps their last pose for ever."""
        self.leaves_s = self.time_s
        return self

    def walks(self, metres: float = 3, *, to: Place | None = None, speed_mps: float = 1.25) -> Self:
        if to is not None:
            self.stands_up()
            x, y = np.subtract(to, self.position)
            metres = float(np.hypot(x, y))
            turn_deg = steps.signed(np.degrees(np.arctan2(y, x)) - self._pose["heading"])
            if metres > 0.01 and abs(turn_deg) > 1e-6:
                self.turns(turn_deg)
        return self._travels("walks", Walk(metres, speed_mps * self._pace))

    def runs(self, metres: float = 6, speed_mps: float = 3.3) -> Self:
        return self._travels("runs", Run(metres, speed_mps * self._pace))

    def climbs(self, fence: Furniture) -> Self:
        """Walk up to the front of it, and climb over."""
        x, y = _suitable(fence, ("fence",), "climb").before_edge(0.4)
        self.walks(to=(x, y)).turns(steps.signed(fence.facing_deg + 180 - self._pose["heading"]))
        with self._doing("climbs"):
            self._stages(climbing_over(fence, self._pose))
        return self

    def weaves(self, metres: float = 4) -> Self:
        """A sober walk along a curving line."""
        return self._travels("weaves", Walk(metres, 1.15 * self._pace, swerve_m=0.3, bend_m=4))

    def staggers(self, metres: float = 3) -> Self:
        reel = self._wobble(rhythms.REEL, (0.45, 0.9))
        return self._travels("staggers", Walk(metres, 0.65 * self._pace, 0.28, 1.4, reel))

    def turns(self, deg: float) -> Self:
        """Anticlockwise, seen from above."""
        with self.stands_up()._doing("turns"):
            turned = self._at_ease.but(heading=self._pose["heading"] + deg)
            self._move(0.2 + abs(deg) / 220, turned, rhythm=lambda s: 0.4 * rhythms.gait(s))
        return self

    def stands_up(self) -> Self:
        if stages := steps.getting_up(self._pose):
            with self._doing("stands_up"):
                self._stages(stages)
        return self

    def sits(self, on: Furniture | None = None, hard: bool = False, along_m: float = 0) -> Self:
        """Walk to a seat and sit, `along_m` left of its middle; or sit on the floor here."""
        self.stands_up()
        if on is None:
            way = [pose for _, pose in steps.sitting_on_floor(self._pose)]
        else:
            self._backs_onto(_suitable(on, SEATS, "sit"), along_m)
            way = [steps.planted(poses.RISING, self._pose, steps.FEET)]
            way.append(steps.seated(on, self._pose["heading"], along_m))
        with self._doing("sits"):
            for_s = len(way) * (0.3 if hard else 0.8) / self._pace
            self._move(for_s, *way, ease=dropping if hard else smoothly)
        return self

    def bends(self, for_s: float = 2) -> Self:
        return self._gets_low("bends", for_s, poses.BENDING)

    def crouches(self, for_s: float = 3) -> Self:
        return self._gets_low("crouches", for_s, poses.CROUCHING)

    def kneels(self, for_s: float = 4) -> Self:
        """On one knee or on both."""
        end = poses.HALF_KNEELING if self._random.random() < 0.5 else poses.KNEELING
        return self._gets_low("kneels", for_s, poses.HALF_KNEELING, end)

    def ties_shoe(self, for_s: float = 4) -> Self:
        return self._gets_low("ties_shoe", for_s, poses.HALF_KNEELING, poses.TYING_SHOE)

    def lies_down(self, on: Furniture | None = None) -> Self:
        """On purpose, in stages, with a pause after each."""
        if on is not None:
            if _suitable(on, BEDS, "lie") != self._pose.on or self._pose.posture != "sitting":
                self.sits(on)
            stages = steps.reclined(on, self._pose["heading"])
        elif self._sits_on_floor:
            stages = steps.lying_back(self._pose, self._random)
        else:
            stages = steps.sitting_on_floor(self.stands_up()._pose)
            stages += steps.lying_back(stages[-1][1], self._random)
        with self._doing("lies_down"):
            for stage in stages[:-1]:
                self._stages([stage])
                self._move(self._random.uniform(0.1, 0.4))
            self._stages(stages[-1:])
        return self

    def falls(self, towards_deg: float = 0, lands: str | None = None) -> Self:
        """0 degrees is forwards, 90 to their left and 180 backwards."""
        if lands not in (None, *poses.LANDINGS):
            raise UserError(f"Nobody lands {lands!r}: choose from {', '.join(poses.LANDINGS)}")
        names = [lands] if lands else poses.LANDINGS
        *way, landed = self._way_down(towards_deg, names, limply=False)
        with self._doing("falls"):
            self._move(self._random.uniform(0.7, 1.1), *way, steps.on_impact(landed), ease=dropping)
        self._action = "lies_still"
        self._move(0.35, landed)
        return self

    def faints(self, over_s: float = 2.5, towards_deg: float | None = None) -> Self:
        """The knees give way, and the body sinks without a pause."""
        if towards_deg is None:
            towards_deg = self._random.uniform(-180, 180)
        with self._doing("faints"):
            way = self._way_down(towards_deg, poses.HEAPS, limply=True)
            self._move(over_s, *way, ease=lambda share: float(share**1.3))
        return self

    def slumps(self, over_s: float = 1.8) -> Self:
        """In a seat, the trunk and head drop forwards or sideways, and the arms hang."""
        if self._pose.posture != "sitting":
            raise UserError(f"Person {self.id} must be in a seat to slump: use sits(on=...) first")
        pose = poses.SLUMPS[self._random.integers(len(poses.SLUMPS))]
        with self._doing("slumps"):
            pose = pose.mirrored() if self._random.random() < 0.5 else pose
            self._move(over_s, steps.in_place(pose, self._pose))
        return self

    def stumbles(self) -> Self:
        """Drop to a knee and a hand, and get straight up again."""
        with self.stands_up()._doing("stumbles"):
            heading = self._pose["heading"]
            down = steps.at(poses.STUMBLED, self.position + 0.45 * towards(heading), heading)
            self._move(0.45, down, ease=dropping)
            self._move(0.3)
            self._stages(steps.getting_up(down))
        return self

    def lies_still(self, for_s: float) -> Self:
        return self._while_down("lies_still", for_s, None)

    def stirs(self, for_s: float) -> Self:
        return self._while_down("stirs", for_s, self._wobble(rhythms.STIR, (0.15, 0.45)))

    def convulses(self, for_s: float) -> Self:
        hz = self._random.uniform(3.2, 4.8)
        return self._while_down(
            "convulses", for_s, self._wobble(rhythms.JERK, (hz - 0.2, hz + 0.2))
        )

    def clutches_chest(self, for_s: float) -> Self:
        """With one hand or both."""
        shape = poses.CLUTCHES[self._random.integers(len(poses.CLUTCHES))]
        return self._gestures("clutches_chest", for_s, shape, self._wobble(rhythms.FIDGET / 2))

    def folds_arms(self, for_s: float) -> Self:
        return self._gestures("folds_arms", for_s, poses.FOLDING, self._wobble(rhythms.FIDGET / 2))

    def uses_phone(self, for_s: float) -> Self:
        return self._gestures("uses_phone", for_s, poses.PHONING, self._wobble(rhythms.FIDGET / 2))

    def waves(self, for_s: float) -> Self:
        return self._gestures("waves", for_s, poses.WAVING, self._wobble(rhythms.WAVE, (1.5, 2.2)))

    def performs(self, act: Act, for_s: float) -> Self:
        rhythm = act.rhythm(self._pose["heading"], self._random)
        return self._gestures(act.name, for_s, act.shape, rhythm)

    def leans_forward(self, for_s: float) -> Self:
        """Seated and awake, with the elbows on the knees."""
        if self._pose.posture != "sitting":
            raise UserError(f"Person {self.id} must be in a seat to lean: use sits(on=...) first")
        busy = self._wobble(rhythms.BUSY_HANDS, (0.2, 0.6))
        return self._gestures("leans_forward", for_s, poses.LEANING, busy)

    @property
    def _pose(self) -> Pose:
        return self.timeline.last

    @property
    def _sits_on_floor(self) -> bool:
        return self._pose.posture == "low" and self._pose["limp"] == 1

    @contextmanager
    def _doing(self, action: str) -> Iterator[None]:
        start_s, self._action = self.time_s, action
        yield
        self.events.append(Event(self.id, action, start_s, self.time_s))

    def _move(
        self, for_s: float, *way: Pose, ease: Ease = smoothly, rhythm: Rhythm | None = None
    ) -> None:
        self.timeline.add(self._action, for_s, *way, ease=ease, rhythm=rhythm)
        self._at_ease = self._pose

    def _stages(self, stages: list[steps.Stage]) -> None:
        for for_s, pose in stages:
            self._move(for_s / self._pace, pose)

    def _wobble(self, size: Floats, hz: tuple[float, float] = SLOW_HZ) -> Rhythm:
        return rhythms.wobble(size, hz, self._random)

    def _travels(self, action: str, walk: Walk) -> Self:
        with self.stands_up()._doing(action):
            way = walk.way(self._at_ease)
            self._move(walk.for_s, *way, ease=walk.ease, rhythm=walk.rhythm)
        return self

    def _backs_onto(self, seat: Furniture, along_m: float) -> None:
        x, y = seat.before_edge(0.17, along_m)
        self.walks(to=(x, y)).turns(steps.signed(seat.facing_deg - self._pose["heading"]))

    def _gets_low(self, action: str, for_s: float, *way: Pose) -> Self:
        with self.stands_up()._doing(action):
            self._move(1.1 / self._pace, steps.planted(way[0], self._pose, steps.LEFT_FOOT))
            for pose in way[1:]:
                self._move(0.6, steps.planted(pose, self._pose, steps.KNEES[1:]))
            self._move(for_s, rhythm=self._wobble(rhythms.BUSY_HANDS, (0.3, 0.9)))
        return self

    def _way_down(self, towards_deg: float, names: Iterable[str], *, limply: bool) -> list[Pose]:
        if self._pose.posture == "lying":
            if self._pose.on is None:
                raise UserError(f"Person {self.id} is already on the floor: use stands_up() first")
            towards_deg = 180
        elif self._pose.on:  # A seat has a back.
            towards_deg = float(np.clip(steps.signed(towards_deg), -90, 90))
        end = steps.landing(towards_deg, names, self._random)
        return steps.going_down(self._pose, towards_deg, end, limply=limply)

    def _while_down(self, action: str, for_s: float, rhythm: Rhythm | None) -> Self:
        if self._pose.posture not in ("lying", "slumped"):
            raise UserError(f"Person {self.id} must be lying or slumped before {action}()")
        with self._doing(action):
            self._move(for_s, rhythm=rhythm)
        return self

    def _gestures(self, action: str, for_s: float, shape: dict[str, Angle], rhythm: Rhythm) -> Self:
        if self._pose.posture != "sitting" and not self._sits_on_floor:
            self.stands_up()
        at_ease = self._at_ease
        with self._doing(action):
            self._move(min(for_s, 0.6), at_ease.but(**shape))
            self._move(max(for_s - 0.6, 0), rhythm=rhythm)
        self._at_ease = at_ease
        return self


def first_pose(
    posture: str, at: Place, facing_deg: float, on: Furniture | None, random: np.random.Generator
) -> Pose:
    """How someone is found when their script begins."""
    if posture == "standing" and on is None:
        return steps.at(poses.STANDING, np.array(at), facing_deg)
    if posture == "sitting":
        if on is None:
            return steps.at(poses.ON_FLOOR, np.array(at), facing_deg)
        return steps.seated(_suitable(on, SEATS, "sit"), facing_deg)
    if posture == "lying":
        if on is None:
            pose = steps.landing(random.uniform(-180, 180), poses.LANDINGS, random)
            return steps.at(pose, np.array(at), facing_deg)
        return steps.reclined(_suitable(on, BEDS, "lie"), facing_deg)[-1][1]
    raise UserError("A person starts standing on the floor, sitting or lying")


def _suitable(furniture: Furniture, kinds: tuple[str, ...], verb: str) -> Furniture:
    if furniture.kind not in kinds:
        raise UserError(f"Nobody can {verb} on a {furniture.kind}: choose from {', '.join(kinds)}")
    return furniture
