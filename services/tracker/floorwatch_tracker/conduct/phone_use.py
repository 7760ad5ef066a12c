from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf

import numpy as np
from numpy.linalg import norm

from floorwatch_common.geometry import Floats
from floorwatch_common.v1.observation_pb2 import LOOK_KIND_POSE, URGENCY_ROUTINE, Look
from floorwatch_common.v1.track_pb2 import Conduct
from floorwatch_tracker.conduct.scene import Rule, Scene

EARS, SHOULDERS, ELBOWS, WRISTS, HIPS = (slice(first, first + 2) for first in range(3, 12, 2))
AT_EAR, BEFORE_FACE = "at the ear", "before the face"
IDLE_EVERY_S, KEEN_EVERY_S = 0.8, 0.35


@dataclass
class PhoneUse(Rule):
    """Someone keeps a hand at their ear, or up before their face.

    The arm tells, since the phone itself is a few pixels.
    """

    window_s: float = 5
    min_for_s: float = 2.9  # Lower it and scratching the head counts.
    min_share: float = 0.6  # Of the looks, since the body often hides the arm.
    _holds: dict[int, deque[tuple[float, str]]] = field(default_factory=dict)
    _asked: set[int] = field(default_factory=set)

    def conduct(self, scene: Scene) -> Iterator[Conduct]:
        self._holds = {each.id: self._holds.get(each.id, deque(maxlen=16)) for each in scene.tracks}
        poses = {pose.track_id: np.reshape(pose.xyv, (-1, 3))[:, :2] for pose in scene.seen.poses}
        for track in (each for each in scene.tracks if each.id in self._asked):
            xy = poses.get(track.id)
            hold = "" if xy is None else _hold(xy * (scene.seen.aspect, 1))
            self._holds[track.id].append((scene.now_s, hold))
            recent = [
                each for each in self._holds[track.id] if scene.now_s - each[0] < self.window_s
            ]
            held_s = [time_s for time_s, each in recent if each]
            if hold and scene.now_s - held_s[0] >= self.min_for_s:
                share = len(held_s) / sum(time_s >= held_s[0] for time_s, _ in recent)
                [(usual, _)] = Counter(each for _, each in recent if each).most_common(1)
                if share >= self.min_share:
                    because = f"a hand is held {usual}, as with a phone"
                    yield scene.tell([track], held_s[0], share, because)

    def looks(self, scene: Scene) -> Iterator[Look]:
        self._asked = set()
        for track in scene.tracks:
            latest = list(self._holds[track.id])[-3:]
            every_s = KEEN_EVERY_S if any(hold for _, hold in latest) else IDLE_EVERY_S
            is_due = scene.now_s - (latest[-1][0] if latest else -inf) >= every_s
            if is_due and not track.holds and not track.lost:
                self._asked.add(track.id)
                yield Look(track_id=track.id, kind=LOOK_KIND_POSE, urgency=URGENCY_ROUTINE)


def _hold(xy: Floats) -> str:
    """Where the higher hand is, if it is where a phone would be. Lengths are in trunks."""
    xy = xy / max(float(norm(xy[SHOULDERS].mean(axis=0) - xy[HIPS].mean(axis=0))), 1e-3)
    side = int(xy[WRISTS, 1].argmin())
    wrist, other_wrist = xy[WRISTS][[side, 1 - side]]
    elbow, other_elbow = xy[ELBOWS][[side, 1 - side]]
    if elbow[1] - wrist[1] < 0.08:  # The forearm does not point up.
        return ""
    if norm(xy[EARS] - wrist, axis=1).min() < 0.45:
        return AT_EAR
    one_handed = other_wrist[1] - wrist[1] > 0.4
    two_handed = (
        norm(wrist - other_wrist) < 0.25 and norm(wrist - other_elbow) > 0.45
    )  # Not folded.
    is_level = 0 < wrist[1] - xy[SHOULDERS][side, 1] < 0.45
    return BEFORE_FACE if is_level and (one_handed or two_handed) else ""
