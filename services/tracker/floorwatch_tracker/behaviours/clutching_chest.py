from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean

import numpy as np

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_CLUTCHING_CHEST, Evidence
from floorwatch_tracker.track import Hands, Track, since

SHOULDERS, WRISTS, HIPS = slice(5, 7), slice(9, 11), slice(11, 13)


@dataclass(frozen=True)
class ClutchingChest:
    """Someone keeps a hand pressed to their chest."""

    behaviour = BEHAVIOUR_CLUTCHING_CHEST
    min_clutching: float = 0.55  # Lower it and folded arms and phones count.
    min_looks: int = 4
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
        return list(takewhile(_may_clutch, reversed(track.hands)))


def _may_clutch(hands: Hands) -> bool:
    """The joints overrule the close look only when both wrists are plainly somewhere else."""
    if hands.xyv is None or hands.xyv[WRISTS, 2].min() < 0.8:
        return hands.clutching > 0.2
    neck, hips = hands.xyv[SHOULDERS, :2].mean(axis=0), hands.xyv[HIPS, :2].mean(axis=0)
    nearest = np.linalg.norm(hands.xyv[WRISTS, :2] - (0.75 * neck + 0.25 * hips), axis=1).min()
    return hands.clutching > 0.2 and bool(nearest < 0.7 * np.linalg.norm(neck - hips))
