"""How long warnings take to reach the control room."""

from prometheus_client import Histogram

from floorwatch_alerts.lifecycle import SOUNDING
from floorwatch_common.v1.incident_pb2 import Change

DELAY = Histogram(
    "floorwatch_warning_delay_seconds",
    "From the capture of the deciding frame until the alarm is announced.",
    buckets=(0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60),
)


def measure(change: Change) -> None:
    if change.event in SOUNDING and not change.incident.drill:
        DELAY.observe(max(change.time_s - change.incident.updated_s, 0))
