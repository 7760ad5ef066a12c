"""Maps from a picture's pixels to the floor's metres: fitted, checked, and traced to the lens.

Each is scaled so that the floor in front of the camera has a positive third coordinate.
"""

import cv2
import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats

MIN_POINTS = 4
MIN_FIRMNESS = 0.02  # Lower it and a click that is a pixel out moves the floor by metres.
FOCAL_LENGTHS = np.geomspace(0.2, 8, 400)  # In picture widths.
MAX_SKEW = 0.15  # How far from square the floor's axes may come out, for a lens to be believed.
EYE_HEIGHTS_M = (0.5, 50)


def homogeneous(xy: Floats) -> Floats:
    return np.concatenate([xy, np.ones_like(xy[..., :1])], axis=-1)


def fitted(pixels: Floats, floor_m: Floats) -> Floats:
    """Raises UserError, saying what to click instead, if the points fix no floor."""
    if len(pixels) < MIN_POINTS:
        raise UserError(f"match at least {MIN_POINTS} points; there are {len(pixels)}")
    for where, xy in (("in the picture", pixels), ("on the plan", floor_m)):
        if _firmness(xy) < MIN_FIRMNESS:
            raise UserError(
                f"too many of the points lie on one line or one spot {where}; "
                "choose four that make a wide shape, such as the corners of a room"
            )
    found = cv2.findHomography(pixels, floor_m)[0]
    ahead = np.zeros(1) if found is None else homogeneous(pixels) @ found[2]
    if not ((ahead > 0).all() or (ahead < 0).all()):
        raise UserError("the points cross over: match each to the same spot on the plan")
    matrix: Floats = found * np.sign(ahead[0])
    if is_mirrored(matrix):
        raise UserError("the points go round the other way on the plan: match them in one order")
    return matrix


def is_mirrored(matrix: Floats) -> bool:
    """A picture's y runs down and the floor's runs up, so a true map turns the plane over."""
    return bool(np.linalg.det(matrix) > 0)


def eye_of(matrix: Floats, size_wh: Floats, camera_matrix: Floats | None) -> Floats | None:
    """Where the lens is, in metres, if the map shows it: a view from straight above does not.

    With no camera matrix, pixels are taken to be square and the lens to be centred.
    """
    lenses = _centred_lenses(size_wh) if camera_matrix is None else camera_matrix[None]
    poses = np.linalg.inv(matrix @ lenses)  # Columns: the floor's x, y and origin, to one scale.
    left, sizes, right = np.linalg.svd(poses[:, :, :2], full_matrices=False)
    skews = sizes[:, 0] / sizes[:, 1] - 1
    best = skews.argmin()
    as_good = np.flatnonzero(skews < skews[best] + 0.01)
    if skews[best] > MAX_SKEW or np.ptp(as_good) > len(FOCAL_LENGTHS) / 10:
        return None
    x, y = (left[best] @ right[best]).T
    eye_m: Floats = -np.array([x, y, np.cross(x, y)]) @ poses[best, :, 2] / sizes[best].mean()
    return eye_m if EYE_HEIGHTS_M[0] < eye_m[2] < EYE_HEIGHTS_M[1] else None


def _centred_lenses(size_wh: Floats) -> Floats:
    lenses = np.tile(np.eye(3), (len(FOCAL_LENGTHS), 1, 1))
    lenses[:, 0, 0] = lenses[:, 1, 1] = FOCAL_LENGTHS * size_wh[0]
    lenses[:, :2, 2] = size_wh / 2
    return lenses


def _firmness(xy: Floats) -> float:
    """0 if the points leave a homography free to move, as when three of four are in line."""
    points = homogeneous((xy - xy.mean(axis=0)) / (xy.std(axis=0).max() + 1e-12))
    nothing = np.zeros_like(points)
    equations = np.block(
        [[points, nothing, -points[:, :1] * points], [nothing, points, -points[:, 1:2] * points]]
    )
    sizes = np.linalg.svd(equations, compute_uv=False)
    return float(sizes[7] / sizes[0])
