"""Where on the floor the body in a box is. Its feet are not always at the bottom."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, centre_xy, size_wh
from floorwatch_common.projection import Projection

Flags = NDArray[np.bool_]

EDGE_ERROR = np.array([0.06, 0.045])  # Of a box's width and height.
SIDE_CUT_ERROR = (0.12, 0.06)  # Of its height, more, when a side of the picture cuts it.
FOOT_CUT_ERROR = (0, 0.25)
LEAST_CUT = 0.12  # Of the height that is seen, when the feet are not.
SLENDER, SQUAT = 0.38, 0.6  # Width over height: a whole upright body, and only its upper part.
SHORT_M, STATURE_M = 1.45, 1.7  # Someone who seems shorter than the first may be behind something.
MOST_HIDDEN_M = 1.2
LYING_HEIGHT_M = 0.15
FAR_M = 1e3  # The error of a place that cannot be had, such as one above the horizon.
STEPS_PX = np.array([(0.0, 0), (1, 0), (0, 1)])


class Placed(NamedTuple):
    xy_m: Floats
    doubt: Floats  # 2x2 covariances, in square metres.
    tops_px: Floats
    footless: Flags


def straightened(xyxy: Floats, projection: Projection) -> Floats:
    """In undistorted pixels. A body touches its box near the middles of the edges."""
    middles = np.repeat(centre_xy(xyxy)[:, None], 4, axis=1)
    middles[:, range(4), (0, 1, 0, 1)] = xyxy
    return np.asarray(projection.pixels(middles)[:, range(4), (0, 1, 0, 1)])


def place(
    box_px: Floats, cut: Flags, upright: Flags, lying: Flags, projection: Projection
) -> Placed:
    """`cut` says which edges of each box are the picture's."""
    size_px = size_wh(box_px).clip(1)
    width, height = size_px.T
    footless = ~lying & cut[:, 3]
    if projection.eye_m is None:
        footless |= upright & (width > SQUAT * height)
    cuts = np.outer(cut[:, 0] | cut[:, 2], SIDE_CUT_ERROR) + np.outer(footless, FOOT_CUT_ERROR)
    whole_px = box_px.copy()
    whole_px[:, 3] += footless * np.maximum(width / SLENDER - height, LEAST_CUT * height)
    points_px = centre_xy(whole_px) + _to_feet(whole_px, projection) * ~lying[:, None]
    error_px = EDGE_ERROR * size_px + cuts * height[:, None]
    xy_m, doubt = _under(points_px, lying * LYING_HEIGHT_M, error_px, projection)
    tops_px = centre_xy(box_px) - _to_feet(box_px, projection)
    if projection.eye_m is not None:
        nearer_m = _if_hidden(xy_m, tops_px, projection, projection.eye_m)
        nearer_m[lying | cut[:, 1]] = 0
        xy_m = xy_m + nearer_m * upright[:, None] / 2  # They may also be a child.
        doubt += (
            nearer_m[:, :, None] * nearer_m[:, None] * np.where(upright, 0.25, 0.5)[:, None, None]
        )
        footless |= upright & nearer_m.any(axis=1)
    return Placed(xy_m, doubt, tops_px, footless)


def _to_feet(box_px: Floats, projection: Projection) -> Floats:
    """From each box's middle to where a plumb line leaves it. Off the axis, people lean."""
    down, most = np.array([0.0, 1]), np.inf
    if (nadir := projection.nadir) is not None:
        down, most = nadir[:2] - nadir[2] * centre_xy(box_px), 1 / max(nadir[2], 1e-9)
    to_edge = (size_wh(box_px) / 2 / (np.abs(down) + 1e-12)).min(axis=1, keepdims=True)
    return np.asarray(down * np.minimum(to_edge, most))


def _under(
    pixels: Floats, heights_m: Floats, error_px: Floats, projection: Projection
) -> tuple[Floats, Floats]:
    """The places under points of a known height, and their covariances."""
    xy_m = projection.on_floor(pixels[:, None] + STEPS_PX, heights_m[:, None])
    lost = np.isnan(xy_m).any(axis=(1, 2))
    slopes = (xy_m[:, 1:] - xy_m[:, :1]) * error_px[:, :, None]
    xy_m[lost], slopes[lost] = 0, FAR_M * np.eye(2)
    return xy_m[:, 0], slopes.mT @ slopes


def _if_hidden(xy_m: Floats, tops_px: Floats, projection: Projection, eye_m: Floats) -> Floats:
    """The step towards the camera that would make a short figure an adult behind something."""
    rays, away_m = projection.rays(tops_px, eye_m), xy_m - eye_m[:2]
    below_eye_m = -rays[:, 2] * np.hypot(*away_m.T) / (np.hypot(rays[:, 0], rays[:, 1]) + 1e-9)
    is_short = eye_m[2] - below_eye_m < min(SHORT_M, eye_m[2] - 0.1)
    kept = (eye_m[2] - STATURE_M) / below_eye_m.clip(0.1)
    share = (1 - kept).clip(0, min(MOST_HIDDEN_M / eye_m[2], 0.6)) * is_short
    return np.asarray(-away_m * share[:, None])
