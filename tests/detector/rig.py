"""A simulated camera before a detector, with the test in the tracker's place."""

import av
import numpy as np

from floorwatch_common.geometry import iou
from floorwatch_common.v1.observation_pb2 import Attention
from floorwatch_detector.service import STEP_S, Detector
from floorwatch_ingest.encoder import Encoder
from floorwatch_simulator import Scene

CAMERA = "cam"


class Rig:
    def __init__(self, models, seed=1):
        self.scene = Scene(seed)
        self.camera = self.scene.camera(CAMERA, at=(1.5, -3.6, 2.4), fov_deg=60)
        self.time_s = 0.0
        self._connection = 0
        self._detector, self._encoder = Detector(CAMERA, models), Encoder()

    def truth(self, person_id=1):
        """As of the last step."""
        everyone = self.scene.truth(self.camera, max(self.time_s - STEP_S, 0))
        return next(truth for truth in everyone if truth.person_id == person_id)

    def attend(self, boxes, *looks):
        """The tracks, counted from 1, and the looks wanted at each step from now on."""
        ids = range(1, len(boxes) + 1)
        attention = Attention(camera_id=CAMERA, ids=ids, xyxy=np.ravel(boxes), looks=looks)
        assert list(self._detector.handle(attention)) == []

    def step(self, spoil=lambda picture: picture, lag_s=0.0):
        picture = spoil(self.scene.picture(self.camera, self.time_s))
        frame = self._encoder.encode(av.VideoFrame.from_ndarray(picture, "bgr24"))
        frame.camera_id, frame.time_s, frame.connection = CAMERA, self.time_s, self._connection
        self._detector.tick(self.time_s + lag_s)
        [observation] = self._detector.handle(frame)
        self.time_s += STEP_S
        return observation

    def watch(self, for_s, **how):
        return [self.step(**how) for _ in range(round(for_s / STEP_S))]

    def reconnect(self):
        self._connection, self._encoder = self._connection + 1, Encoder()

    def settle(self):
        """Let the sweep of a new view pass."""
        return self.watch(2)


def searches(observations):
    """How many of these steps paid for the teacher."""
    found = (observation.detected for observation in observations)
    return sum(bool(each.searched_xyxy or each.turned_xyxy) for each in found)


def overlap(xyxy, true_xyxy):
    """The best IoU among a message's boxes."""
    return iou(np.reshape(xyxy, (-1, 4)), true_xyxy[None]).max(initial=0)


def noise(levels):
    random = np.random.default_rng(0)
    return lambda picture: (
        (picture + random.normal(0, levels, picture.shape)).clip(0, 255).astype(np.uint8)
    )


def light(gain):
    return lambda picture: (picture * gain).clip(0, 255).astype(np.uint8)
