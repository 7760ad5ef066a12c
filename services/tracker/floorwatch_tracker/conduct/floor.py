"""Where people stand, in metres: by the calibration, or roughly from how tall they look."""

import numpy as np

from floorwatch_common.geometry import Floats, size_wh
from floorwatch_tracker.conduct.scene import Scene

PERSON_M = 1.7
USUAL_LENS_M = 3.0  # Above the floor.
USUAL_FOCAL = 1.1  # In picture heights: a lens that sees about 65 degrees.


def places_m(xyxy: Floats, scene: Scene) -> Floats:
    """Under boxes that are near each other, in picture heights. Only their differences count."""
    feet = np.column_stack([(xyxy[:, 0] + xyxy[:, 2]) / 2, xyxy[:, 3]])
    if projection := scene.projection:
        return projection.on_floor(projection.pixels(feet / (scene.seen.aspect, 1)))
    height = np.quantile(size_wh(xyxy)[:, 1], 0.75)  # Some are half hidden.
    foreshortening = max(USUAL_FOCAL * PERSON_M / height / USUAL_LENS_M, 1)
    return np.asarray(feet * (1, foreshortening) * PERSON_M / height)
