from dataclasses import dataclass
from statistics import fmean

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_CONVULSING, Evidence
from floorwatch_tracker.track import POSTURES, Track


@dataclass(frozen=True)
class Convulsing:
    """Much of a body that is down or slumped jerks to and fro, without a break."""

    behaviour = BEHAVIOUR_CONVULSING
    window_s: float = 3
    min_changed: float = 0.06  # Of the box, at nearly every step.
    min_reversal: float = 0.05  # Rolling over or crawling keeps its direction, and is below -0.3.

    def evidence(self, track: Track) -> Evidence | None:
        if not track.holds_any(POSTURES) or track.moved_s < track.now_s:
            return None
        moves = track.moves_over(self.window_s)
        shaking = [move.changed > self.min_changed and not move.crowded for move in moves]
        if track.now_s - track.born_s < self.window_s or fmean(shaking) < 0.85:
            return None
        if fmean(move.reversal for move in moves) < self.min_reversal:
            return None
        because = f"jerking to and fro for {self.window_s:g} s"
        return Evidence(since_s=moves[0].time_s, confidence=fmean(shaking), because=because)
