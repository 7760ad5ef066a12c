"""The detector pays for the teacher only when the picture demands it."""

import cv2
import numpy as np
import pytest
from prometheus_client import REGISTRY

from floorwatch_common.geometry import boxes, centre_xy
from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_common.v1.observation_pb2 import Look
from floorwatch_detector import triage
from tests.detector.rig import CAMERA, Rig, light, noise, overlap, searches


@pytest.fixture
def rig(models):
    return Rig(models)


def found(observations, true_xyxy):
    return any(overlap(each.detected.xyxy, true_xyxy) > 0.5 for each in observations)


def test_a_new_view_is_swept_and_a_still_one_costs_nothing_even_with_noise(rig):
    grainy = noise(6)
    assert searches(rig.watch(2, spoil=grainy)) > 0
    assert searches(rig.watch(3, spoil=grainy)) == 0


def test_somebody_who_already_lay_there_is_found_by_the_sweep(rig):
    rig.scene.person(at=(1.5, 0), posture="lying").lies_still(5)
    assert found(rig.settle(), rig.truth().xyxy)


def test_a_sofa_is_reported_as_a_place_to_rest(rig):
    rig.scene.furniture("sofa", at=(1.5, 0.5), facing_deg=-90)
    [(_, true_xyxy)] = rig.scene.furniture_boxes(rig.camera)
    furniture = [piece for observation in rig.settle() for piece in observation.furniture]
    assert any(overlap(piece.xyxy, true_xyxy) > 0.5 for piece in furniture)


def test_somebody_who_walks_in_is_found_within_a_second(rig):
    rig.scene.person(enters_s=2.5).walks(3)
    rig.watch(2.5)
    assert any(found([rig.step()], rig.truth().xyxy) for _ in range(8))


def test_a_followed_walker_is_carried_along_with_no_search(rig):
    rig.scene.person().waits(2).walks(3)
    rig.watch(2.5)
    started, steps = rig.truth().xyxy, []
    xyxy = started
    for _ in range(8):
        rig.attend([xyxy])
        steps.append(rig.step())
        xyxy = np.array(steps[-1].displaced.xyxy)
    carried, walked = (centre_xy(end) - centre_xy(started) for end in (xyxy, rig.truth().xyxy))
    assert walked[0] > 0.15
    assert carried == pytest.approx(walked, abs=0.3 * walked[0])
    assert searches(steps) == 0


def test_a_fainting_body_sinks_and_lying_still_does_not_move(rig):
    rig.scene.person(at=(1, 0)).waits(1).faints(over_s=1.5).lies_still(1)
    moves = []
    while rig.time_s < rig.scene.duration_s:
        rig.attend([rig.truth().xyxy])
        moves.append(rig.step().displaced)
    sinking = np.array([move.sinking[0] for move in moves])
    assert sinking[8:21].mean() > 3 * np.abs(sinking[:8]).max()
    assert [move.speed[0] for move in moves[-4:]] == [0] * 4


def test_a_change_of_light_is_not_movement_and_is_followed_by_a_sweep(rig):
    rig.scene.person(at=(1.5, 0), posture="lying").lies_still(9)
    rig.attend([rig.truth().xyxy])
    rig.settle()
    dimmed = rig.watch(3, spoil=light(0.6))
    assert max(observation.displaced.speed[0] for observation in dimmed) == 0
    assert found(dimmed, rig.truth().xyxy)


def test_somebody_is_found_in_a_dark_room(rig):
    rig.scene.person(at=(1.5, 0)).waits(3)
    assert found(rig.watch(0.5, spoil=light(0.12)), rig.truth().xyxy)


def test_a_reconnection_is_followed_by_a_sweep(rig):
    rig.settle()
    rig.reconnect()
    assert searches(rig.watch(1)) > 0


def test_somebody_who_fell_in_dropped_frames_is_found_by_a_sweep(rig):
    rig.scene.person(at=(1.5, 0), posture="lying", enters_s=4).lies_still(9)
    rig.settle()
    rig.time_s += 5
    assert found(rig.settle(), rig.truth().xyxy)


def test_a_shaken_camera_moves_the_boxes_and_not_the_people(rig):
    rig.scene.furniture("counter", at=(0.3, 1.5))
    rig.scene.furniture("bench", at=(2.8, 1.2))
    rig.scene.person(at=(1.5, -0.5), posture="lying").lies_still(5)
    rig.attend([rig.truth().xyxy])
    rig.settle()
    shift_px = np.array([7, -5])
    knock = np.column_stack([np.eye(2), shift_px])
    size = rig.camera.size_wh

    shaken = rig.step(
        lambda picture: cv2.warpAffine(picture, knock, size, borderMode=cv2.BORDER_REPLICATE)
    )

    assert np.reshape(shaken.camera_motion, (2, 3))[:, 2] * size == pytest.approx(shift_px, abs=1)
    moved = boxes(shaken.displaced.xyxy)[0] - rig.truth().xyxy
    assert moved * (size * 2) == pytest.approx(np.tile(shift_px, 2), abs=1.5)
    assert shaken.displaced.speed[0] < 0.02
    assert searches([shaken]) == 0


def test_a_screen_that_flickers_is_searched_less_and_less(rig):
    random = np.random.default_rng(0)

    def flicker(picture):
        picture = picture.copy()
        picture[30:90, 40:120] = random.integers(0, 256, (6, 8, 3)).repeat(10, 0).repeat(10, 1)
        return picture

    rig.settle()
    at_first, later = (searches(rig.watch(5, spoil=flicker)) for _ in range(2))
    assert at_first > 2 * later


def shed(urgency):
    labels = {"camera": CAMERA, "urgency": urgency}
    return REGISTRY.get_sample_value("floorwatch_looks_shed_total", labels) or 0


def test_overload_puts_off_looks_but_never_at_a_suspected_fall_and_starves_nobody(rig, caplog):
    rig.scene.person(at=(0.5, 0)).waits(20)
    rig.scene.person(at=(2.5, 0)).waits(20)
    rig.attend(
        [rig.truth(1).xyxy, rig.truth(2).xyxy],
        Look(track_id=1, kind=seen.LOOK_KIND_POSTURE, urgency=seen.URGENCY_DOWN),
        Look(track_id=2, kind=seen.LOOK_KIND_POSTURE, urgency=seen.URGENCY_SUSPECTED_FALL),
    )

    def served(lag_s):
        return [posture.track_id for posture in rig.step(lag_s=lag_s).postures]

    before, lag_s = shed("down"), triage.PATIENCE_S[seen.URGENCY_DOWN] + 0.1
    assert served(lag_s=0) == [2, 1]
    assert served(lag_s) == [2]
    assert shed("down") == before + 1
    assert "cam: overloaded" in caplog.text
    assert served(lag_s + triage.STARVED_S) == [2, 1]
