"""A few faults from pixels to incidents. benchmarks/field_faults.py has them all."""

import pytest

from floorwatch.analysis import analyze
from floorwatch_common.site import Site
from floorwatch_common.v1.track_pb2 import Tracks
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models
from tests.health.field import FAULTS, HARMLESS, X264, a_fall, a_walk, spoilt, told

FALL = "fall", True, True


@pytest.fixture(scope="module")
def models():
    return Models(fetch())


@pytest.fixture(scope="module")
def fall(tmp_path_factory):
    return a_fall(tmp_path_factory.mktemp("field") / "clean.mp4")


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    return a_walk(tmp_path_factory.mktemp("field") / "clean.mp4")


def test_a_change_of_resolution_changes_neither_the_track_nor_the_incident(models, fall, tmp_path):
    path, messages = spoilt(fall, tmp_path / "a.ts", *HARMLESS["two-sizes.ts"]), []
    assert told(analyze(path, models, watch=messages.append)) == [FALL]
    assert len({id_ for each in messages if isinstance(each, Tracks) for id_ in each.ids}) == 1


def test_a_fall_stays_open_through_a_fault_which_in_a_recording_is_a_notice(models, fall, tmp_path):
    incidents = analyze(spoilt(fall, tmp_path / "a.mp4", FAULTS["covered"]), models)
    assert told(incidents) == [FALL, ("covered", False, True)]


def test_a_walker_who_stops_dead_shows_a_freeze_before_any_noise_was_heard(models, walk, tmp_path):
    freeze = f"-vf trim=0:1.6,tpad=stop_mode=clone:stop_duration=13 {X264}"
    incidents = analyze(spoilt(walk, tmp_path / "a.mp4", freeze), models)
    assert told(incidents) == [("frozen", False, True)]


def test_seen_sideways_a_walker_has_not_fallen_and_the_cause_is_named(models, walk, tmp_path):
    incidents = analyze(spoilt(walk, tmp_path / "a.mp4", f"-vf transpose=1 {X264}"), models)
    assert told(incidents) == [("sideways", False, True)]
    assert "turn_deg" in incidents[0].reasons[0]


def test_the_setting_puts_a_sideways_camera_right(models, fall, tmp_path):
    path = spoilt(fall, tmp_path / "hall.mp4", f"-vf transpose=1 {X264}")
    site = Site(cameras=[{"id": "hall", "source": str(path), "turn_deg": 270}])
    assert told(analyze(path, models, site)) == [FALL]
