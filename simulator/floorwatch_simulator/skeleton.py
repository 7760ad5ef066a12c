"""From joint angles to bones that rest on the floor.

A body's x points forwards, y to its left and z up. Limbs hang along their own -z.
Lengths are those of someone 1.75 m tall.
"""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from floorwatch_common.geometry import Floats

# A pose is one vector. `seat_m` is the height of what bears the trunk. `limp` goes from 0, where
# the legs carry the body, to 1, where they lie wherever the trunk leaves them.
# Everything else but x and y is in degrees.
PLACE = ["x", "y", "heading", "seat_m"]
TRUNK = ["limp", "pitch", "lean", "bow", "sway", "twist", "nod", "tilt", "look"]
PAIRED = ["shoulder", "arm_out", "arm_in", "elbow", "hip", "leg_out", "leg_in", "knee", "ankle"]
SLOTS = {name: slice(i, i + 1) for i, name in enumerate(PLACE + TRUNK)}
SLOTS |= {name: slice(len(SLOTS) + 2 * i, len(SLOTS) + 2 * i + 2) for i, name in enumerate(PAIRED)}
POSE_SIZE = len(PLACE + TRUNK) + 2 * len(PAIRED)
Angle = float | tuple[float, float]  # Both sides alike, or left and right.


def angles(base: Floats | None = None, /, **named: Angle) -> Floats:
    """A pose's vector: `base`, or zeros, with the named entries replaced."""
    values = np.zeros(POSE_SIZE) if base is None else base.copy()
    for name, value in named.items():
        values[SLOTS[name]] = value
    return values


class Bone(IntEnum):
    """A limb's number is that of the left one; the right one's is one more."""

    PELVIS = 0
    BELLY = 1
    CHEST = 2
    HEAD = 3
    ARM = 4
    FOREARM = 6
    THIGH = 8
    SHIN = 10
    FOOT = 12


PARENTS = [0, 0, 1, 2, 2, 2, 4, 5, 0, 0, 8, 9, 10, 11]
OFFSETS_M = np.array(
    [(0, 0, 0), (0, 0, 0.12), (0, 0, 0.14), (0, 0, 0.325), (0, 0.18, 0.235), (0, -0.18, 0.235)]
    + [(0, 0, -0.29)] * 2
    + [(0, 0.088, 0), (0, -0.088, 0)]
    + [(0, 0, -0.42)] * 4
)
# The flesh round each bone's origin, which keeps it off the floor.
FLESH_M = np.array([0.1, 0.1, 0.11, 0.09, *np.repeat([0.055, 0.04, 0.08, 0.06, 0.075], 2)])
TRUNK_BONES = [0, 1, 2, 3, 4, 5, 8, 9]
LEG_BONES = [10, 11, 12, 13]
# For each limb bone: its length, and the flesh round its far end.
REACH_M = np.repeat([(0.29, 0.04), (0.38, 0.02), (0.42, 0.06), (0.42, 0.05), (0.18, 0.035)], 2, 0)
COCO_BONES = [3, 3, 3, 3, 3, 4, 5, 6, 7, 6, 7, 8, 9, 10, 11, 12, 13]
COCO_OFFSETS_M = np.zeros((17, 3))
COCO_OFFSETS_M[:3] = (0.115, 0, 0.095), (0.092, 0.033, 0.13), (0.092, -0.033, 0.13)
COCO_OFFSETS_M[3:5] = (0, 0.08, 0.115), (0, -0.08, 0.115)
COCO_OFFSETS_M[9:11] = 0, 0, -0.25


@dataclass(frozen=True)
class Skeleton:
    axes: Floats  # A 3x3 matrix for each bone, which includes the person's scale.
    origins_m: Floats

    def place(self, bones: list[int], offsets_m: Floats) -> Floats:
        """Points that are fixed to bones, in the site."""
        return self.origins_m[bones] + (self.axes[bones] @ offsets_m[..., None])[..., 0]

    @property
    def joints_m(self) -> Floats:
        """The 17 joints of COCO."""
        return self.place(COCO_BONES, COCO_OFFSETS_M)


def skeleton(pose: Floats, scale: float) -> Skeleton:
    """The bones of a pose, lowered until they touch the floor or the seat."""
    x, y, _, seat_m, limp = pose[:5]
    bends = _bends(pose)
    axes, origins = bends.copy(), np.zeros((len(PARENTS), 3))
    for bone, parent in enumerate(PARENTS[1:], 1):
        axes[bone] = axes[parent] @ bends[bone]
        origins[bone] = origins[parent] + axes[parent] @ OFFSETS_M[bone]
    needs = FLESH_M - origins[:, 2]
    on_trunk = needs[TRUNK_BONES].max() + seat_m / scale
    origins[:, 2] += on_trunk + (1 - limp) * max(needs[LEG_BONES].max() - on_trunk, 0)
    for bone in range(Bone.ARM, len(PARENTS)):
        parent = PARENTS[bone]
        origins[bone] = origins[parent] + axes[parent] @ OFFSETS_M[bone]
        clearance_m = origins[bone, 2] - limp * seat_m / scale
        axes[bone] = _kept_above(axes[bone], clearance_m, *REACH_M[bone - Bone.ARM])
    return Skeleton(axes * scale, origins * scale + np.array([x, y, 0]))


def turned(axis: int, radians: Floats) -> Floats:
    """A rotation about one axis for each angle."""
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((len(radians), 3, 3))
    matrices[:, axis, axis] = 1
    matrices[:, a, a] = matrices[:, b, b] = np.cos(radians)
    matrices[:, b, a] = np.sin(radians)
    matrices[:, a, b] = -matrices[:, b, a]
    return matrices


def _bends(pose: Floats) -> Floats:
    """Each bone's rotation from its parent."""
    _, _, heading, _, _, pitch, lean, bow, sway, twist, nod, tilt, look = np.radians(pose[:13])
    shoulder, arm_out, arm_in, elbow, hip, leg_out, leg_in, knee, ankle = np.radians(
        pose[13:].reshape(-1, 2)
    )
    side, none = np.array([1, -1]), [0, 0]
    about_y = [[0, bow / 2, bow / 2, nod], -shoulder, -elbow, -hip, knee, -ankle - np.pi / 2]
    about_x = [[0, -sway / 2, -sway / 2, -tilt], side * arm_out, none, side * leg_out, none, none]
    about_z = [[heading, twist / 2, twist / 2, look], -side * arm_in, none, -side * leg_in]
    bends = turned(1, np.concatenate(about_y)) @ turned(0, np.concatenate(about_x))
    bends = bends @ turned(2, np.concatenate([*about_z, none, none]))
    bends[0] = bends[0] @ cv2.Rodrigues(np.array([-lean, pitch, 0]))[0]
    return bends


def _kept_above(axes: Floats, clearance_m: float, length_m: float, flesh_m: float) -> Floats:
    """A limb's axes, swung up just enough that its far end stays out of the floor."""
    x, y, drop = axes[:, 2]
    allowed = max((clearance_m - flesh_m) / length_m, -1)
    if drop <= allowed:
        return axes
    swing = (np.arcsin(min(drop, 1)) - np.arcsin(allowed)) / (np.hypot(x, y) + 1e-9)
    swung: Floats = cv2.Rodrigues(np.array([-y * swing, x * swing, 0]))[0] @ axes
    return swung
