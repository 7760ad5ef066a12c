"""Simulated people, through the real tracker, fusion and alerts."""

import pytest

from benchmarks.views import simulated
from floorwatch_simulator import site_of


def alarms(scene):
    return simulated.watched(site_of(scene), simulated.tracked(scene)).alarms


@pytest.mark.parametrize("seed", range(4))
def test_a_fall_hidden_from_some_cameras_is_one_alarm_where_they_lie(seed):
    scene = simulated.hidden_fall(seed)
    [alarm] = alarms(scene)
    assert (alarm.position.x_m, alarm.position.y_m) == pytest.approx(
        scene.people[0].position, abs=1
    )


def test_helpers_standing_over_the_casualty_change_nothing():
    [alarm] = alarms(simulated.surrounded(0, simulated.helped))
    assert not alarm.HasField("end_s")


def test_two_who_fall_side_by_side_are_two_alarms():
    assert len(alarms(simulated.surrounded(0, simulated.side_by_side))) == 2


def test_clocks_half_a_second_apart_are_found_within_a_frame():
    assert simulated.offset_error_s(seed=0) < 1 / 25
