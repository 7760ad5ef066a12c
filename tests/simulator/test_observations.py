import numpy as np
import pytest

from floorwatch_common.geometry import boxes, iou
from floorwatch_common.runner import Runner, Service
from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_common.v1.observation_pb2 import Attention, Look, Observation
from floorwatch_simulator import Observer, Scene


class Follower(Service):
    """Follows the first person detected, and asks for the same looks at every step."""

    consumes = (Observation,)

    def __init__(self, *kinds):
        self.looks, self.xyxy = [Look(track_id=1, kind=kind) for kind in kinds], []

    def handle(self, observation):
        outlines = [posture.xyxy for posture in observation.postures if posture.xyxy]
        self.xyxy = [*outlines, observation.displaced.xyxy or observation.detected.xyxy[:4]][0]
        if self.xyxy:
            yield Attention(camera_id="cam", ids=[1], xyxy=self.xyxy, looks=self.looks)


def observed(scene, *kinds, **settings):
    messages = []
    observer = Observer(scene, scene.camera(), **settings)
    Runner([observer, Follower(*kinds)], messages.append).tick(scene.duration_s)
    return [message for message in messages if isinstance(message, Observation)]


def during(scene, action, observations):
    event = next(event for event in scene.events if event.action == action)
    return [each for each in observations if event.start_s + 0.3 < each.time_s <= event.end_s]


def test_a_walker_is_found_once_and_carried_along_where_the_picture_has_them():
    scene = Scene()
    scene.person().walks(3)
    observations = observed(scene, clock_offset_s=0.5)
    truth = scene.truth(scene.cameras[0], observations[-1].time_s - 0.5)[0]
    assert [each.time_s for each in observations[:3]] == [0.5, 0.625, 0.75]
    assert sum(each.HasField("detected") for each in observations) == 2  # Motion, then the sweep.
    assert iou(boxes(observations[-1].displaced.xyxy), truth.xyxy[None]) > 0.5
    assert observations[10].displaced.sway[0] > 0.1


def test_a_fall_sinks_and_ends_lying_and_jerks_reverse():
    scene = Scene()
    scene.person().walks(1).falls(0).lies_still(3).convulses(3)
    observations = observed(scene, seen.LOOK_KIND_POSTURE)
    still = during(scene, "lies_still", observations)
    assert max(each.displaced.sinking[0] for each in during(scene, "falls", observations)) > 0.2
    assert all(each.postures[0].lying > 0.9 and not each.displaced.changed[0] for each in still)
    jerks = during(scene, "convulses", observations)
    assert np.median([each.displaced.reversal[0] for each in jerks]) > 0.5


def test_someone_who_falls_behind_a_counter_is_lost():
    scene = Scene()
    scene.furniture("counter", at=(1.7, -0.7), facing_deg=90)
    scene.person().walks(1).falls(0).lies_still(2)
    last = observed(scene, seen.LOOK_KIND_POSTURE, seen.LOOK_KIND_TURNED)[-1]
    assert (last.postures[0].person, last.detected.scores) == (0, [])
    assert last.detected.turned_xyxy


def test_hands_and_furniture_are_reported():
    scene = Scene()
    scene.furniture("bench", at=(2, 2), facing_deg=-90)
    scene.person(facing_deg=-90).walks(0.5).folds_arms(2).clutches_chest(2)
    observations = observed(scene, seen.LOOK_KIND_POSTURE, seen.LOOK_KIND_HANDS)
    assert during(scene, "folds_arms", observations)[-1].hands[0].clutching < 0.1
    clutching = during(scene, "clutches_chest", observations)[-1]
    assert (clutching.hands[0].clutching > 0.9, len(clutching.poses[0].xyv)) == (True, 51)
    assert [piece.kind for piece in observations[8].furniture] == ["bench"]
    assert np.linalg.norm(clutching.postures[0].appearance) == pytest.approx(1)
