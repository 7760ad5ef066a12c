"""What fusion needs to know of each track, to match it with other cameras' and to weigh it."""

from collections.abc import Collection

import numpy as np

from floorwatch_common.v1 import track_pb2
from floorwatch_common.v1.track_pb2 import Sight
from floorwatch_tracker.track import Track

SURE = 0.8
DROPPED = 0.1  # Of their length, since the last look, which may then be out of date.


def sight(track: Track) -> Sight:
    if not track.readings:
        return track_pb2.SIGHT_UNSPECIFIED
    last = track.readings[-1]
    if track.seen_s < last.time_s and not last.seen:
        return track_pb2.SIGHT_NOBODY
    if last.seen and last.posture.lying > SURE:
        return track_pb2.SIGHT_LYING
    stands = last.seen and last.posture.standing > SURE
    if stands and track.sunk_over(min(track.now_s - last.time_s, 1)) < DROPPED:
        return track_pb2.SIGHT_UPRIGHT
    return track_pb2.SIGHT_UNSPECIFIED


def clothes(tracks: Collection[Track]) -> bytes:
    return (255 * np.array([track.clothes for track in tracks])).round().astype(np.uint8).tobytes()
