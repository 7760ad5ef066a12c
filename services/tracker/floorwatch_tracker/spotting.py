"""Gives the boxes of a camera's student to tracks, at every step."""

from collections.abc import Iterator

import numpy as np

from floorwatch_common.geometry import Floats, boxes, iou, share_inside
from floorwatch_common.v1.observation_pb2 import Detected
from floorwatch_tracker import carrying
from floorwatch_tracker.identities import Identities
from floorwatch_tracker.track import POSTURES, Track

START_SCORE, FIRM_SCORE = 0.8, 0.6
SAME_NEWCOMER = 0.1  # IoU, from one step to the next.
MAX_SHARED = 0.7  # Of a newcomer's box with those of tracks, or of a track's with theirs.
DOUBLE_S, WITHIN = 1.5, 0.8
REFUTED_S, SAME_MISTAKE = 30, 0.6  # A box that was nobody starts no track again for this long.

Newcomer = tuple[Floats, float, Floats]  # Box, score and clothes.


class Spotting:
    """`scale` turns fractions of the picture into picture heights."""

    def __init__(self, identities: Identities) -> None:
        self._identities = identities
        self._spare: Floats = np.empty((0, 4))
        self._refuted: list[tuple[float, Floats]] = []

    def follow(self, spotted: Detected, tracks: dict[int, Track], scale: Floats) -> list[Newcomer]:
        """Gives the confident boxes that are left over."""
        xyxy, scores = boxes(spotted.xyxy), np.array(spotted.scores)
        if not len(scores):
            return []
        clothes = np.reshape(spotted.appearance, (len(scores), -1))  # At most steps, no columns.
        held = [track.id for track in tracks.values() if track.holds_any(POSTURES)]
        ids = self._identities.follow(xyxy, scores, clothes if clothes.size else None, held)
        smoothed = dict(
            zip(self._identities.ids.tolist(), self._identities.xyxy.clip(0, 1), strict=True)
        )
        for row in np.flatnonzero(ids):
            track = tracks[ids[row]]
            if _is_for_the_student(track, xyxy[row] * scale, scores[row]):
                _continue(track, smoothed[track.id] * scale, clothes[row])
            else:
                track.carried = False
                self._identities.displace([track.id], track.xyxy[None] / scale)
        spare = np.flatnonzero((ids == 0) & (scores >= START_SCORE))
        return [(xyxy[row] * scale, scores[row], clothes[row]) for row in spare]

    def newcomers(
        self, spare: list[Newcomer], tracks: dict[int, Track], now_s: float, aspect: float
    ) -> Iterator[Newcomer]:
        """Those who are upright, and have been left over at two steps in a row."""
        before, self._spare = self._spare, np.reshape([each[0] for each in spare], (-1, 4))
        self._refuted = [each for each in self._refuted if now_s - each[0] < REFUTED_S]
        for xyxy, score, clothes in spare:
            known = np.reshape([track.xyxy for track in tracks.values()], (-1, 4))
            refuted = np.reshape([box for _, box in self._refuted], (-1, 4))
            if (
                carrying.is_tall(xyxy)
                and not carrying.is_cut_off(xyxy, aspect)
                and (iou(xyxy[None], before) > SAME_NEWCOMER).any()
                and (iou(xyxy[None], refuted) < SAME_MISTAKE).all()
                and share_inside(xyxy[None], known).sum() < MAX_SHARED
                and (share_inside(known, xyxy[None]) < MAX_SHARED).all()
            ):
                yield xyxy, score, clothes

    def refute(self, track: Track) -> bool:
        """Whether only the student has seen anybody there, who has never gone anywhere."""
        checked = track.checked
        if (
            not checked
            or checked.seen
            or checked.time_s < track.now_s
            or not carrying.is_spotted(track)
        ):
            return False
        self._refuted.append((track.now_s, track.xyxy))
        return not track.vouched

    def doubles(self, tracks: dict[int, Track]) -> list[Track]:
        """Those that have long had no box of their own, and lie within someone who is carried."""
        boxed_s = zip(self._identities.ids.tolist(), self._identities.detected_s, strict=True)
        unboxed = [tracks[key] for key, at_s in boxed_s if tracks[key].now_s - at_s > DOUBLE_S]
        return [
            track
            for track in unboxed
            if track.crowded
            and not track.holds
            and any(
                other.carried and share_inside(track.xyxy[None], other.xyxy[None]) > WITHIN
                for other in tracks.values()
                if other is not track
            )
        ]


def _is_for_the_student(track: Track, xyxy: Floats, score: float) -> bool:
    """Its box counts for the upright alone. For the rest, outlines are finer."""
    if score < FIRM_SCORE:
        return track.carried and carrying.keeps_height(track, xyxy)
    if track.checked and not (track.checked.seen or carrying.travels(track) or track.crowded):
        return False  # A look found nobody there, and its word stands until the next.
    off_feet = any(each.clear and each.posture.standing < 0.5 for each in track.readings_over(0.3))
    return carrying.is_tall(xyxy) and not (off_feet and not track.carried)


def _continue(track: Track, xyxy: Floats, clothes: Floats) -> None:
    track.spotted_s = track.seen_s = track.detected_s = track.now_s
    track.place(xyxy)
    track.vouched = track.vouched or carrying.travels(track)
    if not track.crowded:
        track.apart, track.clothes = True, clothes if clothes.size else track.clothes
