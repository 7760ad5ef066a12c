from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf

import numpy as np

from floorwatch_common.behaviours import VehicleSwitch
from floorwatch_common.geometry import Floats, centre_xy, share_inside, size_wh
from floorwatch_common.v1.observation_pb2 import LOOK_KIND_THINGS, URGENCY_ROUTINE, Look
from floorwatch_common.v1.track_pb2 import GRAVITY_SLIGHT, GRAVITY_UNSPECIFIED, Conduct
from floorwatch_tracker.conduct.corners import Corners
from floorwatch_tracker.conduct.found import Found
from floorwatch_tracker.conduct.movers import Mover, Movers
from floorwatch_tracker.conduct.scene import Rule, Scene
from floorwatch_tracker.conduct.wheels import PUSHED, SKATEBOARD, Dossier

WALKING_PACE = 0.8  # Heights a second, until the camera has seen how fast people go there.
LOOK_EVERY_S = 0.35  # The most that it asks of the teacher.
PART = np.array([3.6, 2.9])  # What the teacher is shown round a mover, in people's heights.
TRAIL_S = 1.0  # A mover stands out only when its corners have been followed this long.
GRID = 16  # Parts begin and end on this grid.


@dataclass
class VehicleOnWalkway(Rule):
    """Something on wheels moves: known by its class, or by going as nobody on foot does."""

    wants_drift = True
    suspect_speed: float = 1.45  # Times the walkers' pace. Lower it and brisk walkers cost looks.
    fast_speed: float = 1.6  # Nothing is pushed along faster than this.
    glide_speed: float = 1.9
    max_bounce: float = 0.004  # Of a person's height. Raise it and runners glide.
    min_height: float = 0.6  # Of a person's. Lower it and a brisk walker's head glides.
    min_corners: int = 12  # Of something smooth. A walker's head or bag has fewer.
    valid_s: float = 4.0  # A class that was seen longer ago counts only for something fast.
    _movers: Movers = field(default_factory=Movers)
    _dossiers: dict[Mover, Dossier] = field(default_factory=dict)
    _speeds: dict[Mover, float] = field(default_factory=dict)
    _asked_s: float = -inf

    def conduct(self, scene: Scene) -> Iterator[Conduct]:
        assert isinstance(scene.switch, VehicleSwitch)
        self._follow(scene)
        for mover, dossier in self._dossiers.items():
            what = self._verdict(mover, dossier) if mover.seen_s == scene.now_s else None
            xyxy = dossier.box(mover) / scene.scale
            if what and scene.covers(xyxy) and (scene.switch.pushed or what not in PUSHED):
                gravity = GRAVITY_SLIGHT if what in PUSHED else GRAVITY_UNSPECIFIED
                speed = self._speeds[mover]
                because = f"{what}, at {speed:.1f} times walking pace" if speed > 1.2 else what
                since_s = max(mover.first_s, min(dossier.noticed_s, scene.now_s) - TRAIL_S)
                yield scene.tell([], since_s, 0.8, because, xyxy.clip(0, 1), gravity)

    def looks(self, scene: Scene) -> Iterator[Look]:
        """Round the mover that has been due a look for longest."""
        if scene.now_s - self._asked_s < LOOK_EVERY_S or not scene.seen.drift.xy:
            return
        due_s = {
            mover: dossier.due_s(self._is_suspect(mover))
            for mover, dossier in self._dossiers.items()
            if mover.seen_s == scene.now_s and len(mover.paces) >= 3
        }
        first = min(due_s, key=due_s.__getitem__, default=None)
        if first and due_s[first] <= scene.now_s:
            part = _part_round(first, scene.scale)
        elif not self._movers.walkers.are_known and scene.now_s - self._asked_s > 2:
            part = np.array([0, 0, 1, 1])
        else:
            return
        self._asked_s = scene.now_s
        yield Look(kind=LOOK_KIND_THINGS, urgency=URGENCY_ROUTINE, xyxy=part)

    def _follow(self, scene: Scene) -> None:
        found = Found.of(scene.seen)
        for xyxy in found.standing():
            self._movers.walkers.measure(xyxy)
        self._movers.update(Corners.of(scene.seen.drift), scene.now_s)
        self._dossiers = {each: self._dossiers.get(each) or Dossier() for each in self._movers.all}
        usual = min(self._movers.walkers.pace() or inf, WALKING_PACE) if self._dossiers else 1
        self._speeds = {mover: mover.pace / usual for mover in self._dossiers}
        for mover, dossier in self._dossiers.items():
            if self._is_suspect(mover):
                dossier.noticed_s = min(dossier.noticed_s, scene.now_s)
            if len(found.parts) and (share_inside(mover.xyxy[None], found.parts) > 0.8).any():
                dossier.note(mover, found, scene.now_s)

    def _is_suspect(self, mover: Mover) -> bool:
        is_rigid = mover.is_smooth and len(mover.corners) >= self.min_corners
        return is_rigid or self._speeds[mover] > self.suspect_speed

    def _verdict(self, mover: Mover, dossier: Dossier) -> str | None:
        speed = self._speeds[mover]
        is_fast = speed > self.fast_speed
        if dossier.proof and (is_fast or mover.seen_s - dossier.proof.time_s < self.valid_s):
            name = dossier.name(is_fast)
            if name != SKATEBOARD or is_fast or mover.is_smooth:  # It sees them under many feet.
                return name
        has_lasted = len(mover.paces) == mover.paces.maxlen and dossier.looks > 0
        is_whole = size_wh(mover.xyxy)[1] > self.min_height * mover.person_height
        if has_lasted and is_whole and speed > self.glide_speed and mover.bounce < self.max_bounce:
            return "gliding as nobody on foot does"
        return None


def _part_round(mover: Mover, scale: Floats) -> Floats:
    size = np.maximum(PART * mover.person_height, 1.6 * size_wh(mover.xyxy)) / scale[:2]
    size = np.minimum(np.ceil(size * GRID) / GRID, 1)
    corner = np.round((centre_xy(mover.xyxy) / scale[:2] - size / 2) * GRID) / GRID
    corner = np.clip(corner, 0, 1 - size)
    return np.concatenate([corner, corner + size])
