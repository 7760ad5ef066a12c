"""Whom a camera's student may carry: those who plainly walk or stand upright.

They cost next to nothing. Anyone who drops, shrinks, stops or is lost gets the usual looks.
"""

from math import hypot

from floorwatch_common.geometry import Floats, centre_xy, size_wh
from floorwatch_common.v1.observation_pb2 import Posture
from floorwatch_tracker.track import Reading, Track

TALL = 1.5  # Height over width. A long stride is about 1.7.
NARROW = 0.36  # Width over height.
SHRUNK = 0.87  # Of their usual height over the last second.
SUNK = 0.2  # Of their length, in SUNK_OVER_S. Walking towards the camera is less.
SUNK_OVER_S = 0.45
TRAVELLED = 0.2  # Of their length, in a second.
MISSED_S, HIDDEN_S = 0.3, 1.0  # Carried on unseen for this long: in the open, and behind someone.
SPECK, LATELY_S = 0.4, 3  # Of their stature; since the student saw them upright.
ASSUME_EVERY_S = 0.6
WALKING_LOOK_EVERY_S, STANDING_LOOK_EVERY_S = 20, 5


def is_tall(xyxy: Floats) -> bool:
    return bool(xyxy[3] - xyxy[1] > TALL * (xyxy[2] - xyxy[0]))


def is_spotted(track: Track) -> bool:
    return track.now_s - track.spotted_s <= MISSED_S


def is_a_speck(track: Track, outline_xyxy: Floats) -> bool:
    """An outline of a head above a sign, say. It looks like a body, but is too short for theirs."""
    lately = track.now_s - track.spotted_s < LATELY_S and not track.holds
    return lately and bool(size_wh(outline_xyxy).max() < SPECK * track.stature)


def review(track: Track) -> None:
    """Once a step, after all that was seen."""
    track.carried = _is_plain(track)
    if track.carried:
        _assume_upright(track)


def _is_plain(track: Track) -> bool:
    unseen_s = track.now_s - track.spotted_s
    if track.holds or track.attending or unseen_s > (HIDDEN_S if track.crowded else MISSED_S):
        return False
    if unseen_s and not track.carried:
        return False
    if track.sunk_over(SUNK_OVER_S) > SUNK or not keeps_height(track, track.xyxy):
        return False
    return not track.checked or _stands(track.checked) or travels(track)


def keeps_height(track: Track, xyxy: Floats) -> bool:
    heights = sorted(move.xyxy[3] - move.xyxy[1] for move in track.moves_over(1))
    usual = heights[len(heights) * 2 // 3] if heights else 0
    return is_tall(xyxy) and bool(xyxy[3] - xyxy[1] > SHRUNK * usual)


def _assume_upright(track: Track) -> None:
    """Behaviours read how someone stood before they fell, so the student's word is kept for it."""
    if track.spotted_s == track.now_s and track.now_s - track.read_s >= ASSUME_EVERY_S:
        if track.sunk_over(SUNK_OVER_S) < SUNK / 2:
            posture = Posture(track_id=track.id, person=1, standing=1)
            track.readings.append(Reading(track.now_s, track.xyxy, posture, track.crowded))
        track.stature += 0.3 * (track.length - track.stature)


def is_due_a_look(track: Track) -> bool:
    """The student cannot tell a hand on the chest, or someone who sits tall."""
    unchecked_s = track.now_s - (track.checked.time_s if track.checked else track.born_s)
    if unchecked_s < (STANDING_LOOK_EVERY_S if track.checked else 1):
        return False
    return unchecked_s >= WALKING_LOOK_EVERY_S or not travels(track)


def has_left(track: Track) -> bool:
    """They have walked out at the side of the picture. Anyone else who is lost gets looks."""
    near = 0.1 * track.length
    at_side = track.xyxy[0] < near or track.xyxy[2] > track.aspect - near
    if not (track.carried and at_side) or track.sunk_over(SUNK_OVER_S) > SUNK:
        return False
    before = track.moves_over(0.5)[0].xyxy if track.moves else track.xyxy
    outwards = centre_xy(track.xyxy - before)[0] * (track.xyxy[0] - track.aspect / 2) > 0
    is_unseen = track.spotted_s < track.now_s
    return bool(outwards and (is_unseen or is_cut_off(track.xyxy, track.aspect)))


def is_cut_off(xyxy: Floats, aspect: float) -> bool:
    """Much of them is beyond the side of the picture."""
    width, height = size_wh(xyxy)
    return bool(min(xyxy[0], aspect - xyxy[2]) < 0.03 * height and width < NARROW * height)


def walks_on(track: Track) -> bool:
    """Carried, and making good headway, whatever moves in their box as others pass."""
    return track.carried and travels(track, 1.5 * TRAVELLED)


def travels(track: Track, lengths: float = TRAVELLED) -> bool:
    moves = track.moves_over(1)
    left, top, right, bottom = (track.xyxy - moves[0].xyxy).tolist() if moves else (0, 0, 0, 0)
    return hypot(left + right, top + bottom) / 2 > lengths * track.length


def _stands(reading: Reading) -> bool:
    posture = reading.posture
    return reading.seen and posture.standing > 0.6 and posture.clutching <= 0.15
