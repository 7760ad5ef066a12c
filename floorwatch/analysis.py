"""One recording through the same services that watch a camera."""

import os
from collections.abc import Callable

from google.protobuf.message import Message

from floorwatch_alerts.health.service import Health
from floorwatch_alerts.service import Alerts
from floorwatch_common.names import camera_id_of
from floorwatch_common.runner import Runner
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_detector.models import Models
from floorwatch_detector.service import Detector
from floorwatch_fusion.service import Fusion
from floorwatch_ingest.recording import Recording
from floorwatch_tracker.service import Tracker

DEFAULT_SITE = Site()


def analyze(
    path: str | os.PathLike[str],
    models: Models,
    site: Site = DEFAULT_SITE,
    watch: Callable[[Message], None] | None = None,
    poses: bool = False,
) -> list[Incident]:
    """The recording's incidents, each as it last stood.

    `watch` sees every message, frames too. With `poses` they hold joints, which change no verdict.
    """
    incidents: dict[str, Incident] = {}

    def publish(message: Message) -> None:
        if isinstance(message, Incident):
            incidents[message.id] = message
        if watch:
            watch(message)

    camera_id = camera_id_of(os.fspath(path))
    tracker = Tracker(camera_id, site, poses)
    judges = Fusion(), Alerts(site), Health(site, live=False)
    detector = Detector(camera_id, models, models.student(site.teaching.student))
    runner = Runner([detector, tracker, *judges], publish)
    with Recording(path, camera_id, site.camera(camera_id).turn_deg) as recording:
        for frame in recording.frames():
            publish(frame)
            runner.deliver(frame)
            runner.tick(frame.time_s)
    return list(incidents.values())
