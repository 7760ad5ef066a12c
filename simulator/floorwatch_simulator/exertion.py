"""Running and climbing. Both lift the body off the floor, as a seat would."""

from dataclasses import replace

import numpy as np

from floorwatch_common.geometry import Floats
from floorwatch_simulator import poses
from floorwatch_simulator.choreography import Stage, at
from floorwatch_simulator.furniture import Furniture, towards
from floorwatch_simulator.poses import Pose
from floorwatch_simulator.skeleton import Angle, angles
from floorwatch_simulator.walk import Walk

Shape = dict[str, Angle]

STRIDES_HZ = 1.4
# One leg's angles at each tenth of a running stride, from the foot's strike.
HIP_DEG = [30, 22, 2, -18, -20, -4, 22, 46, 54, 42]
KNEE_DEG = [16, 38, 32, 14, 42, 84, 104, 88, 52, 22]
ON_ITS_FACE: Shape = {"bow": 30, "shoulder": 70, "elbow": 45, "hip": (85, 25), "knee": (105, 35)}
ON_TOP: Shape = {
    "pitch": 25,
    "bow": 35,
    "shoulder": 55,
    "hip": (105, 45),
    "leg_out": 22,
    "knee": 85,
}


class Run(Walk):
    def rhythm(self, time_s: float) -> Floats:
        strides = STRIDES_HZ * time_s
        hips, knees = (
            np.interp([strides, strides + 0.5], np.arange(10) / 10, degrees, period=1)
            for degrees in (HIP_DEG, KNEE_DEG)
        )
        swing = np.cos(2 * np.pi * strides)
        return angles(
            seat_m=0.82 - 0.04 * np.cos(4 * np.pi * (strides - 0.15)),
            pitch=8,
            twist=10 * swing,
            hip=(hips[0], hips[1]),
            knee=(knees[0], knees[1]),
            shoulder=(-35 * swing, 35 * swing),
            elbow=70,
        )


def climbing_over(fence: Furniture, start: Pose) -> list[Stage]:
    """From standing before it: take hold, step up, straddle the top, and drop on the far side."""
    ahead, heading = towards(start["heading"]), start["heading"]

    def held(ahead_m: float, seat_m: float, shape: Shape) -> Pose:
        pose = at(poses.STANDING.but(**shape), start.values[:2] + ahead_m * ahead, heading)
        return replace(pose.but(seat_m=seat_m), posture=None)

    top_m = fence.seat_m
    return [
        (0.7, held(0, 0.8, ON_ITS_FACE)),
        (1.0, held(0.1, top_m - 0.05, ON_ITS_FACE)),
        (0.9, held(0.4, top_m + 0.1, ON_TOP)),
        (0.9, held(0.55, top_m + 0.05, ON_TOP)),
        (0.7, held(0.95, 0.8, {"hip": 25, "knee": 35})),
        (0.4, at(poses.STANDING, start.values[:2] + ahead, heading)),
    ]
