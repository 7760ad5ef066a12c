"""Behaviours other than ill health. Each is one file, and one line of RULES."""

from collections.abc import Callable

from floorwatch_common.incident_types import ConductName
from floorwatch_tracker.conduct.climbing import Climbing
from floorwatch_tracker.conduct.crowding import Crowding
from floorwatch_tracker.conduct.fight import Fight
from floorwatch_tracker.conduct.no_mask import NoMask
from floorwatch_tracker.conduct.oversized_object import OversizedObject
from floorwatch_tracker.conduct.phone_use import PhoneUse
from floorwatch_tracker.conduct.restricted_zone import RestrictedZone
from floorwatch_tracker.conduct.running import Running
from floorwatch_tracker.conduct.scene import Rule
from floorwatch_tracker.conduct.vehicle_on_walkway import VehicleOnWalkway

RULES: dict[ConductName, Callable[[], Rule]] = {
    "climbing": Climbing,
    "crowding": Crowding,
    "fight": Fight,
    "no_mask": NoMask,
    "oversized_object": OversizedObject,
    "phone_use": PhoneUse,
    "restricted_zone": RestrictedZone,
    "running": Running,
    "vehicle_on_walkway": VehicleOnWalkway,
}
