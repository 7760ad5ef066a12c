"""A few seconds of one camera, through the detector and the tracker."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import av
from google.protobuf.message import Message

from floorwatch import stages
from floorwatch_common.runner import Runner
from floorwatch_common.site import Site
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.health_pb2 import Vitals
from floorwatch_common.v1.track_pb2 import Tracks
from floorwatch_detector.models import Models
from floorwatch_detector.service import SWEEP_EVERY_S
from floorwatch_ingest.encoder import Encoder
from floorwatch_simulator import Scene

SWEEP_S = 1.0  # The first steps search the whole picture, which is then done seldom.


@dataclass
class Sample:
    vitals: list[Vitals] = field(default_factory=list)
    xyxy: dict[int, list[list[float]]] = field(default_factory=dict)  # By track, at each step.
    cores: float = 0.0  # That it takes to keep up.

    def note(self, message: Message) -> None:
        if not isinstance(message, Tracks):
            return
        if message.HasField("vitals"):
            self.vitals.append(message.vitals)
        for row, track_id in enumerate(message.ids):
            self.xyxy.setdefault(track_id, []).append(message.xyxy[4 * row : 4 * row + 4])


def analysed(frames: Sequence[Frame], camera_id: str, site: Site, models: Models) -> Sample:
    sample, first_s = Sample(), frames[0].time_s
    services = [*stages.detecting(camera_id, site, models), *stages.tracking(camera_id, site)]
    runner, steady_s = Runner(services, sample.note), frames[-1].time_s - first_s - SWEEP_S
    for frame in frames:
        frame.camera_id, began_s = camera_id, time.process_time()
        runner.deliver(frame)
        runner.tick(frame.time_s)
        over_s = SWEEP_EVERY_S if frame.time_s - first_s <= SWEEP_S else steady_s
        sample.cores += (time.process_time() - began_s) / over_s
    return sample


def finds_a_figure(site: Site, models: Models) -> bool:
    """Whether the models see somebody who stands in a simulated room."""
    scene, encoder, frames = Scene(seed=1), Encoder(), []
    scene.person(at=(1.5, 0), facing_deg=-90).waits(1)
    camera = scene.camera()
    for time_s in (0, 0.25, 0.5):
        picture = av.VideoFrame.from_ndarray(scene.picture(camera, time_s), "bgr24")
        frames.append(encoder.encode(picture))
        frames[-1].time_s = time_s
    return bool(analysed(frames, "test figure", site, models).xyxy)
