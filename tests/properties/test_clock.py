"""Whatever a camera's timestamps do, its frames get sane times."""

from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.arrivals import MAX_LAG_S, placed
from floorwatch_ingest.packets import Stamped
from floorwatch_ingest.timeline import timed

STEPS_S = st.sampled_from([0.04, 0.04, 0.04, 0.2, 0, -0.08, 3, -3, 95_443, -95_443, None])


def stamped(steps_s):
    stamps_s = accumulate(step_s or 0 for step_s in steps_s)
    for number, (step_s, stamp_s) in enumerate(zip(steps_s, stamps_s, strict=True)):
        known_s = None if step_s is None else stamp_s
        yield Stamped(Frame(key=number % 10 == 0, data=b"%d" % number), known_s, known_s)


@given(st.lists(STEPS_S, min_size=1, max_size=60))
def test_a_recording_keeps_every_frame_in_order_at_times_that_rise_from_zero(steps_s):
    frames = list(timed(stamped(steps_s), step_s=0.04, max_gap_s=10))
    assert [int(frame.data) for frame in frames] == list(range(len(steps_s)))
    times_s = [frame.time_s for frame in frames if not frame.hidden]
    assert times_s[0] == 0
    assert all(0 < later - earlier <= 10 for earlier, later in pairwise(times_s))


@given(st.lists(st.tuples(STEPS_S, st.sampled_from([0, 0.001, 0.04, 0.04, 2])), max_size=60))
def test_live_times_rise_and_keep_just_behind_the_wall_clock(arrivals):
    arrived_s = list(accumulate((wait_s for _, wait_s in arrivals), initial=1000))
    source = stamped([step_s for step_s, _ in arrivals])
    times_s = [frame.time_s for frame in placed(source, iter(arrived_s).__next__, after_s=999)]
    assert all(later > earlier for earlier, later in pairwise([999, *times_s]))
    for time_s, at_s in zip(times_s, arrived_s[1:], strict=True):
        assert time_s == pytest.approx(at_s - MAX_LAG_S / 2, abs=MAX_LAG_S / 2 + 0.01)
