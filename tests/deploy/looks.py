"""Pictures of people, and whether two back ends see the same in them."""

from functools import cache

import cv2
import numpy as np

from floorwatch_common.geometry import iou
from floorwatch_detector import cache as files
from floorwatch_detector import pose
from floorwatch_detector.detections import Kind
from floorwatch_detector.networks.detr import Detr
from floorwatch_detector.posture import Postures
from floorwatch_detector.runtime import Network
from floorwatch_simulator import Scene

POSTURES = ("standing", "lying")


@cache
def someone(posture="standing", size_wh=(320, 256)):
    """A picture, and their box in pixels."""
    scene = Scene(seed=1)
    camera = scene.camera(at=(1.5, -3.6, 2.4), fov_deg=45)
    scene.person(at=(1.5, 0), posture=posture, facing_deg=-70).waits(2)
    [truth] = scene.truth(camera, 1)
    return cv2.resize(scene.picture(camera, 1), size_wh), truth.xyxy * np.tile(size_wh, 2)


@cache
def as_released(name):
    return Network(files.fetch() / name)


def people(network, size_wh=(320, 256)):
    found = Detr(network).detect(someone(size_wh=size_wh)[0])
    return found[(found.kinds == Kind.PERSON) & (found.scores > 0.5)]


def glance(network, posture="standing"):
    postures = Postures(network, np.load(files.WEIGHTS / "posture.npz"))
    return postures.glance(*someone(posture), np.empty((0, 4)))


def joints(network):
    return pose.estimate(network, *someone())


def assert_sees_as_released(load):
    """`load` gives the network of a cached file's name."""
    for size_wh in ((320, 256), (330, 250)):
        found, expected = (people(each(files.DETR_FILE), size_wh) for each in (load, as_released))
        assert len(found) == len(expected) == 1
        assert iou(found.xyxy, expected.xyxy) > 0.95
    for posture in POSTURES:
        read, expected = (glance(each(files.DINO_FILE), posture) for each in (load, as_released))
        assert read.scores[posture] > 0.5
        assert max(abs(read.scores[name] - expected.scores[name]) for name in read.scores) < 0.1
    found, expected = (joints(each(files.POSE_FILE)) for each in (load, as_released))
    assert np.abs(found - expected).max() < 0.5
