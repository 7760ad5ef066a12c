"""What people wear and carry. Each thing is fixed to a bone, and may keep the arms in place."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np

from floorwatch_common.geometry import Floats
from floorwatch_simulator.skeleton import Angle, Bone, turned

Colour = tuple[int, int, int]  # BGR.
FREE = np.nan  # An angle that the thing leaves to the pose.
QUAD_M = 0.08  # Larger quadrilaterals would be painted over what is in front of them.
RIGHT_FOREARM = Bone.FOREARM + 1

PHONES = ((28, 28, 30), (60, 52, 48), (205, 205, 210))
CARDBOARD = ((92, 138, 178), (70, 110, 150), (222, 224, 226), (140, 80, 40))
TIMBER_AND_STEEL = ((62, 98, 140), (70, 70, 74), (215, 212, 205), (40, 60, 170))
CANVAS = ((40, 40, 44), (45, 45, 140), (110, 70, 40), (60, 95, 70))


@dataclass(frozen=True)
class Thing:
    """A block, measured along its bone's axes and then tipped about the bone's y."""

    bone: int
    centre_m: tuple[float, float, float]
    size_m: tuple[float, float, float]
    colours: tuple[Colour, ...]
    grip: dict[str, Angle] = field(default_factory=dict)
    tipped_deg: float = 0

    def quads(self) -> Floats:
        """Each corner is x, y, z, 1 and its bone. They run anticlockwise from outside."""
        faces = [self._face(axis, side) for axis, side in product(range(3), (1, -1))]
        tip = turned(1, np.radians([self.tipped_deg]))[0]
        corners = np.concatenate(faces) * self.size_m @ tip.T + self.centre_m
        return np.dstack([corners, np.broadcast_to((1, self.bone), (len(corners), 4, 2))])

    def _face(self, axis: int, side: int) -> Floats:
        across, along = (axis + 1) % 3, (axis + 2) % 3
        steps = (np.linspace(-0.5, 0.5, int(self.size_m[a] / QUAD_M) + 2) for a in (across, along))
        u, v = np.meshgrid(*steps)
        grid = np.roll(np.dstack([np.full_like(u, side / 2), u, v]), axis, axis=2)
        return quads_of(grid)[:, ::side]


def quads_of(grid: Floats) -> Floats:
    corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], 2)
    return corners.reshape(-1, 4, grid.shape[-1])


def _right_arm(**named: float) -> dict[str, Angle]:
    return {name: (FREE, value) for name, value in named.items()}


AT_EAR = _right_arm(shoulder=68, arm_out=20, arm_in=10, elbow=150)
BEFORE_FACE = _right_arm(shoulder=24, arm_out=2, arm_in=28, elbow=108) | {"nod": 28}
BOTH_ARMS: dict[str, Angle] = {"shoulder": 22, "arm_out": 22, "arm_in": 0, "elbow": 55}
IN_HAND = RIGHT_FOREARM, (0.01, 0.025, -0.39), (0.075, 0.012, 0.155), PHONES
THINGS = {
    "phone_at_ear": Thing(*IN_HAND, AT_EAR),
    "phone_before_face": Thing(*IN_HAND, BEFORE_FACE),
    "box": Thing(Bone.BELLY, (0.42, 0, -0.1), (0.55, 1.3, 0.8), CARDBOARD, BOTH_ARMS),
    "pole": Thing(
        Bone.PELVIS,
        (0.1, -0.13, 0.6),
        (2.8, 0.07, 0.07),
        TIMBER_AND_STEEL,
        _right_arm(shoulder=40, arm_out=4, arm_in=5, elbow=115),
        tipped_deg=20,
    ),
    "parcel": Thing(Bone.BELLY, (0.3, 0, 0.02), (0.28, 0.42, 0.25), CARDBOARD, BOTH_ARMS),
    "backpack": Thing(Bone.CHEST, (-0.22, 0, 0.02), (0.2, 0.32, 0.46), CANVAS),
    "bag": Thing(RIGHT_FOREARM, (0, -0.02, -0.56), (0.4, 0.13, 0.32), CANVAS),
}
