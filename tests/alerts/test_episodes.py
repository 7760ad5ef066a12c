import pickle
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorwatch_common.v1.track_pb2 import Behaviour
from tests.alerts.scene import ELSEWHERE, HERE, Scene, person


def test_staggering_then_falling_is_one_incident_raised_at_the_fall():
    scene = Scene().shows("staggering", for_s=4).shows(for_s=1).shows("fall", "down", for_s=3)
    incident = scene.incident()
    assert scene.grades() == [(0, "distress", "notice"), (5, "fall", "warning")]
    assert (incident["start_s"], incident["raised_s"], incident["down_s"]) == (0, 5, 5)
    assert incident["signs"] == ["staggering"]
    assert incident["reasons"] == ["landed on the floor", "saw staggering", "saw fall"]


def test_a_rise_to_critical_keeps_the_time_of_the_first_alarm():
    assert Scene(now_s=7).shows("fall", for_s=40).incident()["raised_s"] == 7


def test_a_stumble_then_chest_pain_is_not_an_alarm_about_a_fall():
    scene = Scene().shows("stumble").shows("clutching_chest", for_s=6)
    assert scene.incident()["type"] == "distress"


@pytest.mark.parametrize("posture", ["fall", "collapse", "slump", "down", "lying_on_seat"])
def test_only_being_seen_up_ends_it(posture):
    scene = Scene().shows(posture, "motionless", for_s=310).shows(for_s=30).is_empty(for_s=70)
    assert scene.incident()["open"]
    assert scene.shows("up").incident()["end_s"] == 410


def test_getting_straight_up_from_a_fall_ends_the_one_incident():
    incident = (
        Scene().shows("fall", for_s=1).shows("stumble", "up", for_s=3).shows(for_s=20).incident()
    )
    assert (incident["severity"], incident["end_s"]) == ("warning", 1)


def test_getting_up_still_clutching_the_chest_does_not_end_it():
    scene = (
        Scene().shows("clutching_chest", "fall", for_s=8).shows("clutching_chest", "up", for_s=8)
    )
    assert scene.incident()["open"]


def test_signs_alone_end_when_they_have_stopped():
    scene = Scene().shows("clutching_chest", for_s=8).shows(for_s=4)
    assert scene.incident()["open"]
    assert not scene.is_empty(for_s=2).incident()["open"]


def test_the_clocks_run_while_the_person_is_hidden():
    scene = Scene().shows("fall").is_empty(for_s=40)
    assert scene.grades() == [(0, "fall", "warning"), (30, "fall", "critical")]


def test_the_clocks_run_while_the_camera_is_silent():
    scene = Scene().shows("down").sends_nothing(for_s=40)
    assert scene.grades() == [(10, "person_down", "warning"), (30, "person_down", "critical")]


def test_a_shape_on_the_floor_that_the_tracker_gives_up_on_is_nothing():
    assert Scene().shows("down", for_s=3).is_empty(for_s=60).incidents() == []


@pytest.mark.parametrize(
    ("on", "off"), [("fall", ""), ("down", ""), ("fall", "up"), ("convulsing", ""), ("slump", "up")]
)
def test_a_flickering_score_makes_one_incident(on, off):
    scene = Scene()
    for gap_s in [0.25, 2, 0.5, 8] * 20:
        scene.shows(on, for_s=1).shows(*off.split(), for_s=gap_s)
    assert len(scene.incidents()) == 1


def test_falling_again_a_minute_later_is_a_second_incident():
    scene = Scene().shows("fall", for_s=3).shows("up").shows(for_s=60).shows("fall")
    assert [incident["open"] for incident in scene.incidents()] == [False, True]


def test_two_people_falling_side_by_side_are_two_incidents():
    scene = Scene().has(person(1, {"fall": 0}), person(2, {"fall": 0}), person(3, {}))
    assert [incident["person_id"] for incident in scene.incidents()] == [1, 2]


def test_a_new_track_lying_where_the_lost_one_lay_carries_on_its_incident():
    scene = Scene().shows("fall", for_s=3).is_empty(for_s=5).shows("down", for_s=30, track=2)
    assert scene.grades() == [(0, "fall", "warning"), (30, "fall", "critical")]
    assert scene.shows("up", track=2).incident()["end_s"] == 38


def found_lying(scene):
    lying = person(2, {"down": scene.now_s})
    lying.views[0].born_s = scene.now_s
    return scene.has(lying, for_s=12)


def test_someone_found_on_that_spot_an_hour_later_raises_their_own_alarm():
    scene = Scene().shows("fall").is_empty(for_s=1)
    scene.now_s += 3600
    assert len(found_lying(scene).incidents()) == 2


def test_a_restart_after_an_hour_on_the_floor_doubles_nothing():
    before = Scene().shows("fall", for_s=5)
    after = Scene(open_incidents=before.messages[-1:], now_s=3600).is_empty(for_s=1)
    assert found_lying(after).incident()["id"] == before.incident()["id"]


def test_a_helper_standing_up_on_that_spot_clears_nothing():
    scene = Scene().shows("fall", for_s=3).shows("up", for_s=3, track=2)
    assert scene.incident()["open"]


@pytest.mark.parametrize(("box", "camera"), [(ELSEWHERE, "hall"), (HERE, "yard")])
def test_someone_down_in_another_place_is_another_incident(box, camera):
    scene = Scene().shows("fall").is_empty(for_s=1)
    scene.has(person(2, {"down": 1}, box), for_s=12, camera=camera)
    assert len(scene.incidents()) == 2


def test_a_later_fall_on_the_spot_of_an_old_open_incident_raises_its_own_alarm():
    scene = Scene().shows("fall").is_empty(for_s=100).shows("fall", "down", track=2)
    assert [incident["raised_s"] for incident in scene.incidents()] == [0, 100.25]


@pytest.mark.parametrize(("first", "then"), [("fall", "down"), ("slump", "slump")])
def test_after_a_restart_the_same_incident_goes_on_with_the_same_clock(first, then):
    before = Scene().shows(first, for_s=5)
    after = Scene(open_incidents=before.messages[-1:], now_s=25).is_empty(for_s=1)
    after.shows(then, "motionless", for_s=15, track=8).shows("up", track=8)
    incident = after.incident()
    assert incident["id"] == before.incident()["id"]
    assert after.grades()[-1] == ({"fall": 30, "slump": 36}[first], incident["type"], "critical")
    assert (incident["type"], incident["end_s"]) == (before.incident()["type"], 41)


def test_after_a_restart_an_incident_of_signs_alone_ends():
    before = Scene().shows("staggering")
    after = Scene(open_incidents=before.messages, now_s=60).sends_nothing(for_s=1)
    assert after.incident()["end_s"] == 60


def test_short_tracks_do_not_pile_up():
    scene, sizes = Scene(), []
    for track in range(1, 1001):
        scene.has(person(track, {"down": scene.now_s}))
        scene.now_s += 2
        if track in (300, 1000):
            sizes.append(len(pickle.dumps(scene.alerts)))
    assert sizes[1] < 1.1 * sizes[0]


NAMES = [name.removeprefix("BEHAVIOUR_") for name in Behaviour.keys()[1:]]
ACTS = st.tuples(
    st.lists(st.sampled_from(NAMES), max_size=3, unique=True),
    st.sampled_from([0.25, 2, 12]),
    st.integers(1, 3),
)


@given(st.lists(ACTS, max_size=12))
def test_whatever_is_seen_incidents_stay_consistent_and_repeatable(acts):
    scene, again = Scene(), Scene()
    for behaviours, for_s, track in acts:
        for each in (scene, again):
            each.shows(*behaviours, for_s=for_s, track=track)
    assert scene.messages == again.messages

    latest = {}
    for change in scene.messages:
        latest[change.id] = change
        tracks = [each.track_id for each in latest.values() if not each.HasField("end_s")]
        assert len(tracks) == len(set(tracks))
    for incident_id in latest:
        changes = [change for change in scene.messages if change.id == incident_id]
        assert [change.revision for change in changes] == list(range(1, len(changes) + 1))
        assert all(a.severity <= b.severity for a, b in pairwise(changes))
        assert all(c.start_s <= c.raised_s <= c.updated_s and c.reasons for c in changes)
