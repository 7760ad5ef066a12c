"""Finds which tracks are silenced objects, by their look, their place and never having moved."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from floorwatch_common.decoder import Decoded, Decoder
from floorwatch_common.errors import UserError
from floorwatch_common.geometry import boxes, iou
from floorwatch_common.runner import Service
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.incident_pb2 import INCIDENT_TYPE_FALL, Incident, Silence
from floorwatch_common.v1.media_pb2 import Recognised
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_DOWN, Tracks
from floorwatch_media.footage import Footage
from floorwatch_media.look import MIN_SEEN, is_alike, look_at, unhidden
from floorwatch_media.replay import Replay
from floorwatch_media.sieve import ALIVE, TrackName, is_near

CHECK_S = 1.0
STALE_S = 2.5  # With key frames no further apart than this, only they are decoded.
STILL_FOR_S = 5.0
REMEMBER_S = 60.0
SAME_PLACE_IOU = 0.4
SIDE_PX = 640


@dataclass
class _Thing:
    """What is known of one track."""

    first_xyxy: Sequence[float]
    xyxy: Sequence[float]
    is_alive: bool
    is_down: bool = False
    seen_s: float = 0
    recognised_as: str | None = None  # A silence's id.


@dataclass
class _Scene:
    things: dict[TrackName, _Thing] = field(default_factory=dict)
    steps: deque[Tracks] = field(default_factory=lambda: deque(maxlen=64))
    checked_s: float = -math.inf

    def see(self, tracks: Tracks) -> None:
        things = {n: t for n, t in self.things.items() if t.seen_s > tracks.time_s - REMEMBER_S}
        down = {item.track_id for item in tracks.evidence if item.behaviour == BEHAVIOUR_DOWN}
        alive = {item.track_id for item in tracks.evidence if item.behaviour in ALIVE}
        for name, xyxy in _places(tracks).items():
            if name not in things:  # Someone who lies where a person was lost is that person.
                lying = (each for each in things.values() if each.is_alive and each.is_down)
                things[name] = _Thing(xyxy, xyxy, any(is_near(xyxy, e.xyxy) for e in lying))
            thing = things[name]
            thing.is_alive |= name[0] in alive or not is_near(xyxy, thing.first_xyxy)
            thing.xyxy, thing.is_down, thing.seen_s = xyxy, name[0] in down, tracks.time_s
        self.things = things  # Replaced whole, since other threads read it.
        self.steps.append(tracks)

    def object_at(self, xyxy: Sequence[float]) -> TrackName | None:
        """The track that fits this box best of those that have never moved."""
        things, now = self.things, _places(self.steps[-1]) if self.steps else {}
        still = [name for name in now if name in things and not things[name].is_alive]
        fits = {name: iou(boxes(now[name]), boxes(xyxy)).item() for name in still}
        best = max(fits, key=fits.__getitem__, default=None)
        return best if best and fits[best] >= SAME_PLACE_IOU else None

    def others_at(self, time_s: float, name: TrackName) -> list[float]:
        step = min(self.steps.copy(), key=lambda step: abs(step.time_s - time_s))
        return [value for other, xyxy in _places(step).items() if other != name for value in xyxy]


class Recogniser(Service):
    """A camera with no silenced object in view is never decoded."""

    consumes = (Tracks,)

    def __init__(self, footage: Footage, silences: Callable[[], Sequence[Silence]]) -> None:
        self._footage, self._silences = footage, silences
        self._scenes: dict[str, _Scene] = defaultdict(_Scene)
        self._glances: dict[str, _Glance] = defaultdict(_Glance)

    def handle(self, tracks: Tracks) -> Iterator[Recognised]:
        scene = self._scenes[tracks.camera_id]
        scene.see(tracks)
        if tracks.time_s - scene.checked_s < CHECK_S:
            return
        scene.checked_s = tracks.time_s
        for silence in self._silences():
            name = scene.object_at(silence.xyxy) if silence.camera_id == tracks.camera_id else None
            if name and self._has_the_look(scene, name, silence):
                yield _recognised(scene, name, silence.xyxy)

    def learn(self, incident: Incident) -> tuple[bytes, Recognised]:
        """The look of an incident's object, which is then recognised at once. For any thread."""
        scene, replay = (
            self._scenes[incident.camera_id],
            self._footage.of(incident.camera_id).replay,
        )
        own = scene.things.get((incident.track_id, incident.track_born_s))
        if incident.type == INCIDENT_TYPE_FALL or (own and own.is_alive):
            raise UserError("this was seen to move, so it is a person and cannot be silenced")
        name = scene.object_at(incident.xyxy) if incident.xyxy else None
        before, now = (replay.at(replay.newest_s - ago_s) for ago_s in (STILL_FOR_S, 0))
        if not name or not before or not now:
            raise UserError("the camera sees no still object there now")
        looks = [look_at(each.bgr(SIDE_PX), incident.xyxy) for each in (before, now)]
        seen = unhidden(incident.xyxy, boxes(scene.others_at(now.time_s, name)))
        if not seen.all() or not is_alike(looks[0], looks[1], seen):
            raise UserError("it has just moved, or is not clearly seen; try again when it is alone")
        return looks[1], _recognised(scene, name, incident.xyxy)

    def _has_the_look(self, scene: _Scene, name: TrackName, silence: Silence) -> bool:
        """People in front have tracks of their own, so while they hide it nothing changes."""
        replay, thing = self._footage.of(silence.camera_id).replay, scene.things[name]
        if not (decoded := self._glances[silence.camera_id].picture(replay)):
            return False
        seen = unhidden(silence.xyxy, boxes(scene.others_at(decoded.time_s, name)))
        if seen.mean() < MIN_SEEN:
            return thing.recognised_as == silence.id
        if is_alike(silence.look, look_at(decoded.bgr(SIDE_PX), silence.xyxy), seen):
            thing.recognised_as = silence.id
            return True
        if thing.recognised_as == silence.id:
            thing.recognised_as = None
        return False


class _Glance:
    """A recent picture, for the least decoding."""

    def __init__(self) -> None:
        self._key: Frame | None = None
        self._last: Decoded | None = None

    def picture(self, replay: Replay) -> Decoded | None:
        if not (key := replay.reel.newest_key):
            return None
        if key is not self._key:
            self._key, self._frames, self._decoder = key, replay.since(key.time_s), Decoder()
            self._last = None
        while not self._last or self._last.time_s < replay.newest_s - STALE_S:
            if not (frame := self._frames.next()):
                return None
            self._last = next(reversed(self._decoder.decode(frame)), self._last)
        return self._last


def _places(tracks: Tracks) -> dict[TrackName, Sequence[float]]:
    names = zip(tracks.ids, tracks.born_s, strict=True)
    return {name: tracks.xyxy[4 * row : 4 * row + 4] for row, name in enumerate(names)}


def _recognised(scene: _Scene, name: TrackName, xyxy: Sequence[float]) -> Recognised:
    step = scene.steps[-1]
    return Recognised(
        camera_id=step.camera_id, time_s=step.time_s, track_id=name[0], born_s=name[1], xyxy=xyxy
    )
