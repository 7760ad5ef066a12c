"""One camera's boxes as places on the floor, each with its doubt and how well it is seen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, boxes, centre_xy, share_inside, size_wh
from floorwatch_common.projection import Projection
from floorwatch_common.v1.track_pb2 import SIGHT_LYING, SIGHT_NOBODY, SIGHT_UPRIGHT, Tracks

Flags = NDArray[np.bool_]

EDGE_ERROR = np.array([0.06, 0.045])  # Of a box's width and height.
GUESSED_EDGE_ERROR = 0.25  # For an edge that the picture or an obstacle has cut.
SIDE_CUT_ERROR = (0.12, 0.06)  # Of its height, more, for a box that a side of the picture cuts.
AT_EDGE = 0.01  # Of the picture.
STATURE_M, STATURE_ERROR = 1.72, 0.07  # The error is a share of it.
SLENDER, SQUAT = 0.38, 0.6  # Width over height: a whole upright body, and only its upper part.
LEAST_HIDDEN = 0.12  # Of the height that is seen, when the feet are not.
LYING_HEIGHT_M, LYING_ERROR_M = 0.15, 0.4  # The middle of a box is only near the body's middle.
UNSEEN_ERROR_M = 1.0
FAR_M = 1e3  # The error of a place that cannot be had, such as one above the horizon.
CLEAR_PX = 90  # A body this long is as easy to read as a larger one.
STEPS_PX = np.array([(0.0, 0), (1, 0), (0, 1)])


@dataclass(frozen=True)
class Sightings:
    """A row for each track."""

    xyxy: Floats
    xy_m: Floats
    doubt: Floats  # 2x2 covariances, in square metres.
    quality: Floats
    sights: NDArray[np.int_]
    outfits: Floats  # Of unit length, or zeros; no columns if none are known.
    tops_px: Floats


def sightings(tracks: Tracks, projection: Projection, down: Flags, clothed: bool) -> Sightings:
    """`down` marks those whom the tracker holds to be on the floor."""
    xyxy = boxes(tracks.xyxy)
    sights = np.array(tracks.sights or [0] * len(xyxy), int)
    lying = (sights == SIGHT_LYING) | (down & (sights != SIGHT_UPRIGHT))
    box_px = _straightened(xyxy, projection)
    width, height = size_wh(box_px).clip(1).T
    cut = np.hstack([xyxy[:, :2] < AT_EDGE, xyxy[:, 2:] > 1 - AT_EDGE])
    footless = ~lying & (cut[:, 3] | ((sights == SIGHT_UPRIGHT) & (width > SQUAT * height)))
    error_px = EDGE_ERROR * size_wh(box_px).clip(1)
    error_px += np.outer(height * (cut[:, 0] | cut[:, 2]), SIDE_CUT_ERROR)
    tops_px = _ends(box_px, projection, towards_feet=False)
    whole_px = box_px.copy()
    whole_px[:, 3] += footless * np.maximum(width / SLENDER - height, LEAST_HIDDEN * height)
    feet_px = _ends(whole_px, projection, towards_feet=True)
    feet_error_px = error_px + np.outer(footless * height, (0, GUESSED_EDGE_ERROR))
    points_px = np.where(lying[:, None], centre_xy(box_px), feet_px)
    xy_m, doubt = _placed(projection, points_px, lying * LYING_HEIGHT_M, feet_error_px)
    if (rows := footless & ~cut[:, 1]).any() and projection.eye_m is not None:
        head_error_px = error_px[rows] + np.outer(height[rows], (0, STATURE_ERROR))
        by_head = _placed(projection, tops_px[rows], np.full(rows.sum(), STATURE_M), head_error_px)
        xy_m[rows], doubt[rows] = _combined((xy_m[rows], doubt[rows]), by_head)
    unseen = sights == SIGHT_NOBODY
    spread = projection.calibration.error_m**2 + lying * LYING_ERROR_M**2 + unseen * UNSEEN_ERROR_M**2
    whole = _uncovered(xyxy, unseen) * np.where(footless | cut.any(axis=1), 0.6, 1) * ~unseen
    size = np.minimum(np.maximum(width, height) / CLEAR_PX, 1)
    quality = size * whole * _side_on(xy_m, projection) * (1 - tracks.darkness)
    doubt += spread[:, None, None] * np.eye(2)
    outfits = np.frombuffer(tracks.outfits if clothed else b"", np.uint8).reshape(len(xyxy), -1) / np.float32(255)
    return Sightings(xyxy, xy_m, doubt, quality, sights, outfits, tops_px)


def inverse(doubt: Floats) -> Floats:
    """Of each symmetric 2x2 matrix."""
    size = doubt[..., 0, 0] * doubt[..., 1, 1] - doubt[..., 0, 1] ** 2
    return np.asarray(doubt[..., ::-1, ::-1] * ((1, -1), (-1, 1)) / size[..., None, None])


def _straightened(xyxy: Floats, projection: Projection) -> Floats:
    """A body touches its box near the middles of the edges, not at the corners."""
    left, top, right, bottom = xyxy.T
    x, y = centre_xy(xyxy).T
    middles = projection.pixels(np.array([(left, y), (x, top), (right, y), (x, bottom)]).mT)
    return np.asarray(middles[range(4), :, (0, 1, 0, 1)].T)


def _ends(box_px: Floats, projection: Projection, towards_feet: bool) -> Floats:
    """Where a plumb line through each box's middle leaves it. Off the axis, people lean."""
    middle, down = centre_xy(box_px), np.array([0.0, 1])
    reach = np.full(len(box_px), np.inf)
    if (nadir := projection.nadir) is not None:
        down, reach = nadir[:2] - nadir[2] * middle, reach.clip(max=1 / max(nadir[2], 1e-9))
    to_edge = (size_wh(box_px) / 2 / (np.abs(down) + 1e-12)).min(axis=1)
    return np.asarray(middle + (1 if towards_feet else -1) * down * np.minimum(to_edge, reach)[:, None])


def _placed(
    projection: Projection, pixels: Floats, heights_m: Floats, error_px: Floats
) -> tuple[Floats, Floats]:
    """The places under points of a known height, and their covariances."""
    xy_m = projection.on_floor(pixels[:, None] + STEPS_PX, heights_m[:, None])
    lost = np.isnan(xy_m).any(axis=(1, 2))
    slopes = (xy_m[:, 1:] - xy_m[:, :1]) * error_px[:, :, None]
    xy_m[lost], slopes[lost] = 0, FAR_M * np.eye(2)
    return xy_m[:, 0], slopes.mT @ slopes + 1e-6 * np.eye(2)


def _combined(*estimates: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    doubt = inverse(np.sum([inverse(each) for _, each in estimates], axis=0))
    weighted = np.sum([np.matvec(inverse(each), xy_m) for xy_m, each in estimates], axis=0)
    return np.matvec(doubt, weighted), doubt


def _uncovered(xyxy: Floats, unseen: Flags) -> Floats:
    """The share of each box that no nearer person's box covers."""
    nearer = (xyxy[:, 3] > xyxy[:, None, 3]) & ~unseen
    return np.asarray(1 - (share_inside(xyxy, xyxy) * nearer).sum(axis=1).clip(0, 1))


def _side_on(xy_m: Floats, projection: Projection) -> Floats:
    """From above, standing is hard to tell from crouching."""
    if (eye_m := projection.eye_m) is None:
        return np.ones(len(xy_m))
    across_m = np.linalg.norm(xy_m - eye_m[:2], axis=1)
    return np.asarray(across_m / np.hypot(across_m, eye_m[2] - STATURE_M / 2 + 1e-6))
