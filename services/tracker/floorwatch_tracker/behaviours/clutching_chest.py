from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_CLUTCHING_CHEST, Evidence
from floorwatch_tracker.track import Hands, Track, since

SHOULDERS, WRISTS = slice(5, 7), slice(9, 11)


@dataclass(frozen=True)
class ClutchingChest:
    """Someone keeps a hand pressed to their chest."""

    behaviour = BEHAVIOUR_CLUTCHING_CHEST
    min_clutching: float = 0.6  # Lower it and folded arms and phones count.
    min_looks: int = 3
    max_gap_s: float = 2

    def evidence(self, track: Track) -> Evidence | None:
        if not since(track.hands, track.now_s - self.max_gap_s):
            return None
        run = self._latest_run(track)
        if len(run) < self.min_looks:
            return None
        clutching = fmean(hands.clutching for hands in run)
        if clutching < self.min_clutching:
            return None
        because = "a hand is pressed to the chest"
        return Evidence(since_s=run[-1].time_s, confidence=clutching, because=because)

    def _latest_run(self, track: Track) -> list[Hands]:
        """Newest first, back to a look that speaks clearly against it."""
        return list(takewhile(lambda hands: hands.clutching > 0.2, reversed(track.hands)))
