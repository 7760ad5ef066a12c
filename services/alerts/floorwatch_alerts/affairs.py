"""Sorts what the cameras see of conduct into affairs, so that each is one incident."""

from collections.abc import Iterable
from math import inf

from floorwatch_alerts.affair import Affair, Sighting
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.track_pb2 import People

PATIENCE_S = 5.0  # A camera that has sent nothing for this long has stopped, and is not just late.


class Affairs:
    def __init__(self, open_incidents: Iterable[Incident] = ()) -> None:
        self._affairs = [Affair.resume(incident) for incident in open_incidents]
        self._now_s = -inf
        # By camera: how far its pictures have got, and when that was heard.
        self._reached_s: dict[str, tuple[float, float]] = {}

    def observe(self, step: People, site: Site) -> list[Incident]:
        """The incidents that this step changes."""
        self._reached_s[step.camera_id] = step.time_s, max(self._now_s, step.time_s)
        if not step.conduct:
            return []
        by_track = {person.views[0].track_id: person for person in step.people}
        in_view = {person.id for person in step.people}
        touched: dict[Affair, None] = {}
        for conduct in step.conduct:
            people = [by_track[each] for each in conduct.track_ids if each in by_track]
            seen = Sighting(conduct, step.camera_id, step.time_s, people)
            affair = self._affair_of(seen, in_view)
            affair.observe(seen)
            touched[affair] = None
        return [incident for each in touched if (incident := each.review(site, step.time_s))]

    def review(self, site: Site, now_s: float) -> list[Incident]:
        self._now_s = now_s
        self._affairs = [each for each in self._affairs if not each.is_over(self._time_s(each))]
        changes = (each.review(site, self._time_s(each)) for each in self._affairs)
        return [incident for incident in changes if incident]

    def dismiss(self, resolved: Incident) -> None:
        for affair in self._affairs:
            affair.dismiss(resolved)

    def _time_s(self, affair: Affair) -> float:
        """By its camera's pictures. By the clock, analysis that lags would end it at every step."""
        reached_s, heard_s = self._reached_s.get(affair.latest.camera_id, (self._now_s, inf))
        return reached_s + max(self._now_s - heard_s - PATIENCE_S, 0)

    def _affair_of(self, seen: Sighting, in_view: set[int]) -> Affair:
        alike = [affair for affair in self._affairs if affair.name == seen.name]
        known = next((affair for affair in alike if affair.shares_people(seen)), None)
        known = known or next((affair for affair in alike if affair.is_at(seen, in_view)), None)
        if known is None:
            self._affairs.append(known := Affair(seen))
        return known
