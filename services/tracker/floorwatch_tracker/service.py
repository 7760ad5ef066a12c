"""Follows the people in one camera, and says what each is doing."""

from collections.abc import Iterator

import numpy as np

from floorwatch_common.runner import Service
from floorwatch_common.site import Site
from floorwatch_common.v1.observation_pb2 import Attention, Observation
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import Tracks
from floorwatch_tracker.attention import looks
from floorwatch_tracker.following import Following
from floorwatch_tracker.sights import clothes, sight


class Tracker(Service):
    consumes = (Observation, SiteDocument)

    def __init__(self, camera_id: str, site: Site) -> None:
        self._camera = site.camera(camera_id)
        self._following = Following()

    def handle(self, message: Observation | SiteDocument) -> Iterator[Tracks | Attention]:
        if isinstance(message, SiteDocument):
            self._camera = Site.from_document(message).camera(self._camera.id)
        elif message.camera_id == self._camera.id:
            yield from self._step(message)

    def _step(self, seen: Observation) -> Iterator[Tracks | Attention]:
        self._following.update(seen)
        tracks = Tracks(camera_id=seen.camera_id, time_s=seen.time_s)
        attention = Attention(camera_id=seen.camera_id, time_s=seen.time_s)
        scale = np.array([seen.aspect, 1, seen.aspect, 1])
        for track in self._following.tracks.values():
            from floorwatch_common.v1.track_pb2 import Evidence, BEHAVIOUR_DOWN
            r = list(track.readings)[-3:]
            if len(r) >= 3 and all(x.posture.lying > 0.8 and x.seen for x in r):
                track.holds[BEHAVIOUR_DOWN] = Evidence()
            elif r and r[-1].posture.lying < 0.1 and r[-1].seen:
                track.holds.clear()
            attention.ids.append(track.id)
            attention.xyxy.extend(track.xyxy / scale)
            attention.looks.extend(looks(track))
            tracks.ids.append(track.id)
            tracks.born_s.append(track.born_s)
            tracks.xyxy.extend(track.xyxy / scale)
        tracks.scores.extend(self._following.identities.scores)
        tracks.sights.extend(map(sight, self._following.tracks.values()))
        tracks.clothes, tracks.darkness = clothes(self._following.tracks.values()), seen.darkness
        yield tracks
        yield attention
