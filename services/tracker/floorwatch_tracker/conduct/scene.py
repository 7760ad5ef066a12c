"""What a rule of conduct is, and what it is shown at each step."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from floorwatch_common.behaviours import ConductSwitch, Profile
from floorwatch_common.geometry import Floats
from floorwatch_common.projection import Projection
from floorwatch_common.site import Camera, Zone
from floorwatch_common.v1.observation_pb2 import Look, Observation
from floorwatch_common.v1.track_pb2 import GRAVITY_UNSPECIFIED, Conduct, Evidence, Gravity
from floorwatch_tracker.track import Track


@dataclass(frozen=True)
class Scene:
    """One camera at one step, for one type. Boxes here are fractions of the picture."""

    seen: Observation
    everyone: Sequence[Track]
    camera: Camera
    switch: ConductSwitch
    zones: Sequence[Zone] = ()  # Where the type is watched for. Empty for the whole picture.
    profile: Profile | None = None
    projection: Projection | None = None

    @property
    def now_s(self) -> float:
        return self.seen.time_s

    @cached_property
    def scale(self) -> Floats:
        """From a box in fractions of the picture to one in picture heights."""
        return np.array([self.seen.aspect, 1, self.seen.aspect, 1])

    @cached_property
    def tracks(self) -> list[Track]:
        """Those who stand where the type is watched for."""
        return [each for each in self.everyone if not self.zones or self.covers(self.box(each))]

    def covers(self, xyxy: Floats) -> bool:
        return not self.zones or self.zone_under(xyxy) is not None

    def zone_under(self, xyxy: Floats) -> Zone | None:
        """Of the type's zones; a dangerous one first."""
        under = (zone for zone in self.zones if zone.is_under(xyxy.tolist(), lying=False))
        return max(under, key=lambda zone: zone.kind == "dangerous", default=None)

    def box(self, track: Track) -> Floats:
        return np.asarray(track.xyxy / self.scale)

    def height_m(self, track: Track) -> float | None:
        """How high the top of their box is. It needs a calibration that places the lens."""
        if not self.projection or (eye_m := self.projection.eye_m) is None:
            return None
        left, top, right, bottom = self.box(track)
        ends = self.projection.pixels(np.array([[(left + right) / 2, y] for y in (bottom, top)]))
        away_m = np.linalg.norm(self.projection.on_floor(ends[0]) - eye_m[:2])
        ray = self.projection.rays(ends[1], eye_m)
        height_m = float(eye_m[2] + ray[2] * away_m / np.linalg.norm(ray[:2]))
        return height_m if height_m > 0 else None

    def tell(
        self,
        tracks: Sequence[Track],
        since_s: float,
        confidence: float,
        because: str,
        xyxy: Floats | None = None,
        gravity: Gravity = GRAVITY_UNSPECIFIED,
    ) -> Conduct:
        """Unless given, its box holds all of the tracks. It names the zone that they stand in."""
        around = span([self.box(track) for track in tracks] or [xyxy])
        zone = self.zone_under(around)
        return Conduct(
            track_ids=[track.id for track in tracks],
            xyxy=around if xyxy is None else xyxy,
            since_s=since_s,
            confidence=confidence,
            because=because,
            gravity=gravity,
            zone=zone.name if zone else "",
        )


class Rule:
    """Made for one camera when its type is switched on, and dropped when it is switched off."""

    wants_drift = False  # Whether it reads Observation.drift.

    def conduct(self, scene: Scene) -> Iterable[Conduct]:
        """All that holds now."""
        return ()

    def looks(self, scene: Scene) -> Iterable[Look]:
        """What the detector should look at next. It is asked after `conduct`."""
        return ()

    def evidence(self, scene: Scene) -> Iterable[Evidence]:
        """What it adds to the health incident of someone who is in trouble already."""
        return ()


def span(xyxy: Sequence[Floats | None]) -> Floats:
    """The smallest box that holds all of these."""
    rows = np.array(xyxy, float)
    return np.concatenate([rows[:, :2].min(axis=0), rows[:, 2:].max(axis=0)])
