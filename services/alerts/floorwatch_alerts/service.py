"""People in, incidents out, at each change."""

from collections import defaultdict, deque
from collections.abc import Iterable
from math import inf

from floorwatch_alerts.affairs import Affairs
from floorwatch_alerts.episode import Episode
from floorwatch_alerts.filing import TrackName, has_strayed, lies_on, name_of, refile
from floorwatch_alerts.names import TYPES
from floorwatch_common.geometry import boxes, iou
from floorwatch_common.incident_types import HEALTH, is_conduct
from floorwatch_common.runner import Service
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Incident, Resolution
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import People, Person

SAME_SPOT_IOU = 0.2  # Lower it and someone lying beside a hidden casualty is taken for them.
MIN_TICK_S = 0.05  # A tick comes with every camera's every step, and reviews them all.
REMEMBER_RESOLVED = 1000


class Alerts(Service):
    """Follows an episode for each track that has given evidence, and an affair for all conduct."""

    consumes = (People, Resolution, SiteDocument)

    def __init__(self, site: Site, open_incidents: Iterable[Incident] = ()) -> None:
        self._site = site
        self._site_version = 0
        self._ticked_s = -inf
        self._episodes: dict[str, dict[TrackName, Episode]] = defaultdict(dict)
        self._resolved_ids: deque[str] = deque(maxlen=REMEMBER_RESOLVED)
        resumed = list(open_incidents)
        self._affairs = Affairs(each for each in resumed if is_conduct(each))
        for incident in (each for each in resumed if TYPES[each.type] in HEALTH):
            episode = Episode.resume(incident, self._resolved_ids)
            self._episodes[incident.camera_id][name_of(episode.view)] = episode

    def handle(self, message: People | Resolution | SiteDocument) -> list[Incident]:
        if isinstance(message, People):
            led = [person for person in message.people if person.HasField("lead")]
            for person in led:
                refile(self._episodes, person, message.time_s)
            self._observe(message)
            cameras = dict.fromkeys([message.camera_id, *(person.lead.camera_id for person in led)])
            changes = [change for each in cameras for change in self._review(each, message.time_s)]
            return changes + self._affairs.observe(message, self._site)
        if isinstance(message, Resolution):
            self._affairs.dismiss(message.incident)
            for episodes in self._episodes.values():  # Its lead view may have changed meanwhile.
                for episode in episodes.values():
                    episode.dismiss(message)
        elif message.version > self._site_version:
            self._site, self._site_version = Site.from_document(message), message.version
        return []

    def tick(self, now_s: float) -> list[Incident]:
        if 0 <= now_s - self._ticked_s < MIN_TICK_S:
            return []
        self._ticked_s = now_s
        changes = [change for each in self._episodes for change in self._review(each, now_s)]
        return changes + self._affairs.review(self._site, now_s)

    def _observe(self, people: People) -> None:
        episodes = self._episodes[people.camera_id]
        in_view = {name_of(person.views[0]): person for person in people.people}
        lost = {name: episode for name, episode in episodes.items() if name not in in_view}
        for name, episode in list(lost.items()):
            if not episode.is_open:
                del lost[name]
                episode.condition.drop_postures()
                if people.time_s - episode.seen_s > self._site.grades.after_clutching_s:
                    del episodes[name]
        for name, person in in_view.items():
            if person.lead.camera_id not in ("", people.camera_id):
                self._observe_as(person.lead.camera_id, name_of(person.lead), person, people.time_s)
                continue
            has_incident = name in episodes and episodes[name].is_open
            if not has_incident and (earlier := _continues(person, lost)):
                del lost[earlier]
                episodes[name] = episodes.pop(earlier)
            self._observe_as(people.camera_id, name, person, people.time_s)

    def _observe_as(self, camera_id: str, name: TrackName, person: Person, now_s: float) -> None:
        episodes = self._episodes[camera_id]
        if name not in episodes and person.evidence:
            episodes[name] = Episode(self._resolved_ids)
        if name in episodes and not has_strayed(person, episodes[name]):
            episodes[name].observe(person, now_s)

    def _review(self, camera_id: str, now_s: float) -> list[Incident]:
        if not (episodes := self._episodes[camera_id]):
            return []
        camera = self._site.camera(camera_id)
        changes = (each.review(camera, self._site, now_s) for each in episodes.values())
        return [incident for incident in changes if incident]


def _continues(person: Person, lost: dict[TrackName, Episode]) -> TrackName | None:
    """The lost track that lay where this person lies, unless they were seen to fall there since."""
    overlaps = {
        name: iou(boxes(person.views[0].xyxy), boxes(episode.view.xyxy)).item()
        for name, episode in lost.items()
        if lies_on(person, episode)
    }
    best = max(overlaps, key=overlaps.__getitem__, default=None)
    return best if best and overlaps[best] >= SAME_SPOT_IOU else None
