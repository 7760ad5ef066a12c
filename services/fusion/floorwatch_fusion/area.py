"""The calibrated cameras of one area: their tracks in, the people whom they share out."""

from collections import defaultdict
from collections.abc import Callable
from math import inf

import numpy as np

from floorwatch_common.floors import Floor
from floorwatch_common.projection import Projection
from floorwatch_common.site import Camera
from floorwatch_common.v1.track_pb2 import SIGHT_NOBODY, SIGHT_UNSPECIFIED, Evidence, People, Tracks
from floorwatch_fusion.alignment import EVERY_S, Alignment
from floorwatch_fusion.crowd import Crowd
from floorwatch_fusion.figures import ON_FLOOR, Name, Witness
from floorwatch_fusion.sightings import Sightings, sightings
from floorwatch_fusion.telling import Telling

TIDY_EVERY_S = 1.0
# While no track is new or in trouble, matching waits this long: with new outfits, and without.
DRESSED_EVERY_S, CALM_EVERY_S = 0.2, 0.3


class Area:
    def __init__(self, floor: Floor, number: Callable[[], int]) -> None:
        self.crowd, self.alignment = Crowd(number), Alignment()
        self.cameras: dict[str, Camera] = {}
        self.projections: dict[str, Projection] = {}
        self.witnesses: dict[str, dict[Name, Witness]] = defaultdict(dict)
        self._match_clothes = True
        self._telling = Telling(floor, self.cameras, self.projections)
        self._tidied_s = -inf
        self._matched_s: dict[str, float] = {}

    def people(self, tracks: Tracks) -> People:
        """At once: other cameras count with whatever they have said so far."""
        time_s = tracks.time_s - self.alignment.offsets_s[tracks.camera_id]
        witnesses = self._witnesses(tracks, time_s)
        since_s = time_s - self._matched_s.get(tracks.camera_id, -inf)
        is_due = since_s >= (DRESSED_EVERY_S if tracks.outfits else CALM_EVERY_S)
        if any(is_due or not each.figure or each.figure.is_troubled for each in witnesses):
            self._match(witnesses, tracks, time_s, since_s)
        if time_s - self._tidied_s >= TIDY_EVERY_S:
            self._tidied_s = time_s
            self.crowd.forget(time_s)
        return self._telling.people(tracks, witnesses)

    def watch(self, floor: Floor, cameras: list[Camera], match_clothes: bool) -> None:
        self._telling.floor, self._match_clothes = floor, match_clothes
        for camera in cameras:
            assert camera.calibration
            if self.cameras.get(camera.id, camera).calibration != camera.calibration:
                self.alignment.forget(camera.id)
            self.cameras[camera.id] = camera
            self.projections[camera.id] = Projection(camera.calibration, floor)

    def leave_out(self, camera_id: str) -> None:
        _dismiss(self.witnesses.pop(camera_id, {}))
        self.alignment.forget(camera_id)
        del self.cameras[camera_id], self.projections[camera_id]

    def _match(
        self, witnesses: list[Witness], tracks: Tracks, time_s: float, since_s: float
    ) -> None:
        self._matched_s[tracks.camera_id] = time_s
        down = np.array([bool(each.evidence) and each.holds(ON_FLOOR) for each in witnesses])
        seen = sightings(tracks, self.projections[tracks.camera_id], down, self._match_clothes)
        _note(witnesses, seen, tracks.time_s, self.alignment.shifts_m[tracks.camera_id])
        self.crowd.update(witnesses, seen, time_s, since_s)
        self._align(witnesses, time_s)

    def _witnesses(self, tracks: Tracks, time_s: float) -> list[Witness]:
        camera_id, before = tracks.camera_id, self.witnesses[tracks.camera_id]
        names = zip(tracks.ids, tracks.born_s, strict=True)
        now = {
            name: before.pop(name) if name in before else Witness(camera_id, name) for name in names
        }
        self.witnesses[camera_id] = now
        _dismiss(before)
        evidence: dict[int, list[Evidence]] = defaultdict(list)
        for item in tracks.evidence:
            evidence[item.track_id].append(item)
        xyxy, sights = list(tracks.xyxy), list(tracks.sights) or [SIGHT_UNSPECIFIED] * len(now)
        for row, (witness, score) in enumerate(zip(now.values(), tracks.scores, strict=True)):
            witness.time_s, witness.score, witness.sight = time_s, score, sights[row]
            witness.xyxy = xyxy[4 * row : 4 * row + 4]
            if witness.evidence or witness.name[0] in evidence:
                witness.testify(evidence[witness.name[0]])
        return list(now.values())

    def _align(self, witnesses: list[Witness], time_s: float) -> None:
        for witness in witnesses:
            if witness.figure and witness.trail and time_s - witness.timed_s >= EVERY_S:
                witness.timed_s = time_s
                for other in witness.figure.views.values():
                    if other is not witness:
                        self.alignment.compare(witness, other)
        self.alignment.settle(witnesses[0].camera_id)


def _note(witnesses: list[Witness], seen: Sightings, stamp_s: float, shift_m: complex) -> None:
    """Trails are kept as the camera gave them, but places are brought into line."""
    given_m = seen.xy_m.tolist()
    seen.xy_m[:] -= (shift_m.real, shift_m.imag)
    places = np.hstack([seen.xy_m, seen.doubt.reshape(-1, 4)])
    columns = (each.tolist() for each in (seen.quality, seen.tops_px, places))
    for witness, (x, y), *row in zip(witnesses, given_m, *columns, strict=True):
        witness.quality, witness.top_px, witness.place = row
        witness.placed_s = witness.time_s
        if witness.sight == SIGHT_NOBODY or witness.down:
            witness.trail.clear()
        elif not witness.trail or stamp_s - witness.trail[-1][0] > 0.1:
            witness.trail.append((stamp_s, x, y))


def _dismiss(witnesses: dict[Name, Witness]) -> None:
    for witness in witnesses.values():
        if witness.figure:
            witness.figure.release(witness)
