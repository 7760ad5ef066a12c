"""One camera's boxes as places on the floor, each with its doubt and how well it is seen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, boxes, share_inside, size_wh
from floorwatch_common.projection import Projection
from floorwatch_common.v1.track_pb2 import SIGHT_LYING, SIGHT_NOBODY, SIGHT_UPRIGHT, Tracks
from floorwatch_fusion.footing import Flags, place, straightened

AT_EDGE = 0.01  # Of the picture.
LYING_ERROR_M = 0.4  # The middle of a box is only near the middle of a body.
UNSEEN_ERROR_M = 1.0
CLEAR_PX = 90  # A body this long is as easy to read as a larger one.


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
    unseen, upright = sights == SIGHT_NOBODY, sights == SIGHT_UPRIGHT
    lying = (sights == SIGHT_LYING) | (down & ~upright & ~unseen)
    box_px = straightened(xyxy, projection)
    cut = np.hstack([xyxy[:, :2] < AT_EDGE, xyxy[:, 2:] > 1 - AT_EDGE])
    placed = place(box_px, cut, upright, lying, projection)
    spread_m2 = projection.calibration.error_m**2 + lying * LYING_ERROR_M**2
    spread_m2 += unseen * UNSEEN_ERROR_M**2
    whole = _uncovered(xyxy, unseen) * np.where(placed.footless | cut.any(axis=1), 0.6, 1) * ~unseen
    size = np.minimum(size_wh(box_px).max(axis=1) / CLEAR_PX, 1)
    quality = size * whole * _side_on(placed.xy_m, projection) * (1 - tracks.darkness)
    doubt = placed.doubt + spread_m2[:, None, None] * np.eye(2)
    rows = np.frombuffer(tracks.outfits if clothed else b"", np.uint8).reshape(len(xyxy), -1)
    outfits = rows / np.float32(255)
    return Sightings(xyxy, placed.xy_m, doubt, quality, sights, outfits, placed.tops_px)


def _uncovered(xyxy: Floats, unseen: Flags) -> Floats:
    """The share of each box that no nearer person's box covers."""
    nearer = (xyxy[:, 3] > xyxy[:, None, 3]) & ~unseen
    return np.asarray(1 - (share_inside(xyxy, xyxy) * nearer).sum(axis=1).clip(0, 1))


def _side_on(xy_m: Floats, projection: Projection) -> Floats:
    """From above, standing is hard to tell from crouching."""
    if (eye_m := projection.eye_m) is None:
        return np.ones(len(xy_m))
    across_m = np.linalg.norm(xy_m - eye_m[:2], axis=1)
    return np.asarray(across_m / np.hypot(across_m, max(eye_m[2] - 1, 0.01)))
