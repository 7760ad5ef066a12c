from collections.abc import Iterator
from dataclasses import dataclass, field
from math import hypot, inf
from statistics import fmean

import numpy as np

from floorwatch_common.geometry import Floats, boxes, centre_xy, grown, intersection
from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_common.v1.observation_pb2 import Look
from floorwatch_common.v1.track_pb2 import GRAVITY_SLIGHT, GRAVITY_UNSPECIFIED, Conduct
from floorwatch_tracker.carrying import walks_on
from floorwatch_tracker.conduct.scene import Rule, Scene
from floorwatch_tracker.track import Track

LOOK_EVERY_S = 0.36  # Every third step.
BRIEF_S = 1.2  # Two looks this close together make a notice.
REACH = 0.3  # Of a body's length.


@dataclass(frozen=True)
class Blow:
    """One look at someone who is agitated."""

    time_s: float
    track_id: int
    xyxy: Floats
    violence: float


@dataclass
class Fight(Rule):
    """People in contact move violently. It stays a notice unless they keep it up."""

    min_violence: float = 0.55  # Lower it and people who cross in a crowd count.
    min_lasting_violence: float = 0.6
    lasting_looks: int = 8
    min_own_looks: int = 5  # Of those. Lower it and a walking crowd sounds a warning.
    max_stray: float = 0.45  # Of their length.
    min_unrest: float = -0.2  # Lower it and those who walk past each other cost looks.
    _blows: list[Blow] = field(default_factory=list)
    _met_s: dict[int, float] = field(default_factory=dict)
    _asked_s: float = -inf

    def conduct(self, scene: Scene) -> Iterator[Conduct]:
        oldest_s = scene.now_s - self.lasting_looks * LOOK_EVERY_S
        violence = {scuffle.track_id: scuffle.violence for scuffle in scene.seen.scuffles}
        looked_at = [track for track in scene.tracks if track.id in violence]
        self._blows = [blow for blow in self._blows if blow.time_s > oldest_s]
        self._blows += [
            Blow(scene.now_s, each.id, each.xyxy, violence[each.id]) for each in looked_at
        ]
        self._note_company(scene)
        for track in looked_at:
            levels = self._levels(track)
            latest = [level for at_s, level in levels.items() if scene.now_s - at_s < BRIEF_S]
            brief = sum(latest[-2:]) / 2
            if brief >= self.min_violence and self._met_s.get(track.id, -inf) > oldest_s:
                yield scene.tell(
                    _within_reach(track, scene),
                    min(at_s for at_s, level in levels.items() if level >= self.min_violence),
                    brief,
                    "people in contact are moving violently",
                    gravity=GRAVITY_UNSPECIFIED if self._lasts(track, levels) else GRAVITY_SLIGHT,
                )

    def looks(self, scene: Scene) -> Iterator[Look]:
        if scene.now_s - self._asked_s < LOOK_EVERY_S:
            return
        for track in filter(_is_agitated, scene.tracks):
            if _unrest(track) > self.min_unrest and not walks_on(track):
                self._asked_s = scene.now_s
                yield Look(
                    track_id=track.id, kind=seen.LOOK_KIND_SCUFFLE, urgency=seen.URGENCY_ROUTINE
                )

    def _lasts(self, track: Track, levels: dict[float, float]) -> bool:
        """The same person keeps at it, on one spot. In a crowd, those who pass take turns."""
        own = [blow for blow in self._blows if blow.track_id == track.id]
        violent = sum(blow.violence >= self.min_violence for blow in own)
        strayed = np.ptp([centre_xy(blow.xyxy) for blow in own], axis=0).max() / track.length
        is_kept_up = sum(levels.values()) / self.lasting_looks >= self.min_lasting_violence
        return is_kept_up and violent >= self.min_own_looks and bool(strayed < self.max_stray)

    def _levels(self, track: Track) -> dict[float, float]:
        """The worst violence near them, at each look. Tracks swap and merge in a fight."""
        worst: dict[float, float] = {}
        for blow in self._blows:
            if _touches(track, blow.xyxy[None]).any():
                worst[blow.time_s] = max(blow.violence, worst.get(blow.time_s, 0))
        return worst

    def _note_company(self, scene: Scene) -> None:
        """Two who grapple are often one track, though the teacher sees both."""
        detected = boxes(scene.seen.detected.xyxy) * (scene.seen.aspect, 1, scene.seen.aspect, 1)
        self._met_s = {each.id: self._met_s.get(each.id, -inf) for each in scene.everyone}
        for track in scene.everyone if scene.seen.scuffles or len(detected) else ():
            if len(_within_reach(track, scene)) > 1 or _touches(track, detected).sum() > 1:
                self._met_s[track.id] = scene.now_s


def _is_agitated(track: Track) -> bool:
    """Much of them moves, fast, and not steadily one way. This costs nothing to tell."""
    moves = track.moves_over(0.45)
    if len(moves) < 2 or track.attending or fmean(move.changed for move in moves) < 0.15:
        return False
    speed = fmean(move.speed for move in moves)
    headway = hypot(fmean(move.sway for move in moves), fmean(move.sinking for move in moves))
    is_steady = fmean(move.reversal for move in moves) < -0.45 or headway > 0.7 * speed
    return speed > 0.25 * track.length and not is_steady


def _unrest(track: Track) -> float:
    """Lately, how much their motion turns back on itself, and goes up and down."""
    moves = track.moves_over(1.45)
    moves = moves[1:] if moves[0] is track.moves[0] else moves  # The first has none to turn from.
    bobbing = fmean(abs(move.sinking) for move in moves) / track.length
    return fmean(move.reversal for move in moves) + min(bobbing, 0.2)


def _within_reach(track: Track, scene: Scene) -> list[Track]:
    near = _touches(track, np.array([each.xyxy for each in scene.everyone]))
    return [each for each, is_near in zip(scene.everyone, near, strict=True) if is_near]


def _touches(track: Track, xyxy: Floats) -> Floats:
    return np.asarray(intersection(grown(track.xyxy, REACH)[None], xyxy)[0] > 0)
