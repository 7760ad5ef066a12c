"""Gives the boxes of a camera's student to tracks, at every step."""

from collections.abc import Iterator

import numpy as np

from floorwatch_common.geometry import Floats, boxes, iou, share_inside
from floorwatch_common.v1.observation_pb2 import Detected
from floorwatch_tracker import carrying
from floorwatch_tracker.identities import Identities
from floorwatch_tracker.track import POSTURES, Track

START_SCORE = 0.8
SAME_NEWCOMER = 0.1  # IoU, from one step to the next.
MAX_SHARED = 0.5  # Of a newcomer's box, with a track's.

Newcomer = tuple[Floats, float, Floats]  # Box, score and clothes.


class Spotting:
    def __init__(self, identities: Identities) -> None:
        self._identities = identities
        self._spare: Floats = np.empty((0, 4))

    def update(
        self, spotted: Detected, tracks: dict[int, Track], scale: Floats
    ) -> Iterator[Newcomer]:
        """Gives those who have no track, once they have been seen at two steps in a row."""
        xyxy, scores = boxes(spotted.xyxy), np.array(spotted.scores)
        clothes = np.reshape(spotted.appearance, (len(scores), -1 if len(scores) else 0))
        held = [track.id for track in tracks.values() if track.holds_any(POSTURES)]
        ids = self._identities.follow(xyxy, scores, clothes if len(scores) else None, held)
        smoothed = dict(zip(self._identities.ids.tolist(), self._identities.xyxy, strict=True))
        for row in np.flatnonzero(ids):
            track = tracks[ids[row]]
            if self._continue(track, xyxy[row] * scale, smoothed[track.id].clip(0, 1) * scale):
                track.clothes = track.clothes if track.crowded else clothes[row]
            else:
                self._identities.displace([track.id], track.xyxy[None] / scale)
        spare = np.flatnonzero((ids == 0) & (scores >= START_SCORE))
        before, self._spare = self._spare, xyxy[spare]
        for row in spare[(iou(self._spare, before) > SAME_NEWCOMER).any(axis=1)]:
            known = np.reshape([track.xyxy for track in tracks.values()], (-1, 4))
            box = xyxy[row] * scale
            if carrying.is_tall(box) and share_inside(box[None], known).sum() < MAX_SHARED:
                yield box, scores[row], clothes[row]

    def _continue(self, track: Track, xyxy: Floats, smoothed: Floats) -> bool:
        """Its box counts for the upright alone. For the rest, outlines are finer."""
        if not carrying.keeps_height(track, xyxy):
            track.carried = False
            return False
        track.spotted_s = track.seen_s = track.detected_s = track.now_s
        track.apart |= not track.crowded
        track.vouched |= track.now_s > track.born_s + 1
        track.place(smoothed)
        return True
