"""Who is in view now, and so which cameras are really being watched."""

from collections import defaultdict
from collections.abc import Callable
from threading import Lock
from typing import Any

from floorwatch_alerts.health.words import WORDS, blinding
from floorwatch_alerts.tallies import HOUR_S, Amounts
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.health_pb2 import Vitals
from floorwatch_common.v1.teaching_pb2 import Schooling
from floorwatch_common.v1.track_pb2 import People, Person

SILENT_S = 8.0  # A camera whose pictures have not been analysed for this long is down.


class Presence:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.trouble_of: Callable[[str], str] = lambda camera_id: ""  # Why a camera is down.
        self._clock = clock
        self._lock = Lock()
        self._latest: dict[str, tuple[float, People]] = {}
        self._unshared: dict[str, People] = {}
        self._vitals: dict[str, Vitals] = {}
        self._schooling: dict[str, tuple[float, Schooling]] = {}
        self._expected_s = clock()
        self._wanted_since_s: dict[str, float] = {}
        self._amounts: dict[tuple[str, str, int], float] = defaultdict(float)

    def see(self, people: People) -> None:
        now_s, camera_id = self._clock(), people.camera_id
        hour = int(now_s // HOUR_S)
        with self._lock:
            before_s, _ = self._latest.get(camera_id, (now_s, people))
            self._unshared[camera_id] = people
            self.hear_of(people)
            if now_s - before_s < SILENT_S:
                self._amounts["watched_s", camera_id, hour] += now_s - before_s
                for key in [("person_s", camera_id, hour), ("site_person_s", "", hour)]:
                    self._amounts[key] += (now_s - before_s) * len(people.people)

    def take_news(self) -> list[People]:
        """For other replicas: each camera's newest step since the last call."""
        with self._lock:
            news, self._unshared = self._unshared, {}
        return [
            People(camera_id=camera_id, people=step.people, vitals=self._vitals.get(camera_id))
            for camera_id, step in news.items()
        ]

    def hear_of(self, people: People) -> None:
        """Without tallying them, as when another replica does."""
        self._latest[people.camera_id] = self._clock(), people
        if people.HasField("vitals"):
            self._vitals[people.camera_id] = people.vitals

    def hear_of_teaching(self, schooling: Schooling) -> None:
        self._schooling[schooling.camera_id] = self._clock(), schooling

    def take_amounts(self) -> Amounts:
        """What there is to tally since the last call."""
        with self._lock:
            amounts, self._amounts = self._amounts, defaultdict(float)
        return amounts

    def expect(self, site: Site, counts_uptime: bool = False) -> None:
        """Note since when each camera should have been sending. One replica counts uptime."""
        now_s, since_s = self._clock(), self._wanted_since_s
        wanted = (camera.id for camera in site.cameras if site.watches(camera, now_s))
        self._wanted_since_s = {camera_id: since_s.get(camera_id, now_s) for camera_id in wanted}
        with self._lock:
            passed_s, self._expected_s = min(now_s - self._expected_s, SILENT_S), now_s
        if counts_uptime:
            self._count_uptime(site, now_s, passed_s)

    def _count_uptime(self, site: Site, now_s: float, passed_s: float) -> None:
        states = [(camera.id, self.state(camera)[0]) for camera in site.cameras]
        with self._lock:
            for camera_id, state in states:
                if state in ("up", "down"):
                    self._amounts[f"{state}_s", camera_id, int(now_s // HOUR_S)] += passed_s

    def people(self, camera_id: str) -> list[Person]:
        seen_s, people = self._latest.get(camera_id, (0, People()))
        return list(people.people) if self._clock() - seen_s < SILENT_S else []

    def camera_json(self, camera: Camera) -> dict[str, Any]:
        state, cause, since_s = self.state(camera)
        shown = {"id", "place", "area", "zones", "masks", "pin", "coordinates"}
        return camera.model_dump(mode="json", include=shown) | {
            "state": state,
            "cause": cause,
            "since_s": since_s,
            "people": len(self.people(camera.id)) if state == "up" else 0,
            "masked": bool(camera.masks),
            "teaching": self._teaching_json(camera.id),
        }

    def _teaching_json(self, camera_id: str) -> dict[str, Any] | None:
        heard_s, told = self._schooling.get(camera_id, (0, None))
        if told is None or self._clock() - heard_s > 3 * SILENT_S:
            return None
        figures = {"progress": round(told.progress, 2), "agreement": round(told.agreement, 2)}
        return {"state": told.state, "cause": told.cause or None} | figures

    def state(self, camera: Camera) -> tuple[str, str | None, float | None]:
        """The camera's state, its cause, and when the camera was last watched or first wanted."""
        now_s, wanted_s = self._clock(), self._wanted_since_s.get(camera.id)
        seen_s = self._latest[camera.id][0] if camera.id in self._latest else None
        if not camera.enabled:
            return "disabled", "switched off in its settings", seen_s
        if cause := self.trouble_of(camera.id):
            return "down", cause, seen_s or wanted_s
        if seen_s is not None and now_s - seen_s < SILENT_S:
            fault = blinding(self._vitals.get(camera.id, Vitals()), camera.ignore_faults)
            return ("down", WORDS[fault], None) if fault else ("up", None, None)
        if wanted_s is None:
            return "off_schedule", f"outside its schedule, {camera.schedule}", seen_s
        if now_s - wanted_s < SILENT_S:
            return "connecting", None, wanted_s
        return "down", "no picture is being analysed", max(seen_s or 0, wanted_s)
