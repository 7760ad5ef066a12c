"""A walk: the line that it follows, its speed and its steps."""

from dataclasses import dataclass

import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats
from floorwatch_simulator.furniture import towards
from floorwatch_simulator.poses import Pose
from floorwatch_simulator.rhythms import STRIDE_M, Rhythm, gait
from floorwatch_simulator.skeleton import angles
from floorwatch_simulator.timeline import FADE_S

UNSTEADY = angles(bow=12, nod=10, arm_out=18, elbow=15, hip=10, knee=16, leg_out=5)


@dataclass(frozen=True)
class Walk:
    metres: float
    speed_mps: float
    swerve_m: float = 0  # How far it strays to each side.
    bend_m: float = 1  # How far it goes from one swerve to the next on that side.
    reel: Rhythm | None = None  # Given, the body lurches and does not face the way it goes.

    def __post_init__(self) -> None:
        if not (0 <= self.metres < np.inf and self.speed_mps > 0):
            raise UserError("A walk needs metres of 0 or more and a speed above 0")

    @property
    def for_s(self) -> float:
        return max(self.metres / self.speed_mps, FADE_S) + FADE_S

    def way(self, start: Pose) -> list[Pose]:
        """Poses a tenth of a metre apart, which end straight ahead of `start`."""
        shares = np.linspace(0, 1, int(self.metres * 10) + 2)
        ahead_m = shares * self.metres
        fade = np.minimum(np.minimum(ahead_m, self.metres - ahead_m), 1)
        aside_m = self.swerve_m * fade * np.sin(2 * np.pi * ahead_m / self.bend_m)
        veers_deg = np.degrees(np.arctan2(np.gradient(aside_m), np.gradient(ahead_m)))
        veers_deg *= np.minimum(2 * fade, 0.3 if self.reel else 1)
        heading = start["heading"]
        places = np.outer(ahead_m, towards(heading)) + np.outer(aside_m, towards(heading + 90))
        return [
            start.but(x=x, y=y, heading=heading + veer_deg)
            for (x, y), veer_deg in zip(places + start.values[:2], veers_deg, strict=True)
        ][1:]

    def ease(self, share: float) -> float:
        """Speed up, keep a steady speed, slow down."""
        ramp = FADE_S / self.for_s
        starting, stopping = min(share, ramp), max(share - 1 + ramp, 0)
        return (share - starting + (starting**2 - stopping**2) / (2 * ramp)) / (1 - ramp)

    def rhythm(self, time_s: float) -> Floats:
        size = min(np.sqrt(self.speed_mps / 1.25), 1.3)  # Slower steps are shorter too.
        steps: Floats = size * gait(0.25 + time_s * self.speed_mps / (STRIDE_M * size))
        return steps + UNSTEADY + self.reel(time_s) if self.reel else steps
