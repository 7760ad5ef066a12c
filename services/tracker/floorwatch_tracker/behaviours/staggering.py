from dataclasses import dataclass

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_STAGGERING, Evidence
from floorwatch_tracker.track import Track


@dataclass(frozen=True)
class Staggering:
    behaviour = BEHAVIOUR_STAGGERING

    def evidence(self, track: Track) -> Evidence | None:
        return None
