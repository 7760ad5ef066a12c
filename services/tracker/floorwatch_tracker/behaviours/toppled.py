from dataclasses import dataclass
from statistics import fmean

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_FALL, Evidence
from floorwatch_tracker.descent import EDGE
from floorwatch_tracker.track import Move, Track, since

RUSH_S, BEFORE_S = 0.3, 0.7  # The end of the movement, and its beginning.


@dataclass(frozen=True)
class Toppled:
    """Someone falls behind furniture. It hides the drop, so only the gathering speed is seen."""

    behaviour = BEHAVIOUR_FALL
    min_last_speed: float = 2.0  # Heights a second. Someone who ducks is slowing down by then.
    min_gain: float = 2.0  # Lower it and running behind a wall counts.
    hidden_s: float = 1.5

    def evidence(self, track: Track) -> Evidence | None:
        if not track.lost or track.read_s - track.seen_s < self.hidden_s:
            return None
        if track.holds or track.rests_on or track.attending or not track.vouched:
            return None
        left, _, right, bottom = track.xyxy
        moves = since(track.moves, track.seen_s - 1)
        if min(left, track.aspect - right, 1 - bottom) < EDGE or any(m.crowded for m in moves):
            return None
        last = next((move for move in reversed(moves) if move.speed), None)
        if not last or not self._ends_in_a_rush(moves, last, track.stature):
            return None
        because = "moved faster and faster, dropped out of sight, and has not come back"
        return Evidence(since_s=last.time_s - BEFORE_S, confidence=0.5, because=because)

    def _ends_in_a_rush(self, moves: list[Move], last: Move, stature: float) -> bool:
        way = [move for move in moves if 0 <= last.time_s - move.time_s < BEFORE_S]
        rush = [move.speed / stature for move in way if last.time_s - move.time_s < RUSH_S]
        before = [move.speed / stature for move in way[: -len(rush)]]
        return (
            bool(before)
            and len(rush) > 1  # One wild step is the flow's mistake.
            and rush[-1] >= self.min_last_speed
            and min(rush) >= 0.4 * self.min_last_speed
            and min(rush[-2:]) >= self.min_gain * fmean(before)
            and sum(move.sinking for move in way) > 0
        )
