"""Tracks in, people out: one number for each person, however many cameras see them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from math import inf

from google.protobuf.message import DecodeError

from floorwatch_common.runner import Service
from floorwatch_common.site import Site
from floorwatch_common.state import State
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import People, Tracks
from floorwatch_fusion.alone import REMEMBER_S, Alone
from floorwatch_fusion.area import Area
from floorwatch_fusion.keeping import kept, restore

NO_SITE = Site()
KEEP_EVERY_S = 1.0
UNKEPT_NUMBERS = 1000  # Skipped by a replacement: they may have been given since the last keeping.

AreaName = tuple[str, str]  # The floor, and the area on it.


class Fusion(Service):
    """Answers each Tracks at once. With a `state`, it carries on from what that holds."""

    consumes = (Tracks, SiteDocument)

    def __init__(
        self, site: Site = NO_SITE, state: State | None = None, first_number: int = 1
    ) -> None:
        self._state = state
        self._next_number = first_number
        self._alone = Alone(self._number)
        self._areas: dict[AreaName, Area] = {}
        self._area_names: dict[str, AreaName] = {}
        self._kept_s: dict[AreaName | str, float] = {}
        self._site_version = 0
        self._arrange(site)

    @property
    def clock_offsets_s(self) -> dict[str, float]:
        """How far each calibrated camera's clock runs ahead of those that it overlaps."""
        areas = self._areas
        return {key: areas[name].alignment.offsets_s[key] for key, name in self._area_names.items()}

    def handle(self, message: Tracks | SiteDocument) -> Iterable[People]:
        if isinstance(message, SiteDocument):
            if message.version > self._site_version:
                self._site_version = message.version
                self._arrange(Site.from_document(message))
            return []
        name = self._area_names.get(message.camera_id)
        people = self._fused(name, message) if name else self._unfused(message)
        people.conduct.extend(message.conduct)
        if message.HasField("vitals"):
            people.vitals.CopyFrom(message.vitals)
        return [people]

    def _fused(self, name: AreaName, tracks: Tracks) -> People:
        people = self._areas[name].people(tracks)
        self._keep(name, tracks.time_s, lambda: kept(self._areas[name], self._next_number))
        return people

    def _unfused(self, tracks: Tracks) -> People:
        camera_id = tracks.camera_id
        if camera_id not in self._kept_s:
            self._resume(camera_id, partial(self._alone.restore, camera_id))
        people = self._alone.people(tracks)
        self._keep(camera_id, tracks.time_s, lambda: self._alone.kept(camera_id, self._next_number))
        return people

    def _keep(self, name: AreaName | str, time_s: float, as_bytes: Callable[[], bytes]) -> None:
        if self._state and time_s - self._kept_s.get(name, -inf) >= KEEP_EVERY_S:
            self._kept_s[name] = time_s
            self._state.put(_key(name), as_bytes(), REMEMBER_S)

    def _resume(self, name: AreaName | str, take: Callable[[bytes], int]) -> None:
        if self._state and (data := self._state.get(_key(name))):
            with suppress(DecodeError):
                self._next_number = max(self._next_number, take(data) + UNKEPT_NUMBERS)

    def _number(self) -> int:
        self._next_number += 1
        return self._next_number - 1

    def _arrange(self, site: Site) -> None:
        """People keep their numbers through a change of settings."""
        before = self._area_names
        self._area_names = {
            camera.id: (camera.calibration.floor, camera.area)
            for camera in site.cameras
            if camera.calibration
        }
        for camera_id, name in before.items():
            if self._area_names.get(camera_id) != name:
                self._areas[name].leave_out(camera_id)
        names = dict.fromkeys(self._area_names.values())
        self._areas = {name: self._area(name, site) for name in names}

    def _area(self, name: AreaName, site: Site) -> Area:
        floor = next(floor for floor in site.floors if floor.id == name[0])
        cameras = [each for each in site.cameras if self._area_names.get(each.id) == name]
        area = self._areas.get(name) or Area(floor, self._number)
        area.watch(floor, cameras, site.match_clothes)
        if name not in self._areas:
            self._resume(name, partial(restore, area))
        return area


def _key(name: AreaName | str) -> str:
    return f"fusion:{name!r}"
