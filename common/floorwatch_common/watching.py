"""What each camera watches for, and where: from its profile, its zones and its switches."""

from dataclasses import dataclass

from floorwatch_common.behaviours import PROFILES, ConductSwitch, CrowdSwitch, Switch, VehicleSwitch
from floorwatch_common.incident_types import CONDUCT, HEALTH, ConductName, HealthName
from floorwatch_common.places import Zone, ZoneKind
from floorwatch_common.recipients import area_key
from floorwatch_common.site import Camera, Site

LIVE_FROM_S = 1e9  # Live times are Unix times. No recording is 31 years long.

# A type keeps to the zones of these kinds, on a camera that has any.
ZONE_KINDS: dict[ConductName, tuple[ZoneKind, ...]] = {
    "climbing": ("barrier",),
    "phone_use": ("stairs", "crossing"),
    "restricted_zone": ("restricted", "dangerous"),
    "vehicle_on_walkway": ("walkway",),
}
NEED_A_ZONE = ("climbing", "restricted_zone")
# These kinds have no other use, so drawing one switches its type on there.
DRAWN_FOR = ("barrier", "restricted", "walkway")
SWITCHES = {"vehicle_on_walkway": VehicleSwitch, "crowding": CrowdSwitch}


@dataclass(frozen=True)
class Watch:
    switch: ConductSwitch
    zones: tuple[Zone, ...]  # Empty for the whole picture.


def watching(site: Site, camera: Camera, time_s: float) -> dict[ConductName, Watch]:
    """The conduct that is watched for now."""
    watches = {name: _watch(site, camera, name) for name in CONDUCT}
    return {
        name: watch
        for name, watch in watches.items()
        if watch and _is_on(watch.switch, site, time_s)
    }


def watched_types(site: Site, camera: Camera, time_s: float) -> list[str]:
    health = (name for name in HEALTH if minds(site, camera, name, time_s, camera.zones))
    return [*health, *watching(site, camera, time_s)]


def switch_of(site: Site, camera: Camera, name: ConductName) -> ConductSwitch:
    return _named(site, camera, name) or SWITCHES.get(name, ConductSwitch)()


def minds(site: Site, camera: Camera, name: HealthName, time_s: float, zones: list[Zone]) -> bool:
    """Whether a health incident is raised now for someone in these zones. Unless named, it is."""
    switch: Switch | None = getattr(camera.behaviours, name) or getattr(site.behaviours, name)
    if switch is None:
        return True
    is_limited = bool(_among(camera.zones, switch))  # Another camera's zones limit nothing here.
    return _is_on(switch, site, time_s) and (not is_limited or bool(_among(zones, switch)))


def _watch(site: Site, camera: Camera, name: ConductName) -> Watch | None:
    switch = switch_of(site, camera, name)
    if switch.zones:
        zones = _among(camera.zones, switch)
        return Watch(switch, zones) if zones else None
    zones = tuple(zone for zone in camera.zones if zone.kind in ZONE_KINDS.get(name, ()))
    usual = (*PROFILES[camera.profile or site.profile], "own_class")
    if _named(site, camera, name) or name in usual:
        return Watch(switch, zones) if zones or name not in NEED_A_ZONE else None
    drawn = tuple(zone for zone in zones if zone.kind in DRAWN_FOR)
    return Watch(switch, drawn) if drawn else None


def _named(site: Site, camera: Camera, name: ConductName) -> ConductSwitch | None:
    switch: ConductSwitch | None = getattr(camera.behaviours, name)
    return switch or getattr(site.behaviours, name)


def _among(zones: list[Zone], switch: Switch) -> tuple[Zone, ...]:
    names = set(map(area_key, switch.zones))
    return tuple(zone for zone in zones if area_key(zone.name) in names)


def _is_on(switch: Switch, site: Site, time_s: float) -> bool:
    """A recording has no time of day, so schedules do not apply to it."""
    is_timed = switch.schedule is not None and time_s >= LIVE_FROM_S
    return switch.enabled and (not is_timed or site.in_schedule(switch.schedule, time_s))
