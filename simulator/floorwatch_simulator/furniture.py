"""Furniture, built of blocks. Its x points the way a sitter faces, and its y along its length."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats


@dataclass(frozen=True)
class Block:
    x_m: tuple[float, float]
    y_m: tuple[float, float]
    z_m: tuple[float, float]
    material: str = "wood"


def _legs(x_m: float, y_m: float, height_m: float) -> list[Block]:
    return [
        Block((x - 0.02, x + 0.02), (y - 0.02, y + 0.02), (0, height_m))
        for x, y in product((-x_m, x_m), (-y_m, y_m))
    ]


# The first block of each is its seat or top.
KINDS = {
    "chair": [
        Block((-0.22, 0.22), (-0.23, 0.23), (0.39, 0.44), "cloth"),
        Block((-0.25, -0.21), (-0.22, 0.22), (0.6, 0.88), "cloth"),
        Block((-0.25, -0.22), (-0.22, -0.18), (0.4, 0.6)),
        Block((-0.25, -0.22), (0.18, 0.22), (0.4, 0.6)),
        *_legs(0.2, 0.2, 0.39),
    ],
    "bench": [
        Block((-0.25, 0.25), (-0.95, 0.95), (0.39, 0.44)),
        Block((-0.31, -0.27), (-0.95, 0.95), (0.53, 0.66)),
        Block((-0.33, -0.29), (-0.95, 0.95), (0.71, 0.84)),
        Block((-0.36, -0.25), (-0.87, -0.83), (0, 0.52)),
        Block((-0.36, -0.25), (0.83, 0.87), (0, 0.52)),
        Block((-0.36, -0.32), (-0.87, -0.83), (0.52, 0.84)),
        Block((-0.36, -0.32), (0.83, 0.87), (0.52, 0.84)),
        *_legs(0.2, 0.85, 0.39),
    ],
    "sofa": [
        Block((-0.3, 0.3), (-0.99, 0.99), (0.28, 0.43), "cloth"),
        Block((-0.5, 0.27), (-1, 1), (0.07, 0.28), "cloth"),
        *(Block((-0.5, -0.28), (y, y + 0.64), (0.28, 0.86), "cloth") for y in (-0.99, -0.32, 0.35)),
        *(Block((-0.5, 0.3), (y, y + 0.18), (0.07, 0.62), "cloth") for y in (-1.18, 1)),
        *_legs(0.24, 1.08, 0.07),
    ],
    "bed": [
        Block((-0.55, 0.55), (-1, 1), (0.26, 0.46), "linen"),
        Block((-0.56, 0.56), (-0.4, 1.01), (0.24, 0.47), "cloth"),
        Block((-0.32, 0.32), (-0.96, -0.6), (0.46, 0.52), "linen"),
        Block((-0.57, 0.57), (-1.06, -1), (0, 0.95)),
        Block((-0.55, 0.55), (-1, 1.02), (0.12, 0.26)),
        *_legs(0.5, 0.96, 0.12),
    ],
    "counter": [
        Block((-0.34, 0.34), (-1.14, 1.14), (0.98, 1.02), "linen"),
        Block((-0.3, 0.3), (-1.1, 1.1), (0, 0.98)),
    ],
    "fence": [
        Block((-0.03, 0.03), (-1.5, 1.5), (1.24, 1.3)),
        *(Block((-0.02, 0.02), (-1.5, 1.5), (z, z + 0.05)) for z in (0.12, 0.5)),
        *(Block((-0.02, 0.02), (y / 4 - 0.02, y / 4 + 0.02), (0, 1.24)) for y in range(-6, 7)),
    ],
    "table": [Block((-0.42, 0.42), (-0.7, 0.7), (0.71, 0.75)), *_legs(0.36, 0.64, 0.71)],
}
SEATS = ("chair", "bench", "sofa", "bed")
BEDS = ("bench", "sofa", "bed")


def towards(bearing_deg: float) -> Floats:
    """One metre across the floor: 0 degrees is along x, and 90 along y."""
    return np.array([np.cos(np.radians(bearing_deg)), np.sin(np.radians(bearing_deg))])


@dataclass(frozen=True)
class Furniture:
    kind: str
    at: tuple[float, float]
    facing_deg: float

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise UserError(f"No furniture is called {self.kind!r}: choose from {', '.join(KINDS)}")

    @property
    def blocks(self) -> list[Block]:
        return KINDS[self.kind]

    @property
    def seat_m(self) -> float:
        return self.blocks[0].z_m[1]

    @property
    def axes(self) -> Floats:
        """Rows of its own x, y and z, in the site."""
        x, y = towards(self.facing_deg)
        return np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]])

    @property
    def corners_m(self) -> Floats:
        """The eight corners of each block."""
        corners = [list(product(block.x_m, block.y_m, block.z_m)) for block in self.blocks]
        return np.asarray(np.array(corners) @ self.axes + np.array([*self.at, 0]))

    def before_edge(self, ahead_m: float, along_m: float = 0) -> Floats:
        """A place on the floor, measured from the middle of the seat's front edge."""
        offset = np.array([self.blocks[0].x_m[1] + ahead_m, along_m])
        return np.asarray(self.at + offset @ self.axes[:2, :2])
