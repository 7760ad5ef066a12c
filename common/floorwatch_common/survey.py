"""What an installer needs to judge a calibration: its error, a floor grid, and what to improve."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import cv2
import numpy as np

from floorwatch_common.calibration import Calibration
from floorwatch_common.errors import UserError
from floorwatch_common.floors import Floor, Point
from floorwatch_common.geometry import Floats
from floorwatch_common.homography import MIN_POINTS
from floorwatch_common.places import Pin
from floorwatch_common.projection import Projection

GOOD_ERROR_M = 0.25
MIN_SPREAD = 0.08  # Of the picture, inside the points.
MAX_LINES, LINE_POINTS = 40, 120
SPACINGS_M = (1, 2, 5, 10, 20, 50, 100, 1000)
NEAR_TO_FAR = 6  # The grid stops at this many times the distance of the nearest floor.
SAMPLES = np.mgrid[0:1:21j, 0:1:21j].reshape(2, -1).T


@dataclass(frozen=True)
class Survey:
    ok: bool
    problem: str | None = None
    advice: str | None = None
    error_m: float | None = None  # Unknown with only four points, which always fit.
    errors_m: list[float] = field(default_factory=list)
    grid: list[list[Point]] = field(default_factory=list)  # Lines, in fractions of the picture.
    grid_m: float = 1
    pin: Pin | None = None


def survey(calibration: Calibration, floor: Floor) -> Survey:
    try:
        projection = Projection(calibration, floor)
    except UserError as error:
        return Survey(ok=False, problem=f"{str(error)[0].upper()}{str(error)[1:]}.")
    errors_m = _errors_m(projection)
    spare = len(errors_m) - MIN_POINTS
    error_m = math.sqrt((errors_m**2).sum() / spare) if spare > 0 else None
    seen_m = _floor_in_view(projection)
    if not len(seen_m) or not np.isfinite(errors_m).all():
        return Survey(ok=False, problem="This puts the floor beyond the horizon; check each pair.")
    grid_m = next((m for m in SPACINGS_M if np.ptp(seen_m, axis=0).max() / m <= MAX_LINES), 0)
    if not grid_m:
        return Survey(ok=False, problem="This floor is kilometres wide; check its unit.")
    grid, pin = list(_grid(projection, seen_m, grid_m)), _pin(projection, seen_m)
    advice = _advice(projection, error_m, seen_m)
    return Survey(True, None, advice, error_m, errors_m.tolist(), grid, grid_m, pin)


def _errors_m(projection: Projection) -> Floats:
    points = projection.calibration.points
    pixels = projection.pixels(np.reshape([point.picture for point in points], (-1, 2)))
    true_m = np.reshape([projection.floor.in_metres(*point.plan) for point in points], (-1, 2))
    return np.asarray(np.linalg.norm(projection.on_floor(pixels) - true_m, axis=1))


def _floor_in_view(projection: Projection) -> Floats:
    pixels = projection.pixels(SAMPLES)
    nearness = pixels @ projection.matrix[2, :2] + projection.matrix[2, 2]
    return projection.on_floor(pixels[nearness > 1 / NEAR_TO_FAR])


def _advice(projection: Projection, error_m: float | None, seen_m: Floats) -> str | None:
    points = np.array([point.picture for point in projection.calibration.points], np.float32)
    if error_m is not None and error_m > GOOD_ERROR_M:
        return "That is large. Check each pair, and use only spots that lie on the floor itself."
    if len(points) and cv2.contourArea(cv2.convexHull(points)) < MIN_SPREAD:
        return "The points are close together, so the rest of the floor is a guess. Spread them."
    if len(points) == MIN_POINTS:
        return "Four points always fit. Add a fifth to measure the error."
    on_plan = np.array([projection.floor.on_plan(*point) for point in seen_m])
    if not (np.abs(on_plan - 0.5) <= 0.5).all(axis=1).any():
        return "The camera sees none of the plan. Check the unit, and the floor's bottom_left_m."
    return None


def _grid(projection: Projection, seen_m: Floats, grid_m: float) -> Iterator[list[Point]]:
    low_m, high_m = seen_m.min(axis=0), seen_m.max(axis=0)
    for axis in (0, 1):
        for step in range(math.ceil(low_m[axis] / grid_m), math.floor(high_m[axis] / grid_m) + 1):
            line_m = np.linspace(low_m, high_m, LINE_POINTS)
            line_m[:, axis] = step * grid_m
            points = [(x, y) for x, y in projection.in_picture(line_m).round(4).tolist()]
            for is_seen, run in groupby(points, lambda point: not math.isnan(point[0])):
                if is_seen and len(line := list(run)) > 1:
                    yield [*line[:-1:4], line[-1]]


def _pin(projection: Projection, seen_m: Floats) -> Pin | None:
    if projection.eye_m is None:
        return None
    x, y = projection.floor.on_plan(*projection.eye_m[:2])
    if max(abs(x - 0.5), abs(y - 0.5)) > 0.6:
        return None
    edges_px = projection.pixels(np.array([(0, 0.5), (0.5, 0.5), (1, 0.5)]))
    left, ahead, right = (complex(y, x) for x, y, _ in projection.rays(edges_px, projection.eye_m))
    reach_m = np.median(np.linalg.norm(seen_m - projection.eye_m[:2], axis=1)) * 1.3
    return Pin(
        x=min(max(x, 0), 1),
        y=min(max(y, 0), 1),
        heading_deg=np.angle(ahead, deg=True),
        field_deg=max(np.angle(right * left.conjugate(), deg=True) % 360, 1),
        reach=np.clip(reach_m / projection.floor.width_m, 0.01, 2),
    )
