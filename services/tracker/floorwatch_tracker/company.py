"""Keeps several walkers apart in a calibrated camera, where other cameras rely on its boxes.

Outlines run together in company, so the teacher looks often and has the last word on the upright.
"""

from collections.abc import Collection, Iterator

import numpy as np

from floorwatch_common.geometry import boxes, size_wh
from floorwatch_common.v1.observation_pb2 import LOOK_KIND_DETECT, URGENCY_SWEEP, Look, Observation
from floorwatch_tracker.track import Track

MIN_WALKERS = 2
SEARCH_EVERY_S = 0.1  # It takes effect a step later, so the teacher sees every second step.
TRUSTED_S = 0.6  # A teacher's box is better than an outline for this long.
MIN_SCORE = 0.88  # In a crowd, less than this is mostly a part of someone.
MISSED_S = 0.8  # Then the track of a walker whom the teacher keeps missing ends.
SUNK = 0.15  # Of their length. Someone who has gone down this far may be falling.


def walkers(tracks: Collection[Track]) -> list[Track]:
    """Those who are up and about, if there are enough of them."""
    about = [track for track in tracks if track.now_s - track.moved_s < 2 and _is_upright(track)]
    return about if len(about) >= MIN_WALKERS else []


def searches(company: Collection[Track]) -> Iterator[Look]:
    """The first looks to be shed under overload."""
    company = [each for each in company if each.now_s - each.spotted_s > TRUSTED_S]
    if company and max(each.now_s - each.searched_s for each in company) >= SEARCH_EVERY_S:
        for track in company:
            yield Look(track_id=track.id, kind=LOOK_KIND_DETECT, urgency=URGENCY_SWEEP)


def sifted(seen: Observation, company: Collection[Track]) -> Observation:
    """Without the outlines of walkers who still stand, or the teacher's doubtful upright boxes."""
    if not company:
        return seen
    kept = Observation()
    kept.CopyFrom(seen)
    boxed = {track.id for track in company if seen.time_s - track.detected_s < TRUSTED_S}
    for posture in kept.postures:
        if posture.track_id in boxed and posture.standing > 0.5:
            posture.ClearField("xyxy")
    width, height = (size_wh(boxes(seen.detected.xyxy)) * (seen.aspect, 1)).T
    for row in np.flatnonzero((np.array(seen.detected.scores) < MIN_SCORE) & (width < height)):
        kept.detected.scores[int(row)] = 0
    return kept


def is_missed(track: Track) -> bool:
    """The teacher has just looked for this walker, who is behind someone or was never there."""
    return track.searched_s > track.detected_s and track.crowded and _is_upright(track)


def is_gone(track: Track) -> bool:
    return track.searched_s - track.detected_s > MISSED_S and _is_upright(track)


def _is_upright(track: Track) -> bool:
    lying = bool(track.readings) and track.readings[-1].posture.lying > 0.2
    return not track.holds and not lying and track.sunk_over(1.5) < SUNK
