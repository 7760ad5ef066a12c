"""The last half second round one person, at one size, with the camera's own motion taken out."""

from collections import deque
from dataclasses import dataclass, replace

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture, centre_xy, grown, share_inside
from floorwatch_detector.crop import Crop
from floorwatch_detector.motion import Change
from floorwatch_detector.networks import dino

PICTURES = 5
SIDE_PX = 96
CROP_SCALE = 1.5
MAX_STEP_S = 0.3  # Limbs cannot be followed over more.
REACH = 0.25  # Of a body's length.


@dataclass(frozen=True)
class Snippet:
    greys: Picture  # Oldest first.
    steps_s: Floats
    xyxy: Floats  # The person, in pixels of the greys.
    square: Picture  # The last picture, in colour, at DINOv2's size.
    company: float  # The share of the nearest other person that is within reach.


class Recent:
    def __init__(self) -> None:
        self._steps: deque[tuple[float, Picture, Floats | None]] = deque(maxlen=PICTURES)
        self._windows: Picture | None = None

    def add(self, time_s: float, grey: Picture, change: Change) -> None:
        if change.new_view or (self._steps and time_s - self._steps[-1][0] > MAX_STEP_S):
            self._steps.clear()
        self._steps.append((time_s, grey, change.camera_motion))
        self._windows = change.windows

    def snippet(self, picture: Picture, xyxy: Floats, others_xyxy: Floats) -> Snippet | None:
        """None until there are enough pictures. `picture` is the last one, in colour."""
        if len(self._steps) < PICTURES:
            return None
        crop, size_wh = Crop.around(xyxy, CROP_SCALE), picture.shape[1::-1]
        centre, shift, greys = np.append(centre_xy(xyxy) / size_wh, 1), np.zeros(2), []
        for _, grey, camera_motion in reversed(self._steps):
            left, top = np.round((crop.left, crop.top) - shift).astype(int).tolist()
            greys.append(replace(crop, left=left, top=top).of(grey, SIDE_PX))
            if camera_motion is not None:
                shift += (camera_motion @ centre - centre[:2]) * size_wh
        stack = np.array(greys[::-1])
        if self._windows is not None:  # Scenery is held still.
            glass = crop.of(cv2.resize(self._windows, size_wh), SIDE_PX, outside=(0,)) > 0
            stack[:, glass] = stack[PICTURES // 2, glass]
        return Snippet(
            stack,
            np.diff([time_s for time_s, _, _ in self._steps]),
            crop.from_picture(xyxy) * SIDE_PX,
            crop.of(picture, dino.SIDE_PX),
            float(share_inside(others_xyxy, grown(xyxy, REACH)[None]).max(initial=0)),
        )
