"""A calibrated pinhole camera. The site's x and y lie on the floor and z is up, in metres."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats

Point = tuple[float, float, float]
NEAR_M = 0.2  # Nothing nearer the lens than this is seen.


@dataclass(frozen=True)
class Camera:
    name: str
    at: Point
    looks_at: Point
    fov_deg: float  # From the picture's left edge to its right.
    size_wh: tuple[int, int]

    def __post_init__(self) -> None:
        if self.at[2] <= 0 or tuple(self.at) == tuple(self.looks_at):
            raise UserError(f"Camera {self.name} must be above the floor and look away from itself")
        if not 0 < self.fov_deg < 180:
            raise UserError(f"Camera {self.name} needs a fov_deg between 0 and 180")
        if any(side <= 0 or side % 2 for side in self.size_wh):
            raise UserError(f"Camera {self.name} needs a positive, even width and height")

    @cached_property
    def intrinsics(self) -> Floats:
        """3x3, in pixels from the picture's top left corner."""
        width, height = self.size_wh
        focal = width / 2 / np.tan(np.radians(self.fov_deg) / 2)
        return np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])

    @cached_property
    def extrinsics(self) -> Floats:
        """3x4, from the site to the camera's right, down and ahead."""
        ahead = np.subtract(self.looks_at, self.at, dtype=float)
        ahead /= np.linalg.norm(ahead)
        bearing = np.arctan2(ahead[1], ahead[0])
        right = np.array([np.sin(bearing), -np.cos(bearing), 0])
        rotation = np.array([right, np.cross(ahead, right), ahead])
        return np.column_stack([rotation, -rotation @ self.at])

    def project(self, points_m: Floats) -> Floats:
        """Where points appear, in fractions of the picture."""
        return np.asarray(self.pixels(points_m)[0] / self.size_wh)

    def pixels(self, points_m: Floats) -> tuple[Floats, Floats]:
        """Where points appear, in pixels, and how far ahead of the lens they are."""
        matrix = self.intrinsics @ self.extrinsics
        seen = points_m @ matrix[:, :3].T + matrix[:, 3]
        return seen[..., :2] / np.maximum(seen[..., 2:], NEAR_M), seen[..., 2]

    def rays(self) -> Floats:
        """For each axis and pixel, the step that goes one metre further ahead."""
        columns, rows = np.meshgrid(*(np.arange(side) + 0.5 for side in self.size_wh))
        back = self.extrinsics[:, :3].T @ np.linalg.inv(self.intrinsics)
        return np.tensordot(back, [columns, rows, np.ones_like(rows)], 1).astype(np.float32)
