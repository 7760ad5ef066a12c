"""A person's looks: a skin of small coloured quadrilaterals, fixed to the bones."""

from collections.abc import Sequence

import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats
from floorwatch_simulator.skeleton import PARENTS, POSE_SIZE, Bone, Skeleton, angles, skeleton
from floorwatch_simulator.things import FREE, THINGS, Thing, quads_of
from floorwatch_simulator.vehicles import Vehicle

# Colours are BGR.
SKINS = [(165, 190, 232), (140, 172, 220), (112, 150, 200), (84, 120, 170), (62, 88, 130)]
HAIRS = [(24, 24, 28), (30, 42, 62), (38, 62, 98), (80, 135, 175), (165, 165, 170)]
SHIRTS = [
    *[(52, 50, 175), (160, 100, 50), (80, 125, 62), (222, 222, 226), (60, 170, 215)],
    *[(120, 70, 110), (200, 170, 135), (66, 62, 60), (50, 105, 205), (135, 130, 45)],
]
TROUSERS = [(108, 70, 46), (46, 42, 42), (135, 98, 70), (92, 90, 90), (95, 125, 148), (62, 44, 34)]
MASKS = [(235, 205, 150), (238, 238, 238), (34, 32, 32), (205, 215, 150)]
SHOES = [(30, 30, 32), (36, 54, 84), (215, 215, 215)]

# A ring is: height along its bone, half its depth, half its width, and how far forwards it sits.
Ring = tuple[float, float, float, float]
SEAT = [
    (-0.1, 0.02, 0.06, -0.01),
    (-0.07, 0.09, 0.15, -0.015),
    (0, 0.115, 0.172, -0.015),
    (0.07, 0.108, 0.162, -0.005),
]
WAIST = [(-0.02, 0.116, 0.165, 0), (0.03, 0.11, 0.155, 0.003), (0.09, 0.11, 0.155, 0.005)]
RIBS = [
    *[(0.01, 0.115, 0.16, 0.005), (0.07, 0.12, 0.167, 0.008), (0.13, 0.12, 0.172, 0.006)],
    *[(0.19, 0.105, 0.18, 0), (0.25, 0.078, 0.185, -0.006), (0.285, 0.06, 0.12, -0.01)],
    (0.31, 0.05, 0.055, -0.005),
]
NECK = [(-0.04, 0.052, 0.054, -0.005), (0, 0.048, 0.048, 0), (0.06, 0.05, 0.05, 0)]
SKULL = [
    *[(0.012, 0.01, 0.01, 0.055), (0.022, 0.042, 0.038, 0.046), (0.05, 0.07, 0.058, 0.026)],
    *[(0.085, 0.09, 0.069, 0.01), (0.115, 0.096, 0.075, 0.003), (0.15, 0.099, 0.078, 0)],
    *[(0.185, 0.099, 0.079, -0.003), (0.215, 0.084, 0.069, -0.005), (0.238, 0.052, 0.044, -0.008)],
    (0.247, 0.002, 0.002, -0.008),
]
HAIRLINES_DEG = [181, 150, 118, 100, 80, 62, 0, 0, 0]  # For each band, from straight ahead.
NOSE = [(0.082, 0.003, 0.008, 0.098), (0.09, 0.02, 0.017, 0.1), (0.135, 0.004, 0.006, 0.097)]
MASK = [
    *[(0.004, 0.012, 0.012, 0.055), (0.018, 0.052, 0.046, 0.046), (0.05, 0.086, 0.066, 0.028)],
    *[(0.088, 0.11, 0.075, 0.014), (0.114, 0.108, 0.079, 0.006)],
]
UPPER_ARM = [
    (-0.315, 0.001),
    (-0.29, 0.04),
    (-0.22, 0.043),
    (-0.15, 0.048),
    (-0.07, 0.052),
    (-0.015, 0.054),
    (0.018, 0.036),
    (0.03, 0.002),
]
FOREARM = [(-0.25, 0.027), (-0.18, 0.033), (-0.11, 0.04), (-0.04, 0.043), (0.015, 0.034)]
HAND = [
    (-0.42, 0.012, 0.005, 0),
    (-0.39, 0.034, 0.012, 0),
    (-0.32, 0.046, 0.018, 0.005),
    (-0.245, 0.026, 0.022, 0),
]
THIGH = [
    (-0.468, 0.001),
    (-0.43, 0.057),
    (-0.36, 0.063),
    (-0.28, 0.071),
    (-0.2, 0.079),
    (-0.11, 0.086),
    (-0.02, 0.086),
    (0.05, 0.055),
]
SHIN = [
    (-0.41, 0.045),
    (-0.34, 0.046),
    (-0.26, 0.051),
    (-0.17, 0.059),
    (-0.08, 0.059),
    (0.01, 0.055),
]
SHOE = [
    *[(-0.2, 0.006, 0.012, -0.056), (-0.17, 0.023, 0.04, -0.052), (-0.09, 0.033, 0.048, -0.042)],
    *[(-0.02, 0.052, 0.042, -0.023), (0.05, 0.045, 0.036, -0.03), (0.066, 0.01, 0.008, -0.04)],
]
# A patch on the face is: left edge, right edge, bottom and top.
EYE, PUPIL = (0.018, 0.048, 0.124, 0.135), (0.026, 0.04, 0.123, 0.137)
BROW, MOUTH = (0.013, 0.054, 0.146, 0.154), (0, 0.025, 0.058, 0.068)


class Figure:
    def __init__(self, random: np.random.Generator) -> None:
        self._grip = np.full(POSE_SIZE, FREE)
        self.scale = random.uniform(0.92, 1.05)  # Of someone 1.75 m tall.
        self._random = random
        self._girth = random.uniform(0.94, 1.14)
        self._parts: list[tuple[Floats, Floats, Floats]] = []
        skin, hair, shirt, trousers, shoes = (
            random.choice(colours) * random.uniform(0.92, 1.08, 3) ** 0.5
            for colours in (SKINS, HAIRS, SHIRTS, TROUSERS, SHOES)
        )
        self._head(skin, hair)
        self._body(skin, shirt, trousers, shoes)
        self._assemble()

    def take(self, name: str) -> None:
        """Wear a mask, or carry one of `THINGS`, from start to end."""
        if name == "mask":
            front = _tube(Bone.HEAD, MASK, 18).reshape(-1, 18, 4, 5)[:, np.r_[:4, 14:18]]
            cloth = self._cloth(self._random.choice(MASKS), len(front), 8)
            self._add(front.reshape(-1, 4, 5), cloth, raised_m=0.05)
            self._assemble()
        elif thing := THINGS.get(name):
            self.hold(thing)
        else:
            raise UserError(f"Nobody has a {name!r}: choose from mask, {', '.join(THINGS)}")

    def hold(self, thing: Thing | Vehicle) -> None:
        """Carry, push or ride it, from start to end."""
        quads = thing.quads()
        self._add(quads, self._cloth(self._random.choice(thing.colours), len(quads), 1))
        self._grip = angles(self._grip, **thing.grip)
        self._assemble()

    def skeleton(self, pose: Floats) -> Skeleton:
        return skeleton(np.where(np.isnan(self._grip), pose, self._grip), self.scale)

    def _assemble(self) -> None:
        corners, self.colours, self.raised_m = map(np.concatenate, zip(*self._parts, strict=True))
        self._corners = corners.reshape(-1, 5)
        self._by_bone = [
            np.flatnonzero(self._corners[:, 4] == bone) for bone in range(len(PARENTS))
        ]
        self._fixed = [self._corners[rows, :4].astype(np.float32) for rows in self._by_bone]

    def quads_m(self, skeleton: Skeleton) -> Floats:
        """The four corners of each quadrilateral, anticlockwise from outside."""
        moves = np.concatenate([skeleton.axes.mT, skeleton.origins_m[:, None]], 1)
        corners = np.empty((len(self._corners), 3), np.float32)
        for rows, fixed, move in zip(
            self._by_bone, self._fixed, moves.astype(np.float32), strict=True
        ):
            corners[rows] = fixed @ move
        return corners.reshape(-1, 4, 3)

    def _head(self, skin: Floats, hair: Floats) -> None:
        bearings_deg = abs((np.arange(10, 360, 20) + 180) % 360 - 180)
        hairlines_deg = np.array(HAIRLINES_DEG)
        if self._random.random() < 0.35:
            hairlines_deg[:5] = 100, 90, 75, 65, 60
        strands = hair * self._random.uniform(0.8, 1.2, (9, 18, 1))
        hairy = bearings_deg > hairlines_deg[:, None]
        self._add(_tube(Bone.HEAD, SKULL, 18), np.where(hairy[..., None], strands, skin))
        self._add(_tube(Bone.HEAD, NECK, 8), skin * 0.85)
        self._add(_tube(Bone.HEAD, NOSE, 4), skin * 0.95, raised_m=0.02)
        features = [(EYE, np.full(3, 215)), (PUPIL, np.full(3, 28)), (BROW, hair * 0.7)]
        for layer, (patch, colour) in enumerate([*features, (MOUTH, skin * (0.55, 0.5, 0.75))]):
            self._add(_on_face(*patch), colour, raised_m=0.025 + 0.004 * layer)

    def _body(self, skin: Floats, shirt: Floats, trousers: Floats, shoes: Floats) -> None:
        girth, random = self._girth, self._random
        trunk = [*SEAT, *WAIST, *RIBS]
        bones = [Bone.PELVIS] * len(SEAT) + [Bone.BELLY] * len(WAIST) + [Bone.CHEST] * len(RIBS)
        cloth = self._cloth(shirt, len(trunk) - 1, 14)
        cloth[::2] *= random.choice([1, 1, 0.75])  # Stripes.
        cloth[:4] = self._cloth(trousers, 4, 14)
        cloth[3] *= 0.55  # A belt.
        self._add(
            _tube(bones, [(z, d * girth, w * girth**0.5, x) for z, d, w, x in trunk], 14), cloth
        )
        short_sleeves = random.random() < 0.5
        for side in (0, 1):
            sleeve, cuff = self._cloth(shirt, 7, 8), self._cloth(shirt, 4, 8)
            if short_sleeves:
                sleeve[:3] = cuff[:] = skin
            self._limb(Bone.ARM + side, UPPER_ARM, sleeve)
            self._limb(Bone.FOREARM + side, FOREARM, cuff)
            self._limb(Bone.THIGH + side, THIGH, self._cloth(trousers, 7, 10))
            self._limb(Bone.SHIN + side, SHIN, self._cloth(trousers, 5, 10))
            self._add(_tube(Bone.FOREARM + side, HAND, 6), skin)
            self._add(_tube(Bone.FOOT + side, SHOE, 8), shoes)

    def _cloth(self, colour: Floats, bands: int, sides: int) -> Floats:
        """Folds that run round and along a garment, and a mottle."""
        folds = [
            self._random.normal(0, 0.04, shape) for shape in ((bands, 1), sides, (bands, sides))
        ]
        return colour * (1 + folds[0] + folds[1] + folds[2])[..., None]

    def _limb(self, bone: int, radii: list[tuple[float, float]], colours: Floats) -> None:
        rings = [(z, radius * self._girth, radius * self._girth, 0.0) for z, radius in radii]
        self._add(_tube(bone, rings, colours.shape[1]), colours)

    def _add(self, quads: Floats, colours: Floats, raised_m: float = 0) -> None:
        """`raised_m` makes a part count as nearer the camera, so it is drawn over its base."""
        colours = np.broadcast_to(colours.reshape(-1, 3), (len(quads), 3))
        self._parts.append((quads, colours, np.full(len(quads), raised_m)))


def _tube(bones: int | Sequence[int], rings: Sequence[Ring], sides: int) -> Floats:
    """Quadrilaterals between rings. Each corner is x, y, z, 1 and its bone."""
    z, depth, width, ahead = np.array(rings).T[..., None]
    turn = np.linspace(0, 2 * np.pi, sides + 1)
    columns = ahead + depth * np.cos(turn), width * np.sin(turn), z, 1, np.reshape(bones, (-1, 1))
    return quads_of(np.stack(np.broadcast_arrays(*columns), -1))


def _on_face(inner_m: float, outer_m: float, bottom_m: float, top_m: float) -> Floats:
    """A patch and its mirror image, curved to the face."""
    return np.array(
        [
            [
                (0.1 * np.sqrt(1 - (y / 0.078) ** 2), y, z, 1, Bone.HEAD)
                for y, z in ((right, bottom_m), (left, bottom_m), (left, top_m), (right, top_m))
            ]
            for right, left in ((inner_m, outer_m), (-outer_m, -inner_m))
        ]
    )
