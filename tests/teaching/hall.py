"""A simulated hall, and floorwatch's services watching it in the test's own time."""

import time

import av

from floorwatch_alerts.service import Alerts
from floorwatch_common.runner import Runner
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.observation_pb2 import Observation
from floorwatch_common.v1.teaching_pb2 import Schooling
from floorwatch_detector.service import STEP_S, Detector
from floorwatch_fusion.service import Fusion
from floorwatch_ingest.encoder import Encoder
from floorwatch_simulator import Scene
from floorwatch_tracker.service import Tracker

CAMERA = "hall"
PATIENCE_S = 900
CORNERS = (-2, -1), (2, 1.5), (2, -1), (-2, 1.5)


def site_with(masks=(), **settings):
    camera = Camera(id=CAMERA, source="hall.mp4", masks=[{"polygon": each} for each in masks])
    return Site(cameras=[camera], **settings)


def hall():
    """Its seats keep its walls in one place, whatever people do."""
    scene = Scene(seed=3)
    scene.camera(CAMERA, at=(0, -6.5, 3), looks_at=(0, 0, 0.7), size_wh=(320, 240))
    for at in (-3.5, 3), (3.5, 3), (0, 3):
        scene.furniture("chair", at)
    return scene


def busy(scene, for_s, people=2):
    for number in range(people):
        person = scene.person(at=CORNERS[number])
        for corner in CORNERS[number + 1 :] + CORNERS * 20:
            if person.time_s < for_s:
                person.walks(to=corner, speed_mps=1 + number / 4)
    return scene


class Watching:
    def __init__(self, models, scene, student=None, school=None):
        self.scene, self.time_s, self.heard = scene, 0.0, []
        site = site_with()
        services = [Detector(CAMERA, models, student), Tracker(CAMERA, site), Fusion()]
        services += [Alerts(site), *([school] if school else [])]
        self._runner, self._encoder = Runner(services, self.heard.append), Encoder()

    def watch(self, for_s, spoil=lambda picture: picture):
        """Gives what was observed meanwhile."""
        before = len(self.heard)
        for _ in range(round(for_s / STEP_S)):
            picture = spoil(self.scene.picture(self.scene.cameras[0], self.time_s))
            frame = self._encoder.encode(av.VideoFrame.from_ndarray(picture, "bgr24"))
            frame.camera_id, frame.time_s = CAMERA, self.time_s
            self._runner.tick(self.time_s)
            self._runner.deliver(frame)
            self.time_s += STEP_S
        return [each for each in self.heard[before:] if isinstance(each, Observation)]

    def watch_until(self, state):
        while not self.states() or self.states()[-1] != state:
            assert self.time_s < self.scene.duration_s, self.states()
            self.watch(1)

    def wait_out(self, state):
        """With no more pictures, for as long as the school says this."""
        deadline_s, time_s = time.monotonic() + PATIENCE_S, self.time_s
        while self.states()[-1] == state and time.monotonic() < deadline_s:
            time.sleep(0.2)
            self._runner.tick(time_s := time_s + 5)

    def states(self):
        return [each.state for each in self.heard if isinstance(each, Schooling)]

    def alarms(self):
        incidents = {each.id: each for each in self.heard if isinstance(each, Incident)}
        return [each for each in incidents.values() if each.severity > 1]


def by_the_student(observations):
    return [each.time_s for each in observations if each.HasField("spotted")]


def dear_looks(observations):
    return sum(len(each.postures) + 5 * each.HasField("detected") for each in observations)
