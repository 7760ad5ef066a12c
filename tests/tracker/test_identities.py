import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorwatch_tracker.identities import Identities, Settings

RED, BLUE, GREY = np.eye(3)
LYING = np.array([60.0, 180, 180, 220])


def person(x, y=100):
    return np.array([x, y, x + 40, y + 120], dtype=float)


def detections(*boxes, score=0.9):
    return np.reshape(boxes, (-1, 4)), np.full(len(boxes), score)


class Stream:
    """A camera in which every frame is searched."""

    def __init__(self, rate_hz=10):
        self.identities = Identities()
        self.step_s = 1 / rate_hz
        self.time_s = 0.0

    def sees(self, *boxes, score=0.9, **more):
        self.time_s += self.step_s
        ids, _, _ = self.identities.update(self.time_s, *detections(*boxes, score=score), **more)
        return ids.tolist()

    def watches(self, boxes_at, for_s, **more):
        for _ in range(round(for_s / self.step_s)):
            ids = self.sees(*boxes_at(self.time_s + self.step_s), **more)
        return ids


def nobody(_):
    return []


def on_demand(*boxes, appearance=None):
    """Tracks as the tracker service holds them, after a first search."""
    identities = Identities(Settings(confirm_at_once=True))
    identities.predict(0)
    identities.associate(*detections(*boxes), appearance)
    return identities


@pytest.mark.parametrize("rate_hz", [7, 14, 30])
def test_two_people_who_cross_keep_their_ids(rate_hz):
    stream = Stream(rate_hz)
    assert stream.watches(lambda t: [person(80 * t), person(320 - 80 * t)], for_s=4) == [1, 2]
    assert stream.identities.xyxy[:, 0] == pytest.approx([320, 0], abs=3)


@pytest.mark.parametrize("rate_hz", [7, 30])
@pytest.mark.parametrize(("hidden_s", "ids"), [(1, [1]), (3, [2])])
def test_a_hidden_walker_is_remembered_for_a_while(rate_hz, hidden_s, ids):
    stream = Stream(rate_hz)
    stream.watches(lambda t: [person(80 * t)], for_s=2)
    assert stream.watches(nobody, for_s=hidden_s) == []
    assert stream.watches(lambda t: [person(80 * t)], for_s=1) == ids


def test_one_missed_frame_leaves_no_gap():
    stream = Stream()
    stream.watches(lambda t: [person(80 * t)], for_s=2)
    assert stream.sees() == [1]


def test_a_box_seen_once_is_never_reported():
    stream = Stream()
    assert [stream.sees(), stream.sees(person(0)), stream.sees()] == [[], [], []]
    assert len(stream.identities.ids) == 0


def test_weak_detections_continue_a_track_and_start_none():
    stream = Stream()
    stream.sees(person(0))
    assert stream.watches(lambda _: [person(0), person(300)], for_s=5, score=0.3) == [1]


def test_only_a_confident_detection_brings_back_a_lost_track():
    stream = Stream()
    stream.sees(person(0))
    stream.watches(nobody, for_s=0.5)
    assert [stream.sees(person(0), score=0.3), stream.sees(person(0))] == [[], [1]]


def test_a_confident_detection_is_preferred_to_a_closer_weak_one():
    ids = on_demand(person(0)).associate(np.array([person(0), person(12)]), np.array([0.3, 0.9]))
    assert ids.tolist() == [0, 1]


def test_two_boxes_on_one_person_make_one_track():
    assert Stream().watches(lambda _: [person(0), person(5)], for_s=1) == [1]


def test_a_known_jolt_of_the_camera_changes_no_id():
    stream = Stream()
    stream.watches(lambda _: [person(0), person(100)], for_s=1)
    jolt = np.array([[1.0, 0, 100], [0, 1, 0]])
    assert stream.sees(person(100), person(200), camera_motion=jolt) == [1, 2]


def test_a_crowd_shows_how_the_camera_moved_someone_hidden():
    stream = Stream()
    stream.watches(lambda _: [person(200 * place) for place in range(7)], for_s=1)
    for pan in (20, 40, 60):
        stream.sees(*(person(200 * place + pan) for place in range(6)))
    assert stream.identities.xyxy[6] == pytest.approx(person(1260), abs=1)


@pytest.mark.parametrize(("looks", "ids"), [(None, [1, 2]), (np.array([BLUE, RED]), [2, 1])])
def test_clothes_tell_apart_two_who_changed_places(looks, ids):
    identities = on_demand(person(0), person(20), appearance=np.array([RED, BLUE]))
    identities.predict(1)
    assert identities.associate(*detections(person(4), person(16)), looks).tolist() == ids


def test_the_same_clothes_across_the_room_are_someone_else():
    identities = on_demand(person(0), appearance=RED[None])
    identities.predict(1)
    assert identities.associate(*detections(person(300)), RED[None]).tolist() == [2]


def test_switching_to_infrared_changes_no_id():
    stream = Stream()
    for looks in ([RED, BLUE], [GREY, GREY]):
        ids = stream.watches(lambda _: [person(0), person(60)], 1, appearance=np.array(looks))
        assert ids == [1, 2]


def test_a_walker_is_carried_round_a_corner_between_searches():
    identities = on_demand(person(0))
    for step in range(1, 17):
        box = person(20 * min(step, 8), 100 + 20 * max(step - 8, 0))
        identities.predict(step / 8)
        identities.displace([1], box[None])
    assert identities.xyxy[0] == pytest.approx(box)
    assert identities.detected_s.tolist() == [0]
    assert identities.associate(*detections(box + 5, score=0.3)).tolist() == [1]
    assert (identities.born_s[0], identities.detected_s[0], identities.scores[0]) == (0, 2, 0.3)


def test_someone_placed_on_the_floor_stays_there_and_a_helper_is_someone_else():
    identities = on_demand(person(100))
    identities.predict(1)
    identities.place(1, LYING)
    for time_s in range(2, 3600, 60):
        identities.predict(time_s)
        identities.associate(*detections())
    assert identities.associate(*detections(person(100))).tolist() == [2]
    assert identities.xyxy[0] == pytest.approx(LYING)
    assert identities.detected_s[0] == 1
    assert identities.associate(*detections(LYING, score=0.2)).tolist() == [1]


def test_a_dropped_id_is_not_used_again_and_late_news_of_it_is_ignored():
    identities = on_demand(person(0), person(100))
    identities.drop([2])
    assert identities.start(LYING, 0.2) == 3
    identities.displace([3, 2], np.array([LYING + 1, person(110)]))
    assert identities.ids.tolist() == [1, 3]
    assert identities.xyxy == pytest.approx(np.array([person(0), LYING + 1]))


def test_writing_to_a_column_changes_no_track():
    identities = on_demand(person(0))
    identities.ids[0] = identities.xyxy[0, 0] = 7
    assert identities.ids.tolist() == [1]
    assert identities.xyxy[0] == pytest.approx(person(0))


def test_passers_by_do_not_pile_up():
    stream = Stream(rate_hz=2)
    for visitor in range(500):
        stream.watches(lambda _, x=100 * visitor: [person(x)], for_s=1)
    assert stream.identities.ids.tolist() == [499, 500]


@given(seed=st.integers(0, 10_000))
def test_pixels_and_fractions_of_the_picture_give_the_same_tracks(seed):
    random = np.random.default_rng(seed)
    picture = np.array([1920, 1080, 1920, 1080])
    crowd = np.array([person(*random.uniform(0, 300, 2)) for _ in range(10)])
    in_pixels, in_fractions = Identities(), Identities()
    for step in range(15):
        crowd += random.normal(0, 2, crowd.shape)
        xyxy = crowd[random.random(10) < 0.9]
        scores = random.random(len(xyxy)) ** 0.3
        ids, boxes, _ = in_pixels.update(step / 8, xyxy, scores)
        same_ids, fractions, _ = in_fractions.update(step / 8, xyxy / picture, scores)
        assert ids.tolist() == same_ids.tolist() == sorted(set(ids))
        assert fractions * picture == pytest.approx(boxes, abs=1e-4)
