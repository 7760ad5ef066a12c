"""What the detector answers when the tracker asks for a look."""

import numpy as np
import pytest

from floorwatch_common.geometry import size_wh
from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_common.v1.observation_pb2 import Look
from floorwatch_detector.appearance import appearance
from floorwatch_detector.search import search
from tests.detector.rig import Rig, overlap

LAG_S = 60  # So far behind that, after the first step, only what the test asks for is looked at.


def look(rig, kind, boxes, at_s=1.0):
    rig.time_s = at_s
    rig.attend([])
    rig.step(lag_s=LAG_S)
    urgency = seen.URGENCY_SUSPECTED_FALL
    wanted = [Look(track_id=n, kind=kind, urgency=urgency) for n in range(1, len(boxes()) + 1)]
    rig.attend(boxes(), *wanted)
    return rig.step(lag_s=LAG_S)


@pytest.fixture
def rig(models):
    return Rig(models)


@pytest.mark.parametrize("posture", ["standing", "sitting", "lying", "slumped"])
def test_the_posture_is_read_and_a_loose_box_is_drawn_tight(rig, posture):
    if posture in ("sitting", "slumped"):
        person = rig.scene.person(on=rig.scene.furniture("chair", at=(1.5, 0), facing_deg=-40))
        person.slumps() if posture == "slumped" else person.waits(2)
    else:
        rig.scene.person(at=(1.5, 0), posture=posture).waits(2)

    def loose():
        xyxy = rig.truth().xyxy
        return [xyxy + 0.2 * np.tile(size_wh(xyxy), 2)]

    [read] = look(rig, seen.LOOK_KIND_POSTURE, loose, at_s=3).postures
    scores = {name: getattr(read, name) for name in ("standing", "sitting", "lying", "slumped")}
    assert max(scores, key=scores.get) == posture
    assert read.person > 0.5
    assert overlap(read.xyxy, rig.truth().xyxy) > 0.6 > overlap(loose(), rig.truth().xyxy)


def test_bare_floor_holds_nobody_and_no_pose(rig):
    floor = [[0.4, 0.4, 0.55, 0.85]]
    [read] = look(rig, seen.LOOK_KIND_POSTURE, lambda: floor).postures
    assert read.person < 0.5
    assert not look(rig, seen.LOOK_KIND_POSE, lambda: floor, at_s=2).poses


def test_hands_on_the_chest_are_told_from_hands_at_the_sides(rig):
    rig.scene.person(at=(1.5, 0), facing_deg=-90).waits(2).clutches_chest(3)
    [idle], [clutching] = (
        look(rig, seen.LOOK_KIND_HANDS, lambda: [rig.truth().xyxy], at_s).hands for at_s in (1, 4)
    )
    assert idle.clutching < 0.5 < clutching.clutching


@pytest.mark.parametrize("facing_deg", [0, 180])
def test_the_turned_look_finds_somebody_lying_either_way_round(rig, facing_deg):
    rig.scene.person(at=(1.5, 0), facing_deg=facing_deg, posture="lying").lies_still(3)
    detected = look(rig, seen.LOOK_KIND_TURNED, lambda: [rig.truth().xyxy]).detected
    assert detected.turned_xyxy and not detected.searched_xyxy
    assert overlap(detected.xyxy, rig.truth().xyxy) > 0.6


@pytest.mark.parametrize("turns", [0, 1, 2, 3])
def test_a_box_found_in_a_turned_part_comes_back_to_its_place(rig, models, turns):
    rig.scene.person(at=(0.7, 0)).waits(1)
    is_person = np.rot90(rig.scene.mask(rig.camera, 0), -turns)
    picture = np.ascontiguousarray(np.rot90(rig.scene.picture(rig.camera, 0), -turns))
    rows, columns = np.nonzero(is_person)
    true_px = np.array([columns.min(), rows.min(), columns.max(), rows.max()])
    part = np.array([20, 10, picture.shape[1] - 30, picture.shape[0] - 15], float)
    assert overlap(search(models.teacher, picture, part, turns).xyxy[0], true_px) > 0.8


def test_one_search_serves_everyone_who_wants_one(rig):
    rig.scene.person(at=(1, 0)).waits(2)
    rig.scene.person(at=(2, 0)).waits(2)

    def both():
        return [rig.truth(1).xyxy, rig.truth(2).xyxy]

    detected = look(rig, seen.LOOK_KIND_DETECT, both).detected
    assert len(detected.searched_xyxy) == 4
    assert all(overlap(detected.xyxy, xyxy) > 0.7 for xyxy in both())


@pytest.mark.parametrize(
    ("posture", "facing_deg"), [("standing", -90), ("lying", 0), ("lying", 180)]
)
def test_joints_are_found_whichever_way_the_head_is(rig, posture, facing_deg):
    rig.scene.person(at=(1.5, 0), facing_deg=facing_deg, posture=posture).waits(2)
    [pose] = look(rig, seen.LOOK_KIND_POSE, lambda: [rig.truth().xyxy]).poses
    truth, size = rig.truth(), rig.camera.size_wh
    apart_px = np.linalg.norm((np.reshape(pose.xyv, (17, 3))[:, :2] - truth.joints) * size, axis=1)
    assert np.median(apart_px) < 0.15 * (size_wh(truth.xyxy) * size).max()


def test_two_boxes_on_one_body_give_one_pose_and_a_neighbour_keeps_theirs(rig):
    rig.scene.person(at=(1, 0), facing_deg=-90).waits(2)
    rig.scene.person(at=(2.2, 0), facing_deg=-90).waits(2)

    def boxes():
        return [rig.truth(1).xyxy, rig.truth(1).xyxy + 0.015, rig.truth(2).xyxy]

    poses = look(rig, seen.LOOK_KIND_POSE, boxes).poses
    assert [pose.track_id for pose in poses] in ([1, 3], [2, 3])


def test_after_a_fall_people_look_more_like_themselves_than_like_each_other(rig):
    for x in (0.2, 1.5, 2.8):
        rig.scene.person(at=(x, 0), facing_deg=-90).waits(1).falls(180).lies_still(2)

    def looks(time_s):
        picture, scale = rig.scene.picture(rig.camera, time_s), rig.camera.size_wh * 2
        everyone = rig.scene.truth(rig.camera, time_s)
        return np.array([appearance(picture, truth.xyxy * scale) for truth in everyone])

    standing, lying = looks(0), looks(3)
    assert np.linalg.norm(lying, axis=1) == pytest.approx(1)
    alike, same = lying @ standing.T, np.eye(3, dtype=bool)
    assert alike[same].min() > alike[~same].mean() + 0.05
