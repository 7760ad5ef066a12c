from dataclasses import dataclass
from statistics import fmean

import numpy as np

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_STAGGERING, Evidence
from floorwatch_tracker.track import POSTURES, Track


@dataclass(frozen=True)
class Staggering:
    """Someone on their feet lurches to and fro, more slowly than they step."""

    behaviour = BEHAVIOUR_STAGGERING
    window_s: float = 5
    min_lurches: int = 5  # Lower it and weaving through a crowd counts.
    min_lurch: float = 0.22  # A change in the head's speed, in heights a second.
    min_speed: float = 0.2
    min_smoothness: float = 0.5  # The correlation of one step with the next. A gait's is lower.

    def evidence(self, track: Track) -> Evidence | None:
        if track.holds_any(POSTURES) or track.read_s < track.now_s:
            return None
        moves, readings = track.moves_over(self.window_s), track.readings_over(self.window_s)
        if len(moves) < 3 * self.min_lurches or any(move.crowded for move in moves):
            return None
        if fmean(reading.posture.standing * reading.seen for reading in readings) < 0.75:
            return None
        if fmean(move.speed > self.min_speed * track.stature for move in moves) < 0.7:
            return None
        sways = np.array([move.sway for move in moves]) / track.stature
        sways -= sways.mean()
        if sways[1:] @ sways[:-1] <= self.min_smoothness * (sways @ sways):
            return None
        if (
            lurches := self._lurches(np.convolve(sways, np.ones(3) / 3, "valid").tolist())
        ) < self.min_lurches:
            return None
        because = f"lurched {lurches} times in {self.window_s:g} s"
        return Evidence(since_s=moves[0].time_s, confidence=0.6, because=because)

    def _lurches(self, sways: list[float]) -> int:
        count, direction, low, high = 0, 0, sways[0], sways[0]
        for sway in sways:
            low, high = min(low, sway), max(high, sway)
            turn = (sway - low > self.min_lurch) - (high - sway > self.min_lurch)
            if turn:
                count += turn != direction
                direction, low, high = turn, sway, sway
        return count
