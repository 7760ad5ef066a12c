"""Behaviours other than ill health. Each is one file, and one line of RULES."""

from collections.abc import Callable

from floorwatch_common.incident_types import ConductName
from floorwatch_tracker.conduct.restricted_zone import RestrictedZone
from floorwatch_tracker.conduct.scene import Rule

RULES: dict[ConductName, Callable[[], Rule]] = {
    "restricted_zone": RestrictedZone,
}
