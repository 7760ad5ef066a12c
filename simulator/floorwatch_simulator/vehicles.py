"""Things on wheels, each fixed to the pelvis of whoever rides or pushes it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from floorwatch_common.geometry import Floats
from floorwatch_simulator.skeleton import Angle, Bone
from floorwatch_simulator.things import CANVAS, Colour, Thing, quads_of

Point = tuple[float, float, float]  # Ahead of the pelvis, to its left, and above the floor.
PELVIS_M = 0.1  # Above the seat.
DARK = ((30, 30, 32), (44, 38, 36), (32, 32, 60))
LEVEL: dict[str, Angle] = {"pitch": 0, "lean": 0, "twist": 0, "look": 0}


@dataclass(frozen=True)
class Vehicle:
    parts: Sequence[Floats]
    colours: tuple[Colour, ...]
    seat_m: float
    pose: dict[str, Angle]

    @property
    def grip(self) -> dict[str, Angle]:
        return LEVEL | {"seat_m": self.seat_m} | self.pose

    def quads(self) -> Floats:
        corners = np.concatenate(self.parts) - (0, 0, self.seat_m + PELVIS_M)
        return np.dstack([corners, np.broadcast_to((1, Bone.PELVIS), (len(corners), 4, 2))])


def _tube(*points: Point, radius_m: float = 0.018) -> Floats:
    """Square in section, and straight from each point to the next."""
    pieces = []
    for start, end in zip(np.array(points[:-1]), np.array(points[1:]), strict=True):
        along = (end - start) / np.linalg.norm(end - start)
        across = np.cross(along, (0, 0, 1) if abs(along[1]) > 0.7 else (0, 1, 0))
        across *= radius_m / np.linalg.norm(across)
        ring = [across, np.cross(along, across), -across, -np.cross(along, across), across]
        spine = np.linspace(start, end, int(np.linalg.norm(end - start) / 0.15) + 2)
        pieces.append(quads_of(spine[:, None] + np.array(ring)))
    return np.concatenate(pieces)


def _wheel(x: float, y: float, radius_m: float, tyre_m: float = 0.025) -> Floats:
    turns = np.linspace(0, 2 * np.pi, 21 if radius_m > 0.2 else 9)
    rim = [(x + radius_m * np.cos(a), y, tyre_m + radius_m * (1 + np.sin(a))) for a in turns]
    spokes = [_tube((x, y, tyre_m + radius_m), end, radius_m=0.003) for end in rim[1::2]]
    return np.concatenate([_tube(*rim, radius_m=tyre_m), *spokes])


def _block(centre_m: Point, size_m: Point) -> Floats:
    return Thing(Bone.PELVIS, centre_m, size_m, DARK).quads()[..., :3]


BICYCLE = Vehicle(
    [
        _wheel(-0.25, 0, 0.32),
        _wheel(0.82, 0, 0.32),
        _tube((0.16, 0, 0.3), (-0.25, 0, 0.34), (0.02, 0, 0.76), (0.64, 0, 0.8), (0.16, 0, 0.3)),
        _tube((0.16, 0, 0.3), (-0.02, 0, 0.88)),
        _tube((0.82, 0, 0.34), (0.58, 0, 1.02)),
        _tube((0.58, -0.28, 1.02), (0.58, 0.28, 1.02)),
    ],
    DARK,
    0.88,
    {"bow": 50, "nod": -30, "shoulder": 82, "elbow": 15, "hip": (65, 28), "knee": (95, 32)},
)
SKATEBOARD = Vehicle(
    [
        _block((0.02, 0, 0.1), (0.82, 0.21, 0.025)),
        *(_block((x, y, 0.035), (0.07, 0.04, 0.07)) for x in (-0.24, 0.28) for y in (-0.1, 0.1)),
    ],
    DARK,
    0.88,
    {"shoulder": (25, -20), "arm_out": 20, "elbow": 20, "hip": (26, -6), "knee": 20, "ankle": 0},
)
WHEELCHAIR = Vehicle(
    [
        *(_wheel(-0.03, y, 0.29, 0.018) for y in (-0.3, 0.3)),
        *(_wheel(0.45, y, 0.07) for y in (-0.24, 0.24)),
        *(_tube((-0.2, y, 0.7), (0.25, y, 0.7), (0.5, y, 0.12)) for y in (-0.24, 0.24)),
        _block((0.1, 0, 0.46), (0.45, 0.46, 0.05)),
        _block((-0.17, 0, 0.72), (0.04, 0.46, 0.45)),
    ],
    DARK,
    0.5,
    {"shoulder": -10, "arm_out": 20, "elbow": 45, "hip": 85, "knee": 80, "ankle": 0},
)
PUSHCART = Vehicle(
    [
        *(_wheel(x, y, 0.11) for x in (0.75, 1.3) for y in (-0.27, 0.27)),
        *(_tube((0.45, y, 1.02), (0.75, y, 0.14), (1.3, y, 0.14)) for y in (-0.25, 0.25)),
        _tube((0.45, -0.25, 1.02), (0.45, 0.25, 1.02)),
        _block((1.02, 0, 0.58), (0.75, 0.5, 0.5)),
    ],
    CANVAS,
    0.85,
    {"shoulder": 25, "elbow": 45},
)
