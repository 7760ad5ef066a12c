"""The fit of the shipped weights, on a few dozen pictures."""

from itertools import islice

import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from floorwatch.labels import Clip, Fall
from floorwatch_common.geometry import iou
from floorwatch_detector import cache
from floorwatch_detector.posture import POSTURES, Postures
from floorwatch_detector.runtime import Network
from floorwatch_simulator import Scene
from floorwatch_training import heads, photos, simulated
from floorwatch_training.examples import crops
from floorwatch_training.footage import Footage, room_of

WALLPAPER = [np.random.default_rng(0).integers(256, size=(9, 12, 3), dtype=np.uint8)]
NO_BOXES = np.empty((0, 4))


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """On a busy machine, a pool of threads makes these small fits many times slower."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="module")
def dino():
    return Network(cache.fetch() / cache.DINO_FILE)


@pytest.fixture(scope="module")
def described(dino):
    random = np.random.default_rng(0)
    return crops(islice(simulated.examples(WALLPAPER, random), 200), dino, random)


@pytest.fixture(scope="module")
def fitted(described):
    return heads.fit(np.tile(described, 3))


@pytest.fixture(scope="module")
def scene():
    scene = Scene(seed=1)
    scene.camera()
    scene.person().walks(2).falls(lands="side").lies_still(1)
    return scene


def true_px(scene, time_s):
    [camera] = scene.cameras
    return scene.truth(camera, time_s)[0].xyxy * (camera.size_wh * 2)


def test_heads_fitted_on_a_few_scenes_read_another(dino, fitted, scene):
    def glance(time_s):
        picture = scene.picture(scene.cameras[0], time_s)
        return Postures(dino, fitted).glance(picture, true_px(scene, time_s), NO_BOXES)

    walking, lying = glance(1), glance(scene.duration_s)
    assert walking.scores["standing"] > walking.scores["lying"]
    assert lying.scores["lying"] > lying.scores["standing"]
    assert iou(lying.xyxy[None], true_px(scene, scene.duration_s)[None]).item() > 0.5


def test_a_fit_has_the_layout_of_the_shipped_heads(fitted):
    shipped = np.load(cache.WEIGHTS / "posture.npz")
    assert {name: fitted[name].shape for name in fitted} == {
        name: shipped[name].shape for name in shipped
    }


def test_the_same_crops_give_the_same_heads(described):
    first, second = heads.fit(described), heads.fit(described)
    assert all(np.array_equal(first[name], second[name]) for name in first)


def test_footage_is_outlined_from_its_background_and_labelled_by_the_time_of_the_fall(
    dino, scene, tmp_path
):
    scene.write_video(scene.cameras[0], tmp_path / "fall.mp4")
    [fall] = [Fall(each.start_s, each.end_s) for each in scene.events if each.action == "falls"]
    clip = Clip("fall.mp4", "fall", (fall,), scene="ward_02")
    footage = Footage(dino, np.load(cache.WEIGHTS / "posture.npz"), WALLPAPER)

    examples = list(footage.examples(tmp_path, clip, np.random.default_rng(0)))

    down = np.array([each.xyxy for each in examples if each.labels.get("lying")])
    assert iou(down, true_px(scene, scene.duration_s)[None]).max() > 0.7
    assert any(each.labels.get("standing") for each in examples)
    empty = [each for each in examples if not each.labels["person"]]
    assert empty
    assert not any(each.people.any() for each in empty)
    assert {each.room for each in examples} == {"ward"}


def test_takes_of_one_room_are_left_out_together():
    scenes = ["le2i_coffee_room_01", "le2i_coffee_room_02", "le2i_home_01"]
    rooms = [room_of(Clip("a.mp4", "nofall", scene=scene)) for scene in scenes]
    assert rooms == ["le2i_coffee_room", "le2i_coffee_room", "le2i_home"]


def test_no_crop_that_touches_a_person_in_a_photo_teaches_nobody(tmp_path):
    for name, rows in {"street": "0 0.5 0.5 0.1 0.6\n2 0.1 0.1 0.1 0.1\n", "field": ""}.items():
        cv2.imwrite(tmp_path / f"{name}.jpg", np.full((300, 400, 3), len(rows), np.uint8))
        (tmp_path / f"{name}.txt").write_text(rows)
    person_px = np.array([[180, 60, 220, 240]])

    examples = photos.examples(tmp_path, np.random.default_rng(0))

    street = [each for each in examples if each.picture.any()]
    touching = (iou(np.array([each.xyxy for each in street]), person_px) > 0).ravel()
    assert 0 < touching.sum() < len(street)
    assert [bool(each.labels["person"]) for each in street] == touching.tolist()
    assert all(set(each.labels) <= set(POSTURES) for each in street)
    assert [photo.any() for photo in photos.backgrounds(tmp_path)] == [False]
