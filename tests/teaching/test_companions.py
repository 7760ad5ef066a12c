"""Someone who goes down beside a companion must not be taken for them, or forgotten."""

import numpy as np

from floorwatch_common.site import Site
from floorwatch_common.v1.observation_pb2 import LOOK_KIND_POSTURE, Attention, Observation
from floorwatch_detector.displacement import Flow, strides
from floorwatch_tracker.service import Tracker

RIGHT = np.array([1, 0, 1, 0])


def test_a_walkers_stride_is_lent_to_no_companion():
    lost, companion = np.array([300.0, 100, 380, 300]), np.array([322.0, 100, 402, 300])
    before = [Flow(1, np.array([8.0, 0]))] * 2
    found = strides(np.array([lost, companion]), (companion + 8 * RIGHT)[None], before)
    assert [each and each.sway for each in found] == [None, 8]


def test_someone_whom_the_student_loses_beside_a_companion_is_looked_at():
    tracker, attention, looked_at = Tracker("hall", Site()), Attention(), set()
    for step in range(40):
        first = np.array([0.2, 0.3, 0.3, 0.7]) + 0.008 * step * RIGHT
        second = first + (0.04 + 0.02 * max(8 - step, 0)) * RIGHT
        seen = Observation(camera_id="hall", time_s=step / 8, aspect=1.5)
        seen.displaced.ids.extend(attention.ids)
        seen.displaced.xyxy.extend((np.reshape(attention.xyxy, (-1, 4)) + 0.008 * RIGHT).ravel())
        walking = {"changed": 0.5, "speed": 0.1, "sinking": 0, "sway": 0.1, "reversal": -1}
        for measure, value in walking.items():
            getattr(seen.displaced, measure).extend([value] * len(attention.ids))
        for xyxy in [first, second] if step < 24 else [second]:
            seen.spotted.xyxy.extend(xyxy)
            seen.spotted.scores.append(0.95)
        _, attention = tracker.handle(seen)
        if step >= 24:
            looked_at |= {
                look.track_id for look in attention.looks if look.kind == LOOK_KIND_POSTURE
            }
    assert looked_at == {1}
