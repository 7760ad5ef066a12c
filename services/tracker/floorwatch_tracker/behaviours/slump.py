from dataclasses import dataclass
from statistics import fmean

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_SLUMP, Evidence
from floorwatch_tracker.track import POSTURES, Track, since


@dataclass(frozen=True)
class Slump:
    """Someone in a seat hangs forwards or sideways, and has stopped moving."""

    behaviour = BEHAVIOUR_SLUMP
    min_slumped: float = 0.35
    still_s: float = 5  # Lower it and reaching for a dropped pen counts.
    sat_within_s: float = 6

    def evidence(self, track: Track) -> Evidence | None:
        if track.holds_any(POSTURES) or track.now_s - track.moved_s < self.still_s:
            return None
        still = [
            reading.posture for reading in since(track.readings, track.moved_s) if reading.seen
        ]
        if len(still) < 2 or not track.vouched or track.attending or track.rests_on == "bed":
            return None
        slumped = fmean(posture.slumped for posture in still)
        sank = slumped > 0.1 and track.keeps_low() and self._sat_higher(track)
        if slumped < fmean(posture.lying for posture in still):
            return None
        if slumped < self.min_slumped and not sank:
            return None
        because = "hanging over in a seat, without moving"
        return Evidence(since_s=track.moved_s, confidence=max(slumped, 0.5), because=because)

    def _sat_higher(self, track: Track) -> bool:
        return any(
            reading.clear
            and reading.posture.sitting > 0.6
            and track.xyxy[1] - reading.xyxy[1] > 0.12 * reading.height
            for reading in since(track.readings, track.moved_s - self.sat_within_s)
        )
