"""Sorts what the cameras see of conduct into affairs, so that each is one incident."""

from collections.abc import Iterable

from floorwatch_alerts.affair import Affair, Sighting
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.track_pb2 import People


class Affairs:
    def __init__(self, open_incidents: Iterable[Incident] = ()) -> None:
        self._affairs = [Affair.resume(incident) for incident in open_incidents]

    def observe(self, step: People, site: Site) -> list[Incident]:
        """The incidents that this step changes."""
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
        return _reviewed(touched, site, step.time_s)

    def review(self, site: Site, now_s: float) -> list[Incident]:
        self._affairs = [affair for affair in self._affairs if not affair.is_over(now_s)]
        return _reviewed(self._affairs, site, now_s)

    def dismiss(self, resolved: Incident) -> None:
        for affair in self._affairs:
            affair.dismiss(resolved)

    def _affair_of(self, seen: Sighting, in_view: set[int]) -> Affair:
        alike = [affair for affair in self._affairs if affair.name == seen.name]
        known = next((affair for affair in alike if affair.shares_people(seen)), None)
        known = known or next((affair for affair in alike if affair.is_at(seen, in_view)), None)
        if known is None:
            self._affairs.append(known := Affair(seen))
        return known


def _reviewed(affairs: Iterable[Affair], site: Site, now_s: float) -> list[Incident]:
    return [incident for affair in affairs if (incident := affair.review(site, now_s))]
