"""The live services, each group in its thread, joined by the bus."""

from functools import partial

from google.protobuf.message import Message

from floorwatch.tasks import Stage
from floorwatch_alerts.desk import Desk
from floorwatch_alerts.service import Alerts
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.runner import Service
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import Tracks
from floorwatch_detector.models import Models
from floorwatch_detector.service import Detector
from floorwatch_fusion.service import Fusion
from floorwatch_media.snapshots import Snapshots
from floorwatch_tracker.service import Tracker


def stages(
    site: Site, bus: Bus, frames: dict[str, Inbox], pictures: Inbox, models: Models, desk: Desk
) -> list[Stage]:
    """From the cameras onwards. `frames` has an inbox for each camera; `pictures` has them all."""

    def publish(message: Message) -> None:
        desk.publish(message)
        bus.publish(message)

    def camera(camera_id: str) -> list[Service]:
        return [Detector(camera_id, models), Tracker(camera_id, site)]

    def alerts() -> list[Service]:
        return [Fusion(), Alerts(site, desk.open_incidents())]

    evidence = bus.subscribe(Inbox("alerts"), [Tracks, SiteDocument])
    bus.subscribe(pictures, [Incident])
    for inbox in frames.values():
        bus.subscribe(inbox, [SiteDocument])
    return [
        *(Stage(inbox, partial(camera, camera_id), publish) for camera_id, inbox in frames.items()),
        Stage(evidence, alerts, publish),
        Stage(pictures, lambda: [Snapshots()], publish),
    ]
