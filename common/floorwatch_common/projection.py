"""Between a calibrated camera's picture and the floor."""

import cv2
import numpy as np

from floorwatch_common.calibration import Calibration
from floorwatch_common.errors import UserError
from floorwatch_common.floors import Floor
from floorwatch_common.geometry import Floats
from floorwatch_common.homography import eye_of, fitted, homogeneous, is_mirrored

MIN_AHEAD = 0.02  # Of the nearest floor's third coordinate: fifty times as far is the horizon.
UNDISTORT_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.01)
CORNERS = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])
Y_TURNED_OVER = np.diag([1.0, -1, 1])


class Projection:
    """Raises UserError if the calibration describes no floor.

    Its pixels are those of a lens with no distortion.
    """

    def __init__(self, calibration: Calibration, floor: Floor) -> None:
        self.calibration, self.floor = calibration, floor
        self.size_wh = np.array(calibration.picture_px, float)
        self._lens = np.array(calibration.camera_matrix) if calibration.camera_matrix else None
        self._distortion = np.array(calibration.distortion)
        matrix = self._imported() if calibration.homography or calibration.rvec else self._clicked()
        nearest = (homogeneous(self.pixels(CORNERS)) @ matrix[2]).max()
        if not nearest > 0:
            raise UserError("the camera looks away from the floor; check rvec and tvec")
        self.matrix: Floats = matrix / nearest
        self.eye_m = eye_of(self.matrix, self.size_wh, self._lens)
        # The homogeneous pixel straight below the lens, on which plumb lines meet.
        self.nadir: Floats | None = None
        if self.eye_m is not None:
            self.nadir = np.linalg.solve(self.matrix, homogeneous(self.eye_m[:2]))

    def pixels(self, xy: Floats) -> Floats:
        """Of points given in fractions of the picture."""
        pixels: Floats = xy * self.size_wh
        if self._lens is None or not self._distortion.any() or not pixels.size:
            return pixels
        straight = cv2.undistortPoints(
            pixels.reshape(-1, 1, 2),
            self._lens,
            self._distortion,
            P=self._lens,
            criteria=UNDISTORT_UNTIL,
        )
        return np.asarray(straight, float).reshape(xy.shape)

    def on_floor(self, pixels: Floats, height_m: Floats | float = 0) -> Floats:
        """Metres, under points of this height if the lens's place is known; else of no height.

        Not a number where a ray does not come to that height, as above the horizon.
        """
        points = homogeneous(pixels) @ self.matrix.T
        xy_m = points[..., :2] / np.where(points[..., 2:] > MIN_AHEAD, points[..., 2:], np.nan)
        if self.eye_m is None:
            return xy_m
        share = 1 - np.expand_dims(height_m, -1) / self.eye_m[2]
        return self.eye_m[:2] + (xy_m - self.eye_m[:2]) * np.where(share > 0, share, np.nan)

    def rays(self, pixels: Floats, eye_m: Floats) -> Floats:
        """The directions from the lens through these pixels."""
        points = homogeneous(pixels) @ self.matrix.T
        return np.asarray(points - points[..., 2:] * (eye_m[0], eye_m[1], 1 + eye_m[2]))

    def in_picture(self, floor_m: Floats) -> Floats:
        """Fractions of the picture; not a number for what the camera cannot see."""
        points = homogeneous(floor_m) @ np.linalg.inv(self.matrix).T
        pixels = points[:, :2] / np.where(points[:, 2:] > 0, points[:, 2:], np.nan)
        xy = self._distorted(pixels) / self.size_wh
        folded = np.abs(self.pixels(xy) - pixels).max(axis=1) > 2  # Distortion, far off the axis.
        return np.where((folded | (np.abs(xy - 0.5) > 0.5).any(axis=1))[:, None], np.nan, xy)

    def _distorted(self, pixels: Floats) -> Floats:
        if self._lens is None or not self._distortion.any():
            return pixels
        rays, still = homogeneous(pixels) @ np.linalg.inv(self._lens).T, np.zeros(3)
        bent = cv2.projectPoints(rays, still, still, self._lens, self._distortion)[0]
        return np.asarray(bent, float).reshape(-1, 2)

    def _clicked(self) -> Floats:
        points = self.calibration.points
        pixels = self.pixels(np.reshape([point.picture for point in points], (-1, 2)))
        return fitted(pixels, np.array([self.floor.in_metres(*point.plan) for point in points]))

    def _imported(self) -> Floats:
        given = self.calibration
        matrix = np.array(given.homography or self._floor_to_pixels())
        if np.linalg.cond(matrix) > 1e12:
            raise UserError("the calibration flattens the floor to a line; check its numbers")
        if given.homography:  # Its sign is free, and the bottom of a picture shows floor.
            matrix *= 1 if matrix[2] @ (*self.size_wh * (0.5, 1), 1) > 0 else -1
        else:
            matrix = np.linalg.inv(matrix)
        scaled: Floats = np.diag([given.unit_m, given.unit_m, 1]) @ matrix
        return np.asarray(Y_TURNED_OVER @ scaled) if is_mirrored(scaled) else scaled

    def _floor_to_pixels(self) -> Floats:
        rotation = cv2.Rodrigues(np.array(self.calibration.rvec, float))[0]
        pose = np.column_stack([rotation[:, :2], np.array(self.calibration.tvec)])
        return np.asarray(np.array(self.calibration.camera_matrix) @ pose)


def check(calibration: Calibration) -> None:
    """For validators. What is wrong with a calibration is wrong on a floor of any size."""
    try:
        Projection(calibration, Floor(id=calibration.floor, width_m=10, height_m=10))
    except UserError as error:
        raise ValueError(str(error)) from None
