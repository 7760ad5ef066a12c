import numpy as np
import pytest

from floorwatch_common.geometry import centre_xy, size_wh
from floorwatch_tracker.kalman import BoxFilter

BOX = np.array([[100.0, 100, 140, 220]])
RIGHT = np.array([1.0, 0, 1, 0])
FIRST = np.array([0])
CLEAR = np.ones(1)


def watched(box_at, for_s=2, rate_hz=10):
    boxes = BoxFilter()
    boxes.add(box_at(0))
    for step in range(1, round(for_s * rate_hz) + 1):
        boxes.predict(1 / rate_hz)
        boxes.correct(FIRST, box_at(step / rate_hz), CLEAR)
    return boxes


def walking(time_s):
    return BOX + 80 * time_s * RIGHT


@pytest.mark.parametrize("rate_hz", [7, 14, 30])
def test_a_walker_is_expected_further_on_at_any_frame_rate(rate_hz):
    boxes = watched(walking, rate_hz=rate_hz)
    boxes.predict(0.5)
    assert boxes.xyxy == pytest.approx(walking(2.5), abs=4)


def test_one_long_step_is_like_many_short_ones():
    at_once, by_steps = watched(walking), watched(walking)
    at_once.predict(1)
    for _ in range(30):
        by_steps.predict(1 / 30)
    assert at_once.xyxy == pytest.approx(by_steps.xyxy)
    assert at_once.spread_xy == pytest.approx(by_steps.spread_xy, rel=0.2)


def test_jitter_is_smoothed():
    noise = np.random.default_rng(0).normal(0, 2, (300, 1, 4))
    boxes, errors = watched(lambda _: BOX), []
    for jitter in noise:
        boxes.predict(1 / 30)
        boxes.correct(FIRST, BOX + jitter, CLEAR)
        errors.append(boxes.xyxy - BOX)
    assert np.std(errors) < 0.7 * noise.std()


def test_a_doubtful_detection_moves_the_box_less():
    sure, unsure = watched(lambda _: BOX), watched(lambda _: BOX)
    sure.correct(FIRST, BOX + 10 * RIGHT, CLEAR)
    unsure.correct(FIRST, BOX + 10 * RIGHT, 4 * CLEAR)
    assert 100 < unsure.xyxy[0, 0] < sure.xyxy[0, 0] - 2


def test_a_box_that_was_shrinking_when_lost_keeps_its_size():
    boxes = watched(lambda time_s: BOX + time_s * np.array([0, 80, 0, 0]), for_s=1)
    last_seen_wh = size_wh(boxes.xyxy)
    boxes.predict(3600)
    assert size_wh(boxes.xyxy) == pytest.approx(last_seen_wh, rel=0.3)


def test_a_zoom_and_pan_carry_the_box_and_its_speed():
    still, moved = watched(walking), watched(walking)
    moved.warp(np.array([[2.0, 0, 30], [0, 2, -10]]))
    still.predict(1)
    moved.predict(1)
    assert moved.xyxy == pytest.approx(2 * still.xyxy + [30, -10, 30, -10])


def carried(box_at):
    boxes = watched(box_at, for_s=0)
    for step in range(1, 17):
        boxes.predict(1 / 8)
        boxes.displace(FIRST, box_at(step / 8))
    return boxes


def test_a_displaced_box_is_trusted_and_its_speed_follows():
    boxes = carried(walking)
    assert boxes.xyxy == pytest.approx(walking(2))
    boxes.predict(0.5)
    assert boxes.xyxy == pytest.approx(walking(2.5), abs=3)


def test_putting_drift_right_does_not_set_the_box_moving():
    boxes = carried(lambda _: BOX)
    boxes.correct(FIRST, BOX + 20 * RIGHT, CLEAR)
    boxes.predict(1)
    assert centre_xy(boxes.xyxy) == pytest.approx(centre_xy(BOX + 20 * RIGHT), abs=1)


def test_a_box_with_no_area_stays_finite():
    assert watched(lambda _: np.zeros((1, 4))).xyxy == pytest.approx(np.zeros((1, 4)), abs=1e-6)
