"""Everything that stays put: the light, the floor, the walls and the furniture."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture
from floorwatch_simulator.camera import Camera
from floorwatch_simulator.furniture import Block, Furniture, towards

# Colours are BGR.
FLOORS = [(120, 150, 180), (160, 165, 168), (150, 170, 182), (135, 130, 122), (95, 125, 160)]
WALLS = [(205, 215, 222), (212, 205, 192), (190, 208, 198), (185, 205, 222), (215, 215, 215)]
MATERIALS = {
    "wood": [(70, 105, 150), (50, 72, 108), (105, 145, 185)],
    "cloth": [(130, 105, 85), (100, 102, 106), (75, 80, 135), (95, 120, 100)],
    "linen": [(222, 226, 228)],
}
TILES_M = [(0.6, 0.6), (1.4, 0.2), (0.4, 0.4)]
TEXELS_PER_M = 50


@dataclass(frozen=True)
class Light:
    sun: Floats  # A unit vector towards the main light.
    tint: Floats

    def on(self, normals: Floats, camera: Camera, heights_m: Floats) -> Floats:
        """What to multiply each surface's colour by, given its slope and its height."""
        units = normals / (np.sqrt(np.einsum("ij,ij->i", normals, normals))[:, None] + 1e-12)
        main = np.maximum(units @ self.sun + 0.25, 0)
        bounce = np.maximum(-units @ camera.extrinsics[2, :3], 0)
        open_air = np.minimum(0.8 + heights_m, 1)
        return np.outer((0.42 + 0.36 * main + 0.3 * bounce) * open_air, self.tint)


@dataclass(frozen=True)
class Backdrop:
    picture: Picture
    furniture_m: Floats  # How far ahead the furniture is at each pixel; infinite where none is.
    wall_m: Floats  # How far along its wall each pixel is, and how high; the floor is at 0.


class Room:
    def __init__(self, random: np.random.Generator) -> None:
        sun = np.append(towards(random.uniform(0, 360)), 1.4)
        tint = random.uniform(0.9, 1.08) * random.uniform(0.97, 1.03, 3)
        self.light = Light(sun / np.linalg.norm(sun), tint)
        self._floor, self._wall = random.choice(FLOORS), random.choice(WALLS)
        self._materials = {name: random.choice(colours) for name, colours in MATERIALS.items()}
        self._tile_m = random.choice(TILES_M)
        self._tile_shades = random.normal(1, 0.035, (16, 16))
        speckle = random.normal(0, 1, (256, 256)).astype(np.float32)
        self._grain = 1 + 0.08 * cv2.blur(speckle, (3, 3)) + 0.2 * cv2.blur(speckle, (13, 13))

    def backdrop(self, camera: Camera, furniture: Sequence[Furniture], walls_m: Floats) -> Backdrop:
        """`walls_m` is the room's least x and y, then its greatest."""
        rays = camera.rays() + np.float32(1e-9)
        picture, wall_m = self._shell(camera, rays, furniture, walls_m)
        depths_m = np.full(rays.shape[1:], np.inf, np.float32)
        for piece in furniture:
            for block, corners_m in zip(piece.blocks, piece.corners_m, strict=True):
                outline = camera.pixels(corners_m)[0].clip(0, camera.size_wh).astype(int)
                (left, top), (right, bottom) = outline.min(0), outline.max(0) + 1
                window = np.s_[top:bottom, left:right]
                self._block(
                    picture[window], depths_m[window], rays[:, *window], camera, piece, block
                )
        lit = (picture * self.light.tint).clip(0, 255).astype(np.uint8)
        return Backdrop(cv2.GaussianBlur(lit, (3, 3), 0.55), depths_m, wall_m)

    def _shell(
        self, camera: Camera, rays: Floats, furniture: Sequence[Furniture], walls_m: Floats
    ) -> tuple[Floats, Floats]:
        eye = np.array(camera.at, np.float32)[:, None, None]
        low, high = (
            np.array([*corner, z], np.float32)[:, None, None]
            for corner, z in zip(walls_m, (0, 1e3), strict=True)
        )
        exits = (np.where(rays > 0, high, low) - eye) / rays
        reach = exits.min(0)
        x, y, z = eye + rays * reach
        on_floor, on_side = exits[2] == reach, exits[0] == reach
        picture = np.empty((*reach.shape, 3), np.float32)
        picture[on_floor] = self._floor_at(x[on_floor], y[on_floor], furniture)
        along_m = np.where(on_side, y, x)
        shade = np.where(on_side, 0.88, 1)[~on_floor, None]
        picture[~on_floor] = self._wall_at(along_m[~on_floor], z[~on_floor]) * shade
        return picture, np.array([along_m, z])

    def _floor_at(self, x: Floats, y: Floats, furniture: Sequence[Furniture]) -> Floats:
        across, along = x / self._tile_m[0], y / self._tile_m[1]
        shade = self._tile_shades[
            np.floor(across).astype(int) % 16, np.floor(along).astype(int) % 16
        ]
        to_joint_m = np.minimum(
            abs(across - across.round()) * self._tile_m[0],
            abs(along - along.round()) * self._tile_m[1],
        )
        shade *= np.minimum(0.85 + 7 * to_joint_m, 1) * self._grain_at(x, y)
        for piece in furniture:
            local = (np.column_stack([x, y]) - piece.at) @ piece.axes[:2, :2].T
            top = piece.blocks[0]
            outside_m = np.maximum(abs(local[:, 0]) - top.x_m[1], abs(local[:, 1]) - top.y_m[1])
            shade *= np.interp(outside_m, (-0.15, 0.2), (0.62, 1))
        return np.outer(shade, self._floor)

    def _wall_at(self, along_m: Floats, z: Floats) -> Floats:
        """Paint, darker below a rail, with a skirting board, doors and notice boards."""
        colours = np.outer(
            np.where(z < 0.95, 0.88, 1) * self._grain_at(along_m, z) ** 0.5, self._wall
        )
        bay_m = along_m % 5.5
        for where, material in (
            ((z < 0.1) | (abs(z - 0.95) < 0.02), "linen"),
            ((abs(bay_m - 1) < 0.52) & (z < 2.1), "linen"),
            ((abs(bay_m - 1) < 0.45) & (z < 2.03), "wood"),
            ((abs(bay_m - 3.6) < 0.6) & (abs(z - 1.6) < 0.38), "cloth"),
        ):
            colours[where] = np.outer(
                self._grain_at(along_m[where], z[where]), self._materials[material]
            )
        return colours

    def _block(
        self,
        picture: Floats,
        depths_m: Floats,
        rays: Floats,
        camera: Camera,
        piece: Furniture,
        block: Block,
    ) -> None:
        eye = piece.axes @ np.subtract(camera.at, (*piece.at, 0))
        rays = np.tensordot(piece.axes, rays, 1)
        bounds = np.array([block.x_m, block.y_m, block.z_m]).T
        crossings = (bounds - eye)[..., None, None] / rays
        entries = crossings.min(0)
        reach = entries.max(0)
        hit = (reach > 0) & (reach < crossings.max(0).min(0)) & (reach < depths_m)
        points = eye + (rays * reach)[:, hit].T
        face = entries[:, hit].argmax(0)
        to_edge_m = np.sort(abs(points[:, None] - bounds).min(1), 1)[:, 1]
        shade = np.array([0.82, 0.68, 1.02])[face] * np.minimum(0.84 + 5 * to_edge_m, 1)
        shade *= self._grain_at(points[:, 0] + points[:, 2], points[:, 1] - points[:, 2])
        picture[hit], depths_m[hit] = np.outer(shade, self._materials[block.material]), reach[hit]

    def _grain_at(self, u_m: Floats, v_m: Floats) -> Floats:
        rows, columns = (
            np.floor(m * TEXELS_PER_M).astype(int) % len(self._grain) for m in (u_m, v_m)
        )
        grain: Floats = self._grain[rows, columns]
        return grain
