import numpy as np
import pytest

from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.arrivals import placed
from floorwatch_ingest.packets import Stamped

CAPTURED_S = 1000 + np.arange(3000) * 0.04


def times_s(stamps_s, arrivals_s):
    clock_s = [arrivals_s[0]]

    def source():
        for stamp_s, clock_s[0] in zip(stamps_s, arrivals_s, strict=True):
            yield Stamped(Frame(), stamp_s, None)

    times = np.array([frame.time_s for frame in placed(source(), lambda: clock_s[0], after_s=0)])
    assert (np.diff(times) > 0).all()
    return times


def test_jitter_in_the_network_does_not_reach_the_spacing():
    arrivals_s = CAPTURED_S + np.random.default_rng(0).uniform(0, 0.035, len(CAPTURED_S))
    assert np.diff(times_s(CAPTURED_S, arrivals_s)).std() < np.diff(arrivals_s).std() / 5


@pytest.mark.parametrize(("rate", "max_lag_s"), [(0.99, 0.02), (1.01, 0.001), (0.5, 0.6), (3, 0.1)])
def test_a_camera_whose_clock_is_off_builds_up_no_lag(rate, max_lag_s):
    assert times_s(CAPTURED_S * rate, CAPTURED_S) == pytest.approx(CAPTURED_S, abs=max_lag_s)


@pytest.mark.parametrize("jump_s", [-47722, -2, 2, 3600])
def test_a_jump_in_the_timestamps_changes_nothing(jump_s):
    stamps_s = CAPTURED_S + jump_s * (CAPTURED_S > 1010)
    assert times_s(stamps_s, CAPTURED_S) == pytest.approx(CAPTURED_S, abs=0.001)


def test_frames_held_up_by_a_stall_keep_their_true_times():
    stalled = (CAPTURED_S > 1010) & (CAPTURED_S < 1013)
    arrivals_s = np.where(stalled, 1013, CAPTURED_S)
    assert times_s(CAPTURED_S, arrivals_s) == pytest.approx(CAPTURED_S, abs=0.15)


def test_a_burst_on_connecting_is_dated_back_and_not_squeezed():
    assert times_s(CAPTURED_S, CAPTURED_S.clip(1002)) == pytest.approx(CAPTURED_S, abs=0.001)


def test_b_frames_are_evenly_spaced():
    order = [0, *(i + ahead for i in range(1, 2997, 4) for ahead in (3, 1, 0, 2))]
    arrivals_s = CAPTURED_S[: len(order)] + np.arange(len(order)) % 2 * 0.03
    assert np.diff(times_s(CAPTURED_S[order], arrivals_s))[50:] == pytest.approx(0.04, abs=0.002)


def test_with_no_timestamps_arrival_is_all_there_is():
    assert times_s([None] * len(CAPTURED_S), CAPTURED_S) == pytest.approx(CAPTURED_S, abs=0.001)
