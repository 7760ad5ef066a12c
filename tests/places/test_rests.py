import numpy as np
import pytest

from floorwatch_common.v1.observation_pb2 import Furniture, Observation, Posture
from floorwatch_tracker.rests import Rests, sleeps_on
from floorwatch_tracker.track import Reading, Track

BED, LOW = [0.2, 0.4, 0.8, 0.8], np.array([0.3, 0.67, 0.7, 0.79])


@pytest.mark.parametrize(("moved_s", "rests_on"), [(0.5, "bed"), (2.5, "")])
def test_a_loose_outline_leaves_a_sleeper_in_bed_but_a_roll_does_not(moved_s, rests_on):
    rests, track = Rests(), Track(1, 0, LOW, 1, np.ones(1), rests_on="bed")
    rests.update(Observation(furniture=[Furniture(kind="bed", xyxy=BED)]))
    track.readings.extend(Reading(time_s, LOW, Posture(person=1, lying=1)) for time_s in (1, 2, 3))
    track.moved_s = moved_s
    assert rests.kind_under(LOW, [], sleeps_on(track)) == rests_on
