"""Where a camera's zones and people lie on the plan: by its calibration, or roughly by its pin."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from floorwatch_alerts.plans import Plan
from floorwatch_common.calibration import Calibration
from floorwatch_common.floors import Floor, Point
from floorwatch_common.projection import Projection
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.track_pb2 import Position


def floor_id_of(camera: Camera, site: Site) -> str | None:
    """A camera with no calibration is shown on the first floor's plan."""
    if camera.calibration:
        return camera.calibration.floor
    return site.floors[0].id if site.floors else None


def outline(polygon: list[Point], camera: Camera, site: Site, plan: Plan | None) -> list[Point]:
    """Empty if it cannot be placed, as when it reaches above the horizon."""
    if camera.calibration and (floor := site.floor(camera.calibration.floor)):
        projection = _projection(camera.calibration.model_dump_json(), floor.model_dump_json())
        corners_m = projection.on_floor(projection.pixels(np.array(polygon)))
        return [floor.on_plan(x, y) for x, y in corners_m] if np.isfinite(corners_m).all() else []
    aspect = plan.width / plan.height if plan else 1
    return [camera.pin.on_plan(x, y, aspect) for x, y in polygon] if camera.pin else []


def spot(
    position: Position, xyxy: Sequence[float], camera: Camera, site: Site, plan: Plan | None
) -> Point | None:
    if position.plan_xy:
        return position.plan_xy[0], position.plan_xy[1]
    left, _, right, bottom = xyxy or (0, 0, 1, 0.5)  # A drill is in the middle of the view.
    return next(iter(outline([((left + right) / 2, bottom)], camera, site, plan)), None)


@lru_cache(maxsize=1000)
def _projection(calibration_json: str, floor_json: str) -> Projection:
    calibration = Calibration.model_validate_json(calibration_json)
    return Projection(calibration, Floor.model_validate_json(floor_json))
