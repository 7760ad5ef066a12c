"""What fusion needs to know of each track, to match it with other cameras' and to weigh it."""

from collections.abc import Collection

from floorwatch_common.geometry import boxes, iou
from floorwatch_common.v1 import track_pb2
from floorwatch_common.v1.observation_pb2 import Observation
from floorwatch_common.v1.track_pb2 import SIGHT_NOBODY, Sight, Tracks
from floorwatch_tracker.company import is_missed
from floorwatch_tracker.track import Track

SURE = 0.8
DROPPED = 0.1  # Of their length, since the last look, which may then be out of date.
SAME_BOX = 0.7


def describe(
    message: Tracks, tracks: Collection[Track], walkers: Collection[Track], seen: Observation
) -> None:
    missed = {track.id for track in walkers if is_missed(track)}
    message.sights.extend(SIGHT_NOBODY if each.id in missed else _sight(each) for each in tracks)
    message.outfits, message.darkness = _outfits(tracks, seen), seen.darkness


def _sight(track: Track) -> Sight:
    if not track.readings:
        return track_pb2.SIGHT_UNSPECIFIED
    last = track.readings[-1]
    if track.seen_s < last.time_s and not last.seen:
        return SIGHT_NOBODY
    if last.seen and last.posture.lying > SURE:
        return track_pb2.SIGHT_LYING
    stands = last.seen and last.posture.standing > SURE
    if stands and track.sunk_over(min(track.now_s - last.time_s, 1)) < DROPPED:
        return track_pb2.SIGHT_UPRIGHT
    return track_pb2.SIGHT_UNSPECIFIED


def _outfits(tracks: Collection[Track], seen: Observation) -> bytes:
    """A row for each track: what this step showed of its clothes, if it stands, or else zeros."""
    found = {posture.track_id: posture.outfit for posture in seen.postures if posture.xyxy}
    for people in (each for each in (seen.spotted, seen.detected) if each.outfits):
        xyxy = boxes(people.xyxy) * (seen.aspect, 1, seen.aspect, 1)
        for track in tracks:
            if (overlaps := iou(track.xyxy[None], xyxy)[0]).max() > SAME_BOX:
                found[track.id] = people.outfits[int(overlaps.argmax())]
    unknown = bytes(max(map(len, found.values()), default=0))
    return b"".join(
        found.get(track.id, unknown) if _sight(track) == track_pb2.SIGHT_UPRIGHT else unknown
        for track in tracks
    )
