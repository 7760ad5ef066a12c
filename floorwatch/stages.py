"""The services of each stage, for `run` and `serve` alike.

Each stage imports its own, since only the detector's image has the inference libraries.
"""

import logging
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from floorwatch_common.errors import UserError
from floorwatch_common.runner import Service
from floorwatch_common.site import Site
from floorwatch_common.state import State
from floorwatch_common.v1.incident_pb2 import Incident

if TYPE_CHECKING:
    from floorwatch_detector.models import Models


def detecting(camera_id: str, site: Site, models: "Models") -> list[Service]:
    from floorwatch_detector.service import Detector

    try:
        student = models.student(site.teaching.student)
    except UserError as error:  # The folder has gone since the site was stored.
        logging.getLogger(__name__).warning("%s: the teacher watches: %s", camera_id, error)
        student = None
    return [Detector(camera_id, models, student)]


def tracking(camera_id: str, site: Site) -> list[Service]:
    from floorwatch_tracker.service import Tracker

    return [Tracker(camera_id, site)]


def fusing(site: Site, state: State, first_number: int = 1) -> list[Service]:
    from floorwatch_fusion.service import Fusion

    return [Fusion(site, state, first_number)]


def alerting(
    site: Site, still_open: Sequence[Incident], sieve: Callable[[Service], Service]
) -> list[Service]:
    """`sieve` keeps silenced objects from the alerts service."""
    from floorwatch_alerts.service import Alerts

    return [sieve(Alerts(site, still_open))]


def overseeing(site: Site, still_open: Sequence[Incident]) -> list[Service]:
    """Those that need every camera of the site."""
    from floorwatch_alerts.health.heartbeat import Heart
    from floorwatch_alerts.health.service import Health

    return [Health(site, still_open), *([Heart(site.heartbeat)] if site.heartbeat else [])]
