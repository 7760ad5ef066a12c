import cv2
import numpy as np
import pytest
import torch

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import iou
from floorwatch_detector.detections import Detections
from floorwatch_detector.planes import planes_of
from floorwatch_detector.student import people_in
from floorwatch_training import trainer
from floorwatch_training.augment import Augmenter
from floorwatch_training.designs import DEFAULT, DESIGNS
from floorwatch_training.lesson import Labelled, Lesson
from floorwatch_training.marking import mark
from floorwatch_training.teaching.album import varied
from floorwatch_training.teaching.cleaning import cleaned
from floorwatch_training.trainer import Course, train

torch.set_num_threads(1)
COLOURS = (0, 0, 255), (255, 0, 0)


def found(*rows):
    table = np.reshape(rows, (-1, 5)).astype(float)
    return Detections(table[:, :4], table[:, 4], np.zeros(len(table), int))


def with_blocks(*blocks, colour=(20, 20, 20)):
    picture = np.full((128, 128, 3), 114, np.uint8)
    for left, top, right, bottom in blocks:
        picture[top:bottom, left:right] = colour
    return picture


@pytest.fixture(scope="module")
def lesson():
    """Red blocks and blue ones."""
    random, labelled = np.random.default_rng(0), []
    for number in range(40):
        corner = random.integers(80, size=2)
        xyxy = np.concatenate([corner, corner + random.integers(20, 40, 2)])
        picture = with_blocks(xyxy, colour=COLOURS[number % 2])
        labelled.append(Labelled(picture, xyxy[None].astype(float), np.array([number % 2])))
    return Lesson(labelled[:30], labelled[30:], ("red", "blue"), (128, 128))


def course(steps, seed=0):
    return Course(DESIGNS[DEFAULT], width=0.5, steps=steps, seed=seed)


def weights(network):
    return torch.cat([each.flatten() for each in network.state_dict().values()])


def test_it_learns_to_find_and_tell_apart_two_classes(lesson):
    network = train(lesson, course(100))

    def run(planes):
        return [network(torch.from_numpy(planes).permute(0, 3, 1, 2) / 255).detach().numpy()]

    seen = [people_in(planes_of(each.picture, None), run) for each in lesson.held_out]
    assert mark(seen, lesson.held_out).map50 > 0.9


def test_cut_off_it_carries_on_to_the_same_weights(lesson, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "SAVE_EVERY", 2)
    path, steps = tmp_path / "checkpoint.pt", iter(range(2))
    with pytest.raises(StopIteration):
        train(lesson, course(4), path, lambda: next(steps))
    assert torch.load(path)["done"] == 2
    whole = weights(train(lesson, course(4)))
    assert torch.equal(weights(train(lesson, course(4), path)), whole)
    assert not torch.equal(weights(train(lesson, course(4, seed=1), path)), whole)


@pytest.mark.parametrize("device", ["gpu", "cuda:99", "cuda:x"])
def test_a_device_that_is_not_there_is_refused(device):
    with pytest.raises(UserError, match=device):
        trainer.device_named(device)


def test_boxes_follow_their_objects_through_augmentation(lesson):
    augmenter, random, shares = Augmenter(lesson, 32), np.random.default_rng(0), []
    for example in (augmenter.example(random) for _ in range(30)):
        redder = example.picture[..., 2].astype(int) - example.picture[..., 0]
        for (left, top, right, bottom), kind in zip(
            example.xyxy.round().astype(int), example.classes, strict=True
        ):
            shares.append((redder[top:bottom, left:right] * (1 - 2 * kind) > 40).mean())
    assert np.median(shares) > 0.9


def test_marks_by_hand():
    a, b, nobody, maybe = ((x, 0, x + 10, 10) for x in (0, 20, 40, 60))
    truth = Labelled(np.empty(0), np.array([a, b]), np.zeros(2, int), np.array([maybe]))
    marks = mark([found((*a, 0.9), (*maybe, 0.85), (*nobody, 0.8), (*b, 0.6))], [truth])
    assert marks.map50 == pytest.approx((1 + 2 / 3) / 2)
    assert (marks.precision, marks.recall, marks.f1) == pytest.approx((2 / 3, 1, 0.8))


def test_cleaning_fills_a_gap_trims_a_loose_box_and_drops_a_signpost():
    walker = [(10 + 8 * step, 30, 26 + 8 * step, 80) for step in range(8)]
    signpost = (100, 90, 110, 120)
    loose = [found((*np.add(box, (-5, 0, 5, 0)), 0.99), (*signpost, 0.9)) for box in walker]
    loose[3] = found((*signpost, 0.9))
    labelled = cleaned([with_blocks(box, signpost) for box in walker], np.arange(8) / 4, loose)
    assert [len(each.xyxy) for each in labelled] == [1] * 8
    overlaps = [iou(each.xyxy, np.array([box])) for each, box in zip(labelled, walker, strict=True)]
    assert np.median(overlaps) > 0.75  # The loose ones have 0.62.


def test_the_few_pictures_in_which_something_happens_are_picked():
    empty, busy = with_blocks(), [with_blocks((x, 20, x + 20, 90)) for x in (10, 50, 90)]
    pictures = [*[empty] * 10, busy[0], *[empty] * 10, *busy[1:], empty]
    photos = varied(([(time_s, each)] * 4 for time_s, each in enumerate(pictures)), pictures=16)
    assert [photo.time_s for photo in photos[::4]] == [0, 10, 21, 22]
    assert cv2.absdiff(photos[4].picture(), busy[0]).mean() < 2
