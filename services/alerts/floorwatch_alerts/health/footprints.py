"""The floor that each calibrated camera sees, so that the map can show what goes unwatched."""

import numpy as np

from floorwatch_alerts.placing import outline
from floorwatch_common.floors import Point
from floorwatch_common.site import Camera, Site

TOPS = np.linspace(0, 0.9, 10).tolist()  # Of the picture, tried until one is below the horizon.


def footprint(camera: Camera, site: Site) -> list[Point]:
    """On the plan, which it may overrun. Walls are not known. Empty with no calibration."""
    if not camera.calibration:
        return []
    views = (outline([(0, top), (1, top), (1, 1), (0, 1)], camera, site, None) for top in TOPS)
    return next(filter(None, views), [])
