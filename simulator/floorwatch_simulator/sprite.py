"""One person as one camera sees them, before anything hides them."""

from dataclasses import dataclass

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture
from floorwatch_simulator.camera import NEAR_M, Camera
from floorwatch_simulator.figure import Figure
from floorwatch_simulator.room import Light
from floorwatch_simulator.skeleton import Skeleton

Window = tuple[slice, slice]
FINE = 2  # Drawn this many times larger, then shrunk, for smooth edges.
SUBPIXEL_BITS = 4
FAR_M = 1e6
SHADOW_LINES = [
    (15, 13),
    (16, 14),
    (13, 11),
    (14, 12),
    (11, 5),
    (12, 6),
    (5, 7),
    (6, 8),
    (7, 9),
    (8, 10),
    (3, 4),
    (15, 15),
    (16, 16),
]


@dataclass(frozen=True)
class Sprite:
    xyxy: Floats  # The whole body in fractions of the picture, which it may overrun.
    window: Window
    colours: Picture  # BGRA, already multiplied by alpha.
    depths_m: Floats
    shadow_window: Window
    shadow: Picture  # The share of light that it takes from the floor, out of 255.


def draw(figure: Figure, skeleton: Skeleton, camera: Camera, light: Light) -> Sprite | None:
    """None if the person is out of view."""
    quads_m = figure.quads_m(skeleton)
    flat, ahead_m = camera.pixels(quads_m.reshape(-1, 3))
    window = _window(flat, camera, margin=1)
    if ahead_m.min() < NEAR_M or window is None:
        return None
    normals = np.cross(quads_m[:, 2] - quads_m[:, 0], quads_m[:, 3] - quads_m[:, 1])
    facing = np.einsum("ij,ij->i", normals, quads_m[:, 0] - np.array(camera.at)) < 0
    depths_m = ahead_m.reshape(-1, 4) @ np.full(4, 0.25) - figure.raised_m
    order = np.flatnonzero(facing)[np.argsort(-depths_m[facing])]
    numbers = _paint(flat.reshape(-1, 4, 2)[order], window)

    palette = np.zeros((len(order) + 1, 4), np.uint8)
    lit = figure.colours[order] * light.on(normals[order], camera, quads_m[order, 0, 2])
    palette[1:, :3], palette[1:, 3] = lit.clip(0, 255), 255
    fine = palette.view(np.uint32).take(numbers).view(np.uint8).reshape(*numbers.shape, 4)
    colours = cv2.resize(fine, None, fx=1 / FINE, fy=1 / FINE, interpolation=cv2.INTER_AREA)
    nearest: Picture = cv2.dilate(numbers, np.ones((FINE, FINE)), anchor=(0, 0))[::FINE, ::FINE]
    return Sprite(
        np.concatenate(_span(flat)) / np.tile(camera.size_wh, 2),
        window,
        colours,
        np.append(FAR_M, depths_m[order]).astype(np.float32).take(nearest),
        *_shadow(skeleton, camera, light),
    )


def _span(pixels: Floats) -> tuple[Floats, Floats]:
    columns = np.ascontiguousarray(pixels.T)  # Rows reduce many times faster.
    return columns.min(1), columns.max(1)


def _window(pixels: Floats, camera: Camera, margin: float) -> Window | None:
    low, high = _span(pixels)
    left, top = np.clip(low - margin, 0, camera.size_wh).astype(int)
    right, bottom = np.clip(high + margin + 1, 0, camera.size_wh).astype(int)
    return (slice(top, bottom), slice(left, right)) if right > left and bottom > top else None


def _paint(quads: Floats, window: Window) -> Picture:
    """Which quadrilateral, counted from 1, was the last to cover each fine pixel."""
    rows, columns = window
    numbers = np.zeros(
        ((rows.stop - rows.start) * FINE, (columns.stop - columns.start) * FINE), np.uint16
    )
    fine = (quads - np.array([columns.start, rows.start])) * FINE - 0.5
    for number, quad in enumerate((fine * 2**SUBPIXEL_BITS).astype(np.int32), 1):
        cv2.fillConvexPoly(numbers, quad, number, cv2.LINE_8, SUBPIXEL_BITS)
    return numbers


def _shadow(skeleton: Skeleton, camera: Camera, light: Light) -> tuple[Window, Picture]:
    """Soft, and darkest under whatever is nearest the floor."""
    joints_m = skeleton.joints_m
    pixels, ahead_m = camera.pixels(joints_m - joints_m[:, 2:] * np.append(light.sun[:2] / 2, 1))
    width = int(np.clip(0.13 * camera.intrinsics[0, 0] / max(ahead_m.mean(), NEAR_M), 2, 60))
    rows, columns = _window(pixels, camera, margin=2 * width) or (slice(0, 1), slice(0, 1))
    shadow = np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.uint8)
    ends = (pixels - (columns.start, rows.start)).astype(int).tolist()
    heights_m = joints_m[SHADOW_LINES, 2].mean(1)
    for line in np.argsort(-heights_m):
        start, end = SHADOW_LINES[line]
        cv2.line(shadow, ends[start], ends[end], 25 + 85 * np.exp(-2.5 * heights_m[line]), width)
    return (rows, columns), cv2.blur(
        cv2.blur(shadow, (width | 1, width | 1)), (width | 1, width | 1)
    )
