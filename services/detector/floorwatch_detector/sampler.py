"""Takes short runs of pictures to teach from, while the school asks and people are on the move."""

from collections.abc import Iterator

import cv2
import numpy as np

from floorwatch_common.decoder import Decoded
from floorwatch_common.lessons import APART_S, RUN, SIDE_PX
from floorwatch_common.v1.observation_pb2 import Observation
from floorwatch_common.v1.teaching_pb2 import Sample

RUN_EVERY_S = 3
ASKED_FOR_S = 20  # So that samples stop when the school does.
MOVING = 0.05  # Of a track's box changed.


class Sampler:
    def __init__(self, camera_id: str) -> None:
        self._camera_id = camera_id
        self._now_s = self._until_s = self._run_s = self._taken_s = -np.inf
        self._left = self._steps = self._people = 0

    def asked(self, wanted: bool) -> float:
        """Gives how many people were on the move, on average, since it was last asked."""
        self._until_s = self._now_s + (ASKED_FOR_S if wanted else 0)
        people, self._steps, self._people = self._people / max(self._steps, 1), 0, 0
        return people

    def samples(self, decoded: Decoded, seen: Observation) -> Iterator[Sample]:
        moving = sum(changed > MOVING for changed in seen.displaced.changed)
        self._steps, self._people = self._steps + 1, self._people + moving
        now_s = self._now_s = seen.time_s
        if now_s >= self._until_s:
            return
        if moving and not self._left and now_s - self._run_s >= RUN_EVERY_S:
            self._run_s, self._left = now_s, RUN
        if self._left and now_s - self._taken_s >= APART_S:
            self._taken_s, self._left = now_s, self._left - 1
            jpeg = cv2.imencode(".jpg", decoded.bgr(SIDE_PX), [cv2.IMWRITE_JPEG_QUALITY, 90])[1]
            yield Sample(
                camera_id=self._camera_id, time_s=now_s, jpeg=jpeg.tobytes(), run_s=self._run_s
            )
