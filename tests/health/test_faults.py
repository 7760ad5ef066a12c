"""From what cameras send to the incidents that operators get."""

import pytest

from floorwatch_common.site import Site
from tests.health.watchkeeping import NOON_S, Watch, site_of


@pytest.fixture
def watch():
    return Watch(site_of()).sees(5)


def test_a_lost_signal_is_a_warning_within_10_s_and_ends_when_pictures_return(watch):
    [lost] = watch.loses_all(10, signal={"cause": "connection refused"}).incidents()
    assert (lost["type"], lost["severity"], lost["place"]) == ("camera_fault", "warning", "Room 0")
    assert lost["reasons"] == ["no picture is arriving", "connection refused"]
    assert lost["start_s"] == pytest.approx(NOON_S + 5, abs=1)
    assert watch.sees(5).faults() == [("signal_lost", "over")]


def test_a_camera_that_never_sends_is_lost_within_10_s():
    assert Watch(site_of()).loses_all(10).faults() == [("signal_lost", "open")]


def test_brief_troubles_are_nothing(watch):
    watch.loses_all(6).sees(5).sees(4, covered=True).sees(5).sees(6, blurred=True).sees(5)
    assert watch.sees(8, late_s=5).sees(5).faults() == []


@pytest.mark.parametrize("fault", ["damaged", "covered", "frozen", "blurred", "sideways"])
def test_a_blinded_camera_is_a_fault_until_it_sees_again_unless_that_is_normal_for_it(watch, fault):
    assert watch.sees(10, **{fault: True}).faults() == [(fault, "open")]
    assert watch.sees(15).faults() == [(fault, "over")]
    assert Watch(site_of(ignore_faults=[fault])).sees(30, **{fault: True}).faults() == []


def test_a_covered_camera_is_not_also_frozen_and_is_not_mended_by_being_unplugged(watch):
    assert watch.sees(20, covered=True, frozen=True).faults() == [("covered", "open")]
    assert watch.loses_all(30).faults() == [("covered", "open"), ("signal_lost", "open")]


def test_an_outage_of_50_cameras_is_one_alarm_that_lasts_until_the_last_is_back():
    watch = Watch(site_of(60, area="East wing")).sees(5)
    ids = [f"c{n}" for n in range(50)]
    watch.sees(2, silent=ids[:20]).sees(12, silent=ids[:48]).sees(20, silent=ids)
    assert len(watch.messages[0].camera_ids) == 48
    [outage] = watch.incidents()
    assert (outage["place"], sorted(outage["camera_ids"])) == (
        "50 cameras in East wing",
        sorted(ids),
    )
    [outage] = watch.sees(10, silent=["c7"]).incidents()
    assert (outage["open"], outage["camera_id"], outage["place"]) == (True, "c7", "Room 7")
    [outage] = watch.sees(10).incidents()
    assert (outage["open"], len(outage["camera_ids"])) == (False, 50)


def test_a_camera_that_fails_an_hour_after_another_raises_its_own_alarm():
    watch = Watch(site_of(2)).sees(3600, silent=["c0"]).loses_all(10)
    assert [each["camera_ids"] for each in watch.incidents()] == [["c0"], ["c1"]]


def test_a_camera_that_comes_and_goes_all_day_does_not_flood_the_room(watch):
    for _ in range(50):
        watch.loses_all(15).sees(45)
    assert watch.sees(120).faults() == [("signal_lost", "over")] * 2


@pytest.mark.parametrize(
    "behind",
    [
        {"late_s": 4},
        {"signal": {"dropping": True}},
        {"signal": {"up": True}, "silent": ["c0", "c1", "c2"]},
    ],
)
def test_a_slow_detector_is_one_overload_and_no_lost_signal(behind):
    watch = Watch(site_of(3)).sees(20, **behind)
    assert watch.faults() == [("overloaded", "open")]
    assert watch.sees(40, signal={"up": True}).faults() == [("overloaded", "over")]


def test_a_stall_of_the_service_itself_is_not_blamed_on_the_cameras(watch):
    watch.now_s += 600
    assert watch.sees(20).faults() == []


def test_a_recording_that_has_ended_is_no_fault(watch):
    assert watch.loses_all(30, signal={"ended": True}).faults() == []


def test_a_camera_is_not_missed_outside_its_schedule_or_when_switched_off():
    lunch = {"name": "lunch", "periods": [{"start": "12:01", "end": "12:02"}]}
    cameras = [
        {"id": "canteen", "source": "0", "schedule": "lunch"},
        {"id": "spare", "source": "1", "enabled": False},
    ]
    watch = Watch(Site(cameras=cameras, schedules=[lunch]))
    assert watch.loses_all(65).faults() == []
    assert watch.loses_all(10).faults() == [("signal_lost", "open")]
    assert watch.loses_all(60).faults() == [("signal_lost", "over")]


def test_removing_a_camera_ends_its_fault(watch):
    watch.loses_all(10).health.handle(Site().document(version=2))
    assert watch.loses_all(1).faults() == [("signal_lost", "over")]


def test_a_resolved_fault_is_raised_again_only_after_it_has_gone_and_come_back(watch):
    assert len(watch.loses_all(10).resolve().loses_all(600).incidents()) == 1
    assert len(watch.sees(10).loses_all(10).incidents()) == 2


def test_a_moved_camera_is_at_fault_until_it_is_put_back_or_its_new_view_is_accepted(watch):
    assert watch.sees(600, moved_s=NOON_S).faults() == [("moved", "open")]
    back = {"returned_s": NOON_S + 600}
    assert watch.sees(700, moved_s=NOON_S, **back).faults() == [("moved", "over")]
    watch.sees(5, moved_s=NOON_S + 1300, **back).resolve().sees(60, moved_s=NOON_S + 1300, **back)
    assert len(watch.incidents()) == 2
    assert len(watch.sees(5, moved_s=NOON_S + 1400, **back).incidents()) == 3


def test_a_restart_neither_ends_a_fault_that_lasts_nor_doubles_it():
    lost = Watch(site_of()).loses_all(10).restarted()
    assert lost.loses_all(60).messages == []
    assert lost.sees(5).faults() == [("signal_lost", "over")]
    frozen = Watch(site_of()).sees(5, frozen=True).restarted()
    assert frozen.sees(10).sees(60, still=True).messages == []
    assert Watch(site_of()).sees(5, moved_s=NOON_S).restarted().sees(60).messages == []
