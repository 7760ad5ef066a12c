"""Which looks a track is worth. This is where the processor's time is spent or saved."""

from collections.abc import Iterator
from math import inf

from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_common.v1.observation_pb2 import Look, Urgency
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_DOWN
from floorwatch_tracker import carrying
from floorwatch_tracker.track import LANDINGS, POSTURES, Reading, Track

# Seconds between posture readings. Each takes effect a step later.
DROPPING_EVERY_S = 0.1
ACTIVE_EVERY_S = 0.6
STIRRING_EVERY_S = 1.2
STILL_EVERY_S = 5
HANDS_EVERY_S = 0.8
SKELETON_EVERY_S = 2
CROWD_SEARCH_EVERY_S = 1
LOST_SEARCH_EVERY_S = 30


def looks(track: Track) -> Iterator[Look]:
    if track.carried and not track.holds:
        if carrying.is_due_a_look(track):
            yield _posture_look(track, seen.URGENCY_ROUTINE)
        return
    dropping = _is_dropping(track)
    urgency: Urgency = seen.URGENCY_ROUTINE
    if dropping:
        urgency = seen.URGENCY_SUSPECTED_FALL
    elif BEHAVIOUR_DOWN in track.holds:
        urgency = seen.URGENCY_DOWN
    elif not track.readings:
        urgency = seen.URGENCY_NEW_MOTION
    if track.now_s - track.read_s >= _read_every_s(track, dropping):
        yield _posture_look(track, urgency)
    if _is_worth_drawing(track):
        yield Look(track_id=track.id, kind=seen.LOOK_KIND_POSE, urgency=seen.URGENCY_SWEEP)
    if _may_clutch(track):
        yield Look(track_id=track.id, kind=seen.LOOK_KIND_HANDS, urgency=seen.URGENCY_ROUTINE)
    if _needs_search(track):
        yield Look(track_id=track.id, kind=seen.LOOK_KIND_DETECT, urgency=urgency)
    if _lost_going_down(track):
        yield Look(track_id=track.id, kind=seen.LOOK_KIND_TURNED, urgency=urgency)


def _posture_look(track: Track, urgency: Urgency) -> Look:
    return Look(
        track_id=track.id, kind=seen.LOOK_KIND_POSTURE, urgency=urgency, length=0.8 * track.stature
    )


def _is_dropping(track: Track) -> bool:
    if track.holds_any(LANDINGS):
        return False
    if track.sunk_over(0.45) > (0.15 if track.holds_any(POSTURES) else 0.1):
        return True
    if not track.readings or track.holds_any(POSTURES):
        return False
    last = track.readings[-1].posture
    if last.lying > 0.2 and track.now_s - track.moved_s < 1 and not track.rests_on:
        return True
    return _has_shrunk(track, 1.5) or (last.standing < 0.8 and track.sunk_over(1.2) > 0.2)


def _has_shrunk(track: Track, window_s: float) -> bool:
    """Off their feet and much lower than just now. A fall away from the lens shows no more."""
    last = track.readings[-1]
    if max(last.posture.standing, last.posture.sitting) > 0.5:
        return False
    tallest = max((move.xyxy[3] - move.xyxy[1] for move in track.moves_over(window_s)), default=0)
    return bool(tallest - last.height > 0.22 * track.stature)


def _read_every_s(track: Track, dropping: bool) -> float:
    if dropping or not track.readings:
        return DROPPING_EVERY_S
    last = track.readings[-1]
    if last is not track.checked:  # The student has just let go of them.
        return DROPPING_EVERY_S
    if track.holds_any(POSTURES) and last.upright and track.moved_s > track.read_s:
        return ACTIVE_EVERY_S / 2
    if not last.seen and not track.holds_any(LANDINGS) and track.read_s - track.seen_s < 5:
        return 0.3 if track.read_s - track.seen_s < 2.2 else STIRRING_EVERY_S
    if not track.holds and _has_shrunk(track, 3.5):
        return ACTIVE_EVERY_S
    if track.moved_s < track.read_s - 0.2:
        in_doubt = max(last.posture.slumped, last.posture.lying, last.posture.clutching) > 0.15
        recent = track.now_s - track.moved_s < 6 and not track.holds_any(POSTURES)
        return STIRRING_EVERY_S if in_doubt and recent else STILL_EVERY_S
    speed = max((move.speed for move in track.moves_over(0.5)), default=0) / track.length
    return ACTIVE_EVERY_S if speed > 0.15 else STIRRING_EVERY_S


def _is_worth_drawing(track: Track) -> bool:
    """Someone in trouble gets a skeleton now and then, for those who watch."""
    if not track.holds_any(POSTURES) or track.read_s < track.now_s or track.lost:
        return False
    return len({r.time_s // SKELETON_EVERY_S for r in list(track.readings)[-2:]}) > 1


def _may_clutch(track: Track) -> bool:
    looked_s = track.hands[-1].time_s if track.hands else -inf
    if track.holds_any(POSTURES) or track.now_s - looked_s < HANDS_EVERY_S:
        return False
    if track.attending or not any(map(_may_be_upright, list(track.readings)[-2:])):
        return False
    if track.now_s - looked_s < 2 * HANDS_EVERY_S and track.hands[-1].clutching > 0.3:
        return True
    return track.read_s > looked_s and track.readings[-1].posture.clutching > 0.15


def _may_be_upright(reading: Reading) -> bool:
    return reading.clear and max(reading.posture.standing, reading.posture.sitting) > 0.3


def _needs_search(track: Track) -> bool:
    """The teacher parts people who overlap, and finds those whom the outline head has lost."""
    unsearched_s = track.now_s - track.searched_s
    if track.now_s - track.spotted_s < CROWD_SEARCH_EVERY_S and not track.holds:
        return False
    if track.crowded and track.moved_s > track.searched_s:
        return unsearched_s >= CROWD_SEARCH_EVERY_S
    lost = track.read_s - track.seen_s > 1 and track.lost
    return lost and (track.searched_s <= track.seen_s or unsearched_s > LOST_SEARCH_EVERY_S)


def _lost_going_down(track: Track) -> bool:
    lost = track.read_s > track.seen_s and track.lost
    return lost and track.now_s - track.turned_s > 3 and track.sunk_over(1.5) > 0.3
