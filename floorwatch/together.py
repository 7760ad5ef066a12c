"""A site's recordings analysed together, as cameras that all began at the same moment."""

import heapq
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from google.protobuf.message import Message

from floorwatch import terminal
from floorwatch.analyst import recorded_json
from floorwatch.cores import threads_each
from floorwatch.exports import Exports
from floorwatch.jobs import Job, Outcome, cause, plan
from floorwatch_alerts.health.service import Health
from floorwatch_alerts.service import Alerts
from floorwatch_common.errors import UserError
from floorwatch_common.runner import Runner, Service
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.track_pb2 import People
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models
from floorwatch_detector.service import Detector
from floorwatch_fusion.service import Fusion
from floorwatch_ingest.recording import Recording
from floorwatch_ingest.sources import is_file
from floorwatch_tracker.service import Tracker


def analyze_site(site: Site, mot_dir: Path | None, render_dir: Path | None) -> list[Outcome]:
    """An outcome for each camera. A recording that fails does not stop the others."""
    cameras = [camera for camera in site.cameras if camera.enabled]
    if not cameras:
        raise UserError(
            "nothing to analyse: give a FILE, or --site with cameras that are recordings"
        )
    stems = [re.sub(r'[\x00-\x1f/\\:*?"<>|]', "-", camera.id) for camera in cameras]
    jobs = plan([_path(camera) for camera in cameras], mot_dir, render_dir, stems)
    with ExitStack() as opened:
        reels = {c.id: _Reel(c, job, opened) for c, job in zip(cameras, jobs, strict=True)}
        if playable := {key: reel for key, reel in reels.items() if not reel.outcome.failure}:
            _play(site, playable)
    return [reel.outcome for reel in reels.values()]


def _path(camera: Camera) -> str:
    if not is_file(source := camera.filled_in("source")):
        raise UserError(
            f"camera {camera.id} is live, not a recording; watch it with floorwatch run"
        )
    return source


def _play(site: Site, reels: dict[str, "_Reel"]) -> None:
    incidents: dict[str, Incident] = {}

    def publish(message: Message) -> None:
        if isinstance(message, Incident):
            incidents[message.id] = message
            for reel in reels.values():
                reel.show(message)
        elif isinstance(message, Frame | People):
            reels[message.camera_id].export(message)

    models = Models(fetch(), site.detector, threads=threads_each(1))
    models.add_own(site)
    services: list[Service] = [Fusion(site), Alerts(site), Health(site, live=False)]
    for camera_id, reel in reels.items():
        services.append(Detector(camera_id, models, models.student(site.teaching.student)))
        services.append(Tracker(camera_id, site, bool(reel.job.render)))
    runner = Runner(services, publish)
    frames = heapq.merge(*(reel.frames() for reel in reels.values()), key=lambda each: each.time_s)
    with terminal.progress({0: max(reel.length_s for reel in reels.values())}) as reached:
        for frame in frames:
            publish(frame)
            runner.deliver(frame)
            runner.tick(frame.time_s)
            reached(0, frame.time_s)
    end_s = max(reel.outcome.duration_s for reel in reels.values())
    for incident in sorted(incidents.values(), key=lambda incident: incident.raised_s):
        outcome = reels[incident.camera_id].outcome
        outcome.incidents.append(recorded_json(incident, outcome.source, end_s))


class _Reel:
    """One camera's recording and the files written from it. Its failures go in its outcome."""

    def __init__(self, camera: Camera, job: Job, opened: ExitStack) -> None:
        self.job, self.outcome, self._camera_id = job, Outcome(job.source), camera.id
        with self._noting_failure():
            recording = Recording(job.source, camera.id, camera.turn_deg)
            self._recording = opened.enter_context(recording)
            self._exports = opened.enter_context(closing(Exports(job)))
            self.length_s = self._recording.duration_s or 0.0

    def frames(self) -> Iterator[Frame]:
        with self._noting_failure():
            for frame in self._recording.frames():
                self.outcome.duration_s = frame.time_s
                yield frame

    def export(self, message: Message) -> None:
        with self._noting_failure():
            self._exports.watch(message)

    def show(self, incident: Incident) -> None:
        """Each camera that saw the person draws the incident where it saw them."""
        boxes = {view.camera_id: view.xyxy for view in incident.views}
        if xyxy := (boxes | {incident.camera_id: incident.xyxy}).get(self._camera_id):
            here = Incident()
            here.CopyFrom(incident)
            here.xyxy[:] = xyxy
            self.export(here)

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except (UserError, OSError) as error:
            self.outcome.failure = self.outcome.failure or cause(self.job, error)
