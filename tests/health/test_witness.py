import numpy as np

from floorwatch_common.v1.health_pb2 import Vitals
from floorwatch_common.v1.observation_pb2 import Posture
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_DOWN, Evidence
from floorwatch_tracker.track import Move, Reading, Track
from floorwatch_tracker.witness import Witness


def test_someone_who_crawls_into_view_and_stops_is_believed_though_the_camera_seems_sideways():
    witness, down = Witness(), [Evidence(behaviour=BEHAVIOUR_DOWN)]
    track, believed = Track(1, 0, np.array([0.4, 0, 0.7, 0.1]), 4 / 3, np.ones(1)), []
    for time_s in np.arange(0, 8, 0.5):
        xyxy = np.array([0.4, 0, 0.7, 0.1]) + np.array([0, 0.2, 0, 0.2]) * min(time_s, 3)
        crawls = float(time_s <= 3)
        track.move(Move(time_s, 0.5, xyxy, changed=crawls, sinking=0.2 * crawls))
        track.readings.append(Reading(time_s, xyxy, Posture(person=1, lying=1)))
        believed.append(witness.believed(track, down))
    witness.add_to(vitals := Vitals(), [track])
    assert vitals.sideways
    assert (believed[6], believed[-1]) == ([], down)
