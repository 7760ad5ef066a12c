"""Follows the people in one camera, and says what each is doing."""

from collections.abc import Iterable, Iterator

from floorwatch_common.runner import Service
from floorwatch_common.site import Site
from floorwatch_common.v1.observation_pb2 import (
    LOOK_KIND_POSE,
    URGENCY_SWEEP,
    Attention,
    Observation,
)
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import Evidence, Tracks
from floorwatch_tracker import company
from floorwatch_tracker.attention import looks
from floorwatch_tracker.behaviours import judge
from floorwatch_tracker.conduct.watchman import Watchman
from floorwatch_tracker.following import Following
from floorwatch_tracker.rests import Rests, sleeps_on
from floorwatch_tracker.sights import describe
from floorwatch_tracker.track import Track
from floorwatch_tracker.witness import Witness


class Tracker(Service):
    """With `poses`, it also asks for everyone's joints, to be drawn. They change no verdict."""

    consumes = (Observation, SiteDocument)

    def __init__(self, camera_id: str, site: Site, poses: bool = False) -> None:
        self._camera, self._poses = site.camera(camera_id), poses
        self._following, self._rests = Following(), Rests()
        self._witness = Witness()
        self._watchman = Watchman(camera_id, site)

    def handle(self, message: Observation | SiteDocument) -> Iterator[Tracks | Attention]:
        if isinstance(message, SiteDocument):
            site = Site.from_document(message)
            self._camera = site.camera(self._camera.id)
            self._watchman.serve(site)
        elif message.camera_id == self._camera.id:
            yield from self._step(message)

    def _step(self, seen: Observation) -> Iterator[Tracks | Attention]:
        self._following.update(company.sifted(seen, self._walkers()))
        self._following.end([track for track in self._walkers() if company.is_gone(track)])
        self._rests.update(seen)
        tracks = Tracks(camera_id=seen.camera_id, time_s=seen.time_s, poses=seen.poses)
        attention = Attention(camera_id=seen.camera_id, time_s=seen.time_s)
        for track in self._following.tracks.values():
            xyxy = track.xyxy / (seen.aspect, 1, seen.aspect, 1)
            if track.read_s == seen.time_s:
                zones = self._camera.zones
                track.rests_on = self._rests.kind_under(xyxy, zones, sleeps_on(track))
            tracks.ids.append(track.id)
            tracks.born_s.append(track.born_s)
            tracks.xyxy.extend(xyxy)
            tracks.evidence.extend(self._believed(track))
            attention.ids.append(track.id)
            attention.xyxy.extend(xyxy)
            attention.looks.extend(looks(track))
            if self._poses:
                attention.looks.add(track_id=track.id, kind=LOOK_KIND_POSE, urgency=URGENCY_SWEEP)
        tracks.scores.extend(self._following.identities.scores)
        if self._camera.calibration:
            walkers = self._walkers()
            attention.looks.extend(company.searches(walkers))
            describe(tracks, self._following.tracks.values(), walkers, seen)
        self._watchman.step(seen, list(self._following.tracks.values()), tracks, attention)
        if seen.HasField("vitals"):
            tracks.vitals.CopyFrom(seen.vitals)
            self._witness.add_to(tracks.vitals, self._following.tracks.values())
        yield tracks
        yield attention

    def _believed(self, track: Track) -> Iterable[Evidence]:
        if "sideways" in self._camera.ignore_faults:
            return judge(track)
        return self._witness.believed(track, judge(track))

    def _walkers(self) -> list[Track]:
        return company.walkers(self._following.tracks.values()) if self._camera.calibration else []
