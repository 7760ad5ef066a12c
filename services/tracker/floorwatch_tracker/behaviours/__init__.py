"""What a track can give evidence of. Each behaviour may build on those listed before it."""

from collections.abc import Iterator
from typing import Protocol

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_UP, Behaviour, Evidence
from floorwatch_tracker.behaviours.clutching_chest import ClutchingChest
from floorwatch_tracker.behaviours.collapse import Collapse
from floorwatch_tracker.behaviours.convulsing import Convulsing
from floorwatch_tracker.behaviours.down import Down
from floorwatch_tracker.behaviours.fall import Fall
from floorwatch_tracker.behaviours.lying_on_seat import LyingOnSeat
from floorwatch_tracker.behaviours.motionless import Motionless
from floorwatch_tracker.behaviours.slump import Slump
from floorwatch_tracker.behaviours.staggering import Staggering
from floorwatch_tracker.behaviours.stumble import Stumble
from floorwatch_tracker.behaviours.toppled import Toppled
from floorwatch_tracker.behaviours.up import Up
from floorwatch_tracker.track import POSTURES, Track


class Rule(Protocol):
    @property
    def behaviour(self) -> Behaviour: ...

    def evidence(self, track: Track) -> Evidence | None: ...


RULES: tuple[Rule, ...] = (
    Up(),
    Collapse(),
    Fall(),
    Toppled(),
    Down(),
    Slump(),
    LyingOnSeat(),
    Motionless(),
    Convulsing(),
    ClutchingChest(),
    Staggering(),
    Stumble(),
)


def judge(track: Track) -> Iterator[Evidence]:
    """All that holds for the track now. A posture goes on holding until they are seen up."""
    if track.carried and track.read_s < track.now_s:
        return
    held = track.holds
    track.holds = {behaviour: held[behaviour] for behaviour in POSTURES if behaviour in held}
    for rule in RULES:
        if rule.behaviour not in track.holds and (evidence := rule.evidence(track)):
            evidence.behaviour, evidence.track_id = rule.behaviour, track.id
            if rule.behaviour == BEHAVIOUR_UP:
                track.holds, track.up_s = {}, evidence.since_s
            track.holds[rule.behaviour] = evidence
    yield from track.holds.values()
